//! A file as UTF-8 text, whatever it was packed or encoded in, hashed as it is read.

use std::cell::Cell;
use std::io::{self, Cursor, Read};
use std::rc::Rc;

use anyhow::{Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use heatlog_model::ImportId;
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

const HEAD_BYTES: usize = 64 << 10;
const MAX_ROW_BYTES: usize = 4 << 20;

/// Of a file's text, so it is the same for the file and its gzipped copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ContentHash(u64);

impl ContentHash {
    pub fn of(file: impl Read) -> Result<ContentHash> {
        let mut source = Source::open(file)?;
        let (meter, mut buffer) = (source.meter(), vec![0; HEAD_BYTES]);
        while source.read(&mut buffer)? > 0 {
            meter.end_row();
        }
        Ok(source.content_hash())
    }

    /// An undone id stays undone for good, so the same content then takes the next one.
    pub fn import_id(self, undone: &[ImportId]) -> ImportId {
        let mut ids = (0..).map(|attempt| ImportId(xxh3_64_with_seed(&self.0.to_le_bytes(), attempt)));
        ids.find(|id| !undone.contains(id)).expect("the ids never run out")
    }
}

/// Counts the bytes read since a row last ended, so that a stray quote cannot pull a whole file into memory.
#[derive(Clone, Default)]
pub(super) struct RowMeter(Rc<Cell<usize>>);

impl RowMeter {
    pub(super) fn end_row(&self) {
        self.0.set(0);
    }
}

pub(super) struct Source<'a> {
    head: Cursor<Vec<u8>>,
    rest: Box<dyn Read + 'a>,
    hash: Xxh3,
    meter: RowMeter,
}

impl<'a> Source<'a> {
    pub(super) fn open(mut file: impl Read + 'a) -> Result<Source<'a>> {
        let magic = take(&mut file, 4)?;
        let file = Cursor::new(magic.clone()).chain(file);
        let unpacked: Box<dyn Read> = match magic[..] {
            [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(file)),
            [b'P', b'K', 3, 4] => bail!("it is a ZIP archive or a workbook: unpack it, or save it as CSV"),
            _ => Box::new(file),
        };
        let mut rest = Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(unpacked));
        let head = take(&mut rest, HEAD_BYTES)?;
        ensure!(!head.trim_ascii().is_empty(), "it is empty");
        Ok(Source { head: Cursor::new(head), rest, hash: Xxh3::new(), meter: RowMeter::default() })
    }

    /// The start of the text, without using it up.
    pub(super) fn head(&self) -> &[u8] {
        self.head.get_ref()
    }

    pub(super) fn is_json(&self) -> bool {
        match self.head().trim_ascii_start() {
            [b'[', inside @ ..] => matches!(inside.trim_ascii_start(), [b'{' | b'[' | b']', ..]),
            text => text.starts_with(b"{"),
        }
    }

    pub(super) fn meter(&self) -> RowMeter {
        self.meter.clone()
    }

    /// Of all that was read.
    pub(super) fn content_hash(&self) -> ContentHash {
        ContentHash(self.hash.digest())
    }
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.meter.0.get() > MAX_ROW_BYTES {
            return Err(io::Error::other("a row runs past 4 MiB: is a quote left open?"));
        }
        let length = (&mut self.head).chain(&mut self.rest).read(buffer)?;
        self.hash.update(&buffer[..length]);
        self.meter.0.update(|so_far| so_far + length);
        Ok(length)
    }
}

fn take(reader: impl Read, bytes: usize) -> io::Result<Vec<u8>> {
    let mut taken = Vec::new();
    reader.take(bytes as u64).read_to_end(&mut taken).map(|_| taken)
}
