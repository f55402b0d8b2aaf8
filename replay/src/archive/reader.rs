//! Reads from the archive wherever the journal says that it cannot, and goes back to the journal at the very offset
//! where the archive ends. Offsets are the same in both, so there is neither gap nor overlap.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::sync::Arc;
use std::time::{Duration, Instant};

use heatlog_journal::{Batch, Event, Garbage, Journal, JournalError, Reader, Result, SegmentReader};
use heatlog_model::{Beacon, Offset, Partition};
use tokio::runtime::Handle;

use super::{Archive, Segments};
use crate::shelf::Damaged;

pub(super) struct ArchivedReader {
    reader: Box<dyn Reader>,
    journal: Arc<dyn Journal>,
    archive: Arc<Archive>,
    runtime: Handle,
    started: BTreeMap<Partition, Started>,
}

struct Started {
    /// The first offset not delivered yet.
    next: Offset,
    is_paused: bool,
    detour: Option<Detour>,
}

/// A partition's way through the archive.
struct Detour {
    /// Why the journal gave up, until the archive has been seen to hold the offset.
    cause: Option<String>,
    listed: Option<Segments>,
    open: Option<(SegmentReader<Cursor<Vec<u8>>>, Offset)>,
    last_turn: Instant,
}

impl ArchivedReader {
    pub fn new(reader: Box<dyn Reader>, journal: Arc<dyn Journal>, archive: Arc<Archive>, runtime: Handle) -> Self {
        ArchivedReader { reader, journal, archive, runtime, started: BTreeMap::new() }
    }

    fn due(&self) -> Option<Partition> {
        let unpaused = self.started.iter().filter(|(_, started)| !started.is_paused);
        unpaused
            .filter_map(|(&partition, started)| Some((started.detour.as_ref()?.last_turn, partition)))
            .min()
            .map(|due| due.1)
    }

    /// Gives the next batch from the archive, or hands the partition back to the journal.
    fn step(&mut self, partition: Partition) -> anyhow::Result<Event> {
        let Some(Started { next, detour: Some(detour), .. }) = self.started.get_mut(&partition) else {
            return Ok(Event::Idle);
        };
        detour.last_turn = Instant::now();
        if let Some((segment, end)) = &mut detour.open {
            while let Some(mut block) = segment.next_block()? {
                if block.next_offset() > *next {
                    block.skip_to(*next);
                    return Ok(Event::Batch(Box::new(block)));
                }
            }
            let passed = Passed { partition, next: *end };
            detour.open = None;
            return Ok(Event::Batch(Box::new(passed)));
        }
        let listed = match &mut detour.listed {
            Some(listed) => listed,
            unread => {
                let identity = self.runtime.block_on(self.journal.extent())?.identity;
                unread.insert(self.runtime.block_on(self.archive.segments(&identity, partition))?)
            }
        };
        match (listed.holding(*next), &detour.cause) {
            (Some(segment), _) => {
                let contents = self.runtime.block_on(self.archive.0.get_listed(&segment.file))?;
                (detour.open, detour.cause) =
                    (Some((SegmentReader::new(Cursor::new(contents))?, segment.offsets.end)), None);
            }
            (None, Some(cause)) => return Err(JournalError::Unreadable { partition, cause: cause.clone() }.into()),
            (None, None) => {
                let from = *next;
                self.start(partition, from)?;
            }
        }
        Ok(Event::Idle)
    }

    fn next_event(&mut self, wait: Duration) -> Result<Event> {
        let due = self.due();
        match self.reader.poll(if due.is_some() { Duration::ZERO } else { wait }) {
            Err(JournalError::Unreadable { partition, cause }) if self.started.contains_key(&partition) => {
                let detour = Detour { cause: Some(cause), listed: None, open: None, last_turn: Instant::now() };
                self.started.entry(partition).and_modify(|started| started.detour = Some(detour));
                Ok(Event::Idle)
            }
            Ok(Event::Idle) if let Some(partition) = due => {
                self.step(partition).map_err(|error| failure(partition, &error))
            }
            event => event,
        }
    }
}

impl Reader for ArchivedReader {
    fn poll(&mut self, wait: Duration) -> Result<Event> {
        let event = self.next_event(wait);
        match &event {
            Ok(Event::Batch(batch)) => {
                self.started.entry(batch.partition()).and_modify(|started| started.next = batch.next_offset());
            }
            Ok(Event::Revoked(partitions)) => self.started.retain(|partition, _| !partitions.contains(partition)),
            Err(JournalError::Unreadable { partition, .. }) => drop(self.started.remove(partition)),
            _ => {}
        }
        event
    }

    fn start(&mut self, partition: Partition, from: Offset) -> Result<()> {
        self.reader.start(partition, from)?;
        self.started.insert(partition, Started { next: from, is_paused: false, detour: None });
        Ok(())
    }

    fn pause(&mut self, partition: Partition, paused: bool) -> Result<()> {
        self.started.entry(partition).and_modify(|started| started.is_paused = paused);
        self.reader.pause(partition, paused)
    }

    fn mirror(&mut self, partition: Partition, next: Offset) {
        self.reader.mirror(partition, next);
    }
}

/// The end of a segment, which may lie past its last beacon.
struct Passed {
    partition: Partition,
    next: Offset,
}

impl Batch for Passed {
    fn partition(&self) -> Partition {
        self.partition
    }

    fn next_offset(&self) -> Offset {
        self.next
    }

    fn read(&self, _: &mut dyn FnMut(Offset, std::result::Result<&Beacon<'_>, Garbage<'_>>)) {}
}

pub(super) fn failure(partition: Partition, error: &anyhow::Error) -> JournalError {
    match error.downcast_ref::<JournalError>() {
        Some(error) => error.clone(),
        None if error.is::<Damaged>() || error.is::<heatlog_journal::SegmentError>() => {
            JournalError::Unreadable { partition, cause: format!("{error:#}") }
        }
        None => JournalError::Unavailable(format!("{error:#}")),
    }
}
