//! Failures that a process cannot outlive. It must end with an error, and not idle as if it were well.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use heatlog_journal::{Event, Extent, Journal, Reader, Result, Row};
use heatlog_model::{Beacon, Offset, Partition};
use heatlog_processor::{Processor, ProcessorError, ProcessorOptions};
use heatlog_store::{Catalog, SqliteStore, now};
use heatlog_testkit::{Installation, Topic, beacon, kafka};
use tokio_util::sync::CancellationToken;

use super::*;

#[test]
fn a_fatal_producer_error_ends_the_server() {
    let installation = with_site(Installation::cluster(BINARY));
    Topic::new(&kafka(), &installation.topic).create(1, &[("max.message.bytes", "100")]).unwrap();
    // With this setting, librdkafka takes any record that the broker refuses for fatal.
    let mut server = installation.serve(&["--kafka-setting", "enable.gapless.guarantee=true"]);
    expect_unavailable(&server, &beacon(SITE, "/", "a", 1));
    assert_eq!(server.process.wait_for_exit().unwrap().code(), Some(1));
    assert!(server.output().contains("the Kafka producer has failed for good"));
}

/// A release build aborts on any panic. In other builds the processor ends with an error, as in the test above.
#[tokio::test]
async fn a_panic_in_a_worker_ends_the_processor() {
    let folder = tempfile::tempdir().unwrap();
    let store = Arc::new(SqliteStore::open(&folder.path().join("store.sqlite")).unwrap());
    let catalog = Catalog::open(store.clone(), Some(1), now()).await.unwrap();
    let processor = Processor::new(store, Arc::new(Treacherous), catalog, Arc::default(), ProcessorOptions::default());
    assert!(matches!(processor.run(CancellationToken::new()).await, Err(ProcessorError::Panicked)));
}

/// An empty journal whose readers panic.
struct Treacherous;

#[async_trait]
impl Journal for Treacherous {
    async fn append(&self, _: &[Beacon<'_>], _: u32) -> Result<()> {
        unreachable!("a processor does not append")
    }

    async fn extent(&self) -> Result<Extent> {
        Ok(Extent { identity: "empty".to_owned(), partitions: vec![Default::default()] })
    }

    fn join(&self, _: &str, _: usize) -> Result<Vec<Box<dyn Reader>>> {
        Ok(vec![self.reader()?])
    }

    fn reader(&self) -> Result<Box<dyn Reader>> {
        Ok(Box::new(Treacherous))
    }

    async fn publish(&self, _: &str, _: Vec<Row>) -> Result<()> {
        Ok(())
    }

    async fn rows(&self, _: &str) -> Result<BTreeMap<String, String>> {
        Ok(BTreeMap::new())
    }
}

impl Reader for Treacherous {
    fn poll(&mut self, _: Duration) -> Result<Event> {
        panic!("this panic is part of the test")
    }

    fn start(&mut self, _: Partition, _: Offset) -> Result<()> {
        Ok(())
    }

    fn pause(&mut self, _: Partition, _: bool) -> Result<()> {
        Ok(())
    }

    fn mirror(&mut self, _: Partition, _: Offset) {}
}
