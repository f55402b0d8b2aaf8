//! The `head` file: how far the journal is known to be durable.
//!
//! It is written after each fsync and before the appends are acknowledged, and is not synced itself, so it may lag
//! after a power cut but never leads. Other processes read up to it. Recovery takes damage beyond it for a torn tail,
//! and damage before it for corruption.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use heatlog_model::Offset;
use xxhash_rust::xxh3::xxh3_64;

use super::PARTITIONS;

const WORDS: usize = 2 + PARTITIONS;
const BYTES: usize = WORDS * 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Head {
    /// The number of the live log that is being appended to.
    pub log: u64,
    /// Its durable bytes.
    pub length: u64,
    /// The offset that each partition's next record gets.
    pub next: [Offset; PARTITIONS],
}

impl Head {
    pub fn write(&self, file: &File) -> io::Result<()> {
        let words = [self.log, self.length].into_iter().chain(self.next.map(|offset| offset.0));
        let mut bytes: Vec<u8> = words.flat_map(u64::to_le_bytes).collect();
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        file.write_all_at(&bytes, 0)
    }

    /// `None` if the file is new or damaged, or is being written at this moment.
    pub fn read(file: &File) -> io::Result<Option<Head>> {
        let mut bytes = [0; BYTES + 8];
        file.read_at(&mut bytes, 0)?;
        let word = |index: usize| u64::from_le_bytes(bytes.as_chunks().0[index]);
        let head = Head { log: word(0), length: word(1), next: std::array::from_fn(|index| Offset(word(2 + index))) };
        Ok((word(WORDS) == xxh3_64(&bytes[..BYTES])).then_some(head))
    }
}
