//! Reads a segment block by block, and finds its way on after a corrupt one.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::ops::Range;

use zstd::bulk::Decompressor;

use super::{Block, FORMAT, FORMAT_KEY, MAGIC, MAX_BLOCK_BYTES, Marker, SegmentError};
use crate::avro::wire::{Flaw, read_long};

pub struct SegmentReader<R> {
    input: BufReader<R>,
    position: u64,
    marker: Marker,
    decompressor: Decompressor<'static>,
    /// The last block's zstd frame, and its place in the file.
    frame: Vec<u8>,
    frame_start: u64,
}

enum Failure {
    Corrupt(String),
    Io(io::Error),
}

impl From<Flaw> for Failure {
    fn from(flaw: Flaw) -> Self {
        Failure::Corrupt(flaw.to_owned())
    }
}

impl Failure {
    fn at(self, position: u64) -> SegmentError {
        match self {
            Failure::Corrupt(cause) => SegmentError::Corrupt { position, cause },
            Failure::Io(error) => error.into(),
        }
    }
}

impl<R: Read + Seek> SegmentReader<R> {
    /// The input must be at its start.
    pub fn new(input: R) -> Result<SegmentReader<R>, SegmentError> {
        let mut reader = SegmentReader {
            input: BufReader::with_capacity(1 << 16, input),
            position: 0,
            marker: Marker::default(),
            decompressor: Decompressor::new()?,
            frame: Vec::new(),
            frame_start: 0,
        };
        let format = reader.read_header().map_err(|failure| failure.at(0))?;
        if format != FORMAT {
            return Err(SegmentError::Format(format));
        }
        Ok(reader)
    }

    /// After [`SegmentError::Corrupt`], the next call goes on with the first block that can be found after it.
    pub fn next_block(&mut self) -> Result<Option<Block>, SegmentError> {
        if self.input.fill_buf()?.is_empty() {
            return Ok(None);
        }
        let start = self.position;
        let outcome = self.read_block();
        if let Err(Failure::Corrupt(_)) = outcome {
            self.pass_next_marker(start)?;
        }
        outcome.map(Some).map_err(|failure| failure.at(start))
    }

    /// The place in the file of the next block.
    pub(crate) fn position(&self) -> u64 {
        self.position
    }

    /// `position` must be the start of a block.
    pub(crate) fn seek(&mut self, position: u64) -> io::Result<()> {
        self.position = self.input.seek(SeekFrom::Start(position))?;
        Ok(())
    }

    pub(crate) fn marker(&self) -> Marker {
        self.marker
    }

    pub(crate) fn last_frame(&self) -> Range<u64> {
        self.frame_start..self.frame_start + self.frame.len() as u64
    }

    /// Returns the file's format.
    fn read_header(&mut self) -> Result<String, Failure> {
        if self.read_array()? != *MAGIC {
            return Err("it is no Avro container file".into());
        }
        let mut format = None;
        for _ in 0..self.read_long()? {
            self.read_frame()?;
            let is_format = self.frame == FORMAT_KEY.as_bytes();
            self.read_frame()?;
            if is_format {
                format = str::from_utf8(&self.frame).ok().and_then(|text| text.parse::<u32>().ok());
            }
        }
        let end_of_metadata = self.read_long()?;
        self.marker = self.read_array()?;
        Ok(format.filter(|_| end_of_metadata == 0).ok_or("its header is not heatlog's")?.to_string())
    }

    /// The count and the marker are there for other readers. A block whose checksum is right is good without them.
    fn read_block(&mut self) -> Result<Block, Failure> {
        self.read_long()?;
        self.read_frame()?;
        let _marker: Marker = self.read_array()?;
        Block::decode(&self.frame, &mut self.decompressor).map_err(Failure::Corrupt)
    }

    fn pass_next_marker(&mut self, from: u64) -> io::Result<()> {
        self.seek(from)?;
        let (marker, mut last_bytes) = (u128::from_be_bytes(self.marker), 0);
        for byte in self.input.by_ref().bytes() {
            last_bytes = last_bytes << 8 | u128::from(byte?);
            self.position += 1;
            if last_bytes == marker {
                break;
            }
        }
        Ok(())
    }

    fn read_frame(&mut self) -> Result<(), Failure> {
        let length = usize::try_from(self.read_long()?).ok().filter(|&length| length <= MAX_BLOCK_BYTES);
        let mut frame = std::mem::take(&mut self.frame);
        frame.resize(length.ok_or("a length is out of range")?, 0);
        self.frame_start = self.position;
        self.read_exact(&mut frame)?;
        self.frame = frame;
        Ok(())
    }

    fn read_long(&mut self) -> Result<i64, Failure> {
        read_long(|| self.read_array().map(|[byte]| byte))
    }

    fn read_array<const LENGTH: usize>(&mut self) -> Result<[u8; LENGTH], Failure> {
        let mut bytes = [0; LENGTH];
        self.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    fn read_exact(&mut self, bytes: &mut [u8]) -> Result<(), Failure> {
        self.input.read_exact(bytes).map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => "the file ends too early".into(),
            _ => Failure::Io(error),
        })?;
        self.position += bytes.len() as u64;
        Ok(())
    }
}
