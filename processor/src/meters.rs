//! The processor's Prometheus metrics. No label names a site or a page.

use std::time::Duration;

use heatlog_model::Outcome;
use metrics::{Counter, counter, describe_counter, describe_gauge, describe_histogram, gauge, histogram};

use crate::{Absorbed, Flushed};

/// The counters that every batch moves, looked up once.
pub(crate) struct Meters {
    outcomes: [Counter; Outcome::ALL.len()],
    garbage: Counter,
}

impl Meters {
    pub fn register() -> Meters {
        describe_counter!("heatlog_folded_total", "Records folded, by outcome. Recovery and replay count them again.");
        describe_counter!("heatlog_claims_total", "Partitions claimed.");
        describe_counter!("heatlog_flushes_total", "Flushes finished.");
        describe_counter!("heatlog_flush_recoveries_total", "Flushes finished that an earlier owner had begun.");
        describe_counter!(
            "heatlog_flush_failures_total",
            "Attempts to write to the store or the dead letters that failed."
        );
        describe_counter!("heatlog_documents_written_total", "Documents written by flushes.");
        describe_histogram!("heatlog_flush_seconds", "The time that a flush took.");
        describe_gauge!("heatlog_delta_bytes", "Memory held by unflushed deltas.");
        describe_gauge!("heatlog_partitions_owned", "Partitions that this process owns, over all live generations.");
        for name in [
            "heatlog_claims_total",
            "heatlog_flushes_total",
            "heatlog_flush_recoveries_total",
            "heatlog_flush_failures_total",
            "heatlog_documents_written_total",
        ] {
            counter!(name).increment(0);
        }
        let folded = |outcome: &'static str| counter!("heatlog_folded_total", "outcome" => outcome);
        Meters { outcomes: Outcome::ALL.map(|outcome| folded(outcome.name())), garbage: folded("garbage") }
    }

    pub fn absorbed(&self, absorbed: &Absorbed) {
        let counts = self.outcomes.iter().zip(absorbed.outcomes).chain([(&self.garbage, absorbed.garbage)]);
        counts.filter(|&(_, count)| count > 0).for_each(|(counter, count)| counter.increment(count));
    }
}

pub(crate) fn claimed() {
    counter!("heatlog_claims_total").increment(1);
}

pub(crate) fn flushed(flushed: Flushed, took: Duration) {
    counter!("heatlog_flushes_total").increment(1);
    counter!("heatlog_flush_recoveries_total").increment(flushed.was_recovery.into());
    counter!("heatlog_documents_written_total").increment(flushed.documents as u64);
    histogram!("heatlog_flush_seconds").record(took);
}

pub(crate) fn flush_failed() {
    counter!("heatlog_flush_failures_total").increment(1);
}

pub(crate) fn holding(partitions: usize, delta_bytes: usize) {
    gauge!("heatlog_partitions_owned").set(partitions as f64);
    gauge!("heatlog_delta_bytes").set(delta_bytes as f64);
}
