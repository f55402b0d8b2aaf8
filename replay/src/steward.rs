//! The chores that every processor shares in: finishing rebuilds, pruning, archiving and the changelog.
//!
//! A steward leaves alone every generation of a later fold, so old and new binaries can run side by side.

use std::convert::Infallible;
use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use heatlog_model::FOLD_VERSION;
use heatlog_store::{Catalog, Generation, Stage, now};

use crate::lease::Lease;
use crate::prune::prunable;
use crate::rebuild::ours;
use crate::{Archive, History};

const REBUILD_INTERVAL: Duration = Duration::from_millis(100);
/// Long enough for workers and queries to let go of a generation that was just parked.
const PRUNE_INTERVAL: Duration = Duration::from_secs(5);
const CHANGELOG_INTERVAL: Duration = Duration::from_secs(2);
const RETRY_DELAY: Duration = Duration::from_secs(10);

pub struct StewardOptions {
    /// How many earlier generations are kept to roll back to.
    pub keep_generations: usize,
    pub archive: Option<Arc<Archive>>,
    pub archive_interval: Duration,
    pub changelog: bool,
}

impl History {
    /// The caller keeps the catalog fresh, and runs workers.
    pub async fn steward(&self, options: StewardOptions) -> Infallible {
        // One more round follows each that prunes, for what workers were still writing. So does a start, for a kill.
        let mut is_tidy = false;
        let prune = async || {
            if !is_tidy || !prunable(&self.catalog.current(), options.keep_generations).is_empty() {
                is_tidy = false;
                is_tidy = self.prune(options.keep_generations).await?.is_empty();
            }
            Ok(())
        };
        let archive = async || match &options.archive {
            None => pending().await,
            Some(archive) => {
                let add = async {
                    archive.add_from(&self.journal).await?;
                    metrics::gauge!("heatlog_archive_last_success_timestamp_seconds").set(now().0 as f64 / 1000.0);
                    Ok(())
                };
                Lease::new(&*self.store, "archive").if_free(add).await
            }
        };
        let changelog = async || match options.changelog {
            false => pending().await,
            true => self.publish_changes().await,
        };
        tokio::select! {
            never = repeat("archive", options.archive_interval, archive) => never,
            never = repeat("changelog", CHANGELOG_INTERVAL, changelog) => never,
            never = repeat("rebuild", REBUILD_INTERVAL, async || self.tend_rebuild().await) => never,
            never = repeat("prune", PRUNE_INTERVAL, prune) => never,
        }
    }

    async fn tend_rebuild(&self) -> Result<()> {
        if needs_upgrade(&self.catalog.current()) {
            let ask = |catalog: &mut Catalog| Ok(needs_upgrade(catalog).then(|| catalog.rebuild(now())).transpose()?);
            if let Some(generation) = self.change_catalog(ask).await? {
                tracing::info!(%generation, FOLD_VERSION, "rebuilding the indexes for a new fold");
            }
        }
        let Some(&Generation { id, stage, .. }) = ours(&self.catalog.current()) else { return Ok(()) };
        if self.attendance().is_held().await? {
            return Ok(());
        }
        if stage == Stage::Preparing {
            return Lease::new(&*self.store, "prepare").if_free(self.prepare(id, true)).await;
        }
        if self.catch_up(id, |_| ()).await? && !self.attendance().is_held().await? {
            self.switch(id).await?;
            tracing::info!(generation = %id, "switched to a rebuilt generation");
        }
        Ok(())
    }
}

fn needs_upgrade(catalog: &Catalog) -> bool {
    catalog.building().unwrap_or(catalog.served()).fold_version < FOLD_VERSION
}

async fn repeat(chore: &'static str, interval: Duration, mut round: impl AsyncFnMut() -> Result<()>) -> Infallible {
    loop {
        if let Err(error) = round().await {
            tracing::warn!(chore, "a chore failed, and is tried again: {error:#}");
            metrics::counter!("heatlog_chore_failures_total", "chore" => chore).increment(1);
            tokio::time::sleep(RETRY_DELAY).await;
        } else {
            tokio::time::sleep(interval).await;
        }
    }
}
