//! A run taken group by group. Only a group's first counter depends on what comes before it, so the rest can move
//! to another run without being unpacked.

use super::key::{Entry, Key};
use super::run::{Reader, Writer};

/// The counters of one segment's day in one layer.
#[derive(Clone)]
pub(super) struct PackedGroup<'a> {
    first: Entry,
    rest: Reader<'a>,
}

pub(super) fn groups(number: u8, bytes: &[u8]) -> impl Iterator<Item = PackedGroup<'_>> {
    let mut reader = Reader::new(number, bytes);
    std::iter::from_fn(move || Some(PackedGroup { first: reader.next()?, rest: reader.split_off_group() }))
}

impl<'a> PackedGroup<'a> {
    /// The key of its slot 0.
    pub fn key(&self) -> Key {
        self.first.0.with_slot(0)
    }

    pub fn entries(self) -> impl Iterator<Item = Entry> + use<'a> {
        std::iter::once(self.first).chain(self.rest)
    }
}

/// Where an index's names go in another list of them, which must keep their order.
#[derive(Clone, Copy)]
pub(super) struct Places<'a> {
    /// `None` leaves the names in place.
    pub variants: Option<&'a [u32]>,
    pub elements: Option<&'a [u32]>,
}

impl Places<'_> {
    #[inline]
    pub fn moved(self, mut key: Key) -> Key {
        let place = |places: &[u32], old: u32| places.get(old as usize).copied().unwrap_or_default();
        if let Some(places) = self.variants {
            key = key.with_variant(place(places, key.variant().into()) as u8);
        }
        if let (Some(places), Some(element)) = (self.elements, key.element()) {
            key = key.with_element(place(places, element));
        }
        key
    }

    pub fn entries(self, group: PackedGroup<'_>) -> impl Iterator<Item = Entry> {
        group.entries().map(move |(key, count)| (self.moved(key), count))
    }

    /// The writer must have nothing of the group yet, and gets no more of it.
    #[inline]
    pub fn write(self, group: PackedGroup<'_>, writer: &mut Writer) {
        if self.elements.is_some() && group.key().element().is_some() {
            self.entries(group).for_each(|(key, count)| writer.push(key, count));
        } else {
            writer.copy_group((self.moved(group.first.0), group.first.1), group.rest.unread());
        }
    }
}
