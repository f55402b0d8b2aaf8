//! The limits on a beacon's single values. Each function gives the value as the journal holds it, or names the fault.
//!
//! Limits on text apply after scrubbing.

use std::borrow::Cow;

use super::BadBeacon;
use crate::Scrubber;

/// Of clicks, of rests and of attention spans, in one beacon.
pub const MAX_LIST_LENGTH: usize = 200;
const MAX_URL_BYTES: usize = 2048;
/// Tracking parameters may take a URL far past the limit that holds once they are gone.
const MAX_UNSCRUBBED_URL_BYTES: usize = 8192;
const MAX_ELEMENT_BYTES: usize = 256;
const MAX_NAME_CHARACTERS: usize = 100;
const MAX_VARIANT_CHARACTERS: usize = 40;
/// No browser lays out a larger page.
const MAX_PIXELS: f64 = 33_554_432.0;

pub(super) type Result<T> = std::result::Result<T, BadBeacon>;

pub fn url<'a>(scrubber: &Scrubber, url: &'a str) -> Result<Cow<'a, str>> {
    within("url", url.len(), MAX_UNSCRUBBED_URL_BYTES, "bytes")?;
    let url = scrubber.url(url).ok_or(BadBeacon::Invalid { field: "url", expected: "an http or https URL" })?;
    within("url", url.len(), MAX_URL_BYTES, "bytes")?;
    let host = Scrubber::host_of(&url);
    if scrubber.accepts_host(host) { Ok(url) } else { Err(BadBeacon::WrongHost(host.to_owned())) }
}

pub fn element<'a>(scrubber: &Scrubber, key: &'a str) -> Result<Cow<'a, str>> {
    let key = scrubber.text(key);
    within("an element's key", key.len(), MAX_ELEMENT_BYTES, "bytes").map(|()| key)
}

pub fn page_name<'a>(scrubber: &Scrubber, name: &'a str) -> Result<Cow<'a, str>> {
    let name = scrubber.text(name);
    within("a page's name", name.chars().count(), MAX_NAME_CHARACTERS, "characters").map(|()| name)
}

pub fn variant<'a>(scrubber: &Scrubber, label: &'a str) -> Result<Cow<'a, str>> {
    let label = scrubber.text(label);
    within("variant", label.chars().count(), MAX_VARIANT_CHARACTERS, "characters").map(|()| label)
}

pub fn length(field: &'static str, pixels: f64) -> Result<u32> {
    require((0.0..=MAX_PIXELS).contains(&pixels), field, "from 0 to 33,554,432 pixels").map(|()| pixels.round() as u32)
}

pub fn viewport_width(pixels: f64) -> Result<u32> {
    require(pixels >= 1.0, "the viewport's width", "at least 1 pixel")?;
    length("the viewport's width", pixels)
}

/// A right-to-left page reaches to the left of its corner.
pub fn coordinate(pixels: f64) -> Result<i32> {
    let is_near = pixels.abs() <= MAX_PIXELS;
    require(is_near, "x and y", "within 33,554,432 pixels of the page's corner").map(|()| pixels.round() as i32)
}

pub(super) fn require(holds: bool, field: &'static str, expected: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(BadBeacon::Invalid { field, expected }) }
}

pub(super) fn within(what: &'static str, size: usize, limit: usize, unit: &'static str) -> Result<()> {
    if size <= limit { Ok(()) } else { Err(BadBeacon::TooLarge { what, limit, unit }) }
}
