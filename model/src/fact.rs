//! What the fold notes about a beacon, in 8 bytes a piece, and the counters that each note stands for.
//!
//! A click touches five or more counters. Noting it once and expanding it when the page is flushed or asked for
//! keeps the fold an append, and the deltas about as small as the index that they will become.
//!
//! A beacon's first fact names its group, for the facts after it too. From the low bits up:
//!
//! | tag (2) | fields |
//! |---|---|
//! | beacon | group (18) |
//! | view | group (18), depth row (16), fold (12), page height (16) |
//! | point | kinds (5), page cell (26), cell inside the element (11), element (20) |
//! | add | layer (2), slot (28), count (32) |

use crate::index::{Builder, Edge, ElementCell, Group, Kind, Layer, Measure, PageCell, Shape};

const BEACON: u64 = 0;
const VIEW: u64 = 1;
const POINT: u64 = 2;
const ADD: u64 = 3;
const ELEMENT_SHIFT: u32 = 44;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Fact(u64);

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

    fn has(self, kind: Kind) -> bool {
        self.0 >> kind as u8 & 1 == 1
    }
}

impl Fact {
    pub const MAX_FOLD: u32 = (1 << 12) - 1;
    pub const MAX_PAGE_HEIGHT: u32 = (1 << 16) - 1;
    pub const MAX_ELEMENTS: usize = 1 << 20;

    /// Begins a beacon that counts no view, in the group with this [number](Group::number).
    pub fn beacon(group: u32) -> Fact {
        Fact(BEACON | u64::from(group) << 2)
    }

    /// Begins a view's first beacon. A height or depth of 0 is unknown.
    pub fn view(group: Group, depth_row: u32, fold: u32, page_height: u32) -> Fact {
        let sizes = u64::from(depth_row) << 20 | u64::from(fold) << 36 | u64::from(page_height) << 48;
        Fact(VIEW | u64::from(group.number()) << 2 | sizes)
    }

    /// A drawn click or a pointer rest. The element is an id of the deltas.
    pub fn point(kinds: Kinds, on_page: PageCell, on_element: ElementCell) -> Fact {
        Fact(POINT | u64::from(kinds.0) << 2 | on_page.slot() << 7 | on_element.slot() << 33)
    }

    /// For the totals, the shape, depth and attention.
    pub fn add(layer: Layer, slot: u32, count: u32) -> Fact {
        Fact(ADD | u64::from(layer.code()) << 2 | u64::from(slot) << 4 | u64::from(count) << 32)
    }

    /// The [number](Group::number) of the group, if the fact begins a beacon.
    pub fn group(self) -> Option<u32> {
        (self.tag() <= VIEW).then(|| self.bits(2, 18))
    }

    pub fn counts_nothing(self) -> bool {
        self.tag() == BEACON
    }

    pub fn element(self) -> Option<u32> {
        (self.tag() == POINT && !self.on_page().loose).then(|| self.bits(ELEMENT_SHIFT, 20))
    }

    /// Of a point.
    pub fn is_click(self) -> bool {
        self.kinds().has(Kind::Click)
    }

    /// `places` has each element id's place among the index's names, or nothing if the index is to have no elements.
    #[inline]
    pub fn expand(self, places: &[u32], builder: &mut Builder) {
        match self.tag() {
            VIEW => {
                let (depth_row, page_height) = (self.bits(20, 16), self.bits(48, 16));
                builder.add(Layer::Totals, Measure::Views as u64, 1);
                builder.add(Layer::Shape, Shape::FoldSum as u64, self.bits(36, 12));
                builder.add(Layer::Shape, Shape::HeightSum as u64, page_height);
                builder.add(Layer::Shape, Shape::UnknownHeights as u64, (page_height == 0).into());
                builder.add(Layer::Depth, Edge { row: depth_row, closes: false }.slot(), (depth_row > 0).into());
            }
            POINT => {
                let element = self.element().and_then(|element| places.get(element as usize).copied());
                for kind in Kind::ALL {
                    if self.kinds().has(kind) {
                        self.expand_point(kind, element, builder);
                    }
                }
            }
            ADD => {
                let layer = [Layer::Totals, Layer::Shape, Layer::Depth, Layer::Attention][self.bits(2, 2) as usize];
                builder.add(layer, self.bits(4, 28).into(), self.bits(32, 32));
            }
            _ => {}
        }
    }

    #[inline(always)]
    fn expand_point(self, kind: Kind, element: Option<u32>, builder: &mut Builder) {
        if let Some(measure) = measure_of(kind) {
            builder.add(Layer::Totals, measure as u64, 1);
        }
        let on_page = self.on_page();
        builder.add(Layer::Page(kind), on_page.slot(), 1);
        let Some(element) = element else { return };
        let inside = ElementCell::from_slot(self.bits(33, 11).into());
        let first = inside.first && kind == Kind::Click;
        builder.add(Layer::Element(kind), ElementCell { element, first, ..inside }.slot(), 1);
        if kind == Kind::Click && !on_page.fixed {
            builder.add(Layer::ElementRows, element.into(), on_page.row.max(1));
        }
    }

    fn tag(self) -> u64 {
        self.0 & 3
    }

    fn kinds(self) -> Kinds {
        Kinds(self.bits(2, 5) as u8)
    }

    fn on_page(self) -> PageCell {
        PageCell::from_slot(self.bits(7, 26).into())
    }

    fn bits(self, from: u32, count: u32) -> u32 {
        (self.0 >> from & ((1 << count) - 1)) as u32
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
