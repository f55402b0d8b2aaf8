//! The journal: the log of every accepted beacon, in Kafka or in Avro files.

mod avro;
mod contract;
mod dead_letters;
mod file;
mod kafka;
mod routing;
mod segment;

pub use avro::{SCHEMAS, beacon_from_json, beacon_to_json, decode_record, encode_record};
pub use contract::*;
pub use dead_letters::{DeadLetter, dead_letters, mark_resubmitted};
pub use file::FileJournal;
pub use kafka::{KafkaJournal, KafkaOptions};
pub use routing::partition_of;
pub use segment::{Block, SegmentError, SegmentReader, SegmentWriter};

/// Runs work that blocks on a thread meant for that.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|error| {
        Err(if error.is_panic() { JournalError::Fatal } else { JournalError::Unavailable }(error.to_string()))
    })
}
