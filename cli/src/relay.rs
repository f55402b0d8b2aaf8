//! Lets a command append to an embedded journal whose lock a server holds: it reads the files itself, and sends its
//! beacons to that server as an Avro segment.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use axum::Router;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::post;
use heatlog_journal::{Extent, FileJournal, Journal, JournalError, Reader, Result, Row, SegmentReader, SegmentWriter};
use heatlog_model::{Beacon, Offset, Partition};
use heatlog_processor::Channel;
use heatlog_store::{Catalog, Checkpoint, Stage, Store};

const PATH: &str = "/v1/append";
const MAX_SEGMENT_BYTES: usize = 64 << 20;
const PATIENCE: Duration = Duration::from_secs(60);

pub struct RelayedJournal {
    files: FileJournal,
    store: Arc<dyn Store>,
}

impl RelayedJournal {
    pub fn new(files: FileJournal, store: Arc<dyn Store>) -> RelayedJournal {
        RelayedJournal { files, store }
    }

    async fn relay(&self, beacons: &[Beacon<'_>]) -> anyhow::Result<()> {
        let mut segment = SegmentWriter::new(Vec::new(), Partition(0))?;
        (0..).zip(beacons).try_for_each(|(offset, beacon)| segment.push(Offset(offset), beacon))?;
        let catalog = self.store.load::<Catalog>(Catalog::KEY).await?.value;
        let folded = catalog
            .building()
            .filter(|building| building.stage == Stage::Live)
            .map_or(catalog.served, |building| building.id);
        let server = self.store.load::<Checkpoint>(&Checkpoint::key(folded, Partition(0))).await?.value.owner;
        Channel::new(&catalog.secret)
            .call(&server, PATH, segment.finish()?, PATIENCE)
            .await
            .map_err(anyhow::Error::msg)?;
        Ok(())
    }
}

#[async_trait]
impl Journal for RelayedJournal {
    async fn append(&self, beacons: &[Beacon<'_>], _partitions: u32) -> Result<()> {
        let failed = |error| {
            JournalError::Unavailable(format!(
                "the process that holds the data folder did not take the beacons: {error}"
            ))
        };
        self.relay(beacons).await.map_err(failed)
    }

    async fn extent(&self) -> Result<Extent> {
        self.files.extent().await
    }

    fn join(&self, group: &str, readers: usize) -> Result<Vec<Box<dyn Reader>>> {
        self.files.join(group, readers)
    }

    fn reader(&self) -> Result<Box<dyn Reader>> {
        self.files.reader()
    }

    async fn next_readable(&self, partition: Partition, from: Offset) -> Result<Offset> {
        self.files.next_readable(partition, from).await
    }

    async fn publish(&self, table: &str, rows: Vec<Row>) -> Result<()> {
        self.files.publish(table, rows).await
    }

    async fn rows(&self, table: &str) -> Result<BTreeMap<String, String>> {
        self.files.rows(table).await
    }
}

/// The lock holder's side.
pub fn router(journal: Arc<dyn Journal>, channel: &Channel) -> Router {
    let append = async |State(journal): State<Arc<dyn Journal>>, segment: Bytes| {
        append_segment(&*journal, segment).await.map_err(|error| (StatusCode::SERVICE_UNAVAILABLE, error.to_string()))
    };
    channel.guard(Router::new().route(PATH, post(append)).with_state(journal), MAX_SEGMENT_BYTES)
}

async fn append_segment(journal: &dyn Journal, segment: Bytes) -> anyhow::Result<()> {
    let (mut segment, mut beacons) = (SegmentReader::new(Cursor::new(segment))?, Vec::new());
    while let Some(block) = segment.next_block()? {
        beacons.extend(block.beacons().map_err(anyhow::Error::msg)?);
    }
    Ok(journal.append(&beacons, journal.extent().await?.partitions.len() as u32).await?)
}
