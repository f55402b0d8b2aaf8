//! The stored form of an index. This is the only module that calls bincode.
//!
//! It is a series of *sections*, each a format version, its number, a varint length and an index in bincode. A small
//! index is section 0. A large one is cut into nine, by family of layers and by band, so that a store can keep them apart
//! and a query can read only its own. Any of an index's sections, joined in order, are an encoded index again.

use bincode::config::{self, Config};

use super::run::{put_varint, take_varint};
use super::{Index, Key, Layer, Layers, MAX_INDEX_BYTES, PackedNames};
use crate::Band;

const FORMAT_VERSION: u8 = 1;
/// Below this, reading all of an index costs less than keeping its sections apart.
const FEWEST_BYTES_TO_CUT: usize = 32 << 10;
const WHOLE: u8 = 0;
const FIRST_WITH_ELEMENTS: u8 = 7;

/// The limit stops a damaged length from allocating without bound.
fn configuration() -> impl Config {
    config::standard().with_limit::<{ 2 * MAX_INDEX_BYTES }>()
}

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum BadIndex {
    #[error("an index has format {0}, and this heatlog reads format {FORMAT_VERSION}: upgrade heatlog")]
    Newer(u8),
    #[error("an index is damaged: `heatlog replay` rebuilds it from the journal")]
    Damaged,
}

/// A set of sections' numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sections(pub u16);

impl Sections {
    pub const COUNT: u8 = 10;
    pub const ALL: Sections = Sections((1 << Sections::COUNT) - 1);

    /// Those that may hold these layers of one band, or of all.
    pub fn of(layers: Layers, band: Option<Band>) -> Sections {
        let bands = Band::ALL.into_iter().filter(|&each| band.is_none_or(|wanted| wanted == each));
        let runs = bands.flat_map(|band| {
            Layer::all().filter(move |&layer| layers.contains(layer)).map(move |layer| Key::run_of(layer, band))
        });
        Sections(runs.fold(1 << WHOLE, |bits, run| bits | 1 << section_of(run)))
    }

    pub fn numbers(self) -> impl Iterator<Item = u8> {
        (0..Sections::COUNT).filter(move |number| self.0 >> number & 1 == 1)
    }

    /// An encoded index's sections by rising number. Bytes that are no such series pass for section 0.
    pub fn split(encoded: &[u8]) -> Vec<(u8, &[u8])> {
        let whole = || vec![(WHOLE, encoded)];
        let sections = sections_in(encoded).ok().filter(|sections| !sections.is_empty());
        sections.map_or_else(whole, |sections| sections.iter().map(|section| (section.number, section.all)).collect())
    }

    /// Whether these bytes are an index that was never cut.
    pub fn is_whole(encoded: &[u8]) -> bool {
        encoded.get(1) == Some(&WHOLE)
    }
}

fn section_of(run: u8) -> u8 {
    let (code, band) = (run >> 2, (run & 3).min(2));
    let family = u8::from(code >= Layer::FIRST_GRID) + u8::from(code >= Layer::FIRST_WITH_ELEMENTS);
    1 + 3 * family + band
}

struct Section<'a> {
    number: u8,
    all: &'a [u8],
    body: &'a [u8],
}

fn sections_in(mut bytes: &[u8]) -> Result<Vec<Section<'_>>, BadIndex> {
    let mut sections: Vec<Section<'_>> = Vec::new();
    while let Some((&version, mut rest)) = bytes.split_first() {
        if version > FORMAT_VERSION && sections.is_empty() {
            return Err(BadIndex::Newer(version));
        }
        let is_next = |&number: &u8| {
            number < Sections::COUNT && sections.last().is_none_or(|last| (WHOLE + 1..number).contains(&last.number))
        };
        let number = rest.split_off_first().copied().filter(is_next).filter(|_| version == FORMAT_VERSION);
        let body = take_varint(&mut rest).and_then(|length| rest.split_off(..length as usize));
        let (number, body) = number.zip(body).ok_or(BadIndex::Damaged)?;
        sections.push(Section { number, all: &bytes[..bytes.len() - rest.len()], body });
        bytes = rest;
    }
    Ok(sections)
}

impl Index {
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.size() + 32);
        if self.counters.len() < FEWEST_BYTES_TO_CUT {
            self.put_section(WHOLE, &mut bytes);
        } else {
            (WHOLE + 1..Sections::COUNT).for_each(|number| self.section(number).put_section(number, &mut bytes));
        }
        bytes
    }

    /// No bytes at all are an empty index.
    pub fn decode(bytes: &[u8]) -> Result<Index, BadIndex> {
        let sections = sections_in(bytes)?.into_iter().map(|section| Index::decode_body(section.body));
        let mut sections = sections.collect::<Result<Vec<_>, _>>()?;
        let index = match sections.pop() {
            None => Index::default(),
            Some(Index { sample_url, reduced, variants, elements, runs, counters }) if sections.is_empty() => {
                Index { sample_url, reduced, variants, elements, runs, counters: counters.to_vec() }
            }
            Some(last) => {
                let mut runs: Vec<_> = sections.iter().chain([&last]).flat_map(Index::runs).collect();
                runs.sort_by_key(|&(number, _)| number);
                last.with_runs(runs, last.elements.clone())
            }
        };
        let is_ordered = index.runs.is_sorted_by(|before, after| before.number < after.number);
        if is_ordered { Ok(index) } else { Err(BadIndex::Damaged) }
    }

    fn put_section(&self, number: u8, bytes: &mut Vec<u8>) {
        let mut size = bincode::enc::write::SizeWriter::default();
        bincode::encode_into_writer(self, &mut size, configuration()).expect("counting cannot fail");
        bytes.extend([FORMAT_VERSION, number]);
        put_varint(bytes, size.bytes_written as u64);
        bincode::encode_into_std_write(self, bytes, configuration()).expect("writing to memory cannot fail");
    }

    fn decode_body(body: &[u8]) -> Result<Index<&[u8]>, BadIndex> {
        let (index, read): (Index<&[u8]>, usize) =
            bincode::borrow_decode_from_slice(body, configuration()).map_err(|_| BadIndex::Damaged)?;
        let counted: usize = index.runs.iter().map(|run| run.length as usize).sum();
        if read == body.len() && counted == index.counters.len() { Ok(index) } else { Err(BadIndex::Damaged) }
    }

    fn section(&self, number: u8) -> Index {
        let elements = if number >= FIRST_WITH_ELEMENTS { self.elements.clone() } else { PackedNames::default() };
        self.with_runs(self.runs().filter(|&(run, _)| section_of(run) == number).collect(), elements)
    }
}
