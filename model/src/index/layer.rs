//! The layers of an index, and what a slot means in each. Every layer is a sparse set of additive counters.

/// The side of a page grid's cell and the height of a depth row, in CSS pixels.
pub const CELL_PIXELS: u32 = 8;
/// An element's box is cut into this many columns and rows.
pub const ELEMENT_SIDE: u32 = 32;
/// Anything further right or down is counted in the last column or row.
pub const PAGE_COLUMNS: u32 = 1 << 9;
pub const PAGE_ROWS: u32 = 1 << 15;

/// What a map shows. Rage, dead and error clicks are also clicks; moves are pointer rests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Click,
    Rage,
    Dead,
    Error,
    Move,
}

impl Kind {
    pub const ALL: [Kind; 5] = [Kind::Click, Kind::Rage, Kind::Dead, Kind::Error, Kind::Move];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layer {
    /// The slot is a [`Measure`].
    Totals,
    /// The slot is a [`Shape`].
    Shape,
    /// The slot is an [`Edge`]. The views that saw row `r` are the edges that open minus those that close, at rows > `r`.
    Depth,
    /// The slot is an [`Edge`] and the count is in milliseconds. The time spent with row `r` in view is the edges that
    /// open minus those that close, at rows <= `r`.
    Attention,
    /// The slot is a [`PageCell`].
    Page(Kind),
    /// The slot is an [`ElementCell`].
    Element(Kind),
    /// The slot is an element's place among the keys. The count sums the page rows of the element's drawn clicks, taking
    /// 0 for a fixed one and at least 1 for any other, so that dividing by those clicks gives its usual place.
    ElementRows,
}

impl Layer {
    pub(super) const FIRST_GRID: u8 = 4;
    pub(super) const FIRST_WITH_ELEMENTS: u8 = 9;

    pub(super) fn is_grid_code(code: u8) -> bool {
        (Layer::FIRST_GRID..Layer::ElementRows.code()).contains(&code)
    }

    pub(crate) fn code(self) -> u8 {
        match self {
            Layer::Totals => 0,
            Layer::Shape => 1,
            Layer::Depth => 2,
            Layer::Attention => 3,
            Layer::Page(kind) => Self::FIRST_GRID + kind as u8,
            Layer::Element(kind) => Self::FIRST_WITH_ELEMENTS + kind as u8,
            Layer::ElementRows => 14,
        }
    }

    pub fn all() -> impl Iterator<Item = Layer> {
        let grids = Kind::ALL.map(Layer::Page).into_iter().chain(Kind::ALL.map(Layer::Element));
        [Layer::Totals, Layer::Shape, Layer::Depth, Layer::Attention]
            .into_iter()
            .chain(grids)
            .chain([Layer::ElementRows])
    }
}

/// A set of layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Layers(pub u16);

impl Layers {
    pub const ALL: Layers = Layers(u16::MAX);
    pub const TOTALS: Layers = Layers(1);
    /// Everything but the totals, which are stored apart.
    pub const GRIDS: Layers = Layers(!1);

    pub fn of(layers: &[Layer]) -> Layers {
        Layers(layers.iter().fold(0, |bits, layer| bits | 1 << layer.code()))
    }

    pub fn contains(self, layer: Layer) -> bool {
        self.contains_code(layer.code())
    }

    pub(super) fn contains_code(self, code: u8) -> bool {
        self.0 >> (code & 15) & 1 == 1
    }

    pub(crate) fn has_elements(self) -> bool {
        self.0 >> Layer::FIRST_WITH_ELEMENTS != 0
    }

    pub fn within(self, other: Layers) -> Layers {
        Layers(self.0 & other.0)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

/// The slots of [`Layer::Totals`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Views,
    /// Every click that no rule excludes, repeated ones included.
    Clicks,
    /// The clicks that the repeat limit keeps off the maps.
    Repeated,
    Rage,
    Dead,
    Errors,
    ExcludedViews,
    ExcludedClicks,
}

impl Measure {
    pub const ALL: [Measure; 8] = {
        use Measure::*;
        [Views, Clicks, Repeated, Rage, Dead, Errors, ExcludedViews, ExcludedClicks]
    };

    pub fn from_slot(slot: u64) -> Option<Measure> {
        Self::ALL.get(slot as usize).copied()
    }
}

/// The slots of [`Layer::Shape`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// The sum of the views' viewport heights, in pixels.
    FoldSum,
    /// The sum of the views' page heights, in pixels.
    HeightSum,
    /// The views that told no page height.
    UnknownHeights,
}

impl Shape {
    pub fn from_slot(slot: u64) -> Option<Shape> {
        [Shape::FoldSum, Shape::HeightSum, Shape::UnknownHeights].get(slot as usize).copied()
    }
}

/// One end of a vertical stretch of the page, at `row * CELL_PIXELS`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub row: u32,
    pub closes: bool,
}

impl Edge {
    pub fn slot(self) -> u64 {
        u64::from(self.row) << 1 | u64::from(self.closes)
    }

    pub fn from_slot(slot: u64) -> Edge {
        Edge { row: ((slot >> 1) as u32).min(PAGE_ROWS), closes: slot & 1 == 1 }
    }
}

/// A cell of the page grid, with x scaled to the band's reference width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PageCell {
    pub column: u32,
    pub row: u32,
    /// The row is counted from the viewport's top.
    pub fixed: bool,
    /// No element was named, so only this grid can place the count.
    pub loose: bool,
}

impl PageCell {
    pub fn slot(self) -> u64 {
        u64::from(u32::from(self.loose) << 25 | u32::from(self.fixed) << 24 | self.row << 9 | self.column)
    }

    pub fn from_slot(slot: u64) -> PageCell {
        let slot = slot as u32;
        PageCell {
            column: slot % PAGE_COLUMNS,
            row: (slot >> 9) % PAGE_ROWS,
            fixed: slot >> 24 & 1 == 1,
            loose: slot >> 25 & 1 == 1,
        }
    }
}

/// A cell of an element's own grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ElementCell {
    /// The place of the element's key in [`Index::elements`](super::Index::elements).
    pub element: u32,
    pub column: u32,
    pub row: u32,
    /// In `Layer::Element(Kind::Click)`: these clicks were each a view's first on the element.
    pub first: bool,
}

impl ElementCell {
    pub(super) const ELEMENT_SHIFT: u32 = 11;

    pub fn slot(self) -> u64 {
        u64::from(self.element) << Self::ELEMENT_SHIFT
            | u64::from(self.row << 6 | self.column << 1 | u32::from(self.first))
    }

    pub fn from_slot(slot: u64) -> ElementCell {
        ElementCell {
            element: (slot >> Self::ELEMENT_SHIFT) as u32,
            column: (slot as u32 >> 1) % ELEMENT_SIDE,
            row: (slot as u32 >> 6) % ELEMENT_SIDE,
            first: slot & 1 == 1,
        }
    }
}
