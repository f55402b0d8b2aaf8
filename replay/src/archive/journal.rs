//! A journal that reaches back as far as its archive does, so that whatever reads a journal reads the archive too.
//!
//! Live traffic does not depend on the archive: while that is out of reach, this is the journal as it stands.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use heatlog_journal::{Extent, Journal, Reader, Result, Row};
use heatlog_model::{Beacon, Offset, Partition};
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::time::{Instant, timeout_at};

use super::Archive;
use super::reader::{ArchivedReader, failure};
use crate::shelf::Damaged;

/// How long it is remembered that the archive does not join up with the journal, or cannot be read.
const RECHECK_INTERVAL: Duration = Duration::from_secs(30);
const PATIENCE: Duration = Duration::from_secs(10);

pub struct ArchivedJournal {
    journal: Arc<dyn Journal>,
    archive: Arc<Archive>,
    runtime: Handle,
    known: Mutex<BTreeMap<(String, Partition), Known>>,
}

/// What a manifest said when it was last read.
struct Known {
    /// The offsets that it holds without a gap, up to where the journal began or beyond.
    offsets: Range<Offset>,
    journal_start: Offset,
    read: Instant,
}

impl ArchivedJournal {
    pub fn new(journal: Arc<dyn Journal>, archive: Arc<Archive>) -> ArchivedJournal {
        ArchivedJournal { journal, archive, runtime: Handle::current(), known: Mutex::default() }
    }

    async fn reach_back(&self, identity: &str, partition: Partition, start: Offset, deadline: Instant) -> Offset {
        let key = (identity.to_owned(), partition);
        let is_good = |known: &Known| {
            let joins_up = known.offsets.start < start && start <= known.offsets.end;
            joins_up || known.journal_start == start && known.read.elapsed() < RECHECK_INTERVAL
        };
        if let Some(known) = self.known.lock().get(&key).filter(|known| is_good(known)) {
            return known.offsets.start;
        }
        let listed = timeout_at(deadline, self.archive.segments(identity, partition)).await;
        let offsets = match listed.map_err(anyhow::Error::from).flatten() {
            Ok(listed) => listed.unbroken_around(start),
            Err(error) => {
                tracing::warn!(%partition, "the archive is left out for now: {error:#}");
                start..start
            }
        };
        self.known.lock().insert(key, Known { offsets: offsets.clone(), journal_start: start, read: Instant::now() });
        offsets.start
    }

    fn wrap(&self, reader: Box<dyn Reader>) -> Box<dyn Reader> {
        Box::new(ArchivedReader::new(reader, self.journal.clone(), self.archive.clone(), self.runtime.clone()))
    }
}

#[async_trait]
impl Journal for ArchivedJournal {
    async fn append(&self, beacons: &[Beacon<'_>], partitions: u32) -> Result<()> {
        self.journal.append(beacons, partitions).await
    }

    async fn extent(&self) -> Result<Extent> {
        let mut extent = self.journal.extent().await?;
        let deadline = Instant::now() + PATIENCE;
        for (partition, held) in
            (0..).map(Partition).zip(&mut extent.partitions).filter(|(_, held)| held.start > Offset(0))
        {
            held.start = self.reach_back(&extent.identity, partition, held.start, deadline).await;
        }
        Ok(extent)
    }

    fn join(&self, group: &str, readers: usize) -> Result<Vec<Box<dyn Reader>>> {
        Ok(self.journal.join(group, readers)?.into_iter().map(|reader| self.wrap(reader)).collect())
    }

    fn reader(&self) -> Result<Box<dyn Reader>> {
        Ok(self.wrap(self.journal.reader()?))
    }

    async fn next_readable(&self, partition: Partition, from: Offset) -> Result<Offset> {
        let in_journal = self.journal.next_readable(partition, from).await?;
        if in_journal <= from {
            return Ok(in_journal);
        }
        let identity = self.journal.extent().await?.identity;
        let listed = self.archive.segments(&identity, partition).await.map_err(|error| failure(partition, &error))?;
        for segment in
            listed.segments.iter().filter(|segment| segment.offsets.end > from && segment.offsets.start < in_journal)
        {
            match self.archive.0.get_listed(&segment.file).await {
                Ok(_) => return Ok(segment.offsets.start.max(from)),
                Err(error) if error.is::<Damaged>() => {}
                Err(error) => return Err(failure(partition, &error)),
            }
        }
        Ok(in_journal)
    }

    async fn publish(&self, table: &str, rows: Vec<Row>) -> Result<()> {
        self.journal.publish(table, rows).await
    }

    async fn rows(&self, table: &str) -> Result<BTreeMap<String, String>> {
        self.journal.rows(table).await
    }
}
