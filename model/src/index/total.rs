//! Adds a month's days together, a stretch of slots at a time, so that little is ever unpacked.

use std::iter::Peekable;

use super::groups::{PackedGroup, groups};
use super::{Entry, Index, Key, Writer};

/// Only a damaged index has more in one segment.
const MOST_DAYS: usize = 32;
const SLOTS_AT_ONCE: usize = 1 << 15;

/// The sums of a stretch of slots, and a bit for each that has one.
struct Stretch {
    sums: Vec<u64>,
    filled: [u64; SLOTS_AT_ONCE / 64],
}

impl Index {
    /// The same counters with their days added together, as day 0.
    pub fn month_total(&self) -> Index {
        let mut writer = Writer::with_capacity(self.counters.len() / 2);
        let mut stretch = Stretch { sums: vec![0; SLOTS_AT_ONCE], filled: [0; _] };
        for (number, bytes) in self.runs() {
            let (mut groups, mut days) = (groups(number, bytes).peekable(), Vec::new());
            while let Some(day) = groups.next() {
                let segment = segment_of(&day);
                days.push(day.entries().peekable());
                if days.len() == MOST_DAYS || groups.peek().is_none_or(|next| segment_of(next) != segment) {
                    while let Some(lowest) = days.iter_mut().filter_map(|day| Some(day.peek()?.0.slot())).min() {
                        days.iter_mut().for_each(|day| stretch.add(day, lowest));
                        stretch.drain(segment.with_slot(lowest), &mut writer);
                    }
                    days.clear();
                }
            }
        }
        let (runs, counters) = writer.finish();
        Index { runs, counters, ..self.with_runs(Vec::new(), self.elements.clone()) }
    }
}

fn segment_of(day: &PackedGroup<'_>) -> Key {
    day.key().in_month_total()
}

impl Stretch {
    /// Takes the counters that fall in the stretch from `lowest` on.
    fn add(&mut self, day: &mut Peekable<impl Iterator<Item = Entry>>, lowest: u64) {
        let place_of = |key: Key| key.slot().wrapping_sub(lowest);
        while let Some((key, count)) = day.next_if(|&(key, _)| place_of(key) < SLOTS_AT_ONCE as u64) {
            let place = place_of(key) as usize;
            self.sums[place] = self.sums[place].saturating_add(count);
            self.filled[place / 64] |= 1 << (place % 64);
        }
    }

    fn drain(&mut self, first: Key, writer: &mut Writer) {
        for (number, bits) in self.filled.iter_mut().enumerate() {
            while *bits != 0 {
                let place = number * 64 + bits.trailing_zeros() as usize;
                writer.push(first.with_slot(first.slot() + place as u64), std::mem::take(&mut self.sums[place]));
                *bits &= *bits - 1;
            }
        }
    }
}
