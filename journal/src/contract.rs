//! What every journal promises. Nothing above this crate knows which one it has.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::time::Duration;

use async_trait::async_trait;
use heatlog_model::{Beacon, Offset, Partition};

use crate::{DeadLetter, dead_letters};

#[derive(Clone, Debug, thiserror::Error)]
pub enum JournalError {
    /// Trying again may help. If the call was an append, its beacons may or may not be in the journal.
    #[error("the journal is unavailable: {0}")]
    Unavailable(String),
    /// One partition cannot be read on from where it was asked to: the offset is out of range, or a block is corrupt.
    /// A reader delivers nothing more of that partition until it is started again.
    #[error("partition {partition} cannot be read: {cause}")]
    Unreadable { partition: Partition, cause: String },
    /// Another process holds the journal's folder.
    #[error("{0}")]
    Locked(String),
    /// The journal cannot be used by this process any more, which should exit.
    #[error("{0}")]
    Fatal(String),
}

pub type Result<T> = std::result::Result<T, JournalError>;

/// What a journal is and holds at one moment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Extent {
    /// Differs between any two journals, also between a topic and one that was created again under its name.
    pub identity: String,
    /// For each partition in order, from its oldest offset to the one that its next record will get.
    pub partitions: Vec<std::ops::Range<Offset>>,
}

/// An entry of a table. No JSON deletes the key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub key: String,
    pub json: Option<String>,
}

#[async_trait]
pub trait Journal: Send + Sync {
    /// Returns once every beacon is durable. Each goes to the partition that Java's partitioner picks for its site
    /// and path, out of the first `partitions` or as many as there are. A full
    /// queue is refused at once, as `Unavailable`.
    async fn append(&self, beacons: &[Beacon<'_>], partitions: u32) -> Result<()>;

    async fn extent(&self) -> Result<Extent>;

    /// This many readers, which share the partitions with each other and with the members of `group` in other processes.
    fn join(&self, group: &str, readers: usize) -> Result<Vec<Box<dyn Reader>>>;

    /// A reader of its own. It is never assigned anything, and reads the partitions that it is started on.
    fn reader(&self) -> Result<Box<dyn Reader>>;

    /// Returns once the letters are durable. A record that is sent again, as after a crash, is listed once.
    async fn bury(&self, letters: Vec<DeadLetter>) -> Result<()> {
        self.publish(dead_letters::TABLE, letters.into_iter().map(DeadLetter::into_row).collect()).await
    }

    /// The offset nearest to `from` that a reader can start at: `from` itself, the first one after a corrupt block or
    /// after what retention took, or the partition's end.
    async fn next_readable(&self, partition: Partition, from: Offset) -> Result<Offset> {
        let held = self.extent().await?.partitions.get(partition.0 as usize).cloned().unwrap_or_default();
        Ok(from.max(held.start).min(held.end))
    }

    /// Returns once the rows are durable in a table beside the journal: a compacted topic, or a file.
    async fn publish(&self, table: &str, rows: Vec<Row>) -> Result<()>;

    /// The last JSON of each key of a table.
    async fn rows(&self, table: &str) -> Result<BTreeMap<String, String>>;
}

/// Reads durable records in order, each partition on its own. Its calls block, so it lives on a thread of its own.
pub trait Reader: Send {
    /// Waits up to `wait` for something to happen. A group's reader must keep calling this, even with all partitions
    /// paused.
    fn poll(&mut self, wait: Duration) -> Result<Event>;

    /// Reads a partition from this offset on. An assigned partition delivers nothing until this is called, and
    /// nothing from before the call afterwards. It also ends a pause.
    fn start(&mut self, partition: Partition, from: Offset) -> Result<()>;

    /// A paused partition delivers nothing, and goes on where it was.
    fn pause(&mut self, partition: Partition, paused: bool) -> Result<()>;

    /// Tells lag tools how far a partition is folded. It does not wait, and heatlog never reads it back.
    fn mirror(&mut self, partition: Partition, next: Offset);
}

pub enum Event {
    Assigned(Vec<Partition>),
    Revoked(Vec<Partition>),
    Batch(Box<dyn Batch>),
    Idle,
}

/// Consecutive records of one partition: a few milliseconds' work at most.
pub trait Batch: Send {
    fn partition(&self) -> Partition;

    /// Where the partition goes on. This passes offsets that hold no record, so a batch may be empty.
    fn next_offset(&self) -> Offset;

    /// Decodes each record in turn. It may be called again.
    fn read(&self, visit: &mut dyn FnMut(Offset, std::result::Result<&Beacon<'_>, Garbage<'_>>));
}

/// A record that is no beacon, and never will be.
#[derive(Clone, Debug)]
pub struct Garbage<'a> {
    pub reason: Cow<'static, str>,
    pub record: &'a [u8],
}
