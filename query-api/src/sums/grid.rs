//! Sums cells in memory that follows the size of the answer: a plain array for the rows that are busy enough to fill
//! one, and a sorted list for the rest. A sum with more than [`MAX_CELLS`] gives up detail, and never a count.

use heatlog_model::index::PAGE_COLUMNS;

pub(crate) const MAX_CELLS: usize = 500_000;
/// The array may have this many cells for each counter added. Past that, sorting is quicker than clearing and reading it.
const CELLS_PER_COUNTER: usize = 24;
const FEWEST_TO_SETTLE: usize = 512;

/// Column, row and count.
pub(crate) type Cell = (u32, u32, u64);

pub(crate) struct Grid {
    /// The width of the array. Cells further right are listed.
    columns: u32,
    array: Vec<u64>,
    /// By `row * PAGE_COLUMNS + column`.
    list: Vec<(u32, u64)>,
    settle_at: usize,
    added: usize,
    /// Cells are `2^coarseness` times as wide and tall as those that were added.
    coarseness: u32,
}

/// One row: the array's cells from column 0 on, zeros included, and then the listed ones.
pub(crate) struct Row<'a> {
    pub number: u32,
    pub array: &'a [u64],
    list: &'a [(u32, u64)],
}

impl Row<'_> {
    pub fn listed(&self) -> impl Iterator<Item = (u32, u64)> {
        self.list.iter().map(|&(place, count)| (place % PAGE_COLUMNS, count))
    }
}

impl Grid {
    pub fn new(columns: u32) -> Grid {
        Grid { columns, array: Vec::new(), list: Vec::new(), settle_at: FEWEST_TO_SETTLE, added: 0, coarseness: 0 }
    }

    #[inline]
    pub fn add(&mut self, column: u32, row: u32, count: u64) {
        self.added += 1;
        let (column, row) = (column >> self.coarseness, row >> self.coarseness);
        match self.array.get_mut((row * self.columns + column) as usize) {
            Some(cell) if column < self.columns => *cell += count,
            _ => self.add_outside_array(column, row, count),
        }
    }

    #[inline(never)]
    fn add_outside_array(&mut self, column: u32, row: u32, count: u64) {
        let needed = ((row + 1) * self.columns) as usize;
        if column < self.columns && needed <= (self.added * CELLS_PER_COUNTER).min(4 * MAX_CELLS) {
            self.array.resize(needed, 0);
            self.array[(row * self.columns + column) as usize] += count;
            return;
        }
        self.list.push((row * PAGE_COLUMNS + column, count));
        if self.list.len() >= self.settle_at {
            self.settle();
        }
    }

    /// Leaves each cell in one place, and at most [`MAX_CELLS`] of them. Call it before reading.
    pub fn settle(&mut self) {
        self.list.retain(|&(place, count)| {
            let (column, row) = (place % PAGE_COLUMNS, place / PAGE_COLUMNS);
            let cell = self.array.get_mut((row * self.columns + column) as usize).filter(|_| column < self.columns);
            cell.map(|cell| *cell += count).is_none()
        });
        self.list.sort_by_key(|&(place, _)| place);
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

    pub fn coarseness(&self) -> u32 {
        self.coarseness
    }

    /// No fewer than the cells that have a count.
    pub fn most_cells(&self) -> usize {
        self.added.min(self.array.len() + self.list.len())
    }

    fn len(&self) -> usize {
        self.array.iter().filter(|&&count| count > 0).count() + self.list.len()
    }

    pub fn total(&self) -> u64 {
        self.array.iter().sum::<u64>() + self.list.iter().map(|&(_, count)| count).sum::<u64>()
    }

    /// From the top down.
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let mut arrays = (0..).zip(self.array.chunks(self.columns as usize));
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
            let filled = (0..).zip(array.iter().copied()).filter(|&(_, count)| count > 0);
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
                let (column, row, count) = (random.u32(..60), random.u32(..rows), random.u64(1..9));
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
