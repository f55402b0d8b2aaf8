//! One page-month's unflushed counts: a list of facts, and indexes of the facts that were packed before.

use std::sync::Arc;

use crate::fact::Fact;
use crate::index::{Builder, Group, Index, Layers, MAX_ELEMENTS, Renumbering};

/// A long list is kept in chunks of this many facts. Lists that grew by moving would leave the allocator with more
/// memory in gaps than in facts.
const CHUNK: usize = 256;
/// An index this large takes no more facts. So packing stays cheap however busy a page is, and the page's days never
/// have to fit in one index together.
const FULL_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(crate) struct Delta {
    /// The latest facts. The earlier ones are in [`Packed::chunks`].
    pub facts: Vec<Fact>,
    pub rest: Box<Packed>,
}

/// The part of a delta that the fold seldom touches. It is boxed so that the lists of facts lie close together.
#[derive(Default)]
pub(crate) struct Packed {
    chunks: Vec<Vec<Fact>>,
    pub index: Index,
    full: Vec<Arc<Index>>,
    /// The labels of the facts' variants 1, 2 and so on. Variant 0 has no label.
    pub variants: Vec<Box<str>>,
}

/// Makes indexes of some layers from one delta after another, in the same working memory.
pub struct Indexer {
    builder: Builder,
    variants: Renumbering,
    elements: Renumbering,
    facts: Vec<Fact>,
    /// Each is a group's number above the position of a beacon's first fact.
    beacons: Vec<u64>,
}

impl Delta {
    /// Makes room for another fact in a full [`Delta::facts`], and gives the bytes that this took.
    pub fn grow(&mut self) -> usize {
        let length = self.facts.len();
        // Short lists double, which saves moves. For longer ones that would waste too much, over a hundred thousand.
        let more = if length < CHUNK { (length / 2).max(length.clamp(8, 32)).min(CHUNK - length) } else { CHUNK };
        if length >= CHUNK {
            self.rest.chunks.push(std::mem::take(&mut self.facts));
        }
        self.facts.reserve_exact(more);
        more * size_of::<Fact>()
    }

    pub fn unpacked(&self) -> usize {
        self.rest.chunks.len() * CHUNK + self.facts.len()
    }

    pub fn pack(&mut self, elements: &[Arc<str>], indexer: &mut Indexer) {
        self.rest.index = indexer.index(self, elements);
        if self.rest.index.size() >= FULL_BYTES {
            let next = self.rest.index.without_counts();
            self.rest.full.push(std::mem::replace(&mut self.rest.index, next).into());
        }
        self.rest.variants.clear();
        (self.facts, self.rest.chunks) = Default::default();
    }

    /// Together they have all of the delta's counts in the indexer's layers, and may have other layers too.
    pub fn indexes(&self, elements: &[Arc<str>], indexer: &mut Indexer) -> Vec<Arc<Index>> {
        // Grids are too large to copy for each query. Totals are small, and exact even where the grids are reduced.
        let wants_grids = indexer.builder.wanted() != Layers::TOTALS;
        let of_full = |full: &Arc<Index>| if wants_grids { full.clone() } else { full.only(Layers::TOTALS).into() };
        self.rest.full.iter().map(of_full).chain([indexer.index(self, elements).into()]).collect()
    }

    pub fn clear(&mut self) {
        (self.facts, *self.rest) = Default::default();
    }

    pub fn size(&self) -> usize {
        let packed: usize = self.rest.full.iter().map(|full| full.size()).sum();
        (self.rest.chunks.len() * CHUNK + self.facts.capacity()) * size_of::<Fact>() + packed + self.rest.index.size()
    }
}

impl Indexer {
    pub fn new(layers: Layers) -> Indexer {
        let (variants, elements, facts, beacons) = Default::default();
        Indexer { builder: Builder::new(layers), variants, elements, facts, beacons }
    }

    /// `elements` are the keys that the facts' element ids stand for.
    fn index(&mut self, delta: &Delta, elements: &[Arc<str>]) -> Index {
        let mut index = self.index_of_facts(delta, elements);
        index.bound();
        match self.builder.wanted() {
            Layers::ALL => index.merge(&delta.rest.index),
            layers => index.merge(&delta.rest.index.only(layers)),
        }
        index
    }

    /// Sorts the beacons by group, so that only one group's counters are ever loose.
    fn index_of_facts(&mut self, Delta { facts: latest, rest }: &Delta, element_keys: &[Arc<str>]) -> Index {
        let Indexer { builder, variants, elements, facts, beacons } = self;
        let has_elements = builder.wanted().has_elements();
        facts.clear();
        facts.reserve_exact(rest.chunks.len() * CHUNK + latest.len());
        rest.chunks.iter().chain([latest]).for_each(|chunk| facts.extend_from_slice(chunk));
        beacons.clear();
        for (position, fact) in facts.iter().enumerate() {
            if let Some(group) = fact.group() {
                if !fact.counts_nothing() || facts.get(position + 1).is_some_and(|next| next.group().is_none()) {
                    variants.meet(Group::variant_in(group), 0);
                    beacons.push(u64::from(group) << 32 | position as u64);
                }
            } else if let Some(element) = fact.element().filter(|_| has_elements) {
                elements.meet(element, fact.is_click().into());
            }
        }
        let label = |variant: u32| variant.checked_sub(1).map_or("", |place| &*rest.variants[place as usize]);
        let variants = variants.sorted(usize::MAX, label);
        let elements = elements.sorted(MAX_ELEMENTS, |id| &element_keys[id as usize]);
        for beacon in &mut *beacons {
            let group = (*beacon >> 32) as u32;
            let group = Group::with_variant(group, variants.places[Group::variant_in(group) as usize]);
            *beacon = u64::from(group) << 32 | u64::from(*beacon as u32);
        }
        beacons.sort_unstable();

        for of_one_group in beacons.chunk_by(|one, next| one >> 32 == next >> 32) {
            for &beacon in of_one_group {
                let from_beacon_on = facts[beacon as u32 as usize..].iter().enumerate();
                for (_, fact) in from_beacon_on.take_while(|(number, fact)| *number == 0 || fact.group().is_none()) {
                    fact.expand(elements.places, builder);
                }
            }
            builder.end_group((of_one_group[0] >> 32) as u32);
        }
        builder.finish(variants, elements)
    }
}
