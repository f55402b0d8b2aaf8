//! Reads numbers as spreadsheets of any country write them, and refuses those that could be read in two ways.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, bail};
use serde::Serialize;

use super::mapping::words;

words! {
    /// What stands before a number's fraction.
    DecimalMark {
        Point = "point",
        Comma = "comma",
    }
}

/// What is known about the way in which a number was written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Notation {
    /// A point is a decimal point.
    Json,
    /// `1.250` has a fraction.
    #[default]
    Typed,
    /// `1.250` may well be a thousand and more.
    Continental,
}

pub(super) fn parse(text: &str, notation: Notation, given: Option<DecimalMark>) -> Result<f64> {
    if let Ok(whole) = text.parse::<i32>() {
        return Ok(whole.into());
    }
    let given = if notation == Notation::Json { Some(DecimalMark::Point) } else { given };
    let [with_point, with_comma] = [DecimalMark::Point, DecimalMark::Comma]
        .map(|mark| read(text, mark).filter(|_| given.is_none_or(|given| given == mark)));
    match (with_point, with_comma) {
        (Some(number), None) | (None, Some(number)) => Ok(number),
        (Some(one), Some(other)) if one == other => Ok(one),
        // `702.125` is a position with three decimals, not a page of 700,000 pixels.
        (Some(number), Some(other)) if number < other && (notation == Notation::Typed || number >= 100.0) => Ok(number),
        (Some(one), Some(other)) => bail!("it could be {one} or {other}: give --decimal point or --decimal comma"),
        (None, None) => bail!("it is not a number"),
    }
}

/// Any other mark must stand between groups of three digits.
fn read(text: &str, mark: DecimalMark) -> Option<f64> {
    let (decimal, grouping) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) = text.split_once(decimal).unwrap_or((text, ""));
    let (sign, whole) = whole.strip_prefix('-').map_or(("", whole), |whole| ("-", whole));
    let groups: Vec<&str> = whole.split([grouping, ' ', '\u{a0}', '\u{202f}', '\'']).collect();
    let starts_well = (1..=3).contains(&groups[0].len()) && !groups[0].starts_with('0');
    if groups.len() > 1 && !(starts_well && groups[1..].iter().all(|group| group.len() == 3)) {
        return None;
    }
    let point = if fraction.is_empty() { "" } else { "." };
    [sign, &groups.concat(), point, fraction].concat().parse().ok().filter(|number: &f64| number.is_finite())
}
