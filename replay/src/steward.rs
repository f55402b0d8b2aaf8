//! The chores that every processor shares in: finishing rebuilds, pruning, archiving and the changelog.
//!
//! A steward leaves alone every generation of a later fold, so old and new binaries can run side by side.

use std::convert::Infallible;
use std::time::Duration;

use anyhow::Result;
use heatlog_model::FOLD_VERSION;
use heatlog_processor::now;
use heatlog_store::{Catalog, Generation, Stage};

use crate::History;
use crate::lease::Lease;
use crate::prune::prunable;
use crate::rebuild::ours;

const REBUILD_INTERVAL: Duration = Duration::from_millis(100);
/// Long enough for workers and queries to let go of a generation that was just parked.
const PRUNE_INTERVAL: Duration = Duration::from_secs(5);
const RETRY_DELAY: Duration = Duration::from_secs(10);

pub struct StewardOptions {
    /// How many earlier generations are kept to roll back to.
    pub keep_generations: usize,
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
        tokio::select! {
            never = repeat("rebuild the indexes", REBUILD_INTERVAL, async || self.tend_rebuild().await) => never,
            never = repeat("prune generations", PRUNE_INTERVAL, prune) => never,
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
            return Lease::new(&*self.store, "prepare").if_free(self.prepare_patiently(id)).await;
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

async fn repeat(chore: &str, interval: Duration, mut round: impl AsyncFnMut() -> Result<()>) -> Infallible {
    loop {
        if let Err(error) = round().await {
            tracing::warn!("cannot {chore} for now: {error:#}");
            tokio::time::sleep(RETRY_DELAY).await;
        } else {
            tokio::time::sleep(interval).await;
        }
    }
}
