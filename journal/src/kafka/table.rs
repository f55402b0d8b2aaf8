//! Reads a table back from its compacted topic.

use std::collections::{BTreeMap, BTreeSet};

use heatlog_model::{Offset, Partition};
use rdkafka::Message;
use rdkafka::consumer::Consumer as _;
use rdkafka::error::KafkaError;

use super::consumer::{Consumer, place, read_failed};
use super::{REQUEST_TIMEOUT, Shared};
use crate::{JournalError, Result};

/// Blocks until it has read up to where each partition ended when it began.
pub(super) fn rows(shared: &Shared, topic: &str) -> Result<BTreeMap<String, String>> {
    let mut rows = BTreeMap::new();
    let Some(partitions) = shared.producer.survey(topic)?.partitions else { return Ok(rows) };
    let fetcher = Consumer::fetcher(&shared.options)?;
    let (mut ends, mut unfinished) = (Vec::new(), BTreeSet::new());
    for partition in (0..partitions).map(Partition) {
        let held = shared.producer.held(topic, partition)?;
        fetcher.incremental_assign(&place(topic, partition, held.start)).map_err(read_failed)?;
        ends.push(held.end);
        unfinished.insert(partition.0 as i32);
    }
    while !unfinished.is_empty() {
        let silent = || JournalError::Unavailable(format!("Kafka sends nothing of the topic {topic}"));
        match fetcher.poll(3 * REQUEST_TIMEOUT).ok_or_else(silent)? {
            Err(KafkaError::PartitionEOF(partition)) => drop(unfinished.remove(&partition)),
            Err(error) => return Err(read_failed(error)),
            Ok(message) => {
                let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
                let key = text(message.key().unwrap_or_default());
                match message.payload() {
                    Some(json) => rows.insert(key, text(json)),
                    None => rows.remove(&key),
                };
                if Offset(message.offset() as u64).next() >= ends[message.partition() as usize] {
                    unfinished.remove(&message.partition());
                }
            }
        }
    }
    Ok(rows)
}
