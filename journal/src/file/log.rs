//! A live log: a segment that holds the newest blocks of every partition, as they were committed.

use std::fs::File;
use std::io::Seek;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::Arc;

use heatlog_model::{Offset, Partition};
use zstd::bulk::Decompressor;

use super::PARTITIONS;
use super::folder::failed_at;
use crate::{Batch, Block, JournalError, Result, SegmentError, SegmentReader};

/// Its file stays readable after sealing has removed its name.
pub(super) struct Log {
    pub number: u64,
    pub path: PathBuf,
    pub file: File,
}

/// Where a block of a live log is.
#[derive(Clone)]
pub(super) struct LiveBlock {
    pub log: Arc<Log>,
    pub partition: Partition,
    pub offsets: Range<Offset>,
    pub frame: Range<u64>,
}

impl LiveBlock {
    pub fn load(&self, decompressor: &mut Decompressor<'_>) -> Result<Block> {
        let unreadable = |cause| {
            let cause = describe(&self.log, &SegmentError::Corrupt { position: self.frame.start, cause });
            JournalError::Unreadable { partition: self.partition, cause }
        };
        let mut frame = vec![0; (self.frame.end - self.frame.start) as usize];
        self.log.file.read_exact_at(&mut frame, self.frame.start).map_err(|error| unreadable(error.to_string()))?;
        Block::decode(&frame, decompressor).map_err(unreadable)
    }
}

/// What reading through a log found.
#[derive(Default)]
pub(super) struct Scan {
    pub blocks: Vec<LiveBlock>,
    /// Each place where no block could be read, and what is wrong there.
    pub damage: Vec<(u64, String)>,
    /// Where the last good block ends, or the header.
    pub good_length: u64,
}

/// Checks the blocks that begin within `bytes`. It moves the file's position, so only one may run on a log.
pub(super) fn scan(log: &Arc<Log>, bytes: Range<u64>) -> Result<Scan> {
    let mut scan = Scan::default();
    if let Err(error) = scan_into(&mut scan, log, bytes) {
        match error {
            SegmentError::Corrupt { position, .. } => scan.damage.push((position, describe(log, &error))),
            SegmentError::Format(_) => return Err(JournalError::Fatal(describe(log, &error))),
            SegmentError::Io(error) => return Err(failed_at(&log.path)(error)),
        }
    }
    Ok(scan)
}

fn scan_into(scan: &mut Scan, log: &Arc<Log>, bytes: Range<u64>) -> std::result::Result<(), SegmentError> {
    (&log.file).rewind()?;
    let mut reader = SegmentReader::new(&log.file)?;
    reader.seek(bytes.start.max(reader.position()))?;
    scan.good_length = reader.position();
    while reader.position() < bytes.end {
        match reader.next_block() {
            Ok(None) => break,
            Ok(Some(block)) if block.partition().0 as usize >= PARTITIONS => {
                let cause = format!("there is no partition {}", block.partition());
                return Err(SegmentError::Corrupt { position: reader.last_frame().start, cause });
            }
            Ok(Some(block)) => {
                let (partition, offsets) = (block.partition(), block.offsets());
                scan.blocks.push(LiveBlock { log: log.clone(), partition, offsets, frame: reader.last_frame() });
                scan.good_length = reader.position();
            }
            Err(error @ SegmentError::Corrupt { position, .. }) => scan.damage.push((position, describe(log, &error))),
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

fn describe(log: &Log, error: &SegmentError) -> String {
    format!("{}: {error}", log.path.display())
}
