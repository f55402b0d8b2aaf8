//! Keeps an index within its limits, whatever was sent. It gives up detail, and never a count.

use super::{Edge, ElementCell, Index, Key, Layer, PageCell};

/// With its totals and marks, a document stays well under MongoDB's 16 MB.
pub const MAX_INDEX_BYTES: usize = 8 << 20;
pub const MAX_ELEMENTS: usize = 4000;
pub const MAX_VARIANTS: usize = 64;
/// The name under which the least used elements or variants past the limit are pooled.
pub const OTHER: &str = "(other)";

impl Index {
    pub(crate) fn bound(&mut self) {
        // A name takes at least two bytes, so most indexes are seen to fit without unpacking any.
        let too_many_variants = self.variants.size() > 2 * MAX_VARIANTS && self.variants().len() > MAX_VARIANTS;
        let too_many_elements = self.elements.size() > 2 * MAX_ELEMENTS && self.elements().len() > MAX_ELEMENTS;
        if too_many_variants || too_many_elements {
            self.reduce(0, MAX_ELEMENTS);
        }
        if self.size() <= MAX_INDEX_BYTES {
            return;
        }
        // Going well below the limit leaves room, so that the next merge need not do this again.
        for level in 1..=15 {
            self.reduce(level, MAX_ELEMENTS >> level.saturating_sub(3));
            if self.size() <= MAX_INDEX_BYTES * 3 / 4 {
                return;
            }
        }
    }

    /// Makes cells `2^level` times as wide and tall, and pools all but the most used names.
    fn reduce(&mut self, level: u32, max_elements: usize) {
        *self = Index { reduced: true, ..self.rebuilt(max_elements, |key| coarsened(key, level)) };
    }
}

fn coarsened(key: Key, level: u32) -> Key {
    let middle = |value: u32, bits: u32| {
        let level = level.min(bits);
        value >> level << level | 1 << level >> 1
    };
    let slot = key.slot();
    let slot = match Layer::all().nth(key.layer_code().into()) {
        Some(Layer::Depth | Layer::Attention) => {
            let edge = Edge::from_slot(slot);
            Edge { row: middle(edge.row, 15), ..edge }.slot()
        }
        Some(Layer::Page(_)) => {
            let cell = PageCell::from_slot(slot);
            PageCell { column: middle(cell.column, 5), row: middle(cell.row, 15), ..cell }.slot()
        }
        Some(Layer::Element(_)) => {
            let cell = ElementCell::from_slot(slot);
            ElementCell { column: middle(cell.column, 5), row: middle(cell.row, 5), ..cell }.slot()
        }
        Some(Layer::Totals | Layer::Shape | Layer::ElementRows) | None => slot,
    };
    key.with_slot(slot)
}
