//! Reads CSV as people save it: with any usual separator and line end, blank rows, and titles above the header.

use std::borrow::Cow;
use std::io::{self, Read};

use anyhow::{Context, Result, anyhow, bail, ensure};
use csv::{ByteRecord, ReaderBuilder, Terminator};

use super::mapping::{Field, Mapping, same_name};
use super::number::Notation;
use super::row::{Cells, Place, Rows};
use super::source::Source;

const SEPARATORS: [u8; 4] = *b",;\t|";
const MAX_LINES_ABOVE_HEADER: usize = 50;
/// Put after the file as a last row. The csv crate closes an open quote at the end without a word, and the rows
/// that the quote swallowed would be lost. If this row does not come out by itself, that has happened.
const END: &[u8] = b"\0end of file\0";

struct Header {
    /// The bytes and lines up to the first row.
    bytes: usize,
    lines: u64,
    separator: u8,
    names: Vec<String>,
}

pub(super) fn read(source: &mut Source<'_>, rows: &mut Rows<'_>) -> Result<()> {
    let line_end = if source.head().contains(&b'\n') || !source.head().contains(&b'\r') { b'\n' } else { b'\r' };
    let header = Header::find(source.head(), line_end, rows.mapping());
    let is_json = header.names.first().is_some_and(|name| name.starts_with('{') || name.contains("\":"));
    ensure!(!is_json, "it holds JSON but starts with other text, such as a comment or a code fence: take that out");
    let places = header.places(rows.mapping())?;
    let notation = if header.separator == b';' { Notation::Continental } else { Notation::Typed };
    io::copy(&mut source.take(header.bytes as u64), &mut io::sink())?;

    let (meter, ending) = (source.meter(), [&[line_end], END].concat());
    let mut reader =
        settings(header.separator, line_end).buffer_capacity(64 << 10).from_reader(source.chain(&ending[..]));
    let (mut record, mut line) = (ByteRecord::new(), header.lines);
    while reader.read_byte_record(&mut record).with_context(|| format!("after line {line}"))? {
        meter.end_row();
        if record.as_slice() == END {
            return Ok(());
        }
        let breaks_inside = record.as_slice().iter().filter(|&&byte| byte == b'\n').count() as u64;
        let is_unclosed = record.as_slice().ends_with(END);
        line = match line_end {
            b'\n' => header.lines + reader.position().line() - breaks_inside - u64::from(!is_unclosed),
            _ => line + 1,
        };
        if !is_unclosed && !record.as_slice().trim_ascii().is_empty() {
            rows.take(Place::Line(line), header.cells(&record, &places, notation))?;
        }
    }
    bail!("line {line}: a quote is never closed")
}

fn settings(separator: u8, line_end: u8) -> ReaderBuilder {
    let mut settings = ReaderBuilder::new();
    // Trimming takes the carriage return of a Windows line end, and the reader's line count then stays true.
    settings.delimiter(separator).terminator(Terminator::Any(line_end)).has_headers(false).flexible(true);
    settings
}

impl Header {
    /// The first line that has most of the mapped columns, or failing that the most cells.
    fn find(head: &[u8], line_end: u8, mapping: &Mapping) -> Header {
        let mut candidates = Vec::new();
        let mut bytes = 0;
        for (line, lines) in head.split_inclusive(|&byte| byte == line_end).take(MAX_LINES_ABOVE_HEADER).zip(1..) {
            bytes += line.len();
            for separator in SEPARATORS {
                let record = settings(separator, line_end).from_reader(line).into_byte_records().flatten().next();
                let name = |cell| unquoted(String::from_utf8_lossy(cell).trim()).to_owned();
                candidates.push(Header { bytes, lines, separator, names: record.iter().flatten().map(name).collect() });
            }
        }
        let fit = |header: &Header| {
            let found = Field::ALL.iter().filter(|&&field| header.matches(field, mapping).next().is_some());
            (found.count(), header.names.len())
        };
        candidates.into_iter().rev().max_by_key(fit).expect("the file is not empty")
    }

    fn matches(&self, field: Field, mapping: &Mapping) -> impl Iterator<Item = usize> {
        let column = mapping.column(field);
        (0..self.names.len()).filter(move |&place| column.is_some_and(|column| same_name(column, &self.names[place])))
    }

    /// Where each field is in a row.
    fn places(&self, mapping: &Mapping) -> Result<[Option<usize>; Field::COUNT]> {
        let mut places = [None; Field::COUNT];
        for &field in Field::ALL {
            let (mut matches, column) = (self.matches(field, mapping), mapping.column(field).unwrap_or_default());
            places[field as usize] = matches.next();
            ensure!(matches.next().is_none(), "line {}: two columns are named {column}", self.lines);
            ensure!(
                places[field as usize].is_some() || !mapping.needs_column(field),
                "there is no column {column:?} among {:?} in line {}: give --column {field}=NAME, --default {field}=VALUE or --preset",
                &self.names[..self.names.len().min(40)],
                self.lines,
            );
        }
        Ok(places)
    }

    fn cells<'r>(&self, record: &'r ByteRecord, places: &[Option<usize>], notation: Notation) -> Result<Cells<'r>> {
        let named = self.names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let has_surplus = record.iter().skip(self.names.len()).any(|cell| !cell.trim_ascii().is_empty());
        ensure!(record.len() >= named && !has_surplus, "it has {} cells, and the header has {named}", record.len());
        let mut cells = Cells::default();
        for (&field, place) in Field::ALL.iter().zip(places) {
            let cell = place.and_then(|place| record.get(place)).unwrap_or_default();
            let text = str::from_utf8(cell).map_err(|_| anyhow!("{field} is not UTF-8: save the file as CSV UTF-8"))?;
            // The csv crate leaves the quotes on a cell that starts with a space.
            let text = if text.starts_with(' ') { unquoted(text.trim()) } else { text.trim() };
            if !matches!(text, "\\N" | "NULL" | "null") {
                cells.set(field, Cow::Borrowed(text), notation);
            }
        }
        Ok(cells)
    }
}

fn unquoted(text: &str) -> &str {
    text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(text)
}
