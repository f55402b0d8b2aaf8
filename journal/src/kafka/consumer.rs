//! What heatlog's consumers have in common: how one is pointed at an offset, and how one is closed.

use std::ops::Deref;
use std::sync::mpsc;
use std::time::Duration;

use heatlog_model::{Offset, Partition};
use parking_lot::Mutex;
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::consumer::{BaseConsumer, Consumer as _, ConsumerContext};
use rdkafka::error::KafkaError;
use rdkafka::{ClientConfig, ClientContext, TopicPartitionList};

use super::{KafkaOptions, Quiet, creation_failed};
use crate::{JournalError, Result};

const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);

/// Dropping it takes a bounded time, where librdkafka would wait for a broker that is gone.
pub(super) struct Consumer<C: ConsumerContext + 'static>(Option<BaseConsumer<C>>);

impl<C: ConsumerContext> Consumer<C> {
    pub fn new(config: &ClientConfig, context: C) -> Result<Consumer<C>> {
        Ok(Consumer(Some(config.create_with_context(context).map_err(creation_failed)?)))
    }

    pub fn check_alive(&self) -> Result<()> {
        match self.client().fatal_error() {
            Some((_, reason)) => Err(JournalError::Fatal(format!("a Kafka consumer has failed for good: {reason}"))),
            None => Ok(()),
        }
    }
}

/// Where a fetcher stood whenever librdkafka found a partition cut short below it. Only the error's text tells such a
/// cut from an offset out of range, and the partition may have grown past that offset again by the time anybody looks.
#[derive(Default)]
pub(super) struct Cuts(Mutex<Vec<(Offset, String)>>);

impl Cuts {
    /// librdkafka's words, if it found a cut at this offset.
    pub fn take(&self, offset: Offset) -> Option<String> {
        self.0.lock().extract_if(.., |(at, _)| *at == offset).next().map(|(_, reason)| reason)
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }
}

impl ClientContext for Cuts {
    fn log(&self, level: RDKafkaLogLevel, facility: &str, message: &str) {
        Quiet.log(level, facility, message);
    }

    fn error(&self, error: KafkaError, reason: &str) {
        let rest = reason.split_once("Partition log truncation detected at offset ");
        match rest.and_then(|(_, rest)| rest.split(' ').next()?.parse().ok()) {
            Some(offset) => self.0.lock().push((Offset(offset), reason.to_owned())),
            None => Quiet.error(error, reason),
        }
    }
}

impl ConsumerContext for Cuts {}

impl Consumer<Cuts> {
    /// A consumer that joins no group, never guesses an offset and tells when it has reached a partition's end.
    pub fn fetcher(options: &KafkaOptions) -> Result<Consumer<Cuts>> {
        let mut config = options.consumer("reader");
        Consumer::new(config.set("auto.offset.reset", "error").set("enable.partition.eof", "true"), Cuts::default())
    }
}

impl<C: ConsumerContext> Deref for Consumer<C> {
    type Target = BaseConsumer<C>;

    fn deref(&self) -> &BaseConsumer<C> {
        self.0.as_ref().expect("it is taken only when dropped")
    }
}

impl<C: ConsumerContext> Drop for Consumer<C> {
    fn drop(&mut self) {
        let (consumer, (closing, closed)) = (self.0.take(), mpsc::channel::<()>());
        std::thread::spawn(move || drop((consumer, closing)));
        closed.recv_timeout(CLOSE_TIMEOUT).ok();
    }
}

/// A list of this one place.
pub(super) fn place(topic: &str, partition: Partition, offset: Offset) -> TopicPartitionList {
    let mut list = TopicPartitionList::with_capacity(1);
    let offset = rdkafka::Offset::Offset(offset.0.try_into().unwrap_or(i64::MAX));
    list.add_partition_offset(topic, partition.0 as i32, offset).expect("the offset is not negative");
    list
}

pub(super) fn read_failed(error: KafkaError) -> JournalError {
    JournalError::Unavailable(format!("cannot read from Kafka: {error}"))
}
