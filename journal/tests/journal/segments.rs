//! Segments on their own, as an archive uses them.

use std::io::Cursor;

use fastrand::Rng;
use heatlog_journal::*;
use heatlog_model::{Beacon, Offset, Partition};

use crate::support::{Seen, beacons, seen_in};

/// A segment whose offsets skip after every tenth record.
fn sparse_segment(beacons: &[Beacon<'_>]) -> (Vec<u8>, Vec<Seen>) {
    let mut writer = SegmentWriter::new(Vec::new(), Partition(7)).unwrap();
    let mut written = Vec::new();
    for (number, beacon) in (0..).zip(beacons) {
        let offset = Offset(1000 + number + number / 10 * 3);
        writer.push(offset, beacon).unwrap();
        written.push((offset, Ok(encode_record(beacon))));
    }
    (writer.finish().unwrap(), written)
}

/// All that can be read, and the number of errors on the way.
fn salvage(segment: &[u8]) -> (Vec<Seen>, usize) {
    let Ok(mut reader) = SegmentReader::new(Cursor::new(segment)) else { return (Vec::new(), 1) };
    let (mut seen, mut errors) = (Vec::new(), 0);
    while let Some(block) = reader.next_block().transpose() {
        match block {
            Ok(block) => seen.extend(seen_in(&block)),
            Err(_) => errors += 1,
        }
    }
    (seen, errors)
}

#[test]
fn sparse_offsets_come_back() {
    let (segment, written) = sparse_segment(&beacons(1, 95));
    assert_eq!(salvage(&segment), (written, 0));
}

#[test]
fn offsets_must_rise() {
    let mut writer = SegmentWriter::new(Vec::new(), Partition(0)).unwrap();
    writer.push(Offset(5), &Beacon::default()).unwrap();
    assert!(writer.push(Offset(5), &Beacon::default()).unwrap_err().to_string().contains("out of order"));
}

#[test]
fn another_avro_reader_gets_the_same_beacons() {
    let beacons = beacons(2, 25);
    let (segment, _) = sparse_segment(&beacons);
    let rows: Vec<serde_json::Value> =
        apache_avro::Reader::new(&*segment).unwrap().map(|value| value.unwrap().try_into().unwrap()).collect();
    assert_eq!(rows.len(), beacons.len());
    assert_eq!([&rows[10]["block_partition"], &rows[10]["block_offset"], &rows[10]["block_records"]], [7, 1013, 10]);
    for (mut row, beacon) in rows.into_iter().zip(&beacons) {
        row.as_object_mut().unwrap().retain(|name, _| !name.starts_with("block_"));
        assert_eq!(row, beacon_to_json(beacon));
    }
}

#[test]
fn no_damage_gives_a_wrong_record_or_passes_unseen() {
    let (segment, written) = sparse_segment(&beacons(3, 40));
    let (mut rng, mut noticed) = (Rng::with_seed(3), 0);
    for _ in 0..2000 {
        let mut damaged = segment.clone();
        damaged[rng.usize(..segment.len())] ^= 1 << rng.u8(..8);
        let (seen, errors) = salvage(&damaged);
        assert!(seen.iter().all(|record| written.contains(record)));
        assert!(errors > 0 || seen == written);
        assert!(seen.is_empty() || seen.len() >= 30, "one flipped bit costs one block");
        noticed += errors.min(1);
    }
    assert!(noticed > 500, "{noticed}");
}

#[test]
fn a_newer_format_is_refused() {
    let (mut segment, _) = sparse_segment(&beacons(4, 1));
    let key = segment.windows(14).position(|bytes| bytes == b"heatlog.format").unwrap();
    segment[key + 15] = b'2';
    let error = SegmentReader::new(Cursor::new(segment)).err().unwrap().to_string();
    assert_eq!(error, "it has format 2, and this heatlog reads format 1: use a newer heatlog");
}
