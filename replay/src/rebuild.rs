//! The steps from a generation that was asked for to one that is served: prepare, catch up, switch.
//!
//! Any number of processes may take any step at once, and may die at any point. Each step ends in one swap of the
//! catalog, which first checks that the generation is still the one being built.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use heatlog_journal::Extent;
use heatlog_model::{FOLD_VERSION, Offset, Partition};
use heatlog_processor::{Lag, survey};
use heatlog_store::{Catalog, Checkpoint, Generation, GenerationId, Health, Stage, Version, now};

use crate::History;
use crate::carry::{Carry, Spoiled, store_copies};

const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// A generation has caught up once it reaches the journal's end within this time of that end being noted. The time
/// grows with each miss, so that the switch also happens on a machine that is never idle.
const CLOSE_ENOUGH: Duration = Duration::from_millis(250);
/// Longer than a consumer group takes to replace a member that was killed.
const PATIENCE: Duration = Duration::from_secs(90);

/// The generation being built, if it is for this binary to build.
pub(crate) fn ours(catalog: &Catalog) -> Option<&Generation> {
    catalog.building().filter(|building| building.fold_version == FOLD_VERSION)
}

fn is_building(catalog: &Catalog, id: GenerationId, stage: Stage) -> bool {
    ours(catalog).is_some_and(|building| building.id == id && building.stage == stage)
}

impl History {
    /// Makes a generation that is being prepared live, or replaces it if its copy was spoiled.
    pub(crate) async fn prepare(&self, id: GenerationId, can_wait: bool) -> Result<()> {
        if self.catalog.refresh().await?.generation(id).is_some_and(|generation| generation.origin.is_none()) {
            let succession = self.settled_succession(can_wait).await?;
            let decide = |generation: &mut Generation| {
                generation.origin.get_or_insert_with(|| succession.origin.clone());
            };
            self.change_if(id, Stage::Preparing, |catalog| Ok(catalog.generation_mut(id).map(decide))).await?;
        }
        let catalog = self.catalog.current();
        let preparing = catalog.generation(id).filter(|_| is_building(&catalog, id, Stage::Preparing));
        let Some(origin) = preparing.and_then(|generation| generation.origin.as_ref()) else { return Ok(()) };

        for (&partition, start) in &origin.starts {
            self.store.swap(&Checkpoint::key(id, partition), Version::ABSENT, start).await?;
        }
        let carry = Carry { store: &*self.store, from: catalog.served, origin };
        match carry.run(async |copies| store_copies(&*self.store, id, copies).await).await {
            Err(error) if error.is::<Spoiled>() => {
                return self.start_again(id, Stage::Preparing, &error.to_string()).await;
            }
            outcome => outcome?,
        }
        for site in self.catalog.refresh().await?.removed.difference(&catalog.removed) {
            self.store.delete_documents(id, Some(site)).await?;
        }
        let go_live = |generation: &mut Generation| generation.stage = Stage::Live;
        self.change_if(id, Stage::Preparing, |catalog| Ok(catalog.generation_mut(id).map(go_live))).await
    }

    /// Waits until a generation has stored its backlog and keeps up with the journal, and tells `progress` how many
    /// records are left. Gives false if it is no longer the one being built.
    pub(crate) async fn catch_up(&self, id: GenerationId, mut progress: impl FnMut(u64)) -> Result<bool> {
        let (mut target, mut noted, mut allowance) = (self.journal.extent().await?, Instant::now(), CLOSE_ENOUGH);
        let mut attended = Instant::now();
        while is_building(&*self.catalog.refresh().await?, id, Stage::Live) {
            let lags = survey(&*self.owners, id, &target, now()).await;
            progress(lags.iter().map(|lag| lag.records).sum());
            for Lag { partition, health, next, .. } in &lags {
                match health {
                    Health::Halted(cause) => {
                        return self.recover(id, &target, (*partition, *next), cause).await.map(|()| false);
                    }
                    Health::Absent(cause) if attended.elapsed() > PATIENCE => {
                        bail!(
                            "partition {partition} of generation {id} needs a processor with fold version {FOLD_VERSION}: {cause}"
                        )
                    }
                    _ => {}
                }
            }
            if !lags.iter().any(is_absent) {
                attended = Instant::now();
            }
            if lags.iter().all(|lag| lag.records == 0 && lag.health == Health::Following)
                && self.has_stored_backlog(id).await?
            {
                if noted.elapsed() <= allowance {
                    return Ok(true);
                }
                (target, noted, allowance) = (self.journal.extent().await?, Instant::now(), allowance + CLOSE_ENOUGH);
                continue;
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
        Ok(false)
    }

    /// Waits until the served generation, whichever that is by then, has folded all of `extent`.
    /// If a partition with records left has had no owner for `patience`, it gives that generation instead.
    pub async fn wait_until_folded(&self, extent: &Extent, patience: Duration) -> Result<Option<GenerationId>> {
        let mut attended = Instant::now();
        loop {
            let served = self.catalog.refresh().await?.served;
            let mut lags = survey(&*self.owners, served, extent, now()).await;
            if let Some(Lag { partition, health: Health::Halted(cause), .. }) = lags.iter().find(|lag| is_halted(lag)) {
                bail!("partition {partition} has stopped: {cause}. `heatlog resume` goes on and keeps the history");
            }
            lags.retain(|lag| lag.records > 0);
            if lags.is_empty() {
                return Ok(None);
            }
            if !lags.iter().any(is_absent) {
                attended = Instant::now();
            } else if attended.elapsed() >= patience {
                return Ok(Some(served));
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }

    pub(crate) async fn switch(&self, id: GenerationId) -> Result<()> {
        let switch = |catalog: &mut Catalog| {
            catalog.switch_to(id);
            Ok(())
        };
        self.change_if(id, Stage::Live, switch).await
    }

    /// Whether no process has any partition of the served generation.
    pub async fn is_unattended(&self) -> Result<bool> {
        let lags =
            survey(&*self.owners, self.catalog.refresh().await?.served, &self.journal.extent().await?, now()).await;
        Ok(lags.iter().all(|lag| is_absent(lag) || is_halted(lag)))
    }

    async fn has_stored_backlog(&self, id: GenerationId) -> Result<bool> {
        Ok(self.checkpoints(id).await?.values().all(|checkpoint| checkpoint.done.offset >= checkpoint.backlog_end))
    }

    /// A generation that has missed records must never be served. If the journal has lost them, a new one carries
    /// them over from the served generation.
    async fn recover(
        &self,
        id: GenerationId,
        began_on: &Extent,
        (partition, at): (Partition, Offset),
        cause: &str,
    ) -> Result<()> {
        let extent = self.journal.extent().await?;
        let checkpoint = self.store.load::<Checkpoint>(&Checkpoint::key(id, partition)).await?.value;
        let is_held = extent.partitions.get(partition.0 as usize).is_some_and(|held| held.contains(&at));
        let is_lost = [&began_on.identity, &checkpoint.journal].iter().any(|&journal| *journal != extent.identity)
            || !is_held
            || self.note_hole(&extent.identity, partition, at).await?;
        if is_lost && !self.catalog.current().generation(id).is_some_and(Generation::was_served) {
            return self.start_again(id, Stage::Live, cause).await;
        }
        let give_up = |catalog: &mut Catalog| {
            catalog.park_all_but_served();
            Ok(())
        };
        self.change_if(id, Stage::Live, give_up).await?;
        bail!("generation {id} is given up, because its partition {partition} has stopped: {cause}")
    }

    async fn start_again(&self, id: GenerationId, stage: Stage, cause: &str) -> Result<()> {
        tracing::warn!(generation = %id, cause, "the rebuild starts again");
        let replace = |catalog: &mut Catalog| {
            catalog.park_all_but_served();
            Ok(catalog.rebuild(now())?)
        };
        self.change_if(id, stage, replace).await
    }

    async fn change_if<T>(
        &self,
        id: GenerationId,
        stage: Stage,
        change: impl Fn(&mut Catalog) -> Result<T>,
    ) -> Result<()> {
        self.change_catalog(|catalog| if is_building(catalog, id, stage) { change(catalog).map(drop) } else { Ok(()) })
            .await
    }
}

fn is_halted(lag: &Lag) -> bool {
    matches!(lag.health, Health::Halted(_))
}

fn is_absent(lag: &Lag) -> bool {
    matches!(lag.health, Health::Absent(_))
}
