//! Keeps an index within its limits, whatever was sent. It gives up detail, and never a count.

use super::{Edge, ElementCell, Index, Key, Kind, Layer, Names, PageCell};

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
        let (variants, elements) = (self.variants(), self.elements());
        let mut variant_uses = vec![0; variants.len()];
        let mut element_uses = vec![0; elements.len()];
        let counted = [Layer::Totals, Layer::Page(Kind::Click), Layer::Element(Kind::Click)].map(Layer::code);
        for (key, count) in self.entries().filter(|(key, _)| counted.contains(&key.layer_code())) {
            let element = key.element().and_then(|place| element_uses.get_mut(place as usize));
            for uses in variant_uses.get_mut(usize::from(key.variant())).into_iter().chain(element) {
                *uses = count.saturating_add(*uses);
            }
        }
        let kept_variants = most_used(&variants, &variant_uses, MAX_VARIANTS);
        let kept_elements = most_used(&elements, &element_uses, max_elements);
        let built = Index::build(
            self.entries().map(|(key, count)| (coarsened(key, level), count)).collect(),
            |place| kept_variants.get(place as usize).copied().unwrap_or(OTHER),
            |place| kept_elements.get(place as usize).copied().unwrap_or(OTHER),
        );
        *self = Index { sample_url: self.sample_url.take(), reduced: true, ..built };
    }
}

/// Each name, or [`OTHER`] in its place, so that at most `limit` distinct ones remain.
fn most_used<'a>(names: &'a Names, uses: &[u64], limit: usize) -> Vec<&'a str> {
    let mut kept: Vec<&str> = names.iter().collect();
    if kept.len() > limit {
        let mut ranking: Vec<usize> = (0..kept.len()).collect();
        ranking.sort_by_key(|&place| std::cmp::Reverse(uses[place]));
        ranking.iter().skip(limit.saturating_sub(1)).for_each(|&place| kept[place] = OTHER);
    }
    kept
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
