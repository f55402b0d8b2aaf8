//! Sorts events of any number in bounded memory: sorted runs go to one nameless temporary file, and are merged.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use anyhow::{Context, Result};
use bincode::{Decode, Encode, config};

use super::event::Event;

/// Tests use tiny runs, so that they merge many.
const RUN_BYTES: usize = if cfg!(test) { 4 << 10 } else { 64 << 20 };
const NO_ROOM: &str = "cannot keep the sorted rows in the temporary folder: set TMPDIR to one with room for them";

/// Events are sorted by page first, which lets the fold finish with one page's indexes before the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub(super) struct Key {
    pub page: u64,
    /// `None` for a row that names no view.
    pub view: Option<u64>,
    pub time: i64,
    /// A remark on a click comes after the clicks of its instant.
    pub is_remark: bool,
    pub row: u64,
}

pub(super) struct Spill(File);

/// Where one file's sorted runs are in the spill.
#[derive(Default)]
pub(super) struct Runs(Vec<Range<u64>>);

impl Spill {
    pub(super) fn new() -> Result<Spill> {
        tempfile::tempfile().map(Spill).context(NO_ROOM)
    }

    pub(super) fn sorter(&self) -> Sorter<'_> {
        Sorter { file: &self.0, keys: Vec::new(), events: Vec::new(), runs: Runs::default() }
    }

    pub(super) fn merge(&self, runs: &Runs, mut visit: impl FnMut(Key, Event<'_>) -> Result<()>) -> Result<()> {
        let open =
            |range: &Range<u64>| BufReader::with_capacity(32 << 10, RunReader { file: &self.0, left: range.clone() });
        let mut readers: Vec<_> = runs.0.iter().map(open).collect();
        let mut next = BinaryHeap::new();
        for (run, reader) in readers.iter_mut().enumerate() {
            next.extend(read_head(reader)?.map(|head| Reverse((head, run))));
        }
        let mut event = Vec::new();
        while let Some(Reverse(((key, length), run))) = next.pop() {
            event.resize(length, 0);
            readers[run].read_exact(&mut event)?;
            visit(key, Event::read(&event)?)?;
            next.extend(read_head(&mut readers[run])?.map(|head| Reverse((head, run))));
        }
        Ok(())
    }
}

fn read_head(reader: &mut impl BufRead) -> Result<Option<(Key, usize)>> {
    if reader.fill_buf()?.is_empty() {
        return Ok(None);
    }
    Ok(Some(bincode::decode_from_std_read(reader, config::standard())?))
}

struct RunReader<'a> {
    file: &'a File,
    left: Range<u64>,
}

impl Read for RunReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.seek(SeekFrom::Start(self.left.start))?;
        let length = self.file.take(self.left.end - self.left.start).read(buffer)?;
        self.left.start += length as u64;
        Ok(length)
    }
}

pub(super) struct Sorter<'a> {
    file: &'a File,
    keys: Vec<(Key, Range<u32>)>,
    events: Vec<u8>,
    runs: Runs,
}

impl Sorter<'_> {
    /// Gives a hash of what was pushed.
    pub(super) fn push(&mut self, key: Key, event: &Event<'_>) -> Result<u64> {
        let start = self.events.len();
        event.write_to(&mut self.events)?;
        let seed = key.time as u64 ^ key.view.unwrap_or_default();
        let hash = xxhash_rust::xxh3::xxh3_64_with_seed(&self.events[start..], seed);
        self.keys.push((key, start as u32..self.events.len() as u32));
        if self.events.len() + size_of_val(&self.keys[..]) >= RUN_BYTES {
            self.write_run().context(NO_ROOM)?;
        }
        Ok(hash)
    }

    pub(super) fn finish(mut self) -> Result<Runs> {
        self.write_run().context(NO_ROOM)?;
        Ok(self.runs)
    }

    fn write_run(&mut self) -> Result<()> {
        self.keys.sort_unstable_by_key(|&(key, _)| key);
        let start = self.file.seek(SeekFrom::End(0))?;
        let mut writer = BufWriter::with_capacity(256 << 10, self.file);
        for (key, range) in self.keys.drain(..) {
            bincode::encode_into_std_write((key, range.len()), &mut writer, config::standard())?;
            writer.write_all(&self.events[range.start as usize..range.end as usize])?;
        }
        writer.flush()?;
        self.events.clear();
        self.runs.0.push(start..self.file.stream_position()?);
        Ok(())
    }
}
