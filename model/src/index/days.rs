//! Cuts the grids of a month's indexes into days, a batch at a time.
//!
//! A day is given as soon as no later index has it, so indexes in the order of time are never all copied at once.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Index, Layers};
use crate::DaySet;

/// Gives each day once, with its counts from all the indexes.
pub struct DayBatches<'a> {
    /// Each with the days that it may add to. The next one is last.
    unread: Vec<(&'a Index, DaySet)>,
    open: BTreeMap<u8, Index>,
    total: Index,
    batch_bytes: usize,
}

impl<'a> DayBatches<'a> {
    /// A batch ends with the day that brings it to `batch_bytes`.
    pub fn new(indexes: &'a [Arc<Index>], batch_bytes: usize) -> DayBatches<'a> {
        // The first is read before any day is given, and it is usually the only one.
        let days = |place, index: &Index| if place == 0 { DaySet::ALL } else { index.days() };
        let unread = indexes.iter().enumerate().rev().map(|(place, index)| (&**index, days(place, index))).collect();
        DayBatches { unread, open: BTreeMap::new(), total: Index::default(), batch_bytes }
    }

    /// The month total of the grids, once every batch is taken.
    pub fn into_total(self) -> Index {
        self.total
    }

    fn take_whole_days(&mut self) -> Vec<(u8, Index)> {
        let unfinished = self.unread.iter().fold(DaySet::NONE, |days, &(_, more)| days.with(more));
        let mut bytes = 0;
        let is_taken = |day: &u8, index: &mut Index| {
            let is_taken = bytes < self.batch_bytes && !unfinished.contains(*day);
            bytes += if is_taken { index.size() } else { 0 };
            is_taken
        };
        self.open.extract_if(.., is_taken).collect()
    }
}

impl Iterator for DayBatches<'_> {
    type Item = Vec<(u8, Index)>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let batch = self.take_whole_days();
            if !batch.is_empty() {
                return Some(batch);
            }
            let grids = self.unread.pop()?.0.only(Layers::GRIDS);
            grids.by_day().iter().for_each(|(day, index)| self.open.entry(*day).or_default().merge(index));
            self.total.merge(&grids.month_total());
        }
    }
}
