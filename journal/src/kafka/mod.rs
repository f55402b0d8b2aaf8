//! The journal in a Kafka topic, with a compacted sibling topic for each table.

mod batch;
mod consumer;
mod membership;
mod options;
mod producer;
mod reader;
mod registry;
mod table;
mod topic_id;
mod topics;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use heatlog_model::Beacon;
use parking_lot::Mutex;
use rdkafka::ClientContext;
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::consumer::ConsumerContext;
use rdkafka::error::KafkaError;
use rdkafka::message::{Header, OwnedHeaders};
use tokio::sync::OnceCell;

use self::batch::FINGERPRINT_HEADER;
use self::membership::Seat;
pub use self::options::KafkaOptions;
use self::options::creation_failed;
use self::producer::{Producer, Record};
use self::reader::KafkaReader;
use self::registry::Registry;
use crate::avro::{self, Framing, put_beacon};
use crate::routing::{partition_of_key, put_key};
use crate::{Extent, Journal, JournalError, Reader, Result, Row, blocking};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);

/// Keeps librdkafka's chatter at the debug level. Each failure that matters comes back from a call as well.
struct Quiet;

impl ClientContext for Quiet {
    fn log(&self, _: RDKafkaLogLevel, facility: &str, message: &str) {
        tracing::debug!(target: "librdkafka", facility, "{message}");
    }

    fn error(&self, error: KafkaError, reason: &str) {
        if error.rdkafka_error_code() != Some(rdkafka::error::RDKafkaErrorCode::PartitionEOF) {
            tracing::debug!(target: "librdkafka", %error, "{reason}");
        }
    }
}

impl ConsumerContext for Quiet {}

struct Shared {
    options: KafkaOptions,
    producer: Producer,
    registry: Option<Registry>,
}

pub struct KafkaJournal {
    shared: Arc<Shared>,
    /// As last seen.
    partitions: AtomicU32,
    schema_id: OnceCell<u32>,
    /// The tables whose topics are known to exist.
    tables: Mutex<BTreeSet<String>>,
}

impl KafkaJournal {
    /// Creates the topic if it does not exist, and checks its settings.
    pub async fn connect(options: KafkaOptions) -> Result<KafkaJournal> {
        options.check()?;
        let url = options.schema_registry.clone();
        let registry = blocking(move || url.as_deref().map(Registry::new).transpose()).await?;
        let producer = Producer::new(&options)?;
        let topic = (&*options.topic, options.partitions);
        let partitions = topics::ensure(&options, &producer, topic, topics::JOURNAL).await?;
        topics::check_journal(&options, &producer).await?;
        Ok(KafkaJournal {
            shared: Arc::new(Shared { options, producer, registry }),
            partitions: partitions.into(),
            schema_id: OnceCell::new(),
            tables: Mutex::default(),
        })
    }

    /// The schema is registered by the first append, so that a process that only reads never needs that right.
    async fn framing(&self) -> Result<Framing> {
        if self.shared.registry.is_none() {
            return Ok(Framing::SingleObject(avro::newest().fingerprint));
        }
        let register = || {
            let shared = self.shared.clone();
            blocking(move || shared.registry.as_ref().expect("checked above").register(&shared.options.topic))
        };
        let registered = tokio::time::timeout(registry::TIMEOUT, self.schema_id.get_or_try_init(register)).await;
        let silent = |_| JournalError::Unavailable("the schema registry does not answer".to_owned());
        Ok(Framing::Confluent { schema_id: *registered.map_err(silent)?? })
    }
}

#[async_trait]
impl Journal for KafkaJournal {
    async fn append(&self, beacons: &[Beacon<'_>], partitions: u32) -> Result<()> {
        let framing = self.framing().await?;
        let partitions = partitions.min(self.partitions.load(Ordering::Relaxed));
        let (mut key, mut value) = (Vec::with_capacity(128), Vec::with_capacity(512));
        let mut shipment = self.shared.producer.shipment();
        for beacon in beacons {
            put_key(&mut key, beacon);
            value.clear();
            framing.put(&mut value);
            put_beacon(&mut value, beacon);
            let headers = matches!(framing, Framing::Confluent { .. }).then(|| {
                OwnedHeaders::new().insert(Header { key: FINGERPRINT_HEADER, value: Some(&avro::newest().fingerprint) })
            });
            let (topic, partition) = (&self.shared.options.topic, Some(partition_of_key(&key, partitions)));
            shipment.add(Record { topic, partition, key: &key, value: Some(&value), headers }).await?;
        }
        shipment.arrival().await
    }

    async fn extent(&self) -> Result<Extent> {
        let shared = self.shared.clone();
        let extent = blocking(move || shared.producer.extent(&shared.options.topic)).await?;
        self.partitions.store(extent.partitions.len() as u32, Ordering::Relaxed);
        Ok(extent)
    }

    fn join(&self, group: &str, readers: usize) -> Result<Vec<Box<dyn Reader>>> {
        let seats = Seat::join(&self.shared.options, group, readers)?.into_iter();
        seats.map(|seat| Ok(Box::new(KafkaReader::new(self.shared.clone(), Some(seat))?) as _)).collect()
    }

    fn reader(&self) -> Result<Box<dyn Reader>> {
        Ok(Box::new(KafkaReader::new(self.shared.clone(), None)?))
    }

    async fn publish(&self, table: &str, rows: Vec<Row>) -> Result<()> {
        let Shared { options, producer, .. } = &*self.shared;
        let topic = &options.sibling(table);
        if !self.tables.lock().contains(table) {
            topics::ensure(options, producer, (topic, 1), topics::TABLE).await?;
        }
        let sent = async {
            let mut shipment = producer.shipment();
            for Row { key, json } in &rows {
                let (key, value) = (key.as_bytes(), json.as_ref().map(String::as_bytes));
                shipment.add(Record { topic, partition: None, key, value, headers: None }).await?;
            }
            shipment.arrival().await
        };
        let outcome = sent.await;
        // After a failure the topic is looked for again, in case that somebody deleted it.
        let mut tables = self.tables.lock();
        if outcome.is_ok() {
            tables.insert(table.to_owned())
        } else {
            tables.remove(table)
        };
        outcome
    }

    async fn rows(&self, table: &str) -> Result<BTreeMap<String, String>> {
        let (shared, topic) = (self.shared.clone(), self.shared.options.sibling(table));
        blocking(move || table::rows(&shared, &topic)).await
    }
}
