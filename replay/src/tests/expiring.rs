//! A file journal with a retention that a test can move.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use heatlog_journal::{Event, Extent, FileJournal, Journal, JournalError, Reader, Result, Row};
use heatlog_model::{Beacon, Offset, Partition};
use parking_lot::Mutex;

type Starts = Arc<Mutex<BTreeMap<Partition, Offset>>>;

pub struct Expiring {
    pub files: FileJournal,
    pub starts: Starts,
}

#[async_trait]
impl Journal for Expiring {
    async fn append(&self, beacons: &[Beacon<'_>], partitions: u32) -> Result<()> {
        self.files.append(beacons, partitions).await
    }

    async fn extent(&self) -> Result<Extent> {
        let mut extent = self.files.extent().await?;
        self.starts.lock().iter().for_each(|(partition, &start)| extent.partitions[partition.0 as usize].start = start);
        Ok(extent)
    }

    fn join(&self, group: &str, readers: usize) -> Result<Vec<Box<dyn Reader>>> {
        let expiring = |reader| Box::new(ExpiringReader(reader, self.starts.clone(), Vec::new())) as _;
        Ok(self.files.join(group, readers)?.into_iter().map(expiring).collect())
    }

    fn reader(&self) -> Result<Box<dyn Reader>> {
        Ok(Box::new(ExpiringReader(self.files.reader()?, self.starts.clone(), Vec::new())))
    }

    async fn next_readable(&self, partition: Partition, from: Offset) -> Result<Offset> {
        let start = self.starts.lock().get(&partition).copied().unwrap_or_default();
        self.files.next_readable(partition, from.max(start)).await
    }

    async fn publish(&self, table: &str, rows: Vec<Row>) -> Result<()> {
        self.files.publish(table, rows).await
    }

    async fn rows(&self, table: &str) -> Result<BTreeMap<String, String>> {
        self.files.rows(table).await
    }
}

/// The last field lists the partitions that were started before what they hold.
struct ExpiringReader(Box<dyn Reader>, Starts, Vec<Partition>);

impl Reader for ExpiringReader {
    fn poll(&mut self, wait: Duration) -> Result<Event> {
        match self.2.pop() {
            Some(partition) => {
                Err(JournalError::Unreadable { partition, cause: "the offset is out of range".to_owned() })
            }
            None => self.0.poll(wait),
        }
    }

    fn start(&mut self, partition: Partition, from: Offset) -> Result<()> {
        if self.1.lock().get(&partition).is_some_and(|&start| from < start) {
            self.2.push(partition);
            return self.0.pause(partition, true);
        }
        self.0.start(partition, from)
    }

    fn pause(&mut self, partition: Partition, paused: bool) -> Result<()> {
        self.0.pause(partition, paused)
    }

    fn mirror(&mut self, _: Partition, _: Offset) {}
}
