//! Sums by height on the page: how many views reached each row, and how long each row was in view.

use heatlog_model::index::{CELL_PIXELS, Edge, Layer, Shape};

use super::{Slice, Totals, ratio};

/// For each row, the edges that open there minus those that close.
#[derive(Default)]
pub(crate) struct Edges(Vec<i64>);

impl Edges {
    pub fn add(&mut self, slice: Slice<'_>, layer: Layer) {
        slice.scan(layer, |counter| {
            let (Edge { row, closes }, count) = (Edge::from_slot(counter.slot), counter.count as i64);
            if self.0.len() <= row as usize {
                self.0.resize(row as usize + 1, 0);
            }
            self.0[row as usize] += if closes { -count } else { count };
        });
    }

    /// For the attention layer: the milliseconds for which each row was in view, down to the last one that was.
    pub fn millis_by_row(&self) -> Vec<u64> {
        let running = |open: &mut i64, change: &i64| {
            *open += change;
            Some((*open).max(0) as u64)
        };
        without_trailing_zeros(self.0.iter().scan(0, running).collect())
    }
}

/// What is needed to tell how far views scrolled.
#[derive(Default)]
pub(crate) struct Depths {
    pub totals: Totals,
    edges: Edges,
    fold_sum: u64,
    height_sum: u64,
    unknown_heights: u64,
}

impl Depths {
    pub const LAYERS: [Layer; 3] = [Layer::Totals, Layer::Shape, Layer::Depth];

    /// Adds all but the depths, for an answer that needs only the page's size.
    pub fn add_shape(&mut self, slice: Slice<'_>) {
        self.totals.add(slice);
        slice.scan(Layer::Shape, |counter| match Shape::from_slot(counter.slot) {
            Some(Shape::FoldSum) => self.fold_sum += counter.count,
            Some(Shape::HeightSum) => self.height_sum += counter.count,
            Some(Shape::UnknownHeights) => self.unknown_heights += counter.count,
            None => {}
        });
    }

    pub fn add(&mut self, slice: Slice<'_>) {
        self.add_shape(slice);
        self.edges.add(slice, Layer::Depth);
    }

    pub fn average_fold(&self) -> Option<u32> {
        ratio(self.fold_sum, self.totals.views).map(|pixels| pixels.round() as u32)
    }

    pub fn average_height(&self) -> Option<u32> {
        ratio(self.height_sum, self.totals.views.saturating_sub(self.unknown_heights))
            .map(|pixels| pixels.round() as u32)
    }

    /// A lost beacon leaves a hole in the edges. Whoever saw a row saw those above it, so holes are filled from below.
    pub fn reach(&self) -> Reach {
        let (mut below, mut most) = (0, 0);
        let mut rows: Vec<u64> = Vec::with_capacity(self.edges.0.len());
        for change in self.edges.0.iter().skip(1).rev() {
            below += change;
            most = most.max(below);
            rows.push((most as u64).min(self.totals.views));
        }
        rows.reverse();
        Reach { rows: without_trailing_zeros(rows), views: self.totals.views, height: self.average_height() }
    }
}

/// The views that saw each row. It never rises, and is at most the views.
pub(crate) struct Reach {
    pub rows: Vec<u64>,
    pub views: u64,
    height: Option<u32>,
}

impl Reach {
    pub fn at(&self, row: u32) -> u64 {
        self.rows.get(row as usize).copied().unwrap_or(0)
    }

    pub fn average_depth(&self) -> Option<u32> {
        ratio(self.rows.iter().sum::<u64>() * u64::from(CELL_PIXELS), self.views).map(|pixels| pixels.round() as u32)
    }

    /// The average depth as a share of the average page height.
    pub fn depth_share(&self) -> Option<f64> {
        ratio(self.average_depth()?.into(), self.height?.into()).map(|share| share.min(1.0))
    }
}

fn without_trailing_zeros(mut rows: Vec<u64>) -> Vec<u64> {
    rows.truncate(rows.iter().rposition(|&value| value > 0).map_or(0, |last| last + 1));
    rows
}
