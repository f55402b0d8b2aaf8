//! What heatlog's consumers have in common: how one is pointed at an offset, and how one is closed.

use std::ops::Deref;
use std::sync::mpsc;
use std::time::Duration;

use heatlog_model::{Offset, Partition};
use rdkafka::consumer::{BaseConsumer, Consumer as _, ConsumerContext};
use rdkafka::error::KafkaError;
use rdkafka::{ClientConfig, TopicPartitionList};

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

impl Consumer<Quiet> {
    /// A consumer that joins no group, never guesses an offset and tells when it has reached a partition's end.
    pub fn fetcher(options: &KafkaOptions) -> Result<Consumer<Quiet>> {
        let mut config = options.consumer("reader");
        Consumer::new(config.set("auto.offset.reset", "error").set("enable.partition.eof", "true"), Quiet)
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
