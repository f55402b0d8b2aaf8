//! How far a generation is behind the journal, partition by partition.

use std::time::Duration;

use heatlog_journal::Extent;
use heatlog_model::{Offset, Partition, Timestamp};
use heatlog_store::{GenerationId, Health, Owners, Question};

use crate::tenure::held_by;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lag {
    pub partition: Partition,
    pub health: Health,
    /// The first offset that answers do not cover.
    pub next: Offset,
    /// The partition's end in the extent that was surveyed.
    pub end: Offset,
    pub records: u64,
    /// For how long records may have been waiting. Zero if none is.
    pub time: Duration,
}

/// Compares the owners' progress with an extent that was read earlier. Once every lag has no records, all that the
/// extent held can be queried.
pub async fn survey(owners: &dyn Owners, generation: GenerationId, extent: &Extent, now: Timestamp) -> Vec<Lag> {
    let reports = owners.ask(&Question::progress(generation)).await;
    let lags = reports.into_iter().map(|report| {
        let held = held_by(extent, report.partition);
        let records = held.end.0.saturating_sub(report.next.max(held.start).0);
        let time = report.as_of.filter(|_| records > 0).map_or(Duration::ZERO, |as_of| now.since(as_of));
        Lag { partition: report.partition, health: report.health, next: report.next, end: held.end, records, time }
    });
    lags.collect()
}
