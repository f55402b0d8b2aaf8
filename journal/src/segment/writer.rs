//! Writes a segment of one partition in large, well-compressed blocks.

use std::io::{self, Write};
use std::sync::LazyLock;

use heatlog_model::{Beacon, Offset, Partition};
use serde_json::{Value, json};

use super::block::LABEL_FIELDS;
use super::{Block, BlockEncoder, CODEC, Effort, FORMAT, FORMAT_KEY, MAGIC, Marker, Run};
use crate::avro::NEWEST_SCHEMA;
use crate::avro::wire::Put;

/// The beacon's schema with the block's label in front.
static FILE_SCHEMA: LazyLock<String> = LazyLock::new(|| {
    let mut schema: Value = serde_json::from_str(NEWEST_SCHEMA).expect("the tests parse every schema");
    let label = LABEL_FIELDS.map(|name| json!({"name": name, "type": ["null", "long"], "default": null}));
    schema["fields"].as_array_mut().expect("a beacon is a record").splice(..0, label);
    schema.to_string()
});

/// The start of a new file, and the marker that ends each of its blocks.
pub(crate) fn header() -> io::Result<(Vec<u8>, Marker)> {
    let mut marker = Marker::default();
    getrandom::fill(&mut marker).map_err(|error| io::Error::other(error.to_string()))?;
    let mut header = MAGIC.to_vec();
    let metadata = [(FORMAT_KEY, FORMAT), ("avro.codec", CODEC), ("avro.schema", &FILE_SCHEMA)];
    header.array(&metadata, |header, (key, value)| [key, value].into_iter().for_each(|text| header.bytes(text)));
    header.extend_from_slice(&marker);
    Ok((header, marker))
}

pub struct SegmentWriter<W> {
    output: W,
    partition: Partition,
    marker: Marker,
    encoder: BlockEncoder,
    /// The offset of the run's first record.
    first: Offset,
    run: Run,
}

impl<W: Write> SegmentWriter<W> {
    pub fn new(output: W, partition: Partition) -> io::Result<SegmentWriter<W>> {
        SegmentWriter::with_effort(output, partition, Effort::Thorough)
    }

    pub(crate) fn with_effort(mut output: W, partition: Partition, effort: Effort) -> io::Result<SegmentWriter<W>> {
        let (header, marker) = header()?;
        output.write_all(&header)?;
        let encoder = BlockEncoder::new(effort)?;
        Ok(SegmentWriter { output, partition, marker, encoder, first: Offset(0), run: Run::default() })
    }

    /// Offsets must rise, and may skip.
    pub fn push(&mut self, offset: Offset, beacon: &Beacon<'_>) -> io::Result<()> {
        self.move_to(offset, self.run.is_full())?;
        self.run.push(beacon)
    }

    /// Adds all of a block's records without decoding them.
    pub(crate) fn push_block(&mut self, block: Block) -> io::Result<()> {
        let (first, run) = (block.offsets().start, block.into_run());
        self.move_to(first, !self.run.has_room_for(&run))?;
        self.run.append(&run);
        Ok(())
    }

    /// The output so far, which lacks the last block.
    pub fn output(&self) -> &W {
        &self.output
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.close_block()?;
        Ok(self.output)
    }

    fn move_to(&mut self, offset: Offset, is_full: bool) -> io::Result<()> {
        let next = Offset(self.first.0 + self.run.records);
        if offset < next {
            return Err(io::Error::other(format!("offset {offset} is out of order: the segment is at {next}")));
        }
        if is_full || offset > next {
            self.close_block()?;
            self.first = offset;
        }
        Ok(())
    }

    fn close_block(&mut self) -> io::Result<()> {
        let run = std::mem::take(&mut self.run);
        if run.records == 0 {
            return Ok(());
        }
        let mut block = Vec::new();
        self.encoder.put(&mut block, (self.partition, self.first), &run, &self.marker)?;
        self.output.write_all(&block)
    }
}
