//! Adds the parts of an answer together. Every sum gives the same result however its counters were cut into parts,
//! so an answer does not depend on when flushes fell.

mod elements;
mod grid;
mod ranking;
mod rows;
mod totals;

use heatlog_model::index::{Block, Counter, Filter, Layer};

pub(crate) use elements::{Element, Elements};
pub(crate) use grid::{Cell, Grid};
pub(crate) use ranking::{RankOrder, Ranking};
pub(crate) use rows::{Depths, Edges, Reach};
pub(crate) use totals::{Address, Totals};

use crate::source::Part;

/// A part, cut down to the segments that a query picks.
#[derive(Clone, Copy)]
pub(crate) struct Slice<'a> {
    pub part: Part<'a>,
    pub filter: &'a Filter,
}

impl Slice<'_> {
    #[inline]
    pub fn scan(&self, layer: Layer, visit: impl FnMut(Counter)) {
        self.part.index.scan(layer, self.filter, self.part.days, visit);
    }

    #[inline(always)]
    pub fn scan_in_bulk(&self, layer: Layer, visit: impl FnMut(Counter, &mut Block)) {
        self.part.index.scan_in_bulk(layer, self.filter, self.part.days, visit);
    }
}

/// A ratio, or nothing where there is nothing to divide by.
pub(crate) fn ratio(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}
