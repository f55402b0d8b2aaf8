//! Makes indexes from some or all of another one's counters. Each keeps only the names that its counters use.

use super::groups::{PackedGroup, Places, groups};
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
    moves_elements: bool,
}

impl Used {
    #[inline]
    fn meet(&mut self, key: Key, uses: u32) {
        self.variants.meet(key.variant().into(), uses);
        key.element().into_iter().for_each(|element| self.elements.meet(element.min(LAST_ELEMENT), uses));
    }

    fn meet_group(&mut self, group: PackedGroup<'_>) {
        match group.key().element() {
            Some(_) => group.entries().for_each(|(key, _)| self.meet(key, 0)),
            None => self.meet(group.key(), 0),
        }
    }

    fn named(&mut self, of: &Index, [variants, elements]: &[Names; 2], max_elements: usize) -> Renamed<'_> {
        let variants = self.variants.sorted(MAX_VARIANTS, |place| variants.get(place));
        let elements = self.elements.sorted(max_elements, |place| elements.get(place));
        Renamed { moves_elements: elements.names != of.elements, variants, elements }
    }
}

impl Renamed<'_> {
    fn places(&self) -> Places<'_> {
        Places { variants: Some(self.variants.places), elements: self.moves_elements.then_some(self.elements.places) }
    }

    fn index(self, writer: Writer, like: &Index) -> Index {
        let built = Index::named(self.variants, self.elements, writer.finish());
        Index { sample_url: like.sample_url.clone(), reduced: like.reduced || built.reduced, ..built }
    }
}

impl Index {
    /// A copy with only these days.
    pub fn only_days(&self, days: DaySet) -> Index {
        let [kept] = self.parted(|day| days.contains(day).then_some(0));
        kept
    }

    /// One index for each day that has counters.
    pub fn by_day(&self) -> Vec<(u8, Index)> {
        let days: [Index; 32] = self.parted(|day| Some(day.into()));
        (0..).zip(days).filter(|(_, index)| !index.is_empty()).collect()
    }

    pub(super) fn named(variants: Renumbered<'_>, elements: Renumbered<'_>, written: (Vec<Run>, Vec<u8>)) -> Index {
        let ((runs, counters), reduced) = (written, variants.is_pooled || elements.is_pooled);
        Index { sample_url: None, reduced, variants: variants.names, elements: elements.names, runs, counters }
    }

    /// The counters under changed keys, with all but the most used names pooled. `change` must keep a key's run.
    pub(super) fn rebuilt(&self, max_elements: usize, change: impl Fn(Key) -> Key) -> Index {
        let counted = [Layer::Totals, Layer::Page(Kind::Click), Layer::Element(Kind::Click)].map(Layer::code);
        let mut used = Used::default();
        for (key, count) in self.runs().flat_map(|(number, bytes)| Reader::new(number, bytes)) {
            let uses = if counted.contains(&key.layer_code()) { count } else { 0 };
            used.meet(key, uses.try_into().unwrap_or(u32::MAX));
        }
        let renamed = used.named(self, &[self.variants(), self.elements()], max_elements);
        let (places, mut writer, mut of_run) = (renamed.places(), Writer::default(), Vec::<Entry>::new());
        for (number, bytes) in self.runs() {
            of_run.extend(Reader::new(number, bytes).map(|(key, count)| (places.moved(change(key)), count)));
            of_run.sort_unstable_by_key(|&(key, _)| key);
            for same in of_run.chunk_by(|one, next| one.0 == next.0) {
                writer.push(same[0].0, same.iter().fold(0, |sum, entry| entry.1.saturating_add(sum)));
            }
            of_run.clear();
        }
        renamed.index(writer, self)
    }

    /// Leaving names out keeps the others in order, so nothing is sorted.
    fn parted<const PARTS: usize>(&self, part_of: impl Fn(u8) -> Option<usize>) -> [Index; PARTS] {
        let all = || self.runs().flat_map(|(number, bytes)| groups(number, bytes));
        let kept = || all().filter_map(|group| Some((part_of(group.key().day())?, group)));
        let mut used: [Used; PARTS] = std::array::from_fn(|_| Used::default());
        kept().for_each(|(part, group)| used[part].meet_group(group));
        let names = [self.variants(), self.elements()];
        let mut parts = used.each_mut().map(|used| (used.named(self, &names, MAX_ELEMENTS), Writer::default()));
        kept().for_each(|(part, group)| {
            let (renamed, writer) = &mut parts[part];
            renamed.places().write(group, writer);
        });
        parts.map(|(renamed, writer)| renamed.index(writer, self))
    }
}
