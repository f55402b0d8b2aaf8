//! Sums cells in memory that follows the size of the answer: a plain array for the rows that are busy enough to fill
//! one, and a sorted list for the rest. A sum with more than [`MAX_CELLS`] gives up detail, and never a count.

use heatlog_model::index::{Block, PAGE_COLUMNS, PAGE_ROWS};

pub(crate) const MAX_CELLS: usize = 500_000;
/// The array may have this many cells for each counter. Past that, sorting is quicker than clearing and reading it.
const CELLS_PER_COUNTER: usize = 4;
const ROWS_AT_ONCE: usize = 16;
const FEWEST_TO_SETTLE: usize = 4096;

/// Column, row and count.
pub(crate) type Cell = (u32, u32, u64);

pub(crate) struct Grid {
    /// The width of the array. Cells further right are listed.
    columns: u32,
    /// Small cells keep a busy page's array in the processor's cache. The first count that does not fit ends its use.
    array: Vec<u32>,
    /// By `row * PAGE_COLUMNS + column`.
    list: Vec<(u32, u64)>,
    settle_at: usize,
    /// The counters that were announced, or that fell outside the array.
    expected: usize,
    /// Cells are `2^coarseness` times as wide and tall as those that were added.
    coarseness: u32,
}

/// One row: the array's cells from column 0 on, zeros included, and then the listed ones.
pub(crate) struct Row<'a> {
    pub number: u32,
    pub array: &'a [u32],
    list: &'a [(u32, u64)],
}

impl Row<'_> {
    pub fn listed(&self) -> impl Iterator<Item = (u32, u64)> {
        self.list.iter().map(|&(place, count)| (place % PAGE_COLUMNS, count))
    }
}

impl Grid {
    pub fn new(columns: u32) -> Grid {
        Grid { columns, array: Vec::new(), list: Vec::new(), settle_at: FEWEST_TO_SETTLE, expected: 0, coarseness: 0 }
    }

    /// Announces about this many more counters, so that a busy grid has its array from the start.
    pub fn expect(&mut self, counters: usize) {
        self.expected += counters;
    }

    #[inline(always)]
    pub fn add(&mut self, column: u32, row: u32, count: u64) {
        if !(self.coarseness == 0 && self.add_to_array(column, row, count)) {
            self.add_slowly(column >> self.coarseness, row >> self.coarseness, count);
        }
    }

    /// Takes a page grid's counters for as long as the array has their cells. `origin` is the slot of the top left cell.
    /// This loop is most of a busy map's time, and is kept apart so that it has the registers to itself.
    #[inline(never)]
    pub fn add_from(&mut self, block: &mut Block, origin: u64) {
        let columns = if self.coarseness == 0 { u64::from(self.columns) } else { 0 };
        let length = self.array.len().min((PAGE_ROWS * self.columns) as usize);
        let (array, mut rest) = (&mut self.array[..length], block.clone());
        *block = loop {
            let before = rest.clone();
            let Some((slot, count)) = rest.next() else { break before };
            let place = slot.wrapping_sub(origin);
            let (column, row) = (place % u64::from(PAGE_COLUMNS), place / u64::from(PAGE_COLUMNS));
            let cell = array.get_mut((row * columns + column) as usize).filter(|_| column < columns);
            let Some((sum, cell)) = cell.and_then(|cell| Some((cell.checked_add(count as u32)?, cell))) else {
                break before;
            };
            *cell = sum;
        };
    }

    /// Says whether the array has the cell, with room for the count.
    #[inline(always)]
    fn add_to_array(&mut self, column: u32, row: u32, count: u64) -> bool {
        let cell = self.array.get_mut((row * self.columns + column) as usize).filter(|_| column < self.columns);
        cell.is_some_and(|cell| u32::try_from(count.saturating_add((*cell).into())).map(|sum| *cell = sum).is_ok())
    }

    #[cold]
    fn add_slowly(&mut self, column: u32, row: u32, count: u64) {
        self.expected += 1;
        let needed = (row as usize + 1).next_multiple_of(ROWS_AT_ONCE) * self.columns as usize;
        if column < self.columns && (self.array.len()..=self.longest_array()).contains(&needed) {
            self.array.resize(needed, 0);
        }
        if self.add_to_array(column, row, count) {
            return;
        }
        self.list.push((row * PAGE_COLUMNS + column, count));
        if self.list.len() >= self.settle_at {
            self.settle();
        }
    }

    /// Leaves each cell in one place, and at most [`MAX_CELLS`] of them. Call it before reading.
    pub fn settle(&mut self) {
        let mut list = std::mem::take(&mut self.list);
        list.retain(|&(place, count)| !self.add_to_array(place % PAGE_COLUMNS, place / PAGE_COLUMNS, count));
        let rows = self.array.len() / self.columns.max(1) as usize;
        if list
            .iter()
            .any(|&(place, _)| place % PAGE_COLUMNS < self.columns && ((place / PAGE_COLUMNS) as usize) < rows)
        {
            list.extend(self.cells().map(|(column, row, count)| (row * PAGE_COLUMNS + column, count)));
            (self.array, self.columns) = (Vec::new(), 0);
        }
        self.list = list;
        self.list.sort_unstable_by_key(|&(place, _)| place);
        self.list.dedup_by(|next, kept| {
            kept.1 += if next.0 == kept.0 { next.1 } else { 0 };
            next.0 == kept.0
        });
        self.settle_at = FEWEST_TO_SETTLE.max(4 * self.list.len()).min(2 * MAX_CELLS);
        if self.most_cells() > MAX_CELLS && self.len() > MAX_CELLS {
            let mut coarser = Grid::new(self.columns);
            self.cells().for_each(|(column, row, count)| coarser.add(column / 2, row / 2, count));
            coarser.settle();
            coarser.coarseness += self.coarseness + 1;
            *self = coarser;
        }
    }

    fn longest_array(&self) -> usize {
        (self.expected * CELLS_PER_COUNTER).min(4 * MAX_CELLS)
    }

    pub fn coarseness(&self) -> u32 {
        self.coarseness
    }

    /// No fewer than the cells that have a count.
    pub fn most_cells(&self) -> usize {
        self.array.len() + self.list.len()
    }

    fn len(&self) -> usize {
        self.array.iter().filter(|&&count| count > 0).count() + self.list.len()
    }

    pub fn total(&self) -> u64 {
        self.array.iter().map(|&count| u64::from(count)).sum::<u64>()
            + self.list.iter().map(|&(_, count)| count).sum::<u64>()
    }

    /// From the top down.
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let mut arrays = (0..).zip(self.array.chunks(self.columns.max(1) as usize));
        let mut rest = &self.list[..];
        std::iter::from_fn(move || {
            let (number, array) = arrays.next().or_else(|| Some((rest.first()?.0 / PAGE_COLUMNS, &[][..])))?;
            let length = rest.iter().take_while(|&&(place, _)| place / PAGE_COLUMNS == number).count();
            Some(Row { number, array, list: rest.split_off(..length)? })
        })
    }

    /// The cells that have a count, in reading order.
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.rows().flat_map(|Row { number, array, list }| {
            let listed = list.iter().map(|&(place, count)| (place % PAGE_COLUMNS, count));
            let filled = (0..).zip(array.iter().map(|&count| count.into())).filter(|&(_, count)| count > 0);
            filled.chain(listed).map(move |(column, count)| (column, number, count))
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn a_grid_equals_a_map_of_its_cells_however_sparse() {
        for seed in 0..60 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (rows, counters) = (1 << random.u32(0..16), 1 << random.u32(0..14));
            let (mut grid, mut expected) = (Grid::new(49), BTreeMap::new());
            for _ in 0..counters {
                let (column, row, count) = (random.u32(..60), random.u32(..rows), random.u64(1..9) << (seed % 4 * 10));
                grid.add(column, row, count);
                *expected.entry((row, column)).or_insert(0) += count;
            }
            grid.settle();
            let expected: Vec<Cell> = expected.into_iter().map(|((row, column), count)| (column, row, count)).collect();
            assert_eq!(grid.cells().collect::<Vec<_>>(), expected, "seed {seed}");
        }
    }

    #[test]
    fn an_overfull_grid_grows_coarser_and_keeps_its_total() {
        let mut grid = Grid::new(180);
        for _ in 0..2 {
            (0..2000).for_each(|row| (0..PAGE_COLUMNS).for_each(|column| grid.add(column, row, 1)));
        }
        grid.settle();
        assert_eq!((grid.coarseness(), grid.len(), grid.total()), (1, 256_000, 2_048_000));
        assert!(grid.cells().all(|(_, _, count)| count == 8));
    }
}
