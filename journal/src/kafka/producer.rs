//! The one producer of a process. It also answers questions about topics, over the connections that it has anyway.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use heatlog_model::{Offset, Partition};
use parking_lot::Mutex;
use rdkafka::ClientContext;
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::message::{DeliveryResult, OwnedHeaders};
use rdkafka::producer::{BaseRecord, Producer as _, ProducerContext, ThreadedProducer};
use tokio::sync::Notify;

use super::topic_id::{Description, describe};
use super::{KafkaOptions, Quiet, REQUEST_TIMEOUT, creation_failed};
use crate::{Extent, JournalError, Result};

const ROOM_INTERVAL: Duration = Duration::from_millis(2);
/// Readers wait for this call. Any broker can answer it, so it is better asked again than waited for.
const DESCRIBE_TIMEOUT: Duration = Duration::from_secs(5);
const LEADER_INTERVAL: Duration = Duration::from_millis(100);
const LOG_INTERVAL: Duration = Duration::from_secs(10);

/// The records of one call that Kafka has not answered yet.
#[derive(Default)]
pub(super) struct Receipt {
    outstanding: AtomicUsize,
    failure: OnceLock<KafkaError>,
    settled: Notify,
}

/// Remembers the last trouble with a broker, which says more than the timeout that follows from it.
#[derive(Default)]
struct Context {
    trouble: Mutex<Option<(Instant, String)>>,
}

impl ClientContext for Context {
    fn log(&self, level: RDKafkaLogLevel, facility: &str, message: &str) {
        Quiet.log(level, facility, message);
    }

    fn error(&self, error: KafkaError, reason: &str) {
        let mut trouble = self.trouble.lock();
        let is_news = trouble.as_ref().is_none_or(|(since, _)| since.elapsed() >= LOG_INTERVAL);
        if is_news && error.rdkafka_error_code() != Some(RDKafkaErrorCode::AllBrokersDown) {
            tracing::warn!(reason, "trouble with Kafka");
            *trouble = Some((Instant::now(), reason.to_owned()));
        }
    }
}

impl ProducerContext for Context {
    type DeliveryOpaque = Arc<Receipt>;

    fn delivery(&self, outcome: &DeliveryResult<'_>, receipt: Arc<Receipt>) {
        if let Err((error, _)) = outcome {
            receipt.failure.get_or_init(|| error.clone());
        }
        if receipt.outstanding.fetch_sub(1, Ordering::AcqRel) == 1 {
            receipt.settled.notify_one();
        }
    }
}

pub(super) struct Record<'a> {
    pub topic: &'a str,
    /// Without one, the key decides.
    pub partition: Option<Partition>,
    pub key: &'a [u8],
    pub value: Option<&'a [u8]>,
    pub headers: Option<OwnedHeaders>,
}

pub(super) struct Survey {
    pub brokers: usize,
    /// `None` if there is no such topic.
    pub partitions: Option<u32>,
}

#[derive(Clone)]
pub(super) struct Producer(ThreadedProducer<Context>);

impl Producer {
    pub fn new(options: &KafkaOptions) -> Result<Producer> {
        options.producer().create_with_context(Context::default()).map(Producer).map_err(creation_failed)
    }

    pub fn shipment(&self) -> Shipment<'_> {
        Shipment { producer: self, receipt: Arc::default(), has_begun: false }
    }

    fn check_alive(&self) -> Result<()> {
        match self.0.client().fatal_error() {
            Some((_, reason)) => Err(JournalError::Fatal(format!("the Kafka producer has failed for good: {reason}"))),
            None => Ok(()),
        }
    }

    pub fn survey(&self, topic: &str) -> Result<Survey> {
        let metadata = self.0.client().fetch_metadata(Some(topic), REQUEST_TIMEOUT);
        let metadata = metadata.map_err(|error| self.failed("cannot reach Kafka", &error))?;
        let mut survey = Survey { brokers: metadata.brokers().len(), partitions: None };
        for described in metadata.topics() {
            match described.error().map(RDKafkaErrorCode::from) {
                None => survey.partitions = Some(described.partitions().len() as u32),
                Some(RDKafkaErrorCode::UnknownTopicOrPartition | RDKafkaErrorCode::LeaderNotAvailable) => {}
                Some(code) => return Err(self.failed(&format!("cannot use the topic {topic}"), &code)),
            }
        }
        Ok(survey)
    }

    pub fn describe(&self, topic: &str) -> Result<Description> {
        describe(self.0.client(), topic, DESCRIBE_TIMEOUT).map_err(|code| match code {
            RDKafkaErrorCode::UnknownTopicOrPartition => {
                JournalError::Unavailable(format!("the topic {topic} is gone"))
            }
            code => self.failed(&format!("cannot describe the topic {topic}"), &code),
        })
    }

    pub fn extent(&self, topic: &str) -> Result<Extent> {
        self.check_alive()?;
        let described = self.describe(topic)?;
        let partitions = (0..described.partitions).map(|number| self.held(topic, Partition(number)));
        Ok(Extent { identity: format!("kafka-{}", described.id), partitions: partitions.collect::<Result<_>>()? })
    }

    /// From the partition's oldest offset to the end of what is committed.
    pub fn held(&self, topic: &str, partition: Partition) -> Result<Range<Offset>> {
        use RDKafkaErrorCode::*;
        let deadline = Instant::now() + REQUEST_TIMEOUT;
        let held = loop {
            let held = self.0.client().fetch_watermarks(topic, partition.0 as i32, REQUEST_TIMEOUT);
            let code = held.as_ref().err().and_then(KafkaError::rdkafka_error_code);
            let is_changing_leader =
                matches!(code, Some(NotLeaderForPartition | LeaderNotAvailable | OffsetNotAvailable | DestroyBroker));
            if !is_changing_leader || Instant::now() >= deadline {
                break held;
            }
            std::thread::sleep(LEADER_INTERVAL);
        };
        let failed = |cause: &dyn ToString| self.failed(&format!("cannot see partition {partition} of {topic}"), cause);
        let (low, high) = held.map_err(|error| failed(&error))?;
        let offset = |number: i64| u64::try_from(number).map(Offset).map_err(|_| failed(&"it has no offsets yet"));
        Ok(offset(low)?..offset(high)?)
    }

    fn failed(&self, what: &str, cause: &dyn ToString) -> JournalError {
        if let Err(fatal) = self.check_alive() {
            return fatal;
        }
        let trouble = self.0.context().trouble.lock();
        let recent = trouble.as_ref().filter(|(since, _)| since.elapsed() < 3 * LOG_INTERVAL);
        let detail = recent.map(|(_, reason)| format!(" ({reason})")).unwrap_or_default();
        JournalError::Unavailable(format!("{what}: {}{detail}", cause.to_string()))
    }
}

/// Records that are sent together, and awaited together.
pub(super) struct Shipment<'a> {
    producer: &'a Producer,
    receipt: Arc<Receipt>,
    has_begun: bool,
}

impl Shipment<'_> {
    /// A full queue refuses the first record at once. Later ones wait for room, so a shipment may be of any size.
    pub async fn add(&mut self, record: Record<'_>) -> Result<()> {
        let mut record = BaseRecord {
            partition: record.partition.map(|partition| partition.0 as i32),
            key: Some(record.key),
            payload: record.value,
            headers: record.headers,
            ..BaseRecord::with_opaque_to(record.topic, self.receipt.clone())
        };
        self.receipt.outstanding.fetch_add(1, Ordering::AcqRel);
        while let Err((error, refused)) = self.producer.0.send(record) {
            let error = self.receipt.failure.get().unwrap_or(&error);
            if !self.has_begun || error.rdkafka_error_code() != Some(RDKafkaErrorCode::QueueFull) {
                return Err(self.producer.failed("cannot send to Kafka", error));
            }
            record = refused;
            tokio::time::sleep(ROOM_INTERVAL).await;
        }
        self.has_begun = true;
        Ok(())
    }

    /// Returns once every in-sync replica has every record.
    pub async fn arrival(self) -> Result<()> {
        while self.receipt.outstanding.load(Ordering::Acquire) > 0 {
            self.receipt.settled.notified().await;
        }
        self.receipt.failure.get().map_or(Ok(()), |error| Err(self.producer.failed("Kafka did not confirm", error)))
    }
}
