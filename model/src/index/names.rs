//! A sorted list of labels, packed so that each stores only what differs from the one before it.

use super::run::{put_varint, take_varint};

/// No label is longer. Ingest's limits are lower; this one holds for any other writer of the journal.
pub(crate) const MAX_NAME_BYTES: usize = 512;

#[derive(Clone, Debug, Default, PartialEq, Eq, bincode::Encode, bincode::Decode)]
pub(super) struct PackedNames(Vec<u8>);

impl PackedNames {
    pub fn pack<'a>(sorted: impl IntoIterator<Item = &'a str>) -> PackedNames {
        let mut bytes = Vec::new();
        let mut previous: &[u8] = &[];
        for name in sorted.into_iter().map(str::as_bytes) {
            let shared = previous.iter().zip(name).take_while(|(a, b)| a == b).count();
            put_varint(&mut bytes, shared as u64);
            put_varint(&mut bytes, (name.len() - shared) as u64);
            bytes.extend_from_slice(&name[shared..]);
            previous = name;
        }
        PackedNames(bytes)
    }

    pub fn unpack(&self) -> Names {
        let mut names = Names::default();
        let mut bytes = &self.0[..];
        let mut name = Vec::new();
        while let (Some(shared), Some(length)) = (take_varint(&mut bytes), take_varint(&mut bytes)) {
            let Some((new, rest)) = bytes.split_at_checked(length as usize) else { break };
            name.truncate((shared as usize).min(MAX_NAME_BYTES));
            name.extend_from_slice(new);
            names.text.push_str(&String::from_utf8_lossy(&name));
            names.ends.push(names.text.len());
            bytes = rest;
        }
        names
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }
}

/// An index's element keys or variant labels, sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Names {
    text: String,
    ends: Vec<usize>,
}

impl Names {
    /// The name at a place, or "" past the end.
    pub fn get(&self, place: u32) -> &str {
        let place = place as usize;
        let Some(&end) = self.ends.get(place) else { return "" };
        &self.text[place.checked_sub(1).map_or(0, |before| self.ends[before])..end]
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len() as u32).map(|place| self.get(place))
    }
}
