//! A thread that reads its share of a generation's partitions and folds them. When memory is short it pauses
//! partitions and goes on polling, so the process stays in its consumer group.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use heatlog_journal::{Batch, Event, JournalError, Reader};
use heatlog_model::{Offset, Partition, Plan};
use heatlog_store::{GenerationId, Version};
use tokio::runtime::Handle;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::shared::Shared;
use crate::tenure::Tenure;
use crate::{FlushError, ProcessorError, keeper, meters, now};

const POLL_WAIT: Duration = Duration::from_millis(50);
const CHORE_INTERVAL: Duration = Duration::from_millis(10);
const MIRROR_INTERVAL: Duration = Duration::from_secs(1);
/// Also long enough for a deposed owner to hear that the partition is no longer its own.
const CLAIM_DELAY: Duration = Duration::from_secs(1);

enum Slot {
    Unclaimed { not_before: Instant },
    Owned(Owned),
}

struct Owned {
    tenure: Arc<Tenure>,
    keeper: JoinHandle<Result<(), ProcessorError>>,
    is_paused: bool,
    mirrored: Offset,
}

pub(crate) struct Lane {
    shared: Arc<Shared>,
    generation: GenerationId,
    reader: Box<dyn Reader>,
    runtime: Handle,
    /// Once this is cancelled, the lane reads no more, and ends when its keepers have flushed.
    finish: CancellationToken,
    slots: BTreeMap<Partition, Slot>,
    plan: (Version, Plan),
}

impl Lane {
    pub fn new(
        shared: Arc<Shared>,
        generation: GenerationId,
        reader: Box<dyn Reader>,
        finish: CancellationToken,
    ) -> Lane {
        Lane {
            shared,
            generation,
            reader,
            runtime: Handle::current(),
            finish,
            slots: BTreeMap::new(),
            plan: Default::default(),
        }
    }

    /// Ends at once, with nothing flushed, when `abandon` is cancelled.
    pub fn run(mut self, abandon: &CancellationToken) -> Result<(), ProcessorError> {
        let (mut chores_done, mut mirrored) = (Instant::now(), Instant::now());
        while !(abandon.is_cancelled() || self.finish.is_cancelled() && self.slots.is_empty()) {
            let is_waiting =
                self.slots.values().any(|slot| !matches!(slot, Slot::Owned(Owned { is_paused: false, .. })));
            let outcome = self
                .reader
                .poll(if is_waiting { CHORE_INTERVAL } else { POLL_WAIT })
                .and_then(|event| self.handle(event));
            self.survive(outcome)?;
            if chores_done.elapsed() >= CHORE_INTERVAL {
                self.reap()?;
                let outcome = self.claim_one().and_then(|()| self.apply_pressure());
                self.survive(outcome)?;
                chores_done = Instant::now();
            }
            if mirrored.elapsed() >= MIRROR_INTERVAL {
                self.mirror();
                mirrored = Instant::now();
            }
        }
        Ok(())
    }

    fn handle(&mut self, event: Event) -> Result<(), JournalError> {
        match event {
            Event::Assigned(partitions) => {
                for partition in partitions {
                    self.release(partition);
                    self.slots.insert(partition, Slot::Unclaimed { not_before: Instant::now() });
                }
            }
            Event::Revoked(partitions) => self.give_up(partitions),
            Event::Batch(batch) if !self.finish.is_cancelled() => self.fold(&*batch)?,
            Event::Batch(_) | Event::Idle => {}
        }
        Ok(())
    }

    /// The next owner folds again from the checkpoint, which is quicker than waiting for a flush. But Kafka also takes
    /// the partitions of a deleted topic away, and then the deltas are the only copy of their beacons.
    fn give_up(&mut self, partitions: Vec<Partition>) {
        let Shared { journal, tenures, .. } = &*self.shared;
        let extent = self.runtime.block_on(journal.extent()).ok();
        for slot in partitions.iter().filter_map(|partition| self.slots.remove(partition)) {
            let Slot::Owned(Owned { tenure, keeper, .. }) = slot else { continue };
            keeper.abort();
            if !extent.as_ref().is_some_and(|extent| tenure.reads(extent)) {
                let flush_all = async {
                    drop(keeper.await);
                    while self.shared.flush(&tenure).await?.is_some() {}
                    Ok::<_, FlushError>(())
                };
                if let Err(error) = self.runtime.block_on(flush_all) {
                    tracing::warn!(%error, partition = %tenure.partition, "cannot flush a partition that was taken away");
                }
            }
            tenures.remove(&tenure);
        }
    }

    fn fold(&mut self, batch: &dyn Batch) -> Result<(), JournalError> {
        let Some(Slot::Owned(Owned { tenure, .. })) = self.slots.get(&batch.partition()) else { return Ok(()) };
        let tenure = tenure.clone();
        for plan_is_fresh in [false, true] {
            if plan_is_fresh && let Err(error) = self.runtime.block_on(self.shared.catalog.refresh()) {
                tracing::warn!(%error, "cannot look up a beacon's site yet");
                std::thread::sleep(CLAIM_DELAY);
                return self.start(&tenure);
            }
            let Some(plan) = self.plan() else { break };
            let absorbed = tenure.absorb(batch, plan, plan_is_fresh, now());
            self.shared.meters.absorbed(&absorbed);
            if !absorbed.needs_fresh_plan {
                return Ok(());
            }
        }
        // The generation is gone. Nothing after this batch may be folded in its place.
        self.release(batch.partition());
        Ok(())
    }

    fn plan(&mut self) -> Option<&Plan> {
        let version = self.shared.catalog.version();
        if self.plan.0 != version {
            let catalog = self.shared.catalog.current();
            self.plan = (version, catalog.plan(catalog.generation(self.generation)?));
        }
        Some(&self.plan.1)
    }

    fn claim_one(&mut self) -> Result<(), JournalError> {
        let is_due = |slot: &Slot| matches!(slot, Slot::Unclaimed { not_before } if *not_before <= Instant::now());
        let Some((&partition, slot)) = self.slots.iter_mut().find(|(_, slot)| is_due(slot)) else { return Ok(()) };
        let Shared { store, journal, options, .. } = &*self.shared;
        let claimed = self.runtime.block_on(async {
            let extent = journal.extent().await?;
            Ok::<_, ProcessorError>(
                Tenure::claim(&**store, &extent, (self.generation, partition), &options.address, now()).await?,
            )
        });
        *slot = Slot::Unclaimed { not_before: Instant::now() + CLAIM_DELAY };
        let tenure = match claimed {
            Ok(Some(tenure)) => Arc::new(tenure),
            Ok(None) => return Ok(()),
            Err(error) => {
                tracing::warn!(%error, %partition, "cannot claim a partition yet");
                return Ok(());
            }
        };
        tracing::debug!(generation = %self.generation, %partition, "claimed a partition");
        meters::claimed();
        self.shared.tenures.insert(&tenure);
        let keeper = self.runtime.spawn(keeper::keep(self.shared.clone(), tenure.clone(), self.finish.clone()));
        *slot = Slot::Owned(Owned { tenure: tenure.clone(), keeper, is_paused: false, mirrored: Offset(0) });
        self.start(&tenure)
    }

    /// Points the reader at the tenure's next record. If that fails, the partition is claimed afresh.
    fn start(&mut self, tenure: &Tenure) -> Result<(), JournalError> {
        let Some(from) = tenure.next_to_read() else { return Ok(()) };
        let started = self.reader.start(tenure.partition, from);
        match (&started, self.slots.get_mut(&tenure.partition)) {
            (Err(JournalError::Unavailable(_)), _) => self.reclaim(tenure.partition),
            (_, Some(Slot::Owned(owned))) => owned.is_paused = false,
            _ => {}
        }
        started
    }

    /// Lets go of the tenures whose keepers have ended.
    fn reap(&mut self) -> Result<(), ProcessorError> {
        for partition in self.slots.keys().copied().collect::<Vec<_>>() {
            match self.slots.get_mut(&partition) {
                Some(Slot::Owned(owned)) if owned.keeper.is_finished() => {
                    self.runtime.block_on(&mut owned.keeper).map_err(|_| ProcessorError::Panicked)??;
                    self.reclaim(partition);
                }
                Some(Slot::Unclaimed { .. }) if self.finish.is_cancelled() => self.release(partition),
                _ => {}
            }
        }
        Ok(())
    }

    fn apply_pressure(&mut self) -> Result<(), JournalError> {
        let must_pause = self.finish.is_cancelled() || self.shared.pressure().must_pause();
        for (&partition, slot) in &mut self.slots {
            let Slot::Owned(owned) = slot else { continue };
            let (is_halted, is_refolding) = {
                let state = owned.tenure.state.lock();
                (state.halt.is_some(), state.refold_to.is_some())
            };
            // A half-done flush can be finished only once all of it is folded again, and it fitted in memory before.
            let pause = is_halted || must_pause && !is_refolding;
            if owned.is_paused != pause {
                self.reader.pause(partition, pause)?;
                owned.is_paused = pause;
            }
        }
        Ok(())
    }

    fn mirror(&mut self) {
        for (&partition, slot) in &mut self.slots {
            let Slot::Owned(owned) = slot else { continue };
            let next = owned.tenure.progress().next;
            if owned.mirrored != next {
                self.reader.mirror(partition, next);
                owned.mirrored = next;
            }
        }
    }

    /// Only a fatal error ends the lane.
    fn survive(&mut self, outcome: Result<(), JournalError>) -> Result<(), ProcessorError> {
        match outcome {
            Ok(()) => {}
            Err(JournalError::Unreadable { partition, cause }) => {
                if let Some(Slot::Owned(owned)) = self.slots.get(&partition) {
                    self.pass_or_halt(&owned.tenure.clone(), cause);
                }
            }
            Err(JournalError::Unavailable(cause)) => {
                tracing::warn!(cause, "cannot read the journal for now");
                std::thread::sleep(CLAIM_DELAY / 4);
            }
            Err(fatal) => return Err(fatal.into()),
        }
        Ok(())
    }

    /// Records that are flushed already are read again only to recognise their repeats, so a fold can do without them.
    fn pass_or_halt(&mut self, tenure: &Tenure, cause: String) {
        let journal = &self.shared.journal;
        // The journal's extent often tells the cause better than the reader can.
        if let Ok(extent) = self.runtime.block_on(journal.extent()) {
            tenure.observe(&extent, tenure.progress().next);
        }
        let readable =
            tenure.next_to_read().map(|next| self.runtime.block_on(journal.next_readable(tenure.partition, next)));
        if !matches!(readable, Some(Ok(readable)) if tenure.skip_recall_to(readable)) {
            return tenure.halt(cause);
        }
        tracing::error!(cause, partition = %tenure.partition, "passing over records that are counted already");
        if let Err(error) = self.start(tenure) {
            tracing::warn!(%error, "cannot read the journal for now");
        }
    }

    fn reclaim(&mut self, partition: Partition) {
        self.release(partition);
        // Reading goes on from the next claim's offset, so a failure to pause costs only a few dropped batches.
        drop(self.reader.pause(partition, true));
        self.slots.insert(partition, Slot::Unclaimed { not_before: Instant::now() + CLAIM_DELAY });
    }

    fn release(&mut self, partition: Partition) {
        if let Some(Slot::Owned(owned)) = self.slots.remove(&partition) {
            owned.keeper.abort();
            self.shared.tenures.remove(&owned.tenure);
        }
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        while let Some(&partition) = self.slots.keys().next() {
            self.release(partition);
        }
    }
}
