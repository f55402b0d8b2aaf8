//! The task beside each tenure that does its writing: it flushes when that is due, and buries dead letters.
//!
//! Flushing is lazy because the store is the bottleneck: the journal gives durability, and the deltas give freshness.

use std::sync::Arc;
use std::time::{Duration, Instant};

use heatlog_journal::JournalError;
use heatlog_store::{Stage, StoreError};
use tokio_util::sync::CancellationToken;

use crate::shared::Shared;
use crate::tenure::Tenure;
use crate::{FlushError, ProcessorError, meters};

const TICK: Duration = Duration::from_millis(100);
/// Ownership is confirmed this often, because a former owner that wakes up may take the checkpoint back.
const CONFIRM_INTERVAL: Duration = Duration::from_secs(2);
const RETRY_DELAY: Duration = Duration::from_millis(500);

/// Returns when the tenure is deposed, or when `finish` is cancelled and everything is flushed.
pub(crate) async fn keep(
    shared: Arc<Shared>,
    tenure: Arc<Tenure>,
    finish: CancellationToken,
) -> Result<(), ProcessorError> {
    // Partitions take turns, so that the store's load is spread over the interval.
    let turn = 1.0 - f64::from(tenure.partition.0 % 8) / 16.0;
    let flush_due = Instant::now() + shared.options.flush_interval.mul_f64(turn);
    let mut keeper = Keeper { shared, tenure, flush_due, confirmed: Instant::now(), is_halt_stored: false };
    loop {
        let is_last = finish.is_cancelled();
        match keeper.step(is_last).await {
            Ok(()) if is_last => return Ok(()),
            Ok(()) => drop(tokio::time::timeout(TICK, finish.cancelled()).await),
            Err(FlushError::Deposed) => {
                tracing::info!(partition = %keeper.tenure.partition, "the checkpoint changed, so the partition is claimed afresh");
                return Ok(());
            }
            Err(FlushError::Journal(fatal @ JournalError::Fatal(_))) => return Err(fatal.into()),
            Err(FlushError::Store(error @ StoreError::Index(_))) => keeper.give_up(&error).await,
            Err(error) => {
                tracing::warn!(%error, partition = %keeper.tenure.partition, "cannot write for now");
                meters::flush_failed();
                tokio::time::sleep(RETRY_DELAY).await;
            }
        }
    }
}

struct Keeper {
    shared: Arc<Shared>,
    tenure: Arc<Tenure>,
    flush_due: Instant,
    confirmed: Instant,
    is_halt_stored: bool,
}

impl Keeper {
    async fn step(&mut self, is_last: bool) -> Result<(), FlushError> {
        let is_halted = self.tenure.next_to_read().is_none();
        if is_last || is_halted {
            while self.flush().await? {}
        } else if self.is_flush_due() {
            self.flush().await?;
        }
        let (store, journal) = (&*self.shared.store, &*self.shared.journal);
        self.tenure.bury(|letters| journal.bury(letters)).await?;
        if is_halted && !self.is_halt_stored {
            self.tenure.store_halt(store).await?;
            self.is_halt_stored = true;
            let (partition, health) = (self.tenure.partition, self.tenure.progress().health);
            tracing::error!(%partition, ?health, "processing has stopped; `heatlog resume` goes on and keeps the history");
        }
        if self.confirmed.elapsed() >= CONFIRM_INTERVAL {
            self.confirmed = Instant::now();
            self.tenure.confirm(store).await?;
        }
        Ok(())
    }

    fn is_flush_due(&self) -> bool {
        let is_half_done = self.tenure.state.lock().frozen.is_some();
        let is_awaited = self.tenure.state.lock().is_flush_awaited();
        // A flush would spoil a copy of this generation's days, which would then start again.
        let is_being_copied = || {
            let catalog = self.shared.catalog.current();
            catalog.building().is_some_and(|next| next.stage == Stage::Preparing && next.origin.is_some())
        };
        let is_time = Instant::now() >= self.flush_due && !is_being_copied();
        is_half_done || is_awaited || is_time || self.shared.pressure().must_flush(self.tenure.held())
    }

    async fn flush(&mut self) -> Result<bool, FlushError> {
        let Shared { store, catalog, options, .. } = &*self.shared;
        let (started, catalog_before) = (Instant::now(), catalog.current());
        let sites = self.tenure.unflushed_sites();
        let flushed = self.shared.flush(&self.tenure).await?;
        self.flush_due = started + options.flush_interval;
        let Some(flushed) = flushed else { return Ok(false) };
        meters::flushed(flushed, started.elapsed());
        if flushed.was_recovery {
            tracing::info!(partition = %self.tenure.partition, "finished a half-done flush");
        }
        // A site's removal deletes its documents, and this flush may have written some after that.
        let catalog = catalog.refresh().await?;
        for site in
            catalog.removed.iter().filter(|&site| sites.contains(site) || !catalog_before.removed.contains(site))
        {
            store.delete_documents(self.tenure.generation, Some(site)).await?;
        }
        Ok(true)
    }

    /// A document that cannot be read cannot be merged into. Answers say so until a replay replaces the generation.
    async fn give_up(&mut self, error: &StoreError) {
        tracing::error!(%error, partition = %self.tenure.partition, "processing has stopped");
        self.tenure.halt(error.to_string());
        meters::flush_failed();
        tokio::time::sleep(CONFIRM_INTERVAL * 5).await;
    }
}
