//! The second half of an audit's pass: folds one partition afresh into the ledger. It blocks.
//!
//! The served side is completed as a query would complete it. The records after the checkpoint are folded with the
//! served rules too, cut at every mark that a document had, and added wherever the documents lacked them.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use heatlog_journal::Journal;
use heatlog_model::index::{Index, Layers};
use heatlog_model::{Beacon, DaySet, Deltas, Fold, Indexer, Offset, Partition, Plan};
use heatlog_store::{Checkpoint, Progress};
use indicatif::ProgressBar;
use parking_lot::Mutex;

use super::ledger::Ledger;
use super::tally::Tally;
use crate::cursor::Cursor;

const DELTA_BYTES: usize = 48 << 20;

/// What the partitions of one pass share.
pub(super) struct Pass {
    pub journal: Arc<dyn Journal>,
    pub served_plan: Plan,
    pub fresh_plan: Plan,
    pub ledger: Mutex<Ledger>,
    pub bar: ProgressBar,
}

pub(super) struct Refold {
    pub partition: Partition,
    /// Where a rebuild would start.
    pub start: Checkpoint,
    /// How far all of the served documents are.
    pub stored: Progress,
    /// The offsets up to which some of them are. Reading ends at the last.
    pub stops: BTreeSet<Offset>,
}

impl Refold {
    pub fn run(mut self, pass: &Pass) -> Result<()> {
        let end = self.stops.last().copied().unwrap_or_default();
        let mut cursor = Cursor::new(&*pass.journal, self.partition, self.start.done.offset..end)?;
        let (mut fresh, mut unflushed) = (Fold::default(), Fold::default());
        loop {
            let before = cursor.position();
            let has_read = cursor.read(|offset, beacon| {
                while self.stops.first().is_some_and(|&stop| stop <= offset) {
                    self.complete_served(&unflushed.take_deltas(), pass);
                    self.stops.pop_first();
                }
                apply(&mut fresh, &pass.fresh_plan, offset, beacon);
                if offset >= self.stored.offset {
                    apply(&mut unflushed, &pass.served_plan, offset, beacon);
                } else if offset >= self.stored.recall_from {
                    unflushed.recall(offset, beacon);
                }
            })?;
            pass.bar.inc(cursor.position().0 - before.0);
            if !has_read || fresh.size() + unflushed.size() > DELTA_BYTES {
                add_fresh(&fresh.take_deltas(), pass);
                self.complete_served(&unflushed.take_deltas(), pass);
            }
            if !has_read {
                return Ok(());
            }
        }
    }

    /// Takes deltas from between the last stop and the next.
    fn complete_served(&self, deltas: &Deltas, pass: &Pass) {
        let Some(&stop) = self.stops.first() else { return };
        let mut indexer = Indexer::new(Layers::ALL);
        for (key, id) in deltas.page_months() {
            let Some(ahead) = pass.ledger.lock().entry(key).map(|entry| entry.ahead.clone()) else { continue };
            let holding = ahead.iter().filter(|(_, marks)| marks.get(self.partition) >= self.start.mark(stop));
            let held: DaySet = holding.map(|&(day, _)| day).collect();
            if held.contains(0) {
                continue;
            }
            let indexes = deltas.indexes(id, &mut indexer);
            let mut tally = tally_of(&indexes, Layers::TOTALS, DaySet::ALL);
            tally.add(&tally_of(&indexes, Layers::GRIDS, DaySet::ALL.without(held)));
            if let Some(entry) = pass.ledger.lock().entry(key) {
                entry.served.add(&tally);
            }
        }
    }
}

fn add_fresh(deltas: &Deltas, pass: &Pass) {
    let mut indexer = Indexer::new(Layers::ALL);
    for (key, id) in deltas.page_months().into_iter().filter(|(key, _)| pass.ledger.lock().takes(key)) {
        let tally = tally_of(&deltas.indexes(id, &mut indexer), Layers::ALL, DaySet::ALL);
        if let Some(entry) = pass.ledger.lock().entry(key) {
            entry.fresh.add(&tally);
        }
    }
}

fn tally_of(indexes: &[Arc<Index>], layers: Layers, days: DaySet) -> Tally {
    let mut tally = Tally::default();
    indexes.iter().for_each(|index| tally.add(&Tally::of(index, layers, days)));
    tally
}

/// Sealed days are left out on both sides.
fn apply(fold: &mut Fold, plan: &Plan, offset: Offset, beacon: &Beacon<'_>) {
    if plan.is_sealed(beacon) {
        fold.recall(offset, beacon);
    } else {
        fold.apply(plan.of(beacon), offset, beacon);
    }
}
