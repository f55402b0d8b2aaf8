//! Reads the started partitions of the topic. Pausing one stops its fetches and drops what was fetched ahead, so
//! memory stays bounded however long the pause lasts.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use heatlog_model::{Offset, Partition};
use rdkafka::Message;
use rdkafka::consumer::Consumer as _;
use rdkafka::error::{KafkaError, RDKafkaErrorCode};

use super::Shared;
use super::batch::KafkaBatch;
use super::consumer::{Consumer, Cuts, place, read_failed};
use super::membership::Seat;
use crate::{Event, JournalError, Reader, Result};

/// The group is looked after at least this often.
const MEMBERSHIP_INTERVAL: Duration = Duration::from_millis(50);
/// A fetch cannot tell a topic from one that was created again under its name, so the id is checked before records
/// are delivered. No topic is deleted, created and filled up to a reader's offset in less than this.
const IDENTITY_INTERVAL: Duration = Duration::from_millis(100);
const RECORDS_PER_ROUND: usize = 2048;

struct Started {
    /// The first offset not delivered yet.
    next: Offset,
    is_fetching: bool,
    topic_id: String,
}

pub(super) struct KafkaReader {
    shared: Arc<Shared>,
    seat: Option<Seat>,
    fetcher: Consumer<Cuts>,
    started: BTreeMap<Partition, Started>,
    ready: VecDeque<KafkaBatch>,
    /// Some partition was asked for an offset that it does not hold. rdkafka does not say which.
    must_check_ranges: bool,
    gathered: Instant,
    identity_checked: Instant,
}

impl KafkaReader {
    pub fn new(shared: Arc<Shared>, seat: Option<Seat>) -> Result<KafkaReader> {
        let fetcher = Consumer::fetcher(&shared.options)?;
        let (started, ready) = Default::default();
        let (gathered, identity_checked) = (Instant::now(), Instant::now());
        Ok(KafkaReader { shared, seat, fetcher, started, ready, must_check_ranges: false, gathered, identity_checked })
    }

    fn group_change(&mut self) -> Result<Option<Event>> {
        let change = self.seat.as_ref().map_or(Ok(None), Seat::next_change)?;
        if let Some(Event::Revoked(partitions)) = &change {
            partitions.iter().try_for_each(|&partition| self.stop(partition))?;
        }
        Ok(change)
    }

    fn deliver(&mut self) -> Result<Option<Event>> {
        if !self.ready.is_empty() && self.gathered > self.identity_checked + IDENTITY_INTERVAL {
            self.check_identity()?;
        }
        let Some(batch) = self.ready.front_mut() else { return Ok(None) };
        batch.resolve(self.shared.registry.as_ref())?;
        self.started.entry(batch.partition).and_modify(|started| started.next = batch.next);
        Ok(self.ready.pop_front().map(|batch| Event::Batch(Box::new(batch))))
    }

    /// Waits for a record, and then takes those that are at hand.
    fn gather(&mut self, mut wait: Duration) -> Result<()> {
        for _ in 0..RECORDS_PER_ROUND {
            let error = match self.fetcher.poll(std::mem::take(&mut wait)) {
                None => break,
                Some(Err(error)) => error,
                Some(Ok(message)) => {
                    let partition = Partition(message.partition() as u32);
                    let Some(started) = self.started.get(&partition).filter(|started| started.is_fetching) else {
                        continue;
                    };
                    if self.ready.back().is_none_or(|batch| batch.partition != partition || batch.is_full()) {
                        self.ready.push_back(KafkaBatch::new(partition, started.next));
                    }
                    self.ready.back_mut().expect("there is one by now").push(&message);
                    continue;
                }
            };
            self.handle(error)?;
        }
        Ok(())
    }

    fn handle(&mut self, error: KafkaError) -> Result<()> {
        use RDKafkaErrorCode::*;
        self.fetcher.check_alive()?;
        match error {
            KafkaError::PartitionEOF(partition) => self.pass_markers(Partition(partition as u32)),
            // The producer reports these, and librdkafka connects again by itself.
            KafkaError::MessageConsumption(BrokerTransportFailure | AllBrokersDown | Resolve | OperationTimedOut) => {
                Ok(())
            }
            KafkaError::MessageConsumption(AutoOffsetReset | OffsetOutOfRange) => {
                self.must_check_ranges = true;
                Ok(())
            }
            // librdkafka goes on past a batch that it cannot decode, which would lose those records.
            error => self.fetch_again().and(Err(read_failed(error))),
        }
    }

    /// Transaction markers and aborted records take up offsets, and only the consumer's position shows them.
    fn pass_markers(&mut self, partition: Partition) -> Result<()> {
        let Some(started) = self.started.get(&partition).filter(|started| started.is_fetching) else { return Ok(()) };
        let gathered = self.ready.iter().rfind(|batch| batch.partition == partition);
        let gathered = gathered.map_or(started.next, |batch| batch.next);
        let positions = self.fetcher.position().map_err(read_failed)?;
        let position = positions.find_partition(&self.shared.options.topic, partition.0 as i32);
        if let Some(rdkafka::Offset::Offset(position)) = position.map(|position| position.offset())
            && Offset(position as u64) > gathered
        {
            self.ready.push_back(KafkaBatch::new(partition, Offset(position as u64)));
        }
        Ok(())
    }

    fn check_identity(&mut self) -> Result<()> {
        let (asked, topic) = (Instant::now(), &self.shared.options.topic);
        let id = self.shared.producer.describe(topic)?.id;
        if let Some((&partition, _)) = self.started.iter().find(|(_, started)| started.topic_id != id) {
            let cause = format!("the topic {topic} was deleted and created again");
            self.stop(partition)?;
            return Err(JournalError::Unreadable { partition, cause });
        }
        self.identity_checked = asked;
        Ok(())
    }

    fn check_ranges(&mut self) -> Result<()> {
        self.check_identity()?;
        for (partition, next) in self.fetching() {
            let held = self.shared.producer.held(&self.shared.options.topic, partition)?;
            if next < held.start || next > held.end {
                self.stop(partition)?;
                let cause = format!("offset {next} is out of range: Kafka holds {} to {}", held.start, held.end);
                return Err(JournalError::Unreadable { partition, cause });
            }
            if let Some(reason) = self.fetcher.context().take(next) {
                self.stop(partition)?;
                let cause = format!("the journal was cut short and has grown again, so run `heatlog replay`: {reason}");
                return Err(JournalError::Unreadable { partition, cause });
            }
        }
        self.fetcher.context().clear();
        self.fetch_again()?;
        self.must_check_ranges = false;
        Ok(())
    }

    fn fetching(&self) -> Vec<(Partition, Offset)> {
        let fetching = self.started.iter().filter(|(_, started)| started.is_fetching);
        fetching.map(|(&partition, started)| (partition, started.next)).collect()
    }

    /// Starts every fetch anew, after what was last delivered.
    fn fetch_again(&mut self) -> Result<()> {
        self.fetching().into_iter().try_for_each(|(partition, _)| {
            self.pause(partition, true)?;
            self.pause(partition, false)
        })
    }

    fn stop(&mut self, partition: Partition) -> Result<()> {
        self.pause(partition, true)?;
        self.started.remove(&partition);
        Ok(())
    }
}

impl Reader for KafkaReader {
    fn poll(&mut self, wait: Duration) -> Result<Event> {
        let deadline = Instant::now() + wait;
        loop {
            if let Some(change) = self.group_change()? {
                return Ok(change);
            }
            if self.ready.is_empty() && self.must_check_ranges {
                self.check_ranges()?;
            }
            if self.ready.is_empty() {
                let outcome = self.gather(deadline.saturating_duration_since(Instant::now()).min(MEMBERSHIP_INTERVAL));
                self.gathered = Instant::now();
                outcome?;
            }
            if let Some(batch) = self.deliver()? {
                return Ok(batch);
            }
            if Instant::now() >= deadline {
                return Ok(Event::Idle);
            }
        }
    }

    fn start(&mut self, partition: Partition, from: Offset) -> Result<()> {
        self.stop(partition)?;
        let topic_id = self.shared.producer.describe(&self.shared.options.topic)?.id;
        self.started.insert(partition, Started { next: from, is_fetching: false, topic_id });
        self.pause(partition, false)
    }

    fn pause(&mut self, partition: Partition, paused: bool) -> Result<()> {
        let Some(started) = self.started.get_mut(&partition).filter(|started| started.is_fetching == paused) else {
            return Ok(());
        };
        let place = place(&self.shared.options.topic, partition, started.next);
        let changed =
            if paused { self.fetcher.incremental_unassign(&place) } else { self.fetcher.incremental_assign(&place) };
        // These calls ask no broker, so a failure will not pass, and the reader no longer knows what it fetches.
        changed.map_err(|error| JournalError::Fatal(format!("cannot steer a Kafka consumer: {error}")))?;
        started.is_fetching = !paused;
        self.ready.retain(|batch| batch.partition != partition);
        Ok(())
    }

    fn mirror(&mut self, partition: Partition, next: Offset) {
        if let Some(seat) = &self.seat {
            seat.commit(partition, next);
        }
    }
}
