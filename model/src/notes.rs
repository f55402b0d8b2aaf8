//! Lays one beacon on the grids: which cells, rows and totals its view, clicks, rests and attention fall in.

use crate::deltas::DeltaId;
use crate::fact::{Fact, Kinds};
use crate::index::{CELL_PIXELS, ELEMENT_SIDE, PAGE_COLUMNS, PAGE_ROWS};
use crate::index::{Edge, ElementCell, Group, Layer, Measure, PageCell, Shape};
use crate::judge::{Verdict, is_excluded, judge};
use crate::{Beacon, Deltas, Rules, Spot};

/// Attention is kept in steps of this many rows.
const ATTENTION_ROWS: u32 = 4;

/// One beacon's counts, by [`Measure`].
pub(crate) type Totals = [u32; Measure::ALL.len()];

/// Writes one beacon's facts into one delta.
pub(crate) struct Notes<'d> {
    deltas: &'d mut Deltas,
    id: DeltaId,
    group: Group,
}

impl<'d> Notes<'d> {
    pub fn start(deltas: &'d mut Deltas, id: DeltaId, group: Group, beacon: &Beacon<'_>) -> Self {
        let variant = deltas.start_beacon(id, &beacon.variant);
        Notes { deltas, id, group: Group { variant, ..group } }
    }

    pub fn beacon(mut self, beacon: &Beacon<'_>, previous_depth: u32, rules: &Rules, totals: &mut Totals) {
        totals[Measure::Views as usize] = (beacon.seq == 0).into();
        self.view_and_depth(beacon, previous_depth);
        judge(&beacon.clicks, rules, |click, verdict| {
            let mut count = |measure: Measure, applies: bool| totals[measure as usize] += u32::from(applies);
            match verdict {
                Verdict::Excluded => count(Measure::ExcludedClicks, true),
                Verdict::Repeated => {
                    count(Measure::Clicks, true);
                    count(Measure::Repeated, true);
                }
                Verdict::Drawn { rage, dead, error } => {
                    count(Measure::Clicks, true);
                    count(Measure::Rage, rage);
                    count(Measure::Dead, dead);
                    count(Measure::Errors, error);
                    self.point(&click.spot, Kinds::click(rage, dead, error), click.first, beacon.viewport.width);
                }
                Verdict::LateError => {
                    count(Measure::Errors, true);
                    self.point(&click.spot, Kinds::ERROR, false, beacon.viewport.width);
                }
            }
        });
        // A point adds to its page's totals by itself. The clicks that are not drawn are added here.
        self.total(Measure::Clicks, totals[Measure::Repeated as usize]);
        self.total(Measure::Repeated, totals[Measure::Repeated as usize]);
        self.total(Measure::ExcludedClicks, totals[Measure::ExcludedClicks as usize]);
        for rest in beacon.rests.iter().filter(|rest| !is_excluded(&rest.element, rules)) {
            self.point(rest, Kinds::MOVE, false, beacon.viewport.width);
        }
        for span in &beacon.attention {
            let nearest_step = |pixels: u32| (row_below(pixels) + ATTENTION_ROWS / 2) / ATTENTION_ROWS * ATTENTION_ROWS;
            let (top, bottom) = (nearest_step(span.top), nearest_step(span.bottom));
            if top < bottom {
                self.edge(Layer::Attention, Edge { row: top, closes: false }, span.millis);
                self.edge(Layer::Attention, Edge { row: bottom, closes: true }, span.millis);
            }
        }
    }

    /// Notes the beacon's first fact. A view stands in the depth layer at its greatest depth: each advance takes back
    /// the depth before it.
    fn view_and_depth(&mut self, beacon: &Beacon<'_>, previous_depth: u32) {
        let (before, now) = (row_below(previous_depth), row_below(beacon.depth));
        let advanced = now > before;
        if beacon.seq == 0 {
            let (fold, height) = (beacon.viewport.height.min(u16::MAX.into()), beacon.page.height);
            let (fold_kept, height_kept) = (fold.min(Fact::MAX_FOLD), height.min(Fact::MAX_PAGE_HEIGHT));
            self.deltas.note(self.id, Fact::view(self.group, if advanced { now } else { 0 }, fold_kept, height_kept));
            self.add(Layer::Shape, Shape::FoldSum as u32, fold - fold_kept);
            self.add(Layer::Shape, Shape::HeightSum as u32, height - height_kept);
        } else {
            self.deltas.note(self.id, Fact::beacon(self.group.number()));
            self.edge(Layer::Depth, Edge { row: now, closes: false }, advanced.into());
        }
        self.edge(Layer::Depth, Edge { row: before, closes: true }, (advanced && before > 0).into());
    }

    fn point(&mut self, spot: &Spot<'_>, kinds: Kinds, first: bool, viewport_width: u32) {
        let x = u64::from(spot.x.max(0) as u32) * u64::from(self.group.band.reference_width());
        let column =
            (x / u64::from(viewport_width.max(1)) / u64::from(CELL_PIXELS)).min((PAGE_COLUMNS - 1).into()) as u32;
        let row = (spot.y.max(0) as u32 / CELL_PIXELS).min(PAGE_ROWS - 1);
        let loose = spot.element.is_empty();
        let page_cell = PageCell { column, row, fixed: spot.fixed, loose };
        let [column, row] =
            spot.at.map(|thousandths| (u32::from(thousandths) * ELEMENT_SIDE / 1000).min(ELEMENT_SIDE - 1));
        let element = if loose { 0 } else { self.deltas.element_id(&spot.element) };
        self.deltas.note(self.id, Fact::point(kinds, page_cell, ElementCell { element, column, row, first }));
    }

    #[inline]
    fn total(&mut self, measure: Measure, count: u32) {
        self.add(Layer::Totals, measure as u32, count);
    }

    fn edge(&mut self, layer: Layer, edge: Edge, count: u32) {
        self.add(layer, edge.slot() as u32, count);
    }

    #[inline]
    fn add(&mut self, layer: Layer, slot: u32, count: u32) {
        if count > 0 {
            self.deltas.note(self.id, Fact::add(layer, slot, count));
        }
    }
}

/// The first row boundary at or below a pixel.
fn row_below(pixels: u32) -> u32 {
    pixels.div_ceil(CELL_PIXELS).min(PAGE_ROWS)
}
