//! A seat in a consumer group. It learns which partitions are its own, and fetches nothing.
//!
//! The group only shares out the work: checkpoints in the store decide where reading starts and who may write. So
//! fetching is left to a consumer of its own, which no rebalance and no committed offset can move.

use std::collections::VecDeque;
use std::time::Duration;

use heatlog_model::{Offset, Partition};
use parking_lot::Mutex;
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::consumer::{BaseConsumer, CommitMode, Consumer as _, ConsumerContext, Rebalance};
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::{ClientContext, TopicPartitionList};

use super::consumer::{Consumer, place, read_failed};
use super::{KafkaOptions, Quiet};
use crate::{Event, Result};

#[derive(Default)]
struct Changes(Mutex<VecDeque<Event>>);

impl ClientContext for Changes {
    fn log(&self, level: RDKafkaLogLevel, facility: &str, message: &str) {
        Quiet.log(level, facility, message);
    }

    fn error(&self, error: KafkaError, reason: &str) {
        Quiet.error(error, reason);
    }
}

impl ConsumerContext for Changes {
    fn post_rebalance(&self, consumer: &BaseConsumer<Self>, rebalance: &Rebalance<'_>) {
        let partitions = |list: &TopicPartitionList| {
            list.elements().iter().map(|element| Partition(element.partition() as u32)).collect()
        };
        match rebalance {
            Rebalance::Assign(list) if list.count() > 0 => {
                if let Err(error) = consumer.pause(list) {
                    tracing::warn!(%error, "a group member will fetch records in vain");
                }
                self.0.lock().push_back(Event::Assigned(partitions(list)));
            }
            Rebalance::Revoke(list) if list.count() > 0 => self.0.lock().push_back(Event::Revoked(partitions(list))),
            Rebalance::Error(error) => tracing::warn!(%error, "a rebalance failed"),
            Rebalance::Assign(_) | Rebalance::Revoke(_) => {}
        }
    }
}

pub(super) struct Membership {
    consumer: Consumer<Changes>,
    topic: String,
}

impl Membership {
    pub fn join(options: &KafkaOptions, group: &str) -> Result<Membership> {
        let consumer = Consumer::new(options.consumer(group).set("auto.offset.reset", "latest"), Changes::default())?;
        consumer.subscribe(&[&options.topic]).map_err(read_failed)?;
        Ok(Membership { consumer, topic: options.topic.clone() })
    }

    /// It does not wait.
    pub fn next_change(&self) -> Result<Option<Event>> {
        while let Some(polled) = self.consumer.poll(Duration::ZERO) {
            self.consumer.check_alive()?;
            // librdkafka tries again by itself, which mends all but a lack of rights.
            if let Err(error @ KafkaError::MessageConsumption(RDKafkaErrorCode::GroupAuthorizationFailed)) = polled {
                return Err(read_failed(error));
            }
        }
        Ok(self.consumer.context().0.lock().pop_front())
    }

    pub fn commit(&self, partition: Partition, next: Offset) {
        if let Err(error) = self.consumer.commit(&place(&self.topic, partition, next), CommitMode::Async) {
            tracing::debug!(%error, "cannot mirror an offset");
        }
    }
}
