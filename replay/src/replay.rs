//! A rebuild or a rollback as a command runs it: with its own workers lent, and waiting until the switch.
//!
//! The stewards leave the switch to the command while it lives. Its workers leave before it switches, so no answer
//! ever depends on them.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use heatlog_journal::JournalError;
use heatlog_model::FOLD_VERSION;
use heatlog_store::{Catalog, Checkpoint, Generation, GenerationId, Stage, StoreError, now};

use crate::History;
use crate::history::partitions;
use crate::lease::Lease;
use crate::origin::Unsettled;
use crate::progress::progress_bar;
use crate::rebuild::ours;

const RETRY_DELAY: Duration = Duration::from_secs(2);
const FAILURES_IN_A_ROW: u32 = 20;
/// A step that ran for longer than this was working in between.
const LONGEST_FAILING_CALL: Duration = Duration::from_secs(90);

/// A way to fold a generation in this process.
pub trait Workers {
    /// Runs workers for the generation while `work` runs, and flushes them before returning.
    fn lend<T>(
        &self,
        generation: GenerationId,
        work: impl Future<Output = Result<T>>,
    ) -> impl Future<Output = Result<T>>;
}

impl History {
    /// Rebuilds the indexes with today's rules, or goes on with such a rebuild. Returns once it is served.
    pub async fn replay(&self, workers: &impl Workers) -> Result<Generation> {
        let replay = async {
            let ask = |catalog: &mut Catalog| Ok((catalog.served, catalog.rebuild(now())?));
            let (before, wanted) = self.change_catalog(ask).await?;
            through_outages(async || self.see_through(before, wanted, workers).await).await
        };
        self.attendance().holding(replay).await
    }

    /// Serves an earlier generation again, by default the last one, once it has caught up.
    pub async fn roll_back(&self, to: Option<GenerationId>, workers: &impl Workers) -> Result<Generation> {
        let roll_back = async {
            let catalog = self.catalog.refresh().await?;
            let wanted =
                to.or_else(|| Some(earlier(&catalog).first()?.id)).context("there is no earlier generation")?;
            self.revive(wanted).await?;
            let served = through_outages(async || self.see_through(catalog.served, wanted, workers).await).await?;
            ensure!(served.id == wanted, "a rebuild was asked for meanwhile, and generation {} is served", served.id);
            Ok(served)
        };
        self.attendance().holding(roll_back).await
    }

    /// Held while a command is seeing a generation through.
    pub(crate) fn attendance(&self) -> Lease<'_> {
        Lease::new(&*self.store, "replay")
    }

    /// Follows `wanted`, or the generation that replaces it, to its switch.
    async fn see_through(
        &self,
        before: GenerationId,
        wanted: GenerationId,
        workers: &impl Workers,
    ) -> Result<Generation> {
        loop {
            let catalog = self.catalog.refresh().await?;
            if catalog.served != before && catalog.served >= wanted {
                return Ok(catalog.served().clone());
            }
            let Some(&Generation { id, stage, .. }) = ours(&catalog) else {
                bail!("generation {wanted} is no longer being built: see `heatlog generations list`")
            };
            if stage == Stage::Live {
                self.build(id, workers).await?;
                continue;
            }
            match self.prepare(id, !self.is_unattended().await?).await {
                Err(error) if error.is::<Unsettled>() => workers.lend(catalog.served, self.prepare(id, true)).await?,
                outcome => outcome?,
            }
        }
    }

    async fn build(&self, id: GenerationId, workers: &impl Workers) -> Result<()> {
        let checkpoints = self.checkpoints(id).await?;
        let stored = |partition| checkpoints.get(&partition).map(|checkpoint| checkpoint.done.offset);
        let extent = self.journal.extent().await?;
        let total = partitions(&extent)
            .map(|(partition, held)| held.end.0.saturating_sub(stored(partition).unwrap_or(held.start).0));
        let total = total.sum();
        let bar = progress_bar(&format!("Generation {id}"), total);
        let show = |left: u64| {
            bar.set_position(total.saturating_sub(left));
            bar.set_message(if left == 0 { "storing the indexes" } else { "" });
        };
        let is_built = workers.lend(id, through_outages(async || self.catch_up(id, &show).await)).await?;
        if is_built && (self.is_unattended().await? || self.catch_up(id, |_| ()).await?) {
            self.switch(id).await?;
        }
        Ok(())
    }

    /// Makes a parked generation the one being built, if the journal holds all that it has missed.
    async fn revive(&self, id: GenerationId) -> Result<()> {
        let catalog = self.catalog.current();
        let generation = catalog.generation(id).with_context(|| format!("there is no generation {id}"))?;
        ensure!(id != catalog.served, "generation {id} is served already");
        ensure!(generation.was_served(), "generation {id} was never finished");
        let version = generation.fold_version;
        ensure!(
            version == FOLD_VERSION,
            "generation {id} has fold version {version}: roll back with the heatlog that built it"
        );
        let extent = self.journal.extent().await?;
        let (served, mut own) = (self.checkpoints(catalog.served).await?, self.checkpoints(id).await?);
        for (partition, held) in partitions(&extent) {
            let Some(checkpoint) = own.remove(&partition) else { continue };
            let is_unbroken = checkpoint.journal == extent.identity
                && checkpoint.halted.is_none()
                && served.get(&partition).is_none_or(|served| served.base == checkpoint.base)
                && (held.start..=held.end).contains(&checkpoint.done.offset);
            ensure!(
                is_unbroken,
                "generation {id} cannot catch up: partition {partition} no longer holds all that it has missed"
            );
            let note_backlog = |checkpoint: &mut Checkpoint| {
                checkpoint.backlog_end = held.end;
                Ok::<_, StoreError>(())
            };
            self.store.update(&Checkpoint::key(id, partition), note_backlog).await?;
        }
        let make_live = |catalog: &mut Catalog| {
            catalog.park_all_but_served();
            catalog.generation_mut(id).with_context(|| format!("generation {id} has just been pruned"))?.stage =
                Stage::Live;
            Ok(())
        };
        self.change_catalog(make_live).await
    }
}

/// A rebuild may run for hours, so a store or a broker that is away for a while does not end it.
async fn through_outages<T>(step: impl AsyncFn() -> Result<T>) -> Result<T> {
    let mut failures = 0;
    loop {
        let began = Instant::now();
        let error = match step().await {
            Ok(outcome) => return Ok(outcome),
            Err(error) => error,
        };
        let is_outage = matches!(error.downcast_ref(), Some(StoreError::Unavailable(_)))
            || matches!(error.downcast_ref(), Some(JournalError::Unavailable(_)));
        failures = if began.elapsed() > LONGEST_FAILING_CALL { 1 } else { failures + 1 };
        if !is_outage {
            return Err(error);
        }
        ensure!(failures < FAILURES_IN_A_ROW, "{error}. Run the command again to go on");
        tracing::warn!("waiting, because {error}");
        tokio::time::sleep(RETRY_DELAY).await;
    }
}

/// The generations that were served before, the latest first.
pub(crate) fn earlier(catalog: &Catalog) -> Vec<&Generation> {
    let is_earlier = |generation: &&Generation| generation.was_served() && generation.id != catalog.served;
    let mut earlier: Vec<&Generation> = catalog.generations.iter().filter(is_earlier).collect();
    earlier.sort_by_key(|generation| std::cmp::Reverse(generation.turn));
    earlier
}
