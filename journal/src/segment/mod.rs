//! Segments: Avro container files of beacons, for the embedded journal and for archives.
//!
//! A block holds consecutive offsets of one partition, as one zstd frame with a checksum. Its first record names
//! the partition, the offset and the number of records, in three fields that are null in the others. So all that
//! heatlog relies on is under the checksum, any block can be read alone, and offsets may skip between blocks.

mod block;
mod reader;
mod writer;

use std::io;

pub use block::Block;
pub(crate) use block::{BlockEncoder, Effort, Run};
pub use reader::SegmentReader;
pub use writer::SegmentWriter;
pub(crate) use writer::header;

const MAGIC: &[u8; 4] = b"Obj\x01";
const CODEC: &str = "zstandard";
const FORMAT_KEY: &str = "heatlog.format";
const FORMAT: &str = "1";

/// A block is closed once it holds this many bytes of records. Larger ones compress better and cost more memory.
const BLOCK_BYTES: usize = 1 << 20;
pub(crate) const MAX_RECORD_BYTES: usize = 1 << 20;
/// No block is larger, compressed or not.
const MAX_BLOCK_BYTES: usize = 2 * (BLOCK_BYTES + MAX_RECORD_BYTES);

/// The 16 random bytes that end a file's header and each of its blocks.
pub(crate) type Marker = [u8; 16];

#[derive(Debug, thiserror::Error)]
pub enum SegmentError {
    #[error("corrupt at byte {position}: {cause}")]
    Corrupt { position: u64, cause: String },
    #[error("it has format {0}, and this heatlog reads format {FORMAT}: use a newer heatlog")]
    Format(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}
