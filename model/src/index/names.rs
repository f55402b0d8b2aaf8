//! A sorted list of labels, packed so that each stores only what differs from the one before it.

use std::cmp::Reverse;

use super::OTHER;
use super::run::{put_varint, take_varint};

/// No label is longer. Ingest's limits are lower; this one holds for any other writer of the journal.
pub(crate) const MAX_NAME_BYTES: usize = 512;

#[derive(Clone, Debug, Default, PartialEq, Eq, bincode::Encode, bincode::Decode)]
pub(crate) struct PackedNames(Vec<u8>);

impl PackedNames {
    pub fn pack<'a>(sorted: impl IntoIterator<Item = &'a str>) -> PackedNames {
        let sorted = sorted.into_iter();
        let mut bytes = Vec::with_capacity(32 * sorted.size_hint().0.saturating_sub(1));
        let mut previous: &[u8] = &[];
        for name in sorted.map(str::as_bytes) {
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

/// Finds the places of the ids that occur in a sorted list of their names. It serves one list after another.
#[derive(Default)]
pub(crate) struct Renumbering {
    met: Vec<u32>,
    /// By id: 1 more than its uses if it was met, and otherwise 0.
    uses: Vec<u32>,
    places: Vec<u32>,
}

pub(crate) struct Renumbered<'a> {
    pub names: PackedNames,
    /// By id. Only those of the ids that were met mean anything.
    pub places: &'a [u32],
    pub is_pooled: bool,
}

impl Renumbering {
    /// It takes memory for every id up to this one.
    #[inline(always)]
    pub fn meet(&mut self, id: u32, uses: u32) {
        if self.uses.len() <= id as usize {
            self.uses.resize(id as usize + 1, 0);
        }
        let known = &mut self.uses[id as usize];
        if *known == 0 {
            self.met.push(id);
        }
        *known = uses.saturating_add((*known).max(1));
    }

    /// Numbers the ids that were met since the last call. Past `limit`, the least used share [`OTHER`].
    pub fn sorted<'a>(&mut self, limit: usize, name_of: impl Fn(u32) -> &'a str) -> Renumbered<'_> {
        let Renumbering { met, uses, places } = self;
        let is_pooled = met.len() > limit;
        let kept = if is_pooled { limit.saturating_sub(1) } else { met.len() };
        if is_pooled {
            met.select_nth_unstable_by_key(kept, |&id| (Reverse(uses[id as usize]), name_of(id)));
        }
        let mut named: Vec<(&str, &[u32])> = met[..kept].chunks(1).map(|id| (name_of(id[0]), id)).collect();
        named.extend(is_pooled.then(|| (OTHER, &met[kept..])));
        named.sort_unstable_by_key(|&(name, _)| name);
        places.resize(uses.len(), 0);
        for (place, same) in (0..).zip(named.chunk_by(|one, next| one.0 == next.0)) {
            for &id in same.iter().flat_map(|&(_, ids)| ids) {
                (places[id as usize], uses[id as usize]) = (place, 0);
            }
        }
        named.dedup_by_key(|&mut (name, _)| name);
        let names = PackedNames::pack(named.iter().map(|&(name, _)| name));
        met.clear();
        Renumbered { names, places, is_pooled }
    }
}
