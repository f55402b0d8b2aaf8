//! Makes an index from counters that come group by group, in the order of the groups' numbers.

use super::run::{PIECE, Position, Run, put_piece};
use super::{Index, Layer, Layers, Measure, Renumbered};
use crate::Band;

const LAYERS: usize = 15;
/// The totals and the shape have so few slots that they are summed in place.
const SUMMED_LAYERS: usize = 2;

/// One layer's runs so far.
#[derive(Default)]
struct Runs {
    bytes: Vec<u8>,
    lengths: [u32; Band::ALL.len()],
    positions: [Position; Band::ALL.len()],
}

/// It keeps its memory from one index to the next.
pub(crate) struct Builder {
    wanted: Layers,
    sums: [[u64; Measure::ALL.len()]; SUMMED_LAYERS],
    /// For each other layer, the open group's counters: a slot above a count.
    loose: [Vec<u64>; LAYERS],
    touched: Layers,
    piece: Vec<(u64, u64)>,
    runs: [Runs; LAYERS],
}

impl Builder {
    pub fn new(wanted: Layers) -> Builder {
        let (sums, loose, piece, runs) = Default::default();
        Builder { wanted, sums, loose, touched: Layers(0), piece, runs }
    }

    pub fn wanted(&self) -> Layers {
        self.wanted
    }

    /// The slot must fit 32 bits.
    #[inline(always)]
    pub fn add(&mut self, layer: Layer, slot: u64, count: u32) {
        let code = usize::from(layer.code());
        if let Some(sums) = self.sums.get_mut(code) {
            sums[slot as usize] += u64::from(count);
        } else if count > 0 && self.wanted.contains(layer) {
            self.loose[code].push(slot << 32 | u64::from(count));
            self.touched.0 |= 1 << code;
        }
    }

    /// Files what was added since the last call under the group with this number.
    pub fn end_group(&mut self, group: u32) {
        for code in (0..SUMMED_LAYERS).filter(|&code| self.wanted.contains_code(code as u8)) {
            let sums = std::mem::take(&mut self.sums[code]);
            let mut filled = [(0, 0); Measure::ALL.len()];
            let length = (0..).zip(sums).fold(0, |length, counter| {
                filled[length] = counter;
                length + usize::from(counter.1 > 0)
            });
            self.runs[code].put(code, group, &filled[..length]);
        }
        while !self.touched.is_empty() {
            let code = self.touched.0.trailing_zeros() as usize;
            self.touched.0 &= self.touched.0 - 1;
            self.loose[code].sort_unstable();
            for counter in self.loose[code].drain(..) {
                let (slot, count) = (counter >> 32, u64::from(counter as u32));
                if let Some(last) = self.piece.last_mut().filter(|last| last.0 == slot) {
                    last.1 += count;
                    continue;
                }
                if self.piece.len() == PIECE {
                    self.runs[code].put(code, group, &self.piece);
                    self.piece.clear();
                }
                self.piece.push((slot, count));
            }
            self.runs[code].put(code, group, &self.piece);
            self.piece.clear();
        }
    }

    /// Gives all groups so far, and starts afresh.
    pub fn finish(&mut self, variants: Renumbered<'_>, elements: Renumbered<'_>) -> Index {
        let mut counters = Vec::with_capacity(self.runs.iter().map(|runs| runs.bytes.len()).sum());
        let mut runs =
            Vec::with_capacity(self.runs.iter().flat_map(|it| it.lengths).filter(|&bytes| bytes > 0).count());
        for (code, layer) in (0..).zip(&mut self.runs).filter(|(_, layer)| !layer.bytes.is_empty()) {
            counters.append(&mut layer.bytes);
            layer.positions = Default::default();
            let filled = (0..).zip(std::mem::take(&mut layer.lengths)).filter(|&(_, length)| length > 0);
            runs.extend(filled.map(|(band, length)| Run { number: code << 2 | band, length }));
        }
        Index::named(variants, elements, (runs, counters))
    }
}

impl Runs {
    #[inline]
    fn put(&mut self, code: usize, group: u32, counters: &[(u64, u64)]) {
        let (band, before) = ((group >> 16) as usize, self.bytes.len());
        put_piece(&mut self.bytes, code as u8, &mut self.positions[band], (group & 0xffff).into(), counters);
        self.lengths[band] += (self.bytes.len() - before) as u32;
    }
}
