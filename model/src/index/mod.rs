//! An index: the counters of one page in one month, or in one day of it, cut by segment.
//!
//! Indexes add up: merging two gives the index of both sets of beacons, in whichever order. The one exception is
//! an index that outgrew its limits and was [reduced](Index::is_reduced); its totals are still exact.
//! Counters stay packed in memory as they are stored, and a scan unpacks only the layer and band that it asks for.

mod bound;
mod builder;
mod days;
mod encoding;
mod groups;
mod key;
mod layer;
mod merge;
mod names;
mod rebuild;
mod run;
mod total;

pub use bound::{MAX_ELEMENTS, MAX_INDEX_BYTES, MAX_VARIANTS, OTHER};
pub(crate) use builder::Builder;
pub use days::DayBatches;
pub use encoding::{BadIndex, Sections};
pub use key::Group;
pub use layer::*;
pub use names::Names;
pub(crate) use names::{MAX_NAME_BYTES, Renumbered, Renumbering};
pub use run::Block;

use crate::{Band, DaySet, Source};
use groups::groups;
use key::{Entry, Key};
use names::PackedNames;
use run::{Reader, Run, Writer};

/// Only while it is being decoded does an index borrow its counters.
#[derive(Clone, Debug, Default, PartialEq, Eq, bincode::Encode, bincode::BorrowDecode)]
pub struct Index<Counters = Vec<u8>> {
    /// A URL that opens the page, or "" for the page's plain URL. The least one seen is kept.
    sample_url: Option<String>,
    reduced: bool,
    variants: PackedNames,
    elements: PackedNames,
    runs: Vec<Run>,
    counters: Counters,
}

/// Picks segments. `None` takes them all, and the variant "" is the views that had none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Filter {
    pub band: Option<Band>,
    pub source: Option<Source>,
    pub variant: Option<String>,
}

impl Filter {
    fn bands(&self) -> impl Iterator<Item = Band> {
        Band::ALL.into_iter().filter(|&band| self.band.is_none_or(|wanted| wanted == band))
    }
}

/// One counter of a layer. [`Layer`] says how to read its slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counter {
    pub group: Group,
    pub slot: u64,
    pub count: u64,
}

impl Index {
    /// Visits a layer's counters in the picked segments and days. A slot recurs once for each group that has it.
    #[inline]
    pub fn scan(&self, layer: Layer, filter: &Filter, days: DaySet, mut visit: impl FnMut(Counter)) {
        self.scan_in_bulk(layer, filter, days, |counter, block| {
            visit(counter);
            block.for_each(|(slot, count)| visit(Counter { slot: Key(slot).slot(), count, ..counter }));
        });
    }

    /// As [`Index::scan`], but each visit may also take further counters of the same group from a block.
    #[inline(always)]
    pub fn scan_in_bulk(
        &self,
        layer: Layer,
        filter: &Filter,
        days: DaySet,
        mut visit: impl FnMut(Counter, &mut Block),
    ) {
        let wanted_variant = match &filter.variant {
            None => None,
            Some(wanted) => match self.variants().iter().position(|variant| variant == wanted) {
                None => return,
                Some(place) => Some(place as u8),
            },
        };
        for band in filter.bands() {
            let number = Key::run_of(layer, band);
            let mut reader = Reader::new(number, self.run(number));
            while let Some((key, count)) = reader.next() {
                let group = Group { band, variant: key.variant(), source: key.source(), day: key.day() };
                let is_picked = days.contains(group.day)
                    && filter.source.is_none_or(|wanted| wanted == group.source)
                    && wanted_variant.is_none_or(|wanted| wanted == group.variant);
                if is_picked {
                    visit(Counter { group, slot: key.slot(), count }, &mut reader.block);
                } else {
                    reader.block = Block::default();
                }
            }
        }
    }

    /// Roughly how many counters a layer has in the picked bands.
    pub fn counters_in(&self, layer: Layer, filter: &Filter) -> usize {
        filter.bands().map(|band| self.run(Key::run_of(layer, band)).len() / 3).sum()
    }

    /// The labels that [`Group::variant`] counts into.
    pub fn variants(&self) -> Names {
        self.variants.unpack()
    }

    /// The keys that [`ElementCell::element`] counts into.
    pub fn elements(&self) -> Names {
        self.elements.unpack()
    }

    /// A URL that visitors had for the page, unless that was the [plain one](crate::PageKey::plain_url).
    /// It goes with the totals.
    pub fn sample_url(&self) -> Option<&str> {
        self.sample_url.as_deref().filter(|url| !url.is_empty())
    }

    /// Whether cells were coarsened, or elements or variants pooled as [`OTHER`], to keep the index in its limits.
    pub fn is_reduced(&self) -> bool {
        self.reduced
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// The bytes that the index takes, in memory and stored alike.
    pub fn size(&self) -> usize {
        let sample = self.sample_url.as_ref().map_or(0, String::len);
        sample + self.variants.size() + self.elements.size() + size_of_val(&self.runs[..]) + self.counters.len()
    }

    /// A copy with only these layers.
    pub fn only(&self, layers: Layers) -> Index {
        let runs = self.runs().filter(|(number, _)| layers.contains_code(number >> 2)).collect();
        let elements = if layers.has_elements() { self.elements.clone() } else { PackedNames::default() };
        let mut copy = self.with_runs(runs, elements);
        copy.sample_url.take_if(|_| !layers.contains(Layer::Totals));
        copy.reduced = self.reduced && (layers != Layers::TOTALS || self.variants().iter().any(|name| name == OTHER));
        copy
    }

    /// The days that have counters.
    fn days(&self) -> DaySet {
        self.runs().flat_map(|(number, bytes)| groups(number, bytes)).map(|group| group.key().day()).collect()
    }

    /// An empty index with the same sample URL.
    pub(crate) fn without_counts(&self) -> Index {
        Index { sample_url: self.sample_url.clone(), ..Index::default() }
    }

    pub(crate) fn offer_sample_url(&mut self, url: &str) {
        // https before http, then the shortest: the address that is most likely to be the public one.
        fn rank(url: &str) -> (bool, usize, &str) {
            (url.starts_with("http:"), url.len(), url)
        }
        if self.sample_url.as_deref().is_none_or(|kept| rank(url) < rank(kept)) {
            self.sample_url = Some(url.to_owned());
        }
    }

    fn run(&self, number: u8) -> &[u8] {
        self.runs().find(|&(found, _)| found == number).map_or(&[], |(_, bytes)| bytes)
    }
}

impl<Counters: AsRef<[u8]>> Index<Counters> {
    fn runs(&self) -> impl Iterator<Item = (u8, &[u8])> {
        self.runs
            .iter()
            .scan(self.counters.as_ref(), |rest, run| Some((run.number, rest.split_off(..run.length as usize)?)))
    }

    /// An index of these runs and elements, and otherwise like this one.
    fn with_runs(&self, runs: Vec<(u8, &[u8])>, elements: PackedNames) -> Index {
        let mut writer = Writer::with_capacity(runs.iter().map(|(_, bytes)| bytes.len()).sum());
        runs.into_iter().for_each(|(number, bytes)| writer.copy(number, bytes));
        let (runs, counters) = writer.finish();
        let (sample_url, variants) = (self.sample_url.clone(), self.variants.clone());
        Index { sample_url, reduced: self.reduced, variants, elements, runs, counters }
    }
}
