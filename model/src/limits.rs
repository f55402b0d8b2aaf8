//! The bounds on a beacon's values, which ingest and import both hold to.

/// After scrubbing.
pub const MAX_URL_BYTES: usize = 2048;
/// Tracking parameters may take a URL far past the limit that holds once they are gone.
pub const MAX_UNSCRUBBED_URL_BYTES: usize = 8192;
pub const MAX_ELEMENT_BYTES: usize = 256;
pub const MAX_NAME_CHARACTERS: usize = 100;
pub const MAX_VARIANT_CHARACTERS: usize = 40;
/// Of clicks, of rests and of attention spans, in one beacon.
pub const MAX_LIST_LENGTH: usize = 200;
/// No browser lays out a larger page.
pub const MAX_PIXELS: f64 = 33_554_432.0;

/// A position inside an element, from 0 to 1, as [`Spot::at`](crate::Spot::at) holds it.
pub fn thousandths(fraction: f64) -> u16 {
    (fraction.clamp(0.0, 1.0) * 1000.0).round() as u16
}
