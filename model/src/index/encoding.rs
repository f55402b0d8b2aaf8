//! The stored form of an index: a format version, then bincode. This is the only module that calls bincode.

use bincode::config::{self, Config};

use super::{Index, MAX_INDEX_BYTES};

const FORMAT_VERSION: u8 = 1;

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

impl Index {
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.size() + 16);
        bytes.push(FORMAT_VERSION);
        bincode::encode_into_std_write(self, &mut bytes, configuration()).expect("writing to memory cannot fail");
        bytes
    }

    /// No bytes at all are an empty index.
    pub fn decode(bytes: &[u8]) -> Result<Index, BadIndex> {
        let body = match bytes.split_first() {
            None => return Ok(Index::default()),
            Some((&FORMAT_VERSION, body)) => body,
            Some((&version, _)) if version > FORMAT_VERSION => return Err(BadIndex::Newer(version)),
            Some(_) => return Err(BadIndex::Damaged),
        };
        let (index, read): (Index, usize) =
            bincode::decode_from_slice(body, configuration()).map_err(|_| BadIndex::Damaged)?;
        let is_whole = read == body.len()
            && index.runs.is_sorted_by(|before, after| before.number < after.number)
            && index.runs.iter().map(|run| run.length as usize).sum::<usize>() == index.counters.len();
        if is_whole { Ok(index) } else { Err(BadIndex::Damaged) }
    }
}
