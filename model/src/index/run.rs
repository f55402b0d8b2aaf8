//! The packing of sorted counters into bytes. A run is one layer of one band.
//!
//! Each counter starts with the varint `step << 2 | has_count << 1 | starts_group`. Within a group, `step` is added to
//! the slot. At the start of one, it is added to the group, and the slot follows. A count other than 1 comes last.
//!
//! A grid's busy groups have *blocks*, which read several times faster for a byte more a counter. The varint 1, which
//! no counter starts with, is followed by the number of counters and then by 3 bytes for each: a step of 16 bits,
//! little-endian, and a count. Damaged bytes give wrong counters or end the run early; they never panic.

use super::Layer;
use super::key::{Entry, Key};

const BLOCK: u64 = 1;
const FEWEST_IN_A_BLOCK: usize = 12;
/// A group is written in pieces of this many counters, so that a huge one is never all unpacked.
pub(super) const PIECE: usize = 8192;

type Item = [u8; 3];

#[derive(Clone, Copy, Debug, PartialEq, Eq, bincode::Encode, bincode::Decode)]
pub(super) struct Run {
    pub number: u8,
    pub length: u32,
}

/// The group and slot that were last written in a run.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    group: u64,
    slot: u64,
}

#[derive(Default)]
pub(super) struct Writer {
    runs: Vec<Run>,
    bytes: Vec<u8>,
    position: Position,
    /// The slots and counts of the piece that is not written yet, and a key of its group.
    open: Vec<(u64, u64)>,
    open_key: Key,
}

impl Writer {
    pub fn with_capacity(bytes: usize) -> Writer {
        Writer { runs: Vec::with_capacity(24), bytes: Vec::with_capacity(bytes), ..Writer::default() }
    }

    /// Keys must rise.
    #[inline]
    pub fn push(&mut self, key: Key, count: u64) {
        if key.with_slot(0) != self.open_key || self.open.len() == PIECE {
            self.close_piece();
            self.open_key = key.with_slot(0);
        }
        self.open.push((key.slot(), count));
    }

    /// Takes over a whole run as it is.
    pub fn copy(&mut self, number: u8, bytes: &[u8]) {
        self.close_piece();
        self.runs.push(Run { number, length: bytes.len() as u32 });
        self.bytes.extend_from_slice(bytes);
    }

    /// Takes over a whole group: its first counter, and the others as they were packed after it.
    #[inline]
    pub fn copy_group(&mut self, (key, count): Entry, rest: &[u8]) {
        self.close_piece();
        self.put(key, &[(key.slot(), count)], rest);
    }

    pub fn finish(mut self) -> (Vec<Run>, Vec<u8>) {
        self.close_piece();
        (self.runs, self.bytes)
    }

    #[inline]
    fn close_piece(&mut self) {
        if !self.open.is_empty() {
            let mut piece = std::mem::take(&mut self.open);
            self.put(self.open_key, &piece, &[]);
            piece.clear();
            self.open = piece;
        }
    }

    fn put(&mut self, key: Key, piece: &[(u64, u64)], packed: &[u8]) {
        let before = self.bytes.len();
        let mut run = self.runs.pop_if(|run| run.number == key.run()).unwrap_or_else(|| {
            self.position = Position::default();
            Run { number: key.run(), length: 0 }
        });
        put_piece(&mut self.bytes, key.layer_code(), &mut self.position, key.within_run(), piece);
        self.bytes.extend_from_slice(packed);
        run.length += (self.bytes.len() - before) as u32;
        self.runs.push(run);
    }
}

/// Appends slots and counts of one group.
#[inline]
pub(super) fn put_piece(bytes: &mut Vec<u8>, layer_code: u8, at: &mut Position, group: u64, counters: &[(u64, u64)]) {
    let Some((&(slot, count), last)) = counters.first().zip(counters.last()) else { return };
    let before = std::mem::replace(at, Position { group, slot: last.0 });
    let step = group.wrapping_sub(before.group);
    if step == 0 {
        put_counter(bytes, slot.wrapping_sub(before.slot), count);
    } else {
        put_varint(bytes, step << 2 | u64::from(count != 1) << 1 | 1);
        put_varint(bytes, slot);
        if count != 1 {
            put_varint(bytes, count);
        }
    }
    let step_of = |pair: &[(u64, u64)]| (pair[1].0.wrapping_sub(pair[0].0), pair[1].1);
    // It starts with the counter that was written last.
    let mut rest = counters;
    while rest.len() > FEWEST_IN_A_BLOCK && Layer::is_grid_code(layer_code) {
        let steps = || rest.windows(2).map(step_of);
        let fitting = steps().take_while(|&(step, count)| step <= 0xffff && count <= 0xff).count();
        let length = fitting.max(1);
        if fitting >= FEWEST_IN_A_BLOCK {
            put_varint(bytes, BLOCK);
            put_varint(bytes, length as u64);
            bytes.extend(steps().take(length).flat_map(|(step, count)| [step as u8, (step >> 8) as u8, count as u8]));
        } else {
            steps().take(length).for_each(|(step, count)| put_counter(bytes, step, count));
        }
        rest = &rest[length..];
    }
    rest.windows(2).map(step_of).for_each(|(step, count)| put_counter(bytes, step, count));
}

#[inline(always)]
fn put_counter(bytes: &mut Vec<u8>, step: u64, count: u64) {
    put_varint(bytes, step << 2 | u64::from(count != 1) << 1);
    if count != 1 {
        put_varint(bytes, count);
    }
}

/// The slots and counts that follow a counter in its group and can be read quickly. Slots rise.
#[derive(Clone, Default)]
pub struct Block<'a> {
    items: &'a [Item],
    slot: u64,
}

impl Block<'_> {
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }
}

impl Iterator for Block<'_> {
    type Item = (u64, u64);

    #[inline(always)]
    fn next(&mut self) -> Option<(u64, u64)> {
        let &[low, high, count] = self.items.split_off_first()?;
        self.slot = self.slot.wrapping_add(u16::from_le_bytes([low, high]).into());
        Some((self.slot, count.into()))
    }
}

#[derive(Clone)]
pub(super) struct Reader<'a> {
    number: u8,
    bytes: &'a [u8],
    group: u64,
    /// It also has the last slot that was read. After it is cleared, slots are wrong until the next group begins.
    pub block: Block<'a>,
}

impl<'a> Reader<'a> {
    pub fn new(number: u8, bytes: &'a [u8]) -> Self {
        Reader { number, bytes, group: 0, block: Block::default() }
    }

    /// Moves on to the next group, and gives a reader of what was passed over.
    #[inline]
    pub fn split_off_group(&mut self) -> Reader<'a> {
        let (before, mut length) = (self.clone(), 0);
        while self.bytes.first().is_some_and(|&head| head & 1 == 0 || u64::from(head) == BLOCK) {
            match self.skip_counter_or_block() {
                Some(()) => length = before.bytes.len() - self.bytes.len(),
                // A cut counter is left out, or it would swallow what is written after it.
                None => self.bytes = &[],
            }
        }
        self.block.items = &[];
        Reader { bytes: &before.bytes[..length], ..before }
    }

    #[inline(always)]
    fn skip_counter_or_block(&mut self) -> Option<()> {
        match take_varint(&mut self.bytes)? {
            BLOCK => self.take_items().map(drop),
            head if head & 2 != 0 => take_varint(&mut self.bytes).map(drop),
            _ => Some(()),
        }
    }

    #[inline(always)]
    fn take_items(&mut self) -> Option<&'a [Item]> {
        let length = (take_varint(&mut self.bytes)? as usize).checked_mul(size_of::<Item>())?;
        Some(self.bytes.split_off(..length)?.as_chunks().0)
    }

    pub fn unread(&self) -> &'a [u8] {
        self.bytes
    }
}

impl Iterator for Reader<'_> {
    type Item = Entry;

    #[inline(always)]
    fn next(&mut self) -> Option<Entry> {
        let count = loop {
            if let Some((_, count)) = self.block.next() {
                break count;
            }
            let head = take_varint(&mut self.bytes)?;
            if head == BLOCK {
                self.block.items = self.take_items()?;
                continue;
            }
            if head & 1 == 0 {
                self.block.slot = self.block.slot.wrapping_add(head >> 2);
            } else {
                self.group = self.group.wrapping_add(head >> 2);
                self.block.slot = take_varint(&mut self.bytes)?;
            }
            break if head & 2 == 0 { 1 } else { take_varint(&mut self.bytes)? };
        };
        Some((Key::from_parts(self.number, self.group, self.block.slot), count))
    }
}

/// How long a number is, is a coin toss, so this does not branch on it.
#[inline(always)]
pub(super) fn put_varint(bytes: &mut Vec<u8>, mut value: u64) {
    while value >> 28 != 0 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    let spread = [7, 15, 23].into_iter().fold(value as u32, |bits, gap| bits + (bits >> gap << gap));
    let extra_bytes: usize = [7, 14, 21].into_iter().map(|bits| usize::from(value >> bits != 0)).sum();
    let length = bytes.len() + 1 + extra_bytes;
    bytes.extend_from_slice(&(spread | [0, 0x80, 0x8080, 0x80_8080][extra_bytes]).to_le_bytes());
    bytes.truncate(length);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counters_of_any_spacing_and_size_are_read_as_written() {
        for seed in 0..300 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (number, mut entries) = (random.u8(..60), Vec::new());
            for group in (0..4).filter(|&group| group == seed % 4 || seed % 3 > 0) {
                let (step_bits, count_bits, mut slot) = (random.u32(1..19), random.u32(1..11), 0);
                for _ in 0..random.usize(1..if seed % 50 == 0 { 3 * PIECE } else { 60 }) {
                    let count = if random.u8(..30) == 0 { random.u64(1..) } else { random.u64(1..1 << count_bits) };
                    entries.push((Key::from_parts(number, group * 999, slot), count));
                    slot += random.u64(1..1 << step_bits);
                }
            }
            let mut writer = Writer::default();
            entries.iter().for_each(|&(key, count)| writer.push(key, count));
            let (runs, bytes) = writer.finish();
            assert_eq!(runs, [Run { number, length: bytes.len() as u32 }]);
            assert_eq!(Reader::new(number, &bytes).collect::<Vec<_>>(), entries, "seed {seed}");
        }
    }
}
