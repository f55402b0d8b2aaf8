//! A segment, as the embedded journal, an archive and a backup hold it: reading it ends, with or without errors.

use std::io::Cursor;
use std::sync::LazyLock;

use heatlog_journal::{Batch, SegmentReader, SegmentWriter};
use heatlog_model::{Offset, Partition};

use crate::Decoder;
use crate::sample::beacon;

pub const DECODER: Decoder = Decoder { seeds, check };

const MARKER_BYTES: usize = 16;
const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

static HEADER: LazyLock<Vec<u8>> = LazyLock::new(|| segment(&[]));

fn segment(offsets: &[u64]) -> Vec<u8> {
    let mut writer = SegmentWriter::new(Vec::new(), Partition(0)).unwrap();
    offsets.iter().for_each(|&offset| writer.push(Offset(offset), &beacon()).unwrap());
    writer.finish().unwrap()
}

fn seeds() -> Vec<Vec<u8>> {
    let one_block = segment(&[5, 6]);
    let start = one_block.windows(4).rposition(|bytes| bytes == ZSTD_MAGIC).unwrap();
    let records = zstd::decode_all(&one_block[start..one_block.len() - MARKER_BYTES]).unwrap();
    vec![segment(&[0, 1, 7]), records]
}

fn check(input: &[u8]) {
    read(input);
    // A fuzzer cannot guess a checksum, so the input is also tried as the content of a block that has the right one.
    read(&with_block(&HEADER, input));
}

fn with_block(header: &[u8], content: &[u8]) -> Vec<u8> {
    let frame = zstd::bulk::compress(content, -100).unwrap();
    // Avro's count of records, and the frame's length as a zigzag varint of three bytes.
    let zigzag = frame.len() * 2;
    let lengths = [2, zigzag as u8 | 0x80, (zigzag >> 7) as u8 | 0x80, (zigzag >> 14) as u8];
    [header, &lengths, &frame, &header[header.len() - MARKER_BYTES..]].concat()
}

fn read(file: &[u8]) {
    let Ok(mut reader) = SegmentReader::new(Cursor::new(file)) else { return };
    while let Some(block) = reader.next_block().transpose() {
        let Ok(block) = block else { continue };
        let mut visited = 0;
        block.read(&mut |_, _| visited += 1);
        assert_eq!(visited, block.offsets().end.0 - block.offsets().start.0);
    }
}
