//! A sorted list of labels, packed so that each stores only what differs from the one before it.

use foldhash::HashMap;

use super::run::{put_varint, take_varint};

/// No label is longer. Ingest's limits are lower; this one holds for any other writer of the journal.
pub(crate) const MAX_NAME_BYTES: usize = 512;
const RECENT: usize = 256;

#[derive(Clone, Debug, Default, PartialEq, Eq, bincode::Encode, bincode::Decode)]
pub(crate) struct PackedNames(Vec<u8>);

impl PackedNames {
    pub fn pack<'a>(sorted: impl IntoIterator<Item = &'a str>) -> PackedNames {
        let sorted = sorted.into_iter();
        let mut bytes = Vec::with_capacity(32 * sorted.size_hint().0.saturating_sub(1));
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

/// Numbers the ids that occur in order of appearance, and then maps those numbers to places in a sorted list of names.
pub(crate) struct Renumbering {
    numbers: HashMap<u32, u32>,
    /// Some of the same, each under its id plus 1.
    recent: [(u32, u32); RECENT],
}

impl Default for Renumbering {
    fn default() -> Self {
        Renumbering { numbers: HashMap::default(), recent: [(0, 0); RECENT] }
    }
}

impl Renumbering {
    #[inline(always)]
    pub fn meet(&mut self, id: u32) -> u32 {
        match self.recent[id as usize % RECENT] {
            (recent, number) if recent.checked_sub(1) == Some(id) => number,
            _ => self.look_up(id),
        }
    }

    fn look_up(&mut self, id: u32) -> u32 {
        if self.numbers.len() == 1 {
            self.numbers.reserve(48);
        }
        let next = self.numbers.len() as u32;
        let number = *self.numbers.entry(id).or_insert(next);
        self.recent[id as usize % RECENT] = (id.wrapping_add(1), number);
        number
    }

    /// The names, and each number's place among them. Two ids may share a name.
    pub fn sorted<'a>(self, name_of: impl Fn(u32) -> &'a str) -> (PackedNames, Vec<u32>) {
        let mut named: Vec<(&str, u32)> = self.numbers.into_iter().map(|(id, number)| (name_of(id), number)).collect();
        named.sort_unstable_by_key(|&(name, _)| name);
        let mut places = vec![0; named.len()];
        for (place, same) in named.chunk_by(|a, b| a.0 == b.0).enumerate() {
            same.iter().for_each(|&(_, number)| places[number as usize] = place as u32);
        }
        named.dedup_by_key(|&mut (name, _)| name);
        (PackedNames::pack(named.iter().map(|&(name, _)| name)), places)
    }
}
