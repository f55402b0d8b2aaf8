//! Adds one index to another in a single pass over both.
//!
//! Names are sorted in both, so renumbering them into the joint list keeps each run in order.

use std::cmp::Ordering;
use std::iter::Sum;

use super::groups::{PackedGroup, Places, groups};
use super::{Entry, Index, PackedNames, Writer};

impl Index {
    pub fn merge(&mut self, other: &Index) {
        if let Some(url) = &other.sample_url {
            self.offer_sample_url(url);
        }
        if other.is_empty() && other.variants.size() == 0 {
            return;
        }
        if self.is_empty() && self.variants.size() == 0 {
            *self =
                Index { sample_url: self.sample_url.take(), reduced: self.reduced || other.reduced, ..other.clone() };
            return;
        }
        let (variants, [our_variants, their_variants]) = join_names(&self.variants, &other.variants);
        let (elements, [our_elements, their_elements]) = join_names(&self.elements, &other.elements);
        let ours = Places { variants: our_variants.as_deref(), elements: our_elements.as_deref() };
        let theirs = Places { variants: their_variants.as_deref(), elements: their_elements.as_deref() };

        let mut numbers: Vec<u8> = self.runs.iter().chain(&other.runs).map(|run| run.number).collect();
        numbers.sort_unstable();
        numbers.dedup();
        let mut writer = Writer::with_capacity(self.counters.len() + other.counters.len());
        for number in numbers {
            let sides = [(ours, self.run(number)), (theirs, other.run(number))];
            add_runs(sides.map(|(places, bytes)| (places, groups(number, bytes))), &mut writer);
        }
        (self.variants, self.elements, (self.runs, self.counters)) = (variants, elements, writer.finish());
        self.reduced |= other.reduced;
        self.bound();
    }
}

impl Sum for Index {
    fn sum<I: Iterator<Item = Index>>(mut indexes: I) -> Index {
        let mut sum = indexes.next().unwrap_or_default();
        indexes.for_each(|index| sum.merge(&index));
        sum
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

/// Deltas are mostly of later days than their documents, so few groups are on both sides.
fn add_runs<'a>(sides: [(Places<'_>, impl Iterator<Item = PackedGroup<'a>>); 2], writer: &mut Writer) {
    let [(ours, our_groups), (theirs, their_groups)] = sides;
    let mut their_groups = their_groups.peekable();
    for group in our_groups {
        let key = ours.moved(group.key()).with_slot(0);
        let standing = |other: &PackedGroup<'_>| theirs.moved(other.key()).with_slot(0).cmp(&key);
        while let Some(earlier) = their_groups.next_if(|other| standing(other).is_lt()) {
            theirs.write(earlier, writer);
        }
        match their_groups.next_if(|other| standing(other).is_eq()) {
            Some(same) => add_counters(ours.entries(group), theirs.entries(same), writer),
            None => ours.write(group, writer),
        }
    }
    their_groups.for_each(|later| theirs.write(later, writer));
}

fn add_counters(mut ours: impl Iterator<Item = Entry>, mut theirs: impl Iterator<Item = Entry>, writer: &mut Writer) {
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
