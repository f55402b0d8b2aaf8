//! Makes an index from loose counters: sorts and adds them, and keeps only the names that they use.

use foldhash::{HashMap, HashMapExt};

use super::{Entry, Index, PackedNames, Writer};

impl Index {
    /// Variants and elements in `entries` may be numbered in any way, and two numbers may share a name.
    pub(crate) fn build<'a>(
        mut entries: Vec<Entry>,
        variant_name: impl Fn(u32) -> &'a str,
        element_name: impl Fn(u32) -> &'a str,
    ) -> Index {
        let mut variants = Renumbering::default();
        let mut elements = Renumbering::default();
        for (key, _) in &mut entries {
            *key = key.with_variant(variants.meet(key.variant().into()) as u8);
            if let Some(element) = key.element() {
                *key = key.with_element(elements.meet(element));
            }
        }
        let (variants, variant_places) = variants.sorted(variant_name);
        let (elements, element_places) = elements.sorted(element_name);
        for (key, _) in &mut entries {
            *key = key.with_variant(variant_places[usize::from(key.variant())] as u8);
            if let Some(element) = key.element() {
                *key = key.with_element(element_places[element as usize]);
            }
        }
        entries.sort_unstable_by_key(|&(key, _)| key);
        let mut writer = Writer::with_capacity(entries.len() * 3);
        for same in entries.chunk_by(|a, b| a.0 == b.0) {
            writer.push(same[0].0, same.iter().fold(0, |sum, entry| entry.1.saturating_add(sum)));
        }
        writer.bytes.shrink_to_fit();
        Index { sample_url: None, reduced: false, variants, elements, runs: writer.runs, counters: writer.bytes }
    }

    /// An index of `entries`, which are numbered as this one's.
    pub(super) fn rebuilt(&self, entries: Vec<Entry>) -> Index {
        let (variants, elements) = (self.variants(), self.elements());
        let built = Index::build(entries, |place| variants.get(place), |place| elements.get(place));
        Index { sample_url: self.sample_url.clone(), reduced: self.reduced, ..built }
    }
}

/// Numbers the ids that occur in order of appearance, and then maps those numbers to places in a sorted list of names.
struct Renumbering {
    numbers: HashMap<u32, u32>,
    ids: Vec<u32>,
    last: Option<(u32, u32)>,
}

impl Default for Renumbering {
    fn default() -> Self {
        Renumbering { numbers: HashMap::with_capacity(28), ids: Vec::with_capacity(28), last: None }
    }
}

impl Renumbering {
    #[inline]
    fn meet(&mut self, id: u32) -> u32 {
        if let Some((_, number)) = self.last.filter(|&(last, _)| last == id) {
            return number;
        }
        let number = *self.numbers.entry(id).or_insert_with(|| {
            self.ids.push(id);
            self.ids.len() as u32 - 1
        });
        self.last = Some((id, number));
        number
    }

    fn sorted<'a>(self, name_of: impl Fn(u32) -> &'a str) -> (PackedNames, Vec<u32>) {
        let mut named: Vec<(&str, usize)> = self.ids.iter().map(|&id| name_of(id)).zip(0..).collect();
        named.sort_unstable();
        let mut places = vec![0; named.len()];
        for (place, same) in named.chunk_by(|a, b| a.0 == b.0).enumerate() {
            same.iter().for_each(|&(_, number)| places[number] = place as u32);
        }
        named.dedup_by_key(|&mut (name, _)| name);
        (PackedNames::pack(named.iter().map(|&(name, _)| name)), places)
    }
}
