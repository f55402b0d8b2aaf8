//! Makes indexes from some or all of another one's counters. Each keeps only the names that its counters use.

use super::{
    Entry, Index, Key, Kind, Layer, MAX_ELEMENTS, MAX_VARIANTS, Names, Reader, Renumbered, Renumbering, Run, Writer,
};
use crate::DaySet;

/// Only a damaged index has an element's place beyond this.
const LAST_ELEMENT: u32 = (1 << 16) - 1;

/// The variants and elements that some counters use, and how much.
#[derive(Default)]
struct Used {
    variants: Renumbering,
    elements: Renumbering,
}

struct Renamed<'a> {
    variants: Renumbered<'a>,
    elements: Renumbered<'a>,
}

impl Used {
    #[inline]
    fn meet(&mut self, (key, count): Entry) {
        let counted = [Layer::Totals, Layer::Page(Kind::Click), Layer::Element(Kind::Click)].map(Layer::code);
        let uses = if counted.contains(&key.layer_code()) { count.try_into().unwrap_or(u32::MAX) } else { 0 };
        self.variants.meet(key.variant().into(), uses);
        key.element().into_iter().for_each(|element| self.elements.meet(element.min(LAST_ELEMENT), uses));
    }

    fn named(&mut self, variants: &Names, elements: &Names, max_elements: usize) -> Renamed<'_> {
        Renamed {
            variants: self.variants.sorted(MAX_VARIANTS, |place| variants.get(place)),
            elements: self.elements.sorted(max_elements, |place| elements.get(place)),
        }
    }
}

impl Renamed<'_> {
    #[inline]
    fn moved(&self, key: Key) -> Key {
        let key = key.with_variant(self.variants.places[usize::from(key.variant())] as u8);
        key.element().map_or(key, |element| key.with_element(self.elements.places[element.min(LAST_ELEMENT) as usize]))
    }

    fn index(self, writer: Writer, like: &Index) -> Index {
        let built = Index::named(self.variants, self.elements, writer.finish());
        Index { sample_url: like.sample_url.clone(), reduced: like.reduced || built.reduced, ..built }
    }
}

impl Index {
    /// A copy with only these days.
    pub fn only_days(&self, days: DaySet) -> Index {
        let [kept] = self.parted(|key| days.contains(key.day()).then_some(0));
        kept
    }

    /// One index for each day that has counters.
    pub fn by_day(&self) -> Vec<(u8, Index)> {
        let days: [Index; 32] = self.parted(|key| Some(key.day().into()));
        (0..).zip(days).filter(|(_, index)| !index.is_empty()).collect()
    }

    pub(super) fn named(variants: Renumbered<'_>, elements: Renumbered<'_>, written: (Vec<Run>, Vec<u8>)) -> Index {
        let ((runs, counters), reduced) = (written, variants.is_pooled || elements.is_pooled);
        Index { sample_url: None, reduced, variants: variants.names, elements: elements.names, runs, counters }
    }

    /// The counters under changed keys, with all but the most used names pooled. `change` must keep a key's run.
    pub(super) fn rebuilt(&self, max_elements: usize, change: impl Fn(Key) -> Key) -> Index {
        let mut used = Used::default();
        self.entries().for_each(|entry| used.meet(entry));
        let renamed = used.named(&self.variants(), &self.elements(), max_elements);
        let (mut writer, mut of_run) = (Writer::default(), Vec::new());
        for (number, bytes) in self.runs() {
            of_run.extend(Reader::new(number, bytes).map(|(key, count)| (renamed.moved(change(key)), count)));
            writer.push_loose(&mut of_run);
            of_run.clear();
        }
        renamed.index(writer, self)
    }

    /// Leaving names out keeps the others in order, so the counters are never unpacked all at once or sorted.
    fn parted<const PARTS: usize>(&self, part_of: impl Fn(Key) -> Option<usize>) -> [Index; PARTS] {
        let entries = || self.entries().filter_map(|(key, count)| Some((part_of(key)?, key, count)));
        let mut used: [Used; PARTS] = std::array::from_fn(|_| Used::default());
        entries().for_each(|(part, key, count)| used[part].meet((key, count)));
        let (variants, elements) = (self.variants(), self.elements());
        let mut parts = used.each_mut().map(|used| (used.named(&variants, &elements, MAX_ELEMENTS), Writer::default()));
        entries().for_each(|(part, key, count)| {
            let (renamed, writer) = &mut parts[part];
            writer.push(renamed.moved(key), count);
        });
        parts.map(|(renamed, writer)| renamed.index(writer, self))
    }
}
