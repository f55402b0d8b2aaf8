//! A copy of the journal that outlasts its retention: `JOURNAL/partition-N/NNNNNNNN.avro`, and a manifest beside them.
//!
//! A segment is created once and never changed, and each starts where the one before it ends. Whoever finds the next
//! number taken lists that file in place of their own. So archivers may race or die, and no beacon is in two files.

mod journal;
mod reader;

use std::io::Cursor as Bytes;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result};
use heatlog_journal::{Journal, JournalError, SegmentReader, SegmentWriter};
use heatlog_model::{Offset, Partition};
use serde::{Deserialize, Serialize};

use crate::cursor::Cursor;
use crate::history::partitions;
use crate::shelf::{FILE_BYTES, Listed, Shelf};
pub use journal::ArchivedJournal;

pub struct Archive(Shelf);

/// One partition's manifest, in the order of offsets.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Segments {
    segments: Vec<Segment>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Segment {
    /// The file holds every beacon that had one of these offsets.
    offsets: Range<Offset>,
    beacons: u64,
    file: Listed,
}

/// What one round added to the archive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Archived {
    pub segments: usize,
    pub beacons: u64,
}

impl Segments {
    fn end(&self) -> Offset {
        self.segments.last().map(|last| last.offsets.end).unwrap_or_default()
    }

    fn holding(&self, offset: Offset) -> Option<&Segment> {
        let place = self.segments.partition_point(|segment| segment.offsets.end <= offset);
        self.segments.get(place).filter(|segment| segment.offsets.contains(&offset))
    }

    /// The offsets around `offset` that the archive holds without a gap.
    fn unbroken_around(&self, offset: Offset) -> Range<Offset> {
        let extend = |start, segment: &Segment| {
            if segment.offsets.end >= start { segment.offsets.start.min(start) } else { start }
        };
        let ends = std::iter::successors(Some(offset), |&end| Some(self.holding(end)?.offsets.end));
        self.segments.iter().rev().fold(offset, extend)..ends.last().unwrap_or(offset)
    }
}

impl Archive {
    pub fn new(shelf: Shelf) -> Archive {
        Archive(shelf)
    }

    /// Archives all that the journal holds now and the archive lacks.
    pub async fn add_from(&self, journal: &Arc<dyn Journal>) -> Result<Archived> {
        let (extent, mut archived) = (journal.extent().await?, Archived::default());
        for (partition, held) in partitions(&extent) {
            let folder = folder(&extent.identity, partition);
            let mut listed = self.segments(&extent.identity, partition).await?;
            let mut from = listed.end().max(held.start);
            if listed.end() < held.start && !listed.segments.is_empty() {
                tracing::warn!(%partition, from = %listed.end(), to = %held.start, "retention took records before they were archived");
            }
            while from < held.end {
                let (source, stretch) = (journal.clone(), from..held.end);
                let packed = tokio::task::spawn_blocking(move || pack(&*source, partition, stretch)).await?;
                let Packed { contents, first, next, beacons } = match packed {
                    Err(error) if matches!(error.downcast_ref(), Some(JournalError::Unreadable { .. })) => {
                        tracing::warn!(%error, "the archive passes over records that cannot be read");
                        from = Some(journal.next_readable(partition, from).await?)
                            .filter(|&past| past > from)
                            .ok_or(error)?;
                        continue;
                    }
                    packed => packed?,
                };
                anyhow::ensure!(
                    journal.extent().await?.identity == extent.identity,
                    "the journal has just been replaced"
                );
                let name = format!("{folder}/{:08}.avro", listed.segments.len() + 1);
                let own = Segment { offsets: from..next, beacons, file: Listed::of(name.clone(), &contents) };
                let segment =
                    if self.0.create(&name, contents).await? { own } else { self.adopt(name, from..first).await? };
                (archived.segments, archived.beacons) = (archived.segments + 1, archived.beacons + segment.beacons);
                listed.segments.push(segment);
                self.list(&extent.identity, partition, &mut listed).await?;
                from = listed.end().max(held.start);
            }
        }
        Ok(archived)
    }

    async fn segments(&self, journal: &str, partition: Partition) -> Result<Segments> {
        Ok(self.0.manifest(&manifest_name(journal, partition)).await?.unwrap_or_default())
    }

    /// Writes the manifest, unless another archiver's is as long. Then that one is gone on from.
    async fn list(&self, journal: &str, partition: Partition, listed: &mut Segments) -> Result<()> {
        let stored = self.segments(journal, partition).await?;
        if stored.segments.len() < listed.segments.len() {
            return self.0.put_manifest(&manifest_name(journal, partition), listed).await;
        }
        *listed = stored;
        Ok(())
    }

    /// Describes a segment that its writer did not get to list. `empty` is known to hold no beacon.
    async fn adopt(&self, name: String, empty: Range<Offset>) -> Result<Segment> {
        let unreadable = || format!("cannot read {}", self.0.locate(&name));
        let contents = self.0.get(&name).await?.with_context(unreadable)?;
        let mut reader = SegmentReader::new(Bytes::new(&contents)).with_context(unreadable)?;
        let (mut offsets, mut beacons) = (None::<Range<Offset>>, 0);
        while let Some(block) = reader.next_block().with_context(unreadable)? {
            let Range { start, end } = block.offsets();
            let joined = if start <= empty.end { start.min(empty.start) } else { start };
            offsets = Some(offsets.map_or(joined, |known| known.start)..end);
            beacons += end.0 - start.0;
        }
        Ok(Segment { offsets: offsets.unwrap_or(empty), beacons, file: Listed::of(name, &contents) })
    }
}

struct Packed {
    contents: Vec<u8>,
    /// The offset of the first beacon, or `next` if there is none.
    first: Offset,
    next: Offset,
    beacons: u64,
}

/// Makes a segment from the start of the stretch, until it is full or something cannot be read.
fn pack(journal: &dyn Journal, partition: Partition, stretch: Range<Offset>) -> Result<Packed> {
    let mut cursor = Cursor::new(journal, partition, stretch.clone())?;
    let mut writer = SegmentWriter::new(Vec::new(), partition)?;
    let (mut first, mut beacons, mut pushed) = (None, 0, Ok(()));
    while writer.output().len() < FILE_BYTES && pushed.is_ok() {
        let read = cursor.read(|offset, beacon| {
            first.get_or_insert(offset);
            beacons += 1;
            if pushed.is_ok() {
                pushed = writer.push(offset, beacon);
            }
        });
        match read {
            Ok(true) => {}
            Ok(false) => break,
            Err(JournalError::Unreadable { .. }) if cursor.position() > stretch.start => break,
            Err(error) => return Err(error.into()),
        }
    }
    pushed?;
    let next = cursor.position();
    Ok(Packed { contents: writer.finish()?, first: first.unwrap_or(next), next, beacons })
}

fn folder(journal: &str, partition: Partition) -> String {
    format!("{}/partition-{partition}", journal.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-"))
}

fn manifest_name(journal: &str, partition: Partition) -> String {
    folder(journal, partition) + "/manifest.json"
}
