//! The packing of sorted counters into bytes. A run is one layer of one band.
//!
//! Each counter starts with the varint `step << 2 | has_count << 1 | starts_group`. Within a group, `step` is added to
//! the slot. At the start of one, it is added to the group, and the slot follows. A count other than 1 comes last.
//! Damaged bytes give wrong counters or end the run early; they never panic.

use std::hint::select_unpredictable;

use super::key::{Entry, Key};

#[derive(Clone, Copy, Debug, PartialEq, Eq, bincode::Encode, bincode::Decode)]
pub(super) struct Run {
    pub number: u8,
    pub length: u32,
}

#[derive(Default)]
pub(super) struct Writer {
    pub runs: Vec<Run>,
    pub bytes: Vec<u8>,
    group: u64,
    slot: u64,
}

impl Writer {
    pub fn with_capacity(bytes: usize) -> Writer {
        Writer { runs: Vec::with_capacity(16), bytes: Vec::with_capacity(bytes), group: 0, slot: 0 }
    }

    /// Keys must rise.
    #[inline]
    pub fn push(&mut self, key: Key, count: u64) {
        if self.runs.last().is_none_or(|run| run.number != key.run()) {
            self.runs.push(Run { number: key.run(), length: 0 });
            (self.group, self.slot) = (0, 0);
        }
        let before = self.bytes.len();
        let has_count = u64::from(count != 1) << 1;
        if key.within_run() == self.group {
            put_varint(&mut self.bytes, key.slot().wrapping_sub(self.slot) << 2 | has_count);
        } else {
            put_varint(&mut self.bytes, key.within_run().wrapping_sub(self.group) << 2 | has_count | 1);
            put_varint(&mut self.bytes, key.slot());
        }
        if count != 1 {
            put_varint(&mut self.bytes, count);
        }
        (self.group, self.slot) = (key.within_run(), key.slot());
        if let Some(run) = self.runs.last_mut() {
            run.length += (self.bytes.len() - before) as u32;
        }
    }

    /// Takes over a whole run as it is.
    pub fn copy(&mut self, number: u8, bytes: &[u8]) {
        self.runs.push(Run { number, length: bytes.len() as u32 });
        self.bytes.extend_from_slice(bytes);
    }
}

pub(super) struct Reader<'a> {
    number: u8,
    bytes: &'a [u8],
    group: u64,
    slot: u64,
}

impl<'a> Reader<'a> {
    pub fn new(number: u8, bytes: &'a [u8]) -> Self {
        Reader { number, bytes, group: 0, slot: 0 }
    }

    /// The next counter's slot and count, if it stays in the group and is short, as nearly all are.
    /// Whether one has a count or a second byte is a coin toss, so this does not branch on either.
    #[inline(always)]
    pub fn next_short(&mut self) -> Option<(u64, u64)> {
        let bytes: &[u8; 3] = self.bytes.first_chunk()?;
        let first = usize::from(bytes[0]);
        let (has_second, has_count) = (first >> 7, first >> 1 & 1);
        let second = usize::from(bytes[1]) & has_second.wrapping_neg();
        let count = select_unpredictable(has_count == 1, usize::from(bytes[1 + has_second]), 1);
        if first & 1 | (second | count) >> 7 != 0 {
            return None;
        }
        self.bytes = &self.bytes[1 + has_second + has_count..];
        self.slot = self.slot.wrapping_add(((first & 0x7f) >> 2 | second << 5) as u64);
        let count = count as u64;
        Some((Key(self.slot).slot(), count))
    }
}

impl Iterator for Reader<'_> {
    type Item = Entry;

    #[inline(always)]
    fn next(&mut self) -> Option<Entry> {
        let head = take_varint(&mut self.bytes)?;
        if head & 1 == 0 {
            self.slot = self.slot.wrapping_add(head >> 2);
        } else {
            self.group = self.group.wrapping_add(head >> 2);
            self.slot = take_varint(&mut self.bytes)?;
        }
        let count = if head & 2 == 0 { 1 } else { take_varint(&mut self.bytes)? };
        Some((Key::from_parts(self.number, self.group, self.slot), count))
    }
}

#[inline(always)]
pub(super) fn put_varint(bytes: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
}

#[inline(always)]
pub(super) fn take_varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let (&byte, rest) = bytes.split_first()?;
        *bytes = rest;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}
