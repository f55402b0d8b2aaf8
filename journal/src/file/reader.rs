//! Reads the started partitions, the least behind first, and sleeps until the writer wakes it.
//!
//! So a partition that has caught up stays fresh beside a backlog. And backlogs are folded one after the other, which
//! leaves each more of the memory, and spreads their last flushes.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use heatlog_model::{Offset, Partition};
use zstd::bulk::Decompressor;

use super::cursor::{Cursor, Step};
use super::{Shared, check_exists};
use crate::{Event, JournalError, Reader, Result};

/// Another process's writer cannot wake this one.
const FOLLOW_INTERVAL: Duration = Duration::from_millis(20);

struct Started {
    cursor: Cursor,
    is_paused: bool,
}

pub(super) struct FileReader {
    shared: Arc<Shared>,
    unannounced: Vec<Partition>,
    started: BTreeMap<Partition, Started>,
    decompressor: Decompressor<'static>,
}

impl FileReader {
    pub fn new(shared: Arc<Shared>, assigned: Vec<Partition>) -> FileReader {
        FileReader { shared, unannounced: assigned, started: BTreeMap::new(), decompressor: Decompressor::default() }
    }

    /// The partition that has the fewest records to read, but some.
    fn wait_for_records(&self, deadline: Instant) -> Result<Option<Partition>> {
        loop {
            self.shared.follow()?;
            let mut layout = self.shared.layout.lock();
            let due = self
                .started
                .iter()
                .filter(|&(&partition, started)| !started.is_paused && started.cursor.next != layout.next(partition));
            let due =
                due.min_by_key(|&(&partition, started)| layout.next(partition).0.saturating_sub(started.cursor.next.0));
            let due = due.map(|(&partition, _)| partition);
            let left = deadline.saturating_duration_since(Instant::now());
            if due.is_some() || left.is_zero() {
                return Ok(due);
            }
            let longest = if self.shared.followed_head.is_some() { FOLLOW_INTERVAL } else { left };
            self.shared.grown.wait_for(&mut layout, left.min(longest));
        }
    }
}

impl Reader for FileReader {
    fn poll(&mut self, wait: Duration) -> Result<Event> {
        if !self.unannounced.is_empty() {
            return Ok(Event::Assigned(std::mem::take(&mut self.unannounced)));
        }
        let Some(partition) = self.wait_for_records(Instant::now() + wait)? else { return Ok(Event::Idle) };
        let started = self.started.get_mut(&partition).expect("only a started partition is due");
        let cause = match started.cursor.step(&self.shared, &mut self.decompressor)? {
            Step::Block(block) => return Ok(Event::Batch(Box::new(block))),
            Step::Hole { cause, .. } => cause,
            Step::End => {
                let end = self.shared.layout.lock().next(partition);
                format!("offset {} is out of range: the partition ends at {end}", started.cursor.next)
            }
        };
        self.started.remove(&partition);
        Err(JournalError::Unreadable { partition, cause })
    }

    fn start(&mut self, partition: Partition, from: Offset) -> Result<()> {
        check_exists(partition)?;
        self.started.insert(partition, Started { cursor: Cursor::new(partition, from), is_paused: false });
        Ok(())
    }

    fn pause(&mut self, partition: Partition, paused: bool) -> Result<()> {
        self.started.entry(partition).and_modify(|started| started.is_paused = paused);
        Ok(())
    }

    /// No lag tool reads files.
    fn mirror(&mut self, _: Partition, _: Offset) {}
}
