//! Writes a site's beacons as JSON Lines, in the form that senders use, with the view's start as `time`.
//!
//! It leaves out what the fold leaves out for good, repeats and undone imports, so importing it gives equal answers.

use std::io::Write;
use std::ops::RangeInclusive;

use anyhow::Result;
use heatlog_journal::{Extent, Journal};
use heatlog_model::{Beacon, Click, Day, Reaction, Source, Spot, Timestamp, Window, Zone};
use heatlog_store::Site;
use serde::Serialize;

use crate::cursor::Cursor;
use crate::history::partitions;

/// Writes the beacons of views that began on these days in the site's zone, and says how many. It blocks.
pub fn export(
    journal: &dyn Journal,
    extent: &Extent,
    site: &Site,
    days: RangeInclusive<Day>,
    output: &mut dyn Write,
) -> Result<u64> {
    let zone = Zone::named(&site.rules.timezone)?;
    let is_wanted = |beacon: &Beacon<'_>| {
        beacon.site == site.key.as_str()
            && !beacon.import.is_some_and(|import| site.rules.undone_imports.contains(&import))
            && Timestamp::SUPPORTED.contains(&beacon.started)
            && days.contains(&zone.day_of(beacon.started))
    };
    let mut written = 0;
    for (partition, range) in partitions(extent) {
        let (mut cursor, mut window) = (Cursor::new(journal, partition, range)?, Window::default());
        let mut outcome = Ok(());
        while outcome.is_ok()
            && cursor.read(|offset, beacon| {
                let previous_depth = window.admit(offset, beacon);
                if previous_depth.is_some() && outcome.is_ok() && is_wanted(beacon) {
                    outcome = write_beacon(&Beacon { previous_depth, ..beacon.clone() }, output);
                    written += 1;
                }
            })?
        {}
        outcome?;
    }
    Ok(written)
}

/// One line of an export.
pub fn write_beacon(beacon: &Beacon<'_>, output: &mut dyn Write) -> Result<()> {
    let line = Line {
        time: jiff::Timestamp::from_millisecond(beacon.started.0)?,
        site: beacon.site.split('#').next().unwrap_or_default(),
        url: &beacon.url,
        name: &beacon.name,
        view: &beacon.view,
        seq: beacon.seq,
        viewport: [beacon.viewport.width, beacon.viewport.height],
        page: [beacon.page.width, beacon.page.height],
        depth: beacon.depth,
        prev: beacon.previous_depth.unwrap_or(0),
        variant: &beacon.variant,
        source: beacon.source,
        clicks: beacon.clicks.iter().map(LineClick::from).collect(),
        rests: beacon.rests.iter().map(LineSpot::from).collect(),
        attention: beacon.attention.iter().map(|span| [span.top, span.bottom, span.millis]).collect(),
    };
    let mut json = serde_json::to_vec(&line)?;
    json.push(b'\n');
    Ok(output.write_all(&json)?)
}

#[derive(Serialize)]
struct Line<'a> {
    time: jiff::Timestamp,
    site: &'a str,
    url: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    name: &'a str,
    view: &'a str,
    seq: u32,
    viewport: [u32; 2],
    page: [u32; 2],
    depth: u32,
    prev: u32,
    #[serde(skip_serializing_if = "str::is_empty")]
    variant: &'a str,
    #[serde(skip_serializing_if = "is_default")]
    source: Source,
    clicks: Vec<LineClick<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rests: Vec<LineSpot<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    attention: Vec<[u32; 3]>,
}

#[derive(Serialize)]
struct LineClick<'a> {
    t: u32,
    #[serde(flatten)]
    spot: LineSpot<'a>,
    first: u8,
    again: u32,
    #[serde(skip_serializing_if = "is_default")]
    by: usize,
    #[serde(skip_serializing_if = "is_default")]
    react: Option<i64>,
    #[serde(skip_serializing_if = "is_default")]
    text: u8,
    #[serde(skip_serializing_if = "is_default")]
    error: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    late: u8,
}

#[derive(Serialize)]
struct LineSpot<'a> {
    x: i32,
    y: i32,
    #[serde(skip_serializing_if = "str::is_empty")]
    el: &'a str,
    #[serde(skip_serializing_if = "is_default")]
    at: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "is_default")]
    fixed: u8,
}

impl<'a> From<&'a Click<'_>> for LineClick<'a> {
    fn from(click: &'a Click<'_>) -> Self {
        LineClick {
            t: click.t,
            spot: LineSpot::from(&click.spot),
            first: click.first.into(),
            again: click.again,
            by: click.input as usize,
            react: match click.reaction {
                Reaction::Unknown => None,
                Reaction::Never => Some(-1),
                Reaction::AfterMillis(millis) => Some(millis.into()),
            },
            text: click.text.into(),
            error: click.error_after,
            late: click.late.into(),
        }
    }
}

impl<'a> From<&'a Spot<'_>> for LineSpot<'a> {
    fn from(spot: &'a Spot<'_>) -> Self {
        let at = (!spot.element.is_empty()).then(|| spot.at.map(|thousandths| f64::from(thousandths) / 1000.0));
        LineSpot { x: spot.x, y: spot.y, el: &spot.element, at, fixed: spot.fixed.into() }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
