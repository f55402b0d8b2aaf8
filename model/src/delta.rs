//! One page-month's unflushed counts: a list of facts, and an index of the facts that were packed before.

use std::sync::Arc;

use crate::fact::Fact;
use crate::index::{Builder, Group, Index, Layers, Renumbering};

#[derive(Default)]
pub(crate) struct Delta {
    pub facts: Vec<Fact>,
    pub rest: Box<Packed>,
}

/// The part of a delta that the fold seldom touches. It is boxed so that the lists of facts lie close together.
#[derive(Default)]
pub(crate) struct Packed {
    pub index: Index,
    /// The labels of the facts' variants 1, 2 and so on. Variant 0 has no label.
    pub variants: Vec<Box<str>>,
}

impl Delta {
    /// `elements` are the keys that the facts' element ids stand for.
    pub fn index(&self, layers: Layers, elements: &[Arc<str>]) -> Index {
        let mut index = self.index_of_facts(layers, elements);
        index.bound();
        match layers {
            Layers::ALL => index.merge(&self.rest.index),
            _ => index.merge(&self.rest.index.only(layers)),
        }
        index
    }

    pub fn pack(&mut self, elements: &[Arc<str>]) {
        self.rest.index = self.index(Layers::ALL, elements);
        self.rest.variants.clear();
        self.facts = Vec::new();
    }

    pub fn size(&self) -> usize {
        self.facts.capacity() * size_of::<Fact>() + self.rest.index.size()
    }

    /// Sorts the beacons by group, so that only one group's counters are ever loose.
    fn index_of_facts(&self, layers: Layers, element_keys: &[Arc<str>]) -> Index {
        let (mut elements, mut variants) = (Renumbering::default(), Renumbering::default());
        let mut facts = self.facts.clone();
        // Each is a group's number above the position of a beacon's first fact.
        let mut beacons: Vec<u64> = Vec::with_capacity(facts.len() / 2);
        for (position, fact) in facts.iter_mut().enumerate() {
            if let Some(group) = fact.group() {
                if !fact.counts_nothing() || self.facts.get(position + 1).is_some_and(|next| next.group().is_none()) {
                    let group = Group::renumbered(group, |variant| variants.meet(variant));
                    beacons.push(u64::from(group) << 32 | position as u64);
                }
            } else if let Some(element) = fact.element().filter(|_| layers.has_elements()) {
                *fact = fact.with_element(elements.meet(element));
            }
        }
        let label = |variant: u32| variant.checked_sub(1).map_or("", |place| &*self.rest.variants[place as usize]);
        let (variants, variant_places) = variants.sorted(label);
        let (elements, element_places) = elements.sorted(|id| &element_keys[id as usize]);
        for beacon in &mut beacons {
            let group = Group::renumbered((*beacon >> 32) as u32, |variant| variant_places[variant as usize]);
            *beacon = u64::from(group) << 32 | u64::from(*beacon as u32);
        }
        beacons.sort_unstable();

        let mut builder = Builder::new(layers, facts.len());
        for of_one_group in beacons.chunk_by(|one, next| one >> 32 == next >> 32) {
            for &beacon in of_one_group {
                let from_beacon_on = facts[beacon as u32 as usize..].iter().enumerate();
                for (_, fact) in from_beacon_on.take_while(|(number, fact)| *number == 0 || fact.group().is_none()) {
                    fact.expand(&element_places, &mut builder);
                }
            }
            builder.end_group((of_one_group[0] >> 32) as u32);
        }
        builder.finish(variants, elements)
    }
}
