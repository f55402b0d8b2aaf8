//! The first half of an audit's pass: tallies the stored documents, and notes how far each has been flushed.

use std::collections::BTreeSet;

use anyhow::Result;
use heatlog_model::index::{BadIndex, Index, Layers};
use heatlog_model::{DaySet, Mark, Marks, Partition};
use heatlog_store::{Document, DocumentKey, Store};

use super::ledger::{Entry, Ledger};
use super::tally::Tally;
use crate::carry::sealed_days;
use crate::origin::Succession;
use crate::walk::{Walk, day_document};

/// Gives every mark that lies past the checkpoints.
pub(super) async fn tally_store(
    store: &dyn Store,
    succession: &Succession,
    ledger: &mut Ledger,
) -> Result<BTreeSet<(Partition, Mark)>> {
    let Succession { served, origin, .. } = succession;
    let mut later_marks = BTreeSet::new();
    for site in served.rules.keys() {
        for month in store.months(served.id, site).await? {
            let days = DaySet::ALL.without(sealed_days(origin.seals.get(site), month)).without(DaySet::MONTH_TOTAL);
            let mut walk = Walk::new(store, served.id, site, month);
            while !days.is_empty()
                && let Some(documents) = walk.next_documents().await?
            {
                for (key, document) in documents {
                    let Some(entry) = ledger.entry(&key.page_month) else { continue };
                    match tally_month(store, succession, (&key, document), days, entry).await {
                        Err(error) if error.downcast_ref() == Some(&BadIndex::Damaged) => {
                            entry.fault = Some("it is damaged".into())
                        }
                        outcome => outcome?,
                    }
                    later_marks.extend(entry.ahead.iter().flat_map(|(_, marks)| marks.0.iter().copied()));
                }
            }
        }
    }
    Ok(later_marks)
}

async fn tally_month(
    store: &dyn Store,
    succession: &Succession,
    (key, month): (&DocumentKey, Document),
    days: DaySet,
    entry: &mut Entry,
) -> Result<()> {
    let grids = Index::decode(&month.grids)?;
    entry.served.add(&Tally::of(&Index::decode(&month.head.totals)?, Layers::ALL, days));
    entry.served.add(&Tally::of(&grids, Layers::ALL, days));
    entry.ahead.extend(past_checkpoints(&month.head.marks, succession).map(|marks| (0, marks)));

    let Some(split) = month.head.split else { return Ok(()) };
    let (mut all_days, mut is_mid_flush) = (Tally::default(), false);
    for day in split.iter() {
        let stored = day_document(store, key, day).await?;
        let tally = Tally::of(&Index::decode(&stored.grids)?, Layers::ALL, DaySet::ALL);
        all_days.add(&tally);
        if days.contains(day) {
            entry.served.add(&tally);
        }
        entry.ahead.extend(past_checkpoints(&stored.head.marks, succession).map(|marks| (day, marks)));
        is_mid_flush |= stored.head.marks.0.iter().any(|&(partition, mark)| mark > month.head.marks.get(partition));
    }
    if !is_mid_flush && !Tally::of(&grids, Layers::ALL, DaySet::MONTH_TOTAL).is_month_total_of(&all_days) {
        entry.fault = Some("its month total is not the sum of its days".into());
    }
    Ok(())
}

fn past_checkpoints(marks: &Marks, succession: &Succession) -> Option<Marks> {
    let done = |partition| {
        succession.checkpoints.get(partition).map_or(Mark(0), |checkpoint| checkpoint.mark(checkpoint.done.offset))
    };
    let past: Vec<_> = marks.0.iter().filter(|(partition, mark)| *mark > done(partition)).copied().collect();
    (!past.is_empty()).then_some(Marks(past))
}
