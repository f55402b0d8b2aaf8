//! Walks one partition from block to block, across sealed segments and live logs.
//!
//! Offsets in files have no gaps, so a record that cannot be found is a fault, and is reported as one.

use std::fs::File;
use std::path::PathBuf;

use heatlog_model::{Offset, Partition};
use zstd::bulk::Decompressor;

use super::Shared;
use super::folder::{failed_at, open_if_there};
use super::layout::Place;
use crate::{Batch, Block, JournalError, Result, SegmentError, SegmentReader};

pub(super) enum Step {
    Block(Block),
    End,
    /// The records up to `resumes_at` cannot be read.
    Hole {
        cause: String,
        resumes_at: Offset,
    },
}

struct OpenSegment {
    path: PathBuf,
    end: Offset,
    reader: SegmentReader<File>,
}

pub(super) struct Cursor {
    partition: Partition,
    pub next: Offset,
    segment: Option<OpenSegment>,
}

impl Cursor {
    pub fn new(partition: Partition, next: Offset) -> Cursor {
        Cursor { partition, next, segment: None }
    }

    pub fn step(&mut self, shared: &Shared, decompressor: &mut Decompressor<'_>) -> Result<Step> {
        let mut step = match self.segment.take().filter(|segment| self.next < segment.end) {
            Some(segment) => self.read_on(segment)?,
            None => self.look_up(shared, decompressor)?,
        };
        if let Step::Block(block) = &mut step {
            block.skip_to(self.next);
            self.next = block.next_offset();
        }
        Ok(step)
    }

    fn look_up(&mut self, shared: &Shared, decompressor: &mut Decompressor<'_>) -> Result<Step> {
        let place = shared.layout.lock().locate(self.partition, self.next);
        match place {
            Place::End => Ok(Step::End),
            Place::Live(block) => Ok(match block.load(decompressor) {
                Ok(block) => Step::Block(block),
                Err(JournalError::Unreadable { cause, .. }) => self.hole(block.offsets.end, &cause),
                Err(error) => return Err(error),
            }),
            Place::Missing(resumes_at) => {
                let damage: Vec<String> = shared.layout.lock().damage.values().cloned().collect();
                let gone = format!("no file in {} has them", shared.folder.0.display());
                Ok(self.hole(resumes_at, &if damage.is_empty() { gone } else { damage.join("; ") }))
            }
            Place::Sealed(offsets) => {
                let path = shared.folder.segment(self.partition, &offsets);
                let Some(file) = open_if_there(&path)? else {
                    return Ok(self.hole(offsets.end, &format!("{} is gone", path.display())));
                };
                match SegmentReader::new(file) {
                    Ok(reader) => self.read_on(OpenSegment { path, end: offsets.end, reader }),
                    Err(SegmentError::Io(error)) => Err(failed_at(&path)(error)),
                    Err(error) => Ok(self.hole(offsets.end, &format!("{}: {error}", path.display()))),
                }
            }
        }
    }

    fn read_on(&mut self, mut segment: OpenSegment) -> Result<Step> {
        let mut damage = None;
        let resumes_at = loop {
            match segment.reader.next_block() {
                Ok(Some(block)) if block.partition() != self.partition => {
                    damage = Some(format!("it holds records of partition {}", block.partition()));
                }
                Ok(Some(block)) if block.next_offset() <= self.next => damage = None,
                Ok(Some(block)) if block.offsets().start <= self.next => {
                    self.segment = Some(segment);
                    return Ok(Step::Block(block));
                }
                Ok(Some(block)) => break block.offsets().start,
                Ok(None) => break segment.end,
                Err(SegmentError::Io(error)) => return Err(failed_at(&segment.path)(error)),
                Err(error) => drop(damage.get_or_insert(error.to_string())),
            }
        };
        let damage = damage.unwrap_or_else(|| format!("they are missing before byte {}", segment.reader.position()));
        Ok(self.hole(resumes_at, &format!("{}: {damage}", segment.path.display())))
    }

    fn hole(&self, resumes_at: Offset, why: &str) -> Step {
        Step::Hole {
            cause: format!("the records from offset {} to {resumes_at} are lost: {why}", self.next),
            resumes_at,
        }
    }
}
