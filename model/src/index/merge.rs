//! Adds one index to another in a single pass over both.
//!
//! Names are sorted in both, so renumbering them into the joint list keeps each run in order.

use std::cmp::Ordering;

use super::{Entry, Index, Key, Layer, PackedNames, Reader, Writer};

impl Index {
    pub fn merge(&mut self, other: &Index) {
        if let Some(url) = &other.sample_url {
            self.offer_sample_url(url);
        }
        if other.is_empty() && other.variants.size() == 0 {
            return;
        }
        let (variants, [our_variants, their_variants]) = join_names(&self.variants, &other.variants);
        let (elements, [our_elements, their_elements]) = join_names(&self.elements, &other.elements);
        let ours = Places { variants: our_variants, elements: our_elements };
        let theirs = Places { variants: their_variants, elements: their_elements };

        let mut numbers: Vec<u8> = self.runs.iter().chain(&other.runs).map(|run| run.number).collect();
        numbers.sort_unstable();
        numbers.dedup();
        let mut writer = Writer::with_capacity(self.counters.len() + other.counters.len());
        for number in numbers {
            match (self.run(number), other.run(number)) {
                (bytes, []) if ours.keeps(number) => writer.copy(number, bytes),
                ([], bytes) if theirs.keeps(number) => writer.copy(number, bytes),
                (a, b) => add_runs(ours.read(number, a), theirs.read(number, b), &mut writer),
            }
        }
        (self.variants, self.elements, (self.runs, self.counters)) = (variants, elements, writer.finish());
        self.reduced |= other.reduced;
        self.bound();
    }
}

/// Where one side's names went in the joint lists. `None` means that they stayed in place.
struct Places {
    variants: Option<Vec<u32>>,
    elements: Option<Vec<u32>>,
}

impl Places {
    fn keeps(&self, run: u8) -> bool {
        self.variants.is_none() && (self.elements.is_none() || run >> 2 < Layer::FIRST_WITH_ELEMENTS)
    }

    fn read<'a>(&'a self, number: u8, bytes: &'a [u8]) -> impl Iterator<Item = Entry> {
        Reader::new(number, bytes).map(|(key, count)| (self.moved(key), count))
    }

    #[inline]
    fn moved(&self, mut key: Key) -> Key {
        let place = |places: &[u32], old: u32| places.get(old as usize).copied().unwrap_or_default();
        if let Some(places) = &self.variants {
            key = key.with_variant(place(places, key.variant().into()) as u8);
        }
        if let (Some(places), Some(element)) = (&self.elements, key.element()) {
            key = key.with_element(place(places, element));
        }
        key
    }
}

fn join_names(ours: &PackedNames, theirs: &PackedNames) -> (PackedNames, [Option<Vec<u32>>; 2]) {
    if ours == theirs || theirs.size() == 0 {
        return (ours.clone(), [None, None]);
    }
    if ours.size() == 0 {
        return (theirs.clone(), [None, None]);
    }
    let sides = [ours.unpack(), theirs.unpack()];
    let mut joint: Vec<&str> = sides.iter().flat_map(|names| names.iter()).collect();
    joint.sort();
    joint.dedup();
    let places = sides.each_ref().map(|names| {
        let mut rest = (0..).zip(&joint);
        let places: Vec<u32> =
            names.iter().filter_map(|name| Some(rest.find(|(_, found)| **found == name)?.0)).collect();
        places.last().is_some_and(|&last| last as usize + 1 != places.len()).then_some(places)
    });
    (PackedNames::pack(joint), places)
}

fn add_runs(mut ours: impl Iterator<Item = Entry>, mut theirs: impl Iterator<Item = Entry>, writer: &mut Writer) {
    let (mut a, mut b) = (ours.next(), theirs.next());
    while let (Some((our_key, our_count)), Some((their_key, their_count))) = (a, b) {
        match our_key.cmp(&their_key) {
            Ordering::Less => {
                writer.push(our_key, our_count);
                a = ours.next();
            }
            Ordering::Greater => {
                writer.push(their_key, their_count);
                b = theirs.next();
            }
            Ordering::Equal => {
                writer.push(our_key, our_count.saturating_add(their_count));
                (a, b) = (ours.next(), theirs.next());
            }
        }
    }
    a.into_iter().chain(ours).chain(b).chain(theirs).for_each(|(key, count)| writer.push(key, count));
}
