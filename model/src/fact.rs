//! What the fold notes about a beacon, in 16 bytes a piece, and the counters that each note stands for.
//!
//! A click touches five or more counters. Noting it once and expanding it when the page is flushed or asked for
//! keeps the fold an append, and the deltas a quarter of the size.

use crate::index::{Edge, ElementCell, Entry, Group, Key, Kind, Layer, Layers, Measure, PageCell, Shape};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Fact {
    /// A view, with the depth of its first beacon. A height or depth of 0 is unknown.
    View {
        group: Group,
        fold: u16,
        page_height: u32,
        depth_row: u16,
    },
    /// A drawn click or a pointer rest. `element` is an id of the deltas, and `inside` an element cell's slot.
    Point {
        group: Group,
        kinds: Kinds,
        page_cell: u32,
        element: u32,
        inside: u16,
    },
    Add {
        group: Group,
        layer: Layer,
        slot: u32,
        count: u32,
    },
}

const _: () = assert!(size_of::<Fact>() == 16);

/// The maps that a point is drawn on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kinds(u8);

impl Kinds {
    pub const ERROR: Kinds = Kinds(1 << Kind::Error as u8);
    pub const MOVE: Kinds = Kinds(1 << Kind::Move as u8);

    pub fn click(rage: bool, dead: bool, error: bool) -> Kinds {
        let flag = |set: bool, kind: Kind| u8::from(set) << kind as u8;
        Kinds(flag(true, Kind::Click) | flag(rage, Kind::Rage) | flag(dead, Kind::Dead) | flag(error, Kind::Error))
    }

    fn iter(self) -> impl Iterator<Item = Kind> {
        Kind::ALL.into_iter().filter(move |&kind| self.0 >> kind as u8 & 1 == 1)
    }
}

impl Fact {
    #[inline]
    pub fn expand(self, layers: Layers, entries: &mut Vec<Entry>) {
        let mut add = |layer: Layer, group: Group, slot: u64, count: u64| {
            if count > 0 && layers.contains(layer) {
                entries.push((Key::new(layer, group, slot), count));
            }
        };
        match self {
            Fact::Add { group, layer, slot, count } => add(layer, group, slot.into(), count.into()),
            Fact::View { group, fold, page_height, depth_row } => {
                add(Layer::Totals, group, Measure::Views as u64, 1);
                add(Layer::Shape, group, Shape::FoldSum as u64, fold.into());
                add(Layer::Shape, group, Shape::HeightSum as u64, page_height.into());
                add(Layer::Shape, group, Shape::UnknownHeights as u64, (page_height == 0).into());
                add(Layer::Depth, group, Edge { row: depth_row.into(), closes: false }.slot(), (depth_row > 0).into());
            }
            Fact::Point { group, kinds, page_cell, element, inside } => {
                let on_page = PageCell::from_slot(page_cell.into());
                let on_element = ElementCell { element, ..ElementCell::from_slot(inside.into()) };
                for kind in kinds.iter() {
                    if let Some(measure) = measure_of(kind) {
                        add(Layer::Totals, group, measure as u64, 1);
                    }
                    add(Layer::Page(kind), group, page_cell.into(), 1);
                    if on_page.loose {
                        continue;
                    }
                    let first = on_element.first && kind == Kind::Click;
                    add(Layer::Element(kind), group, ElementCell { first, ..on_element }.slot(), 1);
                    if kind == Kind::Click && !on_page.fixed {
                        let whole = ElementCell { element, ..ElementCell::default() };
                        add(Layer::ElementRows, group, whole.slot(), on_page.row.max(1).into());
                    }
                }
            }
        }
    }
}

fn measure_of(kind: Kind) -> Option<Measure> {
    match kind {
        Kind::Click => Some(Measure::Clicks),
        Kind::Rage => Some(Measure::Rage),
        Kind::Dead => Some(Measure::Dead),
        Kind::Error => Some(Measure::Errors),
        Kind::Move => None,
    }
}
