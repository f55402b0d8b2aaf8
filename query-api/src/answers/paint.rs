//! Paints heat and encodes it. The palette is plasma, which rises in lightness throughout and so reads without hue.

use heatlog_model::index::{CELL_PIXELS, PAGE_ROWS};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};

use crate::error::{ApiError, Result};
use crate::sums::Cell;

/// A desktop page of 22,000 px fits. A larger image is scaled down whole.
const MAX_IMAGE_PIXELS: u64 = 32_000_000;
/// A bell whose standard deviation is 10 px, sampled once a cell.
const BELL: [f32; 7] = [0.056, 0.278, 0.726, 1.0, 0.726, 0.278, 0.056];
/// How far a point's heat reaches.
pub(super) const SPREAD_PIXELS: u32 = (BELL.len() as u32 / 2 + 1) * CELL_PIXELS;
const MOST_OPACITY: f32 = 215.0;

/// Levels from 0 to 1, one for each cell of a page. With one column, each level fills its row.
pub(super) struct Heat {
    width: u32,
    height: u32,
    columns: usize,
    levels: Vec<f32>,
    /// The level from which on the heat is as opaque as it gets.
    solid_from: f32,
}

impl Heat {
    fn blank(width: u32, height: u32, columns: usize, solid_from: f32) -> Heat {
        let height = height.clamp(1, PAGE_ROWS * CELL_PIXELS);
        let levels = vec![0.0; columns * height.div_ceil(CELL_PIXELS) as usize];
        Heat { width, height, columns, levels, solid_from }
    }

    pub fn of_rows(width: u32, height: u32, rows: &[u64], peak: u64) -> Heat {
        let mut heat = Heat::blank(width, height, 1, 0.01);
        heat.levels.iter_mut().zip(rows).for_each(|(level, &value)| *level = value as f32 / peak.max(1) as f32);
        heat
    }

    /// Points are in pixels. One past the right edge is drawn at that edge.
    pub fn of_points(width: u32, height: u32, points: impl Iterator<Item = Cell>) -> Heat {
        let mut heat = Heat::blank(width, height, width.div_ceil(CELL_PIXELS) as usize, 0.25);
        let (columns, rows, half) = (heat.columns, heat.levels.len() / heat.columns, BELL.len() / 2);
        let around = |middle: usize, length: usize| {
            let places = middle.saturating_sub(half)..length.min(middle + half + 1);
            places.map(move |place| (place, BELL[place + half - middle]))
        };
        for (x, y, count) in points {
            let (column, row) = (((x / CELL_PIXELS) as usize).min(columns - 1), (y / CELL_PIXELS) as usize);
            for (row, row_weight) in around(row, rows) {
                for (column, weight) in around(column, columns) {
                    heat.levels[row * columns + column] += count as f32 * row_weight * weight;
                }
            }
        }
        // On a square-root scale, one busy button does not wash out the rest of the page.
        let peak = heat.levels.iter().copied().fold(1.0, f32::max);
        heat.levels.iter_mut().for_each(|level| *level = (*level / peak).sqrt());
        heat
    }

    pub fn png(&self) -> Result<Vec<u8>> {
        self.png_within(MAX_IMAGE_PIXELS)
    }

    fn png_within(&self, most_pixels: u64) -> Result<Vec<u8>> {
        let area = u64::from(self.width) * u64::from(self.height);
        let shrink = (area as f64 / most_pixels as f64).sqrt().ceil() as u32;
        let (width, height) = (self.width.div_ceil(shrink), self.height.div_ceil(shrink));
        let mut png = Vec::new();
        PngEncoder::new_with_quality(&mut png, CompressionType::Fast, FilterType::Up)
            .write_image(self.pixels(width, height, shrink).as_flattened(), width, height, ExtendedColorType::Rgba8)
            .map_err(ApiError::internal)?;
        Ok(png)
    }

    fn pixels(&self, width: u32, height: u32, shrink: u32) -> Vec<[u8; 4]> {
        let palette = self.palette();
        let rows = self.levels.len() / self.columns;
        let across: Vec<_> = (0..width).map(|x| between_cells(x * shrink, self.columns)).collect();
        let mut pixels = vec![[0; 4]; width as usize * height as usize];
        let mut line = vec![0.0; self.columns];
        for (y, pixels) in (0..).zip(pixels.chunks_mut(width as usize)) {
            let (above, below, share) = between_cells(y * shrink, rows);
            let [above, below] = [above, below].map(|row| &self.levels[row * self.columns..][..self.columns]);
            line.iter_mut()
                .zip(above.iter().zip(below))
                .for_each(|(level, (a, b))| *level = mix(*a, *b, share) * 255.0);
            if line.iter().all(|&level| level == 0.0) {
                continue;
            }
            for (pixel, &(left, right, share)) in pixels.iter_mut().zip(&across) {
                *pixel = palette[usize::from(mix(line[left], line[right], share) as u8)];
            }
        }
        pixels
    }

    fn palette(&self) -> [[u8; 4]; 256] {
        let mut palette = [[0; 4]; 256];
        for (step, colour) in palette.iter_mut().enumerate().skip(1) {
            let (red, green, blue) = colorous::PLASMA.eval_rational(step, 256).into_tuple();
            let solidity = (step as f32 / 255.0 / self.solid_from).min(1.0);
            *colour = [red, green, blue, (solidity * MOST_OPACITY) as u8];
        }
        palette
    }
}

/// The two cells whose centres a pixel lies between, and its share of the way from the first.
fn between_cells(pixel: u32, cells: usize) -> (usize, usize, f32) {
    let place = ((pixel as f32 + 0.5) / CELL_PIXELS as f32 - 0.5).clamp(0.0, (cells - 1) as f32);
    (place as usize, (place as usize + 1).min(cells - 1), place.fract())
}

fn mix(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn too_large_an_image_is_scaled_down_and_keeps_its_last_row() {
        let heat = Heat::of_points(390, 3000, [(204, 2996, 1)].into_iter());
        let image = image::load_from_memory(&heat.png_within(200_000).unwrap()).unwrap().into_rgba8();
        assert_eq!(image.dimensions(), (130, 1000));
        assert_eq!([image.get_pixel(68, 999)[3], image.get_pixel(68, 980)[3]], [MOST_OPACITY as u8, 0]);
    }
}
