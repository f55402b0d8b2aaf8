//! Writes a page grid as JSON. A busy map is little else, and a general serializer would take most of its time.
//!
//! Each piece of a cell's text is looked up as a word of 8 bytes and copied whole, and the position then advances by
//! the piece's true length. An empty cell is written too and not advanced over, so the loop has no branch to guess.

use std::sync::LazyLock;

use heatlog_model::index::{CELL_PIXELS, PAGE_COLUMNS};

use crate::sums::{Cell, Grid};

/// `[4092,262140,18446744073709551615],` and room for the last word to overhang.
const MOST_BYTES_A_CELL: usize = 48;
const USUAL_BYTES_A_CELL: usize = 15;

/// Up to 7 bytes of text, with their number in the last byte.
#[derive(Clone, Copy)]
struct Word(u64);

impl Word {
    #[inline]
    fn new(before: &str, mut number: u32, after: &str) -> Word {
        // The text is built from its end.
        let (mut text, mut length) = (0, 0);
        let mut prepend = |byte: u8| (text, length) = (text << 8 | u64::from(byte), length + 1);
        after.bytes().rev().for_each(&mut prepend);
        loop {
            prepend(b'0' + (number % 10) as u8);
            number /= 10;
            if number == 0 {
                break;
            }
        }
        before.bytes().rev().for_each(prepend);
        Word(text | length << 56)
    }

    /// Gives the position after the word.
    #[inline(always)]
    fn put(self, text: &mut [u8; MOST_BYTES_A_CELL], at: usize) -> usize {
        text[at..at + 8].copy_from_slice(&self.0.to_le_bytes());
        // The mask changes nothing, but spares the next word its bounds check.
        at + (self.0 >> 56 & 7) as usize
    }
}

static COUNTS: LazyLock<Vec<Word>> = LazyLock::new(|| (0..1000).map(|count| Word::new("", count, "],")).collect());

/// The side of the grid's cells, in pixels.
pub(super) fn cell_pixels(grid: &Grid) -> u32 {
    CELL_PIXELS << grid.coarseness()
}

fn centre(grid: &Grid, column_or_row: u32) -> u32 {
    column_or_row * cell_pixels(grid) + cell_pixels(grid) / 2
}

/// Each cell by its centre, in pixels.
pub(super) fn in_pixels(grid: &Grid) -> impl Iterator<Item = Cell> {
    grid.cells().map(|(column, row, count)| (centre(grid, column), centre(grid, row), count))
}

/// Appends [`in_pixels`] as a JSON array.
pub(super) fn write_json(grid: &Grid, json: &mut Vec<u8>) {
    let x_word = |column: u32| Word::new("[", centre(grid, column), ",");
    let (mut x_words, counts) = (Vec::new(), &COUNTS[..]);
    let mut line = [0; PAGE_COLUMNS as usize * MOST_BYTES_A_CELL];
    json.reserve(grid.most_cells() * USUAL_BYTES_A_CELL + 64);
    json.push(b'[');
    for row in grid.rows() {
        let y = Word::new("", centre(grid, row.number), ",");
        x_words.extend((x_words.len()..row.array.len()).map(|column| x_word(column as u32)));
        let mut end = write_array(&mut line, &x_words, y, row.array, counts);
        for (column, count) in row.listed() {
            end += write_cell(&mut line[end..], x_word(column), y, count, counts);
        }
        json.extend_from_slice(&line[..end]);
    }
    json.pop_if(|last| *last == b',');
    json.push(b']');
}

/// Gives the length of the text. Kept apart so that the loop has the registers to itself.
#[inline(never)]
fn write_array(line: &mut [u8], x_words: &[Word], y: Word, array: &[u32], counts: &[Word]) -> usize {
    x_words
        .iter()
        .zip(array)
        .fold(0, |end, (&x, &count)| end + write_cell(&mut line[end..], x, y, count.into(), counts))
}

/// Gives the length of the cell's text, which is 0 for an empty one.
#[inline(always)]
fn write_cell(line: &mut [u8], x: Word, y: Word, count: u64, counts: &[Word]) -> usize {
    let text = line.first_chunk_mut().expect("a line has room for every column");
    let after_x = x.put(text, 0);
    let after_y = y.put(text, after_x);
    match counts.get(count as usize) {
        Some(word) => word.put(text, after_y) * usize::from(count != 0),
        None => write_large_count(text, after_y, count),
    }
}

#[cold]
fn write_large_count(text: &mut [u8], at: usize, count: u64) -> usize {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(count).as_bytes();
    let end = at + digits.len();
    text[at..end].copy_from_slice(digits);
    text[end..end + 2].copy_from_slice(b"],");
    end + 2
}

#[cfg(test)]
mod tests {
    use heatlog_model::index::PAGE_ROWS;

    use super::*;

    #[test]
    fn the_text_is_what_a_serializer_writes() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut grids: [Grid; 3] = std::array::from_fn(|_| Grid::new(180));
        for _ in 0..5000 {
            grids[1].add(random.u32(..200), random.u32(..40), 1 << random.u32(..12));
        }
        (0..PAGE_COLUMNS).for_each(|column| grids[2].add(column, PAGE_ROWS - 1, u64::MAX));
        for mut grid in grids {
            grid.settle();
            let mut json = Vec::new();
            write_json(&grid, &mut json);
            let expected = serde_json::to_string(&in_pixels(&grid).collect::<Vec<_>>()).unwrap();
            assert_eq!(String::from_utf8(json).unwrap(), expected);
        }
    }
}
