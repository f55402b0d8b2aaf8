//! An index boiled down to a few numbers that add up as indexes do.
//!
//! A fingerprint is the sum of each counter's count times a hash of its address. Two sets of indexes therefore have
//! the same fingerprint if they hold the same counts, however those are spread over documents and deltas.

use heatlog_model::DaySet;
use heatlog_model::index::{Counter, ElementCell, Filter, Index, Layer, Layers, Measure, Names};
use xxhash_rust::xxh3::xxh3_64;

/// Counts by [`Measure`].
pub type Totals = [u64; Measure::ALL.len()];

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    pub totals: Totals,
    /// The fingerprint of the totals by day, band and source, which stay exact in a reduced index.
    exact: u64,
    /// The fingerprint of every counter.
    detail: u64,
    /// The same without days.
    undated: u64,
    is_reduced: bool,
}

impl Tally {
    pub fn of(index: &Index, layers: Layers, days: DaySet) -> Tally {
        let hashes = |names: Names| names.iter().map(|name| xxh3_64(name.as_bytes())).collect::<Vec<_>>();
        let (variants, elements) = (hashes(index.variants()), hashes(index.elements()));
        let name = |hashes: &[u64], place: u32| hashes.get(place as usize).copied().unwrap_or_default();
        let mut tally = Tally { is_reduced: index.is_reduced(), ..Tally::default() };
        for (number, layer) in (0..).zip(Layer::all()).filter(|&(_, layer)| layers.contains(layer)) {
            index.scan(layer, &Filter::default(), days, |Counter { group, slot, count }| {
                let (slot, element) = match layer {
                    Layer::ElementRows => (0, name(&elements, slot as u32)),
                    Layer::Element(_) => {
                        let cell = ElementCell::from_slot(slot);
                        (ElementCell { element: 0, ..cell }.slot(), name(&elements, cell.element))
                    }
                    _ => (slot, 0),
                };
                let place = mixed(slot << 12 | number << 8 | (group.band as u64) << 4 | group.source as u64, element);
                let address = mixed(place, name(&variants, group.variant.into()));
                let count_in = |sum: &mut u64, hash: u64| *sum = sum.wrapping_add(hash.wrapping_mul(count));
                count_in(&mut tally.undated, address);
                count_in(&mut tally.detail, mixed(address, group.day.into()));
                if layer == Layer::Totals {
                    count_in(&mut tally.exact, mixed(place, group.day.into()));
                    tally.totals.get_mut(slot as usize).into_iter().for_each(|total| count_in(total, 1));
                }
            });
        }
        tally
    }

    pub fn add(&mut self, other: &Tally) {
        let ours = self.totals.iter_mut().chain([&mut self.exact, &mut self.detail, &mut self.undated]);
        let theirs = other.totals.into_iter().chain([other.exact, other.detail, other.undated]);
        ours.zip(theirs).for_each(|(ours, theirs)| *ours = ours.wrapping_add(theirs));
        self.is_reduced |= other.is_reduced;
    }

    /// What a reduced index gave up depends on the order of arrival, so only its totals are compared.
    pub fn difference(&self, other: &Tally) -> Option<&'static str> {
        if self.totals != other.totals {
            Some("the totals differ")
        } else if self.exact != other.exact {
            Some("the counts fall on other days or segments")
        } else if self.detail != other.detail && !self.is_reduced && !other.is_reduced {
            Some("the maps differ")
        } else {
            None
        }
    }

    pub fn is_month_total_of(&self, days: &Tally) -> bool {
        self.undated == days.undated || self.is_reduced || days.is_reduced
    }
}

/// Odd, so that no change of a count can cancel out by itself.
fn mixed(first: u64, second: u64) -> u64 {
    xxh3_64(&(u128::from(first) << 64 | u128::from(second)).to_le_bytes()) | 1
}
