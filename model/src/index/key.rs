//! A counter's whole address in one integer, whose order is the order of storage.
//!
//! From the top: layer (4 bits), band (2), variant (8), source (3), day (5), slot (42).

use super::layer::{ElementCell, Layer};
use crate::{Band, Source};

const SLOT_BITS: u32 = 42;
const SLOT_MASK: u64 = (1 << SLOT_BITS) - 1;
const VARIANT_SHIFT: u32 = SLOT_BITS + 8;
const RUN_SHIFT: u32 = SLOT_BITS + 16;

/// A day of one segment. `variant` is a place in a list of labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Group {
    pub band: Band,
    pub variant: u8,
    pub source: Source,
    /// The day of the month, or 0 in a month total.
    pub day: u8,
}

impl Group {
    /// The group's 18 bits of a key.
    pub(crate) fn number(self) -> u32 {
        (self.band as u32) << 16 | u32::from(self.variant) << 8 | (self.source as u32) << 5 | u32::from(self.day)
    }

    /// The variant in a group's number.
    pub(crate) fn variant_in(number: u32) -> u32 {
        number >> 8 & 0xff
    }

    pub(crate) fn with_variant(number: u32, variant: u32) -> u32 {
        number & !0xff00 | variant << 8
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key(pub u64);

/// A counter and its value.
pub(crate) type Entry = (Key, u64);

impl Key {
    /// The number of the run that holds one layer of one band.
    pub fn run_of(layer: Layer, band: Band) -> u8 {
        layer.code() << 2 | band as u8
    }

    pub fn from_parts(run: u8, within_run: u64, slot: u64) -> Key {
        Key(u64::from(run) << RUN_SHIFT | (within_run & 0xffff) << SLOT_BITS | slot & SLOT_MASK)
    }

    pub fn run(self) -> u8 {
        (self.0 >> RUN_SHIFT) as u8
    }

    pub fn layer_code(self) -> u8 {
        self.run() >> 2
    }

    pub fn within_run(self) -> u64 {
        self.0 >> SLOT_BITS & 0xffff
    }

    pub fn slot(self) -> u64 {
        self.0 & SLOT_MASK
    }

    pub fn with_slot(self, slot: u64) -> Key {
        Key(self.0 & !SLOT_MASK | slot & SLOT_MASK)
    }

    pub fn day(self) -> u8 {
        (self.0 >> SLOT_BITS) as u8 & 31
    }

    pub fn in_month_total(self) -> Key {
        Key(self.0 & !(31 << SLOT_BITS))
    }

    pub fn source(self) -> Source {
        Source::ALL[(self.0 >> (SLOT_BITS + 5)) as usize & 7]
    }

    pub fn variant(self) -> u8 {
        (self.0 >> VARIANT_SHIFT) as u8
    }

    pub fn with_variant(self, variant: u8) -> Key {
        Key(self.0 & !(0xff << VARIANT_SHIFT) | u64::from(variant) << VARIANT_SHIFT)
    }

    /// The element that the slot names, in the layers that have elements.
    pub fn element(self) -> Option<u32> {
        (self.layer_code() >= Layer::FIRST_WITH_ELEMENTS).then(|| (self.slot() >> self.element_shift()) as u32)
    }

    pub fn with_element(self, element: u32) -> Key {
        let inside = self.slot() & ((1 << self.element_shift()) - 1);
        self.with_slot(u64::from(element) << self.element_shift() | inside)
    }

    fn element_shift(self) -> u32 {
        if self.layer_code() == Layer::ElementRows.code() { 0 } else { ElementCell::ELEMENT_SHIFT }
    }
}
