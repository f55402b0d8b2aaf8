//! One block of a segment: built from records, compressed, checked and read back.

use std::io;
use std::ops::Range;

use heatlog_model::{Beacon, Offset, Partition};
use zstd::bulk::{Compressor, Decompressor};
use zstd::zstd_safe::CParameter;

use super::{BLOCK_BYTES, MAX_BLOCK_BYTES, MAX_RECORD_BYTES, Marker};
use crate::avro::wire::{Flaw, Put, Wire};
use crate::avro::{put_beacon, read_beacon};
use crate::{Batch, Garbage};

/// The fields that label a block, ahead of the beacon's own.
pub(super) const LABEL_FIELDS: [&str; 3] = ["block_partition", "block_offset", "block_records"];
const NO_LABEL: [u8; 3] = [0; 3];

/// Consecutive records of one partition that are not in a block yet.
#[derive(Default)]
pub(crate) struct Run {
    pub records: u64,
    /// As in a block, but for the first record's label.
    bytes: Vec<u8>,
}

impl Run {
    /// Has room for a usual beacon, so that encoding one allocates once.
    pub fn for_a_few() -> Run {
        Run { records: 0, bytes: Vec::with_capacity(512) }
    }

    pub fn push(&mut self, beacon: &Beacon<'_>) -> io::Result<()> {
        let before = self.bytes.len();
        if self.records > 0 {
            self.bytes.extend_from_slice(&NO_LABEL);
        }
        put_beacon(&mut self.bytes, beacon);
        if self.bytes.len() - before > MAX_RECORD_BYTES {
            self.bytes.truncate(before);
            return Err(io::Error::other(format!("a beacon takes more than {MAX_RECORD_BYTES} bytes")));
        }
        self.records += 1;
        Ok(())
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    pub fn is_full(&self) -> bool {
        self.size() >= BLOCK_BYTES
    }

    pub fn has_room_for(&self, other: &Run) -> bool {
        self.size() + other.size() <= BLOCK_BYTES
    }

    pub fn append(&mut self, other: &Run) {
        if self.records > 0 {
            self.bytes.extend_from_slice(&NO_LABEL);
        }
        self.bytes.extend_from_slice(&other.bytes);
        self.records += other.records;
    }
}

/// How hard to compress, as zstd's level.
#[derive(Clone, Copy)]
pub(crate) enum Effort {
    /// For blocks that will be compressed again.
    Least = -1,
    /// An eighth of the time that `Thorough` takes, for a sixth more bytes.
    Quick = 1,
    Thorough = 7,
}

/// Compresses runs, and keeps its memory from one to the next.
pub(crate) struct BlockEncoder {
    compressor: Compressor<'static>,
    plain: Vec<u8>,
    frame: Vec<u8>,
}

impl BlockEncoder {
    pub fn new(effort: Effort) -> io::Result<BlockEncoder> {
        let mut compressor = Compressor::new(effort as i32)?;
        // Among beacons' numbers, shorter matches are mostly chance, and cost more than they save.
        compressor.set_parameter(CParameter::MinMatch(7))?;
        compressor.include_checksum(true)?;
        Ok(BlockEncoder { compressor, plain: Vec::new(), frame: Vec::new() })
    }

    /// Appends a block to `out`, and says where in `out` its zstd frame is.
    pub fn put(
        &mut self,
        out: &mut Vec<u8>,
        (partition, first): (Partition, Offset),
        run: &Run,
        marker: &Marker,
    ) -> io::Result<Range<usize>> {
        self.plain.clear();
        for number in [partition.0.into(), first.0, run.records] {
            self.plain.optional_long(Some(number as i64));
        }
        self.plain.extend_from_slice(&run.bytes);
        self.frame.clear();
        self.frame.reserve(zstd::zstd_safe::compress_bound(self.plain.len()));
        self.compressor.compress_to_buffer(&self.plain, &mut self.frame)?;
        out.long(run.records as i64);
        out.bytes(&self.frame);
        let frame = out.len() - self.frame.len()..out.len();
        out.extend_from_slice(marker);
        Ok(frame)
    }
}

/// Consecutive records of one partition, whose checksum was right.
pub struct Block {
    partition: Partition,
    offsets: Range<Offset>,
    /// Records before this are passed over.
    from: Offset,
    bytes: Vec<u8>,
    label_length: usize,
}

impl Block {
    pub(crate) fn decode(frame: &[u8], decompressor: &mut Decompressor<'_>) -> Result<Block, String> {
        let size = zstd::zstd_safe::get_frame_content_size(frame).ok().flatten();
        let size = size.filter(|&size| size <= MAX_BLOCK_BYTES as u64).ok_or("no zstd frame begins here")?;
        let mut bytes = Vec::with_capacity(size as usize);
        decompressor.decompress_to_buffer(frame, &mut bytes).map_err(|error| format!("zstd says: {error}"))?;
        let mut wire = Wire(&bytes);
        let mut label = || wire.optional_number::<u64>()?.ok_or("the block has no label");
        let (partition, first, records) = (label()?, Offset(label()?), label()?);
        let partition = Partition(partition.try_into().map_err(|_| "the block's partition is out of range")?);
        if !(1..=size).contains(&records) {
            return Err("the block's number of records is out of range".to_owned());
        }
        let label_length = bytes.len() - wire.0.len();
        Ok(Block { partition, offsets: first..Offset(first.0 + records), from: first, bytes, label_length })
    }

    /// Every offset that the block holds.
    pub fn offsets(&self) -> Range<Offset> {
        self.offsets.clone()
    }

    /// Leaves the records before `offset` out of [`Batch::read`].
    pub fn skip_to(&mut self, offset: Offset) {
        self.from = offset;
    }

    /// Every record, or why the first that is no beacon is none.
    pub fn beacons(&self) -> Result<Vec<Beacon<'static>>, String> {
        let mut beacons = Vec::new();
        self.read(&mut |_, record| beacons.push(record.map(Beacon::to_static).map_err(|it| it.reason.to_string())));
        beacons.into_iter().collect()
    }

    pub(super) fn into_run(mut self) -> Run {
        self.bytes.drain(..self.label_length);
        Run { records: self.offsets.end.0 - self.offsets.start.0, bytes: self.bytes }
    }
}

impl Batch for Block {
    fn partition(&self) -> Partition {
        self.partition
    }

    fn next_offset(&self) -> Offset {
        self.offsets.end
    }

    fn read(&self, visit: &mut dyn FnMut(Offset, Result<&Beacon<'_>, Garbage<'_>>)) {
        let mut wire = Wire(&self.bytes[self.label_length..]);
        let mut beacon = Beacon::default();
        let mut outcome: Result<(), Flaw> = Ok(());
        for offset in (self.offsets.start.0..self.offsets.end.0).map(Offset) {
            // Records have no lengths, so none can be found after one that does not decode.
            outcome = outcome.and_then(|()| read_beacon(&mut wire, &mut beacon));
            wire.0 = wire.0.strip_prefix(&NO_LABEL).unwrap_or_default();
            if offset >= self.from {
                visit(offset, outcome.map(|()| &beacon).map_err(|flaw| Garbage { reason: flaw.into(), record: &[] }));
            }
        }
    }
}
