//! Works out how much of the served history the journal still holds, and so where a rebuild starts.
//!
//! Each partition is read from after its last loss: retention, a replaced journal or a damaged block. A view begins
//! before its beacons are received, so the records just after a loss tell by when all the lost views had begun.
//! The first midnight safely after that is the seal. Days before it are copied, and days from it on are folded again.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use heatlog_journal::{Extent, JournalError};
use heatlog_model::{Mark, Offset, Partition, SiteKey, Timestamp, Zone};
use heatlog_store::{Checkpoint, Generation, Origin, Progress, Seal, now};
use serde::{Deserialize, Serialize};
use tokio::task::spawn_blocking;

use crate::cursor::Cursor;
use crate::history::{Checkpoints, History, partitions};

const HOLES_KEY: &str = "upkeep/holes";
/// An import may date a view as late as the end of its day, and the clocks of ingest processes may disagree.
const SLACK_MILLIS: i64 = 26 * 3_600_000;
const BEACONS_TO_DATE_A_LOSS: usize = 16;
const FLUSH_PATIENCE: Duration = Duration::from_secs(90);

/// The served generation's workers have to flush before its days can be copied.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Unsettled(String);

/// The offsets at which a rebuild could not read on, by journal.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Holes(BTreeSet<(String, Partition, Offset)>);

/// The served generation as it stood at one moment, and what a generation after it would start from.
pub(crate) struct Succession {
    pub served: Generation,
    pub checkpoints: Checkpoints,
    pub origin: Origin,
}

impl History {
    pub(crate) async fn succession(&self) -> Result<Succession> {
        let id = self.catalog.refresh().await?.served;
        let checkpoints = self.checkpoints(id).await?;
        // Read again, so that it has every site that those checkpoints have counted.
        let served = self.catalog.refresh().await?.served().clone();
        ensure!(served.id == id, "another generation has just been switched to: try again");
        let extent = self.journal.extent().await?;
        let earlier = served.origin.clone().unwrap_or_default();

        let (mut starts, mut lost_until) = (BTreeMap::new(), None);
        for (partition, held) in with_vanished(&extent, &checkpoints) {
            let counted = checkpoints.get(&partition);
            let start = self.start_after(partition, counted, &extent.identity, held.clone()).await?;
            let lost_before = earlier.starts.get(&partition).map_or(Mark(0), first_mark);
            if let Some(counted) = counted.filter(|_| first_mark(&start) > lost_before) {
                lost_until =
                    lost_until.max(Some(self.date_loss(partition, counted, start.done.offset..held.end).await?));
            }
            starts.insert(partition, start);
        }
        // An archive can give back what an earlier rebuild found lost.
        let is_whole = starts.values().all(|start| first_mark(start) == Mark(0));
        let seals = if is_whole { BTreeMap::new() } else { seals(&served, lost_until) };
        if seals.is_empty() {
            starts.values_mut().for_each(|start| start.carried_to = Mark(0));
        }
        Ok(Succession { served, checkpoints, origin: Origin { starts, seals } })
    }

    /// A succession from which sealed days can be copied. `can_wait` says that workers are there to bring one about.
    pub(crate) async fn settled_succession(&self, can_wait: bool) -> Result<Succession> {
        let began = Instant::now();
        loop {
            let mut succession = self.succession().await?;
            self.overlook_open_flushes(&mut succession).await?;
            let Some(reason) = succession.unsettled() else { return Ok(succession) };
            let is_halted = succession.checkpoints.values().any(|checkpoint| checkpoint.halted.is_some());
            ensure!(can_wait && !is_halted && began.elapsed() < FLUSH_PATIENCE, Unsettled(reason));
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
    }

    /// A half-done flush with no beacon of a sealed day changes nothing that is copied, so it is taken as done.
    /// That matters when nobody can finish it: its fold is an older one, or it met a damaged index.
    async fn overlook_open_flushes(&self, succession: &mut Succession) -> Result<()> {
        let Succession { served, checkpoints, origin } = succession;
        let plan = self.catalog.current().plan(&Generation { origin: Some(origin.clone()), ..served.clone() });
        for (&partition, start) in origin.starts.iter_mut().filter(|_| !origin.seals.is_empty()) {
            let Some(checkpoint) = checkpoints.get_mut(&partition) else { continue };
            let Some(to) = checkpoint.flushing.filter(|_| checkpoint.done.offset >= start.done.offset) else {
                continue;
            };
            let (journal, plan, reach) = (self.journal.clone(), plan.clone(), checkpoint.reach());
            let has_sealed = spawn_blocking(move || {
                let (mut cursor, mut found) = (Cursor::new(&*journal, partition, reach)?, false);
                while !found && cursor.read(|_, beacon| found |= plan.is_sealed(beacon))? {}
                anyhow::Ok(found)
            });
            if !has_sealed.await?? {
                (checkpoint.done, checkpoint.flushing, start.carried_to) = (to, None, start.mark(to.offset));
            }
        }
        Ok(())
    }

    /// Remembers an offset that cannot be read, so that the next rebuild starts after it. Says whether it was one.
    pub(crate) async fn note_hole(&self, journal: &str, partition: Partition, at: Offset) -> Result<bool> {
        if self.past_hole(partition, at).await? == at {
            return Ok(false);
        }
        let note = |holes: &mut Holes| anyhow::Ok(holes.0.insert((journal.to_owned(), partition, at)));
        self.store.update(HOLES_KEY, note).await?;
        Ok(true)
    }

    async fn start_after(
        &self,
        partition: Partition,
        counted: Option<&Checkpoint>,
        journal: &str,
        held: Range<Offset>,
    ) -> Result<Checkpoint> {
        let counted =
            counted.cloned().unwrap_or_else(|| Checkpoint { journal: journal.to_owned(), ..Checkpoint::default() });
        let is_cut =
            counted.reach().end > held.end || counted.halted.as_ref().is_some_and(|halt| halt.cut_at.is_some());
        ensure!(
            counted.journal == journal && !is_cut,
            "the journal was replaced or cut short in partition {partition}: run `heatlog resume` first, which keeps the history"
        );
        let mut from = held.start.max(counted.base_from);
        for (holed, _, at) in
            self.store.load::<Holes>(HOLES_KEY).await?.value.0.iter().filter(|hole| hole.1 == partition)
        {
            // A file that has been put back since is no hole any more.
            if holed == journal && (from..held.end).contains(at) {
                from = Some(self.past_hole(partition, *at).await?).filter(|past| past > at).unwrap_or(from);
            }
        }
        Ok(Checkpoint {
            carried_to: counted.mark(counted.done.offset),
            backlog_end: held.end,
            done: Progress { offset: from, recall_from: from },
            flushing: None,
            halted: None,
            written: now(),
            ..counted
        })
    }

    /// The first offset from `at` on that can be read.
    async fn past_hole(&self, partition: Partition, at: Offset) -> Result<Offset> {
        let journal = self.journal.clone();
        match spawn_blocking(move || Cursor::new(&*journal, partition, at..at.next())?.read(|_, _| ())).await? {
            Ok(_) => Ok(at),
            Err(JournalError::Unreadable { .. }) => Ok(self.journal.next_readable(partition, at).await?),
            Err(error) => Err(error.into()),
        }
    }

    /// An instant by which every view had begun that `counted` holds from before `kept`.
    async fn date_loss(&self, partition: Partition, counted: &Checkpoint, kept: Range<Offset>) -> Result<Timestamp> {
        let at_the_latest =
            if kept.start >= counted.reach().end && counted.flushing.is_none() { counted.written } else { now() };
        let journal = self.journal.clone();
        let first_received = spawn_blocking(move || {
            let (mut cursor, mut received) = (Cursor::new(&*journal, partition, kept)?, Vec::new());
            while received.len() < BEACONS_TO_DATE_A_LOSS && cursor.read(|_, beacon| received.push(beacon.received))? {}
            anyhow::Ok(received.into_iter().take(BEACONS_TO_DATE_A_LOSS).max())
        });
        let instant = first_received.await??.map_or(at_the_latest, |received| received.min(at_the_latest));
        Ok(Timestamp(instant.0 + SLACK_MILLIS))
    }
}

impl Succession {
    /// Why the served generation's documents are not yet exactly what the journal lacks, plus records that it holds.
    fn unsettled(&self) -> Option<String> {
        let mut checkpoints = self.checkpoints.iter().filter(|_| !self.origin.seals.is_empty());
        checkpoints.find_map(|(partition, checkpoint)| match &checkpoint.halted {
            _ if checkpoint.flushing.is_none() && checkpoint.done.offset >= self.origin.starts[partition].done.offset => None,
            Some(halt) => Some(format!("partition {partition} has stopped: {}. Run `heatlog resume` first", halt.cause)),
            None => Some(format!(
                "partition {partition} of generation {} has a flush to finish, which needs a processor with fold version {}",
                self.served.id, self.served.fold_version
            )),
        })
    }
}

/// Only a rebuild takes note of a hole, so whoever else meets one sends the operator there.
pub(crate) fn with_remedy(error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref() {
        Some(JournalError::Unreadable { .. }) => anyhow!("{error}. `heatlog replay` carries the history past this"),
        _ => error,
    }
}

/// A seal for each site that is at or after both `lost_until` and the generation's own.
pub(crate) fn seals(generation: &Generation, lost_until: Option<Timestamp>) -> BTreeMap<SiteKey, Seal> {
    let seal = |site: &SiteKey| {
        let own = generation.origin.as_ref().and_then(|origin| origin.seals.get(site));
        Some((site.clone(), seal_after(generation.frozen(site)?.1, own, lost_until)?))
    };
    generation.rules.keys().filter_map(seal).collect()
}

/// An earlier seal may be a midnight of another zone, so both its day and its instant must be passed.
fn seal_after(zone: &Zone, earlier: Option<&Seal>, lost_until: Option<Timestamp>) -> Option<Seal> {
    let last_copied = earlier.map(|seal| Timestamp(seal.at.0 - 1)).max(lost_until)?;
    let day = zone.day_of(last_copied).plus(1);
    let day = earlier.map_or(day, |seal| day.max(seal.day));
    Some(Seal { day, at: zone.start_of(day) })
}

fn first_mark(start: &Checkpoint) -> Mark {
    start.mark(start.done.offset)
}

/// The journal's partitions, and as empty ones those that only an earlier journal had.
fn with_vanished(extent: &Extent, checkpoints: &Checkpoints) -> BTreeMap<Partition, Range<Offset>> {
    checkpoints.keys().map(|&partition| (partition, Range::default())).chain(partitions(extent)).collect()
}
