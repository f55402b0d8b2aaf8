//! A process's membership of a consumer group. It learns which partitions are the process's, deals them out to its
//! readers, and fetches nothing. With one member for all readers, a process that starts causes one rebalance.
//!
//! The group only shares out the work: checkpoints in the store decide where reading starts and who may write. So
//! fetching is left to a consumer of its own, which no rebalance and no committed offset can move.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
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

/// One reader's partitions, and the changes that it has not heard of yet.
#[derive(Default)]
struct Hand {
    partitions: BTreeSet<Partition>,
    news: VecDeque<Event>,
}

struct Changes(Mutex<Vec<Hand>>);

impl Changes {
    fn assign(&self, partitions: Vec<Partition>) {
        let mut hands = self.0.lock();
        for partition in partitions {
            let load = |hand: &&mut Hand| (!hand.partitions.contains(&partition), hand.partitions.len());
            let Some(hand) = hands.iter_mut().min_by_key(load) else { return };
            hand.partitions.insert(partition);
            hand.news.push_back(Event::Assigned(vec![partition]));
        }
    }

    fn revoke(&self, partitions: Vec<Partition>) {
        for hand in self.0.lock().iter_mut() {
            let lost: Vec<_> =
                partitions.iter().copied().filter(|partition| hand.partitions.remove(partition)).collect();
            hand.news.extend((!lost.is_empty()).then_some(Event::Revoked(lost)));
        }
    }
}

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
                self.assign(partitions(list));
            }
            Rebalance::Revoke(list) => self.revoke(partitions(list)),
            Rebalance::Error(error) => tracing::warn!(%error, "a rebalance failed"),
            Rebalance::Assign(_) => {}
        }
    }
}

struct Membership {
    consumer: Consumer<Changes>,
    topic: String,
    /// Rebalances are handled inside a poll, and must be handled in order.
    polling: Mutex<()>,
}

/// One reader's part in the membership. The process leaves the group when the last is dropped.
pub(super) struct Seat {
    membership: Arc<Membership>,
    number: usize,
}

impl Seat {
    pub fn join(options: &KafkaOptions, group: &str, seats: usize) -> Result<Vec<Seat>> {
        let changes = Changes(Mutex::new((0..seats).map(|_| Hand::default()).collect()));
        let consumer = Consumer::new(options.consumer(group).set("auto.offset.reset", "latest"), changes)?;
        consumer.subscribe(&[&options.topic]).map_err(read_failed)?;
        let membership = Arc::new(Membership { consumer, topic: options.topic.clone(), polling: Mutex::default() });
        Ok((0..seats).map(|number| Seat { membership: membership.clone(), number }).collect())
    }

    /// It does not wait.
    pub fn next_change(&self) -> Result<Option<Event>> {
        let Membership { consumer, polling, .. } = &*self.membership;
        if let Some(_turn) = polling.try_lock() {
            while let Some(polled) = consumer.poll(Duration::ZERO) {
                consumer.check_alive()?;
                // librdkafka tries again by itself, which mends all but a lack of rights.
                if let Err(error @ KafkaError::MessageConsumption(RDKafkaErrorCode::GroupAuthorizationFailed)) = polled
                {
                    return Err(read_failed(error));
                }
            }
        }
        Ok(consumer.context().0.lock()[self.number].news.pop_front())
    }

    pub fn commit(&self, partition: Partition, next: Offset) {
        let Membership { consumer, topic, .. } = &*self.membership;
        if let Err(error) = consumer.commit(&place(topic, partition, next), CommitMode::Async) {
            tracing::debug!(%error, "cannot mirror an offset");
        }
    }
}
