//! The counts of a stretch of the journal that no stored index holds yet, by page and month.
//!
//! Each page-month is a list of facts, which is packed into an index when it has grown very long or is asked for.
//! New facts first gather in one queue. Handing them out in a tight loop lets the processor wait for many lists at
//! once, where a fold that appended directly would stall on each.

use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::delta::{Delta, Indexer, Packed};
use crate::fact::Fact;
use crate::index::{Group, Index, Layer, Layers, MAX_NAME_BYTES, OTHER};
use crate::notes::Totals;
use crate::{Month, PageKey, Pages, Selection, SiteKey};

const MOST_FACTS_QUEUED: usize = 8192;
/// This keeps queued totals within 32 bits, up to a million clicks a beacon.
const MOST_BEACONS_QUEUED: usize = 4096;
/// A whole number of chunks.
const MOST_FACTS_UNPACKED: usize = 1 << 20;
/// A query packs a page's facts first if there are more, so that asking again is cheap.
const MOST_FACTS_TO_ANSWER_FROM: usize = 512;
/// A fact numbers its variant in one byte.
const MOST_VARIANTS_UNPACKED: usize = 128;
/// An estimate of what a map entry and its allocations take beyond their text.
const ENTRY_OVERHEAD_BYTES: usize = 96;
/// The same for a page-month, with the spare room of the tables that it is in, and its place in a flush's list of keys.
const PAGE_OVERHEAD_BYTES: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PageMonth {
    pub site: SiteKey,
    pub month: Month,
    pub page: PageKey,
}

/// A page-month's place in its [`Deltas`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DeltaId(u32);

#[derive(Default)]
pub struct Deltas {
    ids: HashMap<PageMonth, DeltaId>,
    deltas: Vec<Delta>,
    element_ids: HashMap<Arc<str>, u32>,
    elements: Vec<Arc<str>>,
    queue: Vec<(DeltaId, Fact)>,
    /// Every beacon adds to its site's totals, so those are summed before they become facts.
    queued_totals: HashMap<(DeltaId, u32), Totals>,
    queued_beacons: usize,
    size: usize,
}

impl Deltas {
    pub fn is_empty(&self) -> bool {
        self.deltas.is_empty()
    }

    /// An estimate of the bytes held.
    pub fn size(&self) -> usize {
        self.size + size_of_val(&self.queue[..])
    }

    /// Every page-month, in the order of storage.
    pub fn page_months(&self) -> Vec<(&PageMonth, DeltaId)> {
        let mut keys: Vec<_> = self.ids.iter().map(|(key, &id)| (key, id)).collect();
        keys.sort_unstable_by_key(|&(key, _)| key);
        keys
    }

    /// The sites that have deltas, each at least once.
    pub fn sites(&self) -> Vec<SiteKey> {
        self.ids.keys().filter(|key| key.page.is_whole_site()).map(|key| key.site.clone()).collect()
    }

    /// A page-month's counts in the indexer's layers. Only a very busy one has more than one index, or more layers.
    pub fn indexes(&self, id: DeltaId, indexer: &mut Indexer) -> Vec<Arc<Index>> {
        self.deltas[id.0 as usize].indexes(&self.elements, indexer)
    }

    /// An estimate of the bytes of one page-month's indexes.
    pub fn size_of(&self, id: DeltaId) -> usize {
        self.deltas[id.0 as usize].size()
    }

    /// The page-months here that a query needs.
    pub fn selected(&self, selection: &Selection) -> Vec<(PageMonth, DeltaId)> {
        let Selection { site, pages, first_month, last_month, .. } = selection;
        match pages {
            Pages::Named(pages) => {
                selection.page_months(pages).filter_map(|key| self.ids.get(&key).map(|&id| (key, id))).collect()
            }
            Pages::Matching(wildcard) => {
                let is_taken = |(key, _): &(&PageMonth, _)| {
                    (*first_month..=*last_month).contains(&key.month) && key.site == *site && key.page.matches(wildcard)
                };
                self.ids.iter().filter(is_taken).map(|(key, &id)| (key.clone(), id)).collect()
            }
        }
    }

    /// Makes later calls of [`Deltas::indexes`] for this page-month cheap.
    pub fn prepare(&mut self, id: DeltaId) {
        let delta = &self.deltas[id.0 as usize];
        if delta.unpacked() > MOST_FACTS_TO_ANSWER_FROM.max(delta.rest.index.size() / 256) {
            self.pack([id]);
        }
    }

    /// Frees a page-month's counts.
    pub fn clear(&mut self, id: DeltaId) {
        self.resizing(id, |delta, _| delta.clear());
    }

    pub(crate) fn open(&mut self, key: PageMonth) -> DeltaId {
        *self.ids.entry(key).or_insert_with_key(|key| {
            self.size += key.page.as_str().len() + size_of::<(PageMonth, Delta, Packed)>() + PAGE_OVERHEAD_BYTES;
            self.deltas.push(Delta::default());
            DeltaId(self.deltas.len() as u32 - 1)
        })
    }

    pub(crate) fn offer_sample_url(&mut self, id: DeltaId, url: &str) {
        self.resizing(id, |delta, _| delta.rest.index.offer_sample_url(url));
    }

    /// Starts on a beacon's facts, and gives the number of its variant. No packing happens until the next start.
    #[inline]
    pub(crate) fn start_beacon(&mut self, id: DeltaId, variant: &str) -> u8 {
        if self.queue.len() >= MOST_FACTS_QUEUED || self.queued_beacons >= MOST_BEACONS_QUEUED {
            self.settle();
        }
        if variant.is_empty() {
            return 0;
        }
        if self.deltas[id.0 as usize].rest.variants.len() >= MOST_VARIANTS_UNPACKED {
            self.settle();
            self.pack([id]);
        }
        let variant = clipped(variant);
        let variants = &mut self.deltas[id.0 as usize].rest.variants;
        let place = variants.iter().position(|known| **known == *variant).unwrap_or_else(|| {
            self.size += variant.len() + 32;
            variants.push(variant.into());
            variants.len() - 1
        });
        place as u8 + 1
    }

    #[inline]
    pub(crate) fn note(&mut self, id: DeltaId, fact: Fact) {
        self.queue.push((id, fact));
    }

    #[inline]
    pub(crate) fn note_totals(&mut self, id: DeltaId, group: Group, totals: Totals) {
        let queued = self.queued_totals.entry((id, group.number())).or_default();
        queued.iter_mut().zip(totals).for_each(|(sum, count)| *sum += count);
        self.queued_beacons += 1;
    }

    #[inline]
    pub(crate) fn element_id(&mut self, key: &str) -> u32 {
        let key = clipped(key);
        if let Some(&id) = self.element_ids.get(key) {
            return id;
        }
        // Settling keeps half of the ids free, so it takes one beacon with half a million elements to get here.
        if self.elements.len() >= Fact::MAX_ELEMENTS - 1 && key != OTHER {
            return self.element_id(OTHER);
        }
        let (id, key) = (self.elements.len() as u32, Arc::<str>::from(key));
        self.size += key.len() + ENTRY_OVERHEAD_BYTES;
        self.elements.push(key.clone());
        self.element_ids.insert(key, id);
        id
    }

    /// Hands the queue out to the lists. Deltas must be settled before they are read.
    pub(crate) fn settle(&mut self) {
        for ((id, group), totals) in self.queued_totals.drain() {
            let filled = (0..).zip(totals).filter(|&(_, count)| count > 0);
            self.queue.push((id, Fact::beacon(group)));
            self.queue.extend(filled.map(|(measure, count)| (id, Fact::add(Layer::Totals, measure, count))));
        }
        self.queued_beacons = 0;
        let mut long = Vec::new();
        for (id, fact) in self.queue.drain(..) {
            let delta = &mut self.deltas[id.0 as usize];
            if delta.facts.len() == delta.facts.capacity() {
                self.size += delta.grow();
                if delta.facts.is_empty() && delta.unpacked() == MOST_FACTS_UNPACKED {
                    long.push(id);
                }
            }
            delta.facts.push(fact);
        }
        self.pack(long);
        if self.elements.len() >= Fact::MAX_ELEMENTS / 2 {
            self.pack((0..self.deltas.len() as u32).map(DeltaId));
            self.size -= self.elements.drain(..).map(|key| key.len() + ENTRY_OVERHEAD_BYTES).sum::<usize>();
            self.element_ids.clear();
        }
    }

    fn pack(&mut self, ids: impl IntoIterator<Item = DeltaId>) {
        let mut indexer = Indexer::new(Layers::ALL);
        for id in ids {
            self.resizing(id, |delta, elements| delta.pack(elements, &mut indexer));
        }
    }

    fn resizing(&mut self, id: DeltaId, change: impl FnOnce(&mut Delta, &[Arc<str>])) {
        let delta = &mut self.deltas[id.0 as usize];
        self.size -= delta.size();
        change(delta, &self.elements);
        self.size += delta.size();
    }
}

pub(crate) fn clipped(name: &str) -> &str {
    &name[..name.floor_char_boundary(MAX_NAME_BYTES)]
}
