//! Makes an index from another one's counters, loose and changed: sorts and adds them, and keeps only the names that they use.

use super::{Entry, Index, Renumbering, Writer};

impl Index {
    /// Variants and elements in `entries` may be numbered in any way, and two numbers may share a name.
    pub(super) fn build<'a>(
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
        let mut writer = Writer::with_capacity(entries.len() * 3);
        writer.push_loose(&mut entries);
        let (runs, counters) = writer.finish();
        Index { sample_url: None, reduced: false, variants, elements, runs, counters }
    }

    /// An index of `entries`, which are numbered as this one's.
    pub(super) fn rebuilt(&self, entries: Vec<Entry>) -> Index {
        let (variants, elements) = (self.variants(), self.elements());
        let built = Index::build(entries, |place| variants.get(place), |place| elements.get(place));
        Index { sample_url: self.sample_url.clone(), reduced: self.reduced, ..built }
    }
}
