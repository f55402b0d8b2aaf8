//! Reads one stretch of one partition, outside any consumer group. Its calls block.

use std::ops::Range;
use std::time::{Duration, Instant};

use heatlog_journal::{Batch, Event, Journal, JournalError, Reader};
use heatlog_model::{Beacon, Offset, Partition};

const POLL_WAIT: Duration = Duration::from_millis(100);
/// The records are known to be there, so a silence this long is an outage.
const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) struct Cursor {
    reader: Box<dyn Reader>,
    partition: Partition,
    unread: Range<Offset>,
}

impl Cursor {
    pub fn new(journal: &dyn Journal, partition: Partition, range: Range<Offset>) -> Result<Cursor, JournalError> {
        let mut reader = journal.reader()?;
        if !range.is_empty() {
            reader.start(partition, range.start)?;
        }
        Ok(Cursor { reader, partition, unread: range })
    }

    /// The first offset that is not read yet.
    pub fn position(&self) -> Offset {
        self.unread.start
    }

    /// Visits the beacons of the next batch, and passes over garbage. Gives false once the stretch is read.
    pub fn read(&mut self, mut visit: impl FnMut(Offset, &Beacon<'_>)) -> Result<bool, JournalError> {
        if self.unread.is_empty() {
            return Ok(false);
        }
        let batch = self.next_batch()?;
        batch.read(&mut |offset, record| {
            if let Some(beacon) = record.ok().filter(|_| self.unread.contains(&offset)) {
                visit(offset, beacon);
            }
        });
        self.unread.start = batch.next_offset().clamp(self.unread.start, self.unread.end);
        Ok(true)
    }

    fn next_batch(&mut self) -> Result<Box<dyn Batch>, JournalError> {
        let began = Instant::now();
        let mut cause = format!("partition {} gave nothing from offset {}", self.partition, self.unread.start);
        while began.elapsed() < PATIENCE {
            match self.reader.poll(POLL_WAIT) {
                Ok(Event::Batch(batch)) => return Ok(batch),
                Ok(_) => {}
                Err(JournalError::Unavailable(outage)) => {
                    cause = outage;
                    std::thread::sleep(POLL_WAIT);
                }
                Err(error) => return Err(error),
            }
        }
        Err(JournalError::Unavailable(cause))
    }
}
