//! Reads times in their usual spellings. Where day and month could be swapped, it asks and never guesses.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow, bail, ensure};
use heatlog_model::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{Offset, TimeZone};
use regex::Regex;
use serde::Serialize;

use super::mapping::words;

words! {
    /// How to read `01/02/2026`.
    DateOrder {
        DayFirst = "day-first",
        MonthFirst = "month-first",
    }
}

const NOT_A_TIME: &str = "it is not a time: write it as 2026-11-03T14:07:21Z, or as seconds or milliseconds since 1970";

static SPELLED_OUT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?xi-u) ^ (?: (?:mon|tue|wed|thu|fri|sat|sun)[a-z]* ,?\ )?
        (?<first> \w+ ) [-/.,\ ]+ (?<second> \w+? ) [-/.,\ ]+ (?<third> \d+ )
        (?: (?: T | ,?\ (?:at\ )? ) (?<hour> \d\d? ) : (?<minute> \d\d ) (?: : (?<seconds> \d\d (?:[.,]\d+)? ) )? \ ? (?<half> [ap]m )? )?
        \ ? (?<utc> Z | UTC | GMT )? (?: (?<sign> [+-] ) (?<offset_hours> \d\d? ) :? (?<offset_minutes> \d\d )? )? (?: \ \( [\w\ ]+ \) )? $";
    Regex::new(pattern).expect("a test compiles it")
});

pub(super) struct Times {
    pub zone: TimeZone,
    pub given_order: Option<DateOrder>,
    /// The order that earlier dates could only have had.
    pub shown_order: Option<DateOrder>,
}

impl Times {
    pub(super) fn parse(&mut self, text: &str) -> Result<Timestamp> {
        let time = match text.parse::<f64>() {
            // Eight digits are a date with no dashes.
            Ok(number) if text.len() != 8 || text.contains('.') => since_epoch(text, number)?,
            _ => Timestamp(self.parse_calendar(text)?.as_millisecond()),
        };
        ensure!(Timestamp::SUPPORTED.contains(&time), "it is not within the years 1990 to 2099");
        Ok(time)
    }

    fn parse_calendar(&mut self, text: &str) -> Result<jiff::Timestamp> {
        if let Ok(instant) = text.parse() {
            return Ok(instant);
        }
        if let Some(local) = text.parse::<DateTime>().ok().filter(|_| !text.contains('[')) {
            return Ok(self.zone.to_timestamp(local)?);
        }
        let text = text.replace(['\u{a0}', '\u{202f}'], " ");
        let parts = SPELLED_OUT.captures(&text).context(NOT_A_TIME)?;
        let part = |name: &str| parts.name(name).map(|part| part.as_str());
        let number = |name: &str| part(name).map_or(Ok(0), str::parse::<i8>);
        let has_dots = text[parts.name("first").map_or(0, |first| first.end())..].starts_with('.');
        let date = self.date([&parts["first"], &parts["second"], &parts["third"]], has_dots)?;

        let hour = match (number("hour")?, part("half")) {
            (hour @ 1..=12, Some(half)) => hour % 12 + if half.eq_ignore_ascii_case("pm") { 12 } else { 0 },
            (hour, None) => hour,
            _ => bail!(NOT_A_TIME),
        };
        let millis = (part("seconds").unwrap_or("0").replace(',', ".").parse::<f64>()? * 1000.0 + 1e-6) as i32;
        let local =
            date.to_datetime(Time::new(hour, number("minute")?, (millis / 1000) as i8, millis % 1000 * 1_000_000)?);
        if part("utc").or(part("sign")).is_none() {
            return Ok(self.zone.to_timestamp(local)?);
        }
        let seconds = i32::from(number("offset_hours")?) * 3600 + i32::from(number("offset_minutes")?) * 60;
        Ok(Offset::from_seconds(if part("sign") == Some("-") { -seconds } else { seconds })?.to_timestamp(local)?)
    }

    fn date(&mut self, [first, second, third]: [&str; 3], has_dots: bool) -> Result<Date> {
        let number = |text: &str| text.parse::<i16>().map_err(|_| anyhow!(NOT_A_TIME));
        let (year, month, day) = match (month_named(first), month_named(second)) {
            (None, month) if first.len() == 4 => (first, month.map_or_else(|| number(second), Ok)?, third),
            (Some(month), _) => (third, month, second),
            (_, Some(month)) => (third, month, first),
            _ => match self.order(number(first)?, number(second)?, has_dots)? {
                DateOrder::DayFirst => (third, number(second)?, first),
                DateOrder::MonthFirst => (third, number(first)?, second),
            },
        };
        let is_short = year.len() <= 2;
        ensure!(
            !is_short || self.given_order.is_some(),
            "its year has two digits: give --date-order to read the last number as the year"
        );
        let year = number(year)? + if is_short { 2000 } else { 0 };
        Date::new(year, i8::try_from(month)?, i8::try_from(number(day)?)?).context("there is no such date")
    }

    fn order(&mut self, first: i16, second: i16, has_dots: bool) -> Result<DateOrder> {
        let shown = match (self.given_order, first, second) {
            (Some(given), ..) => return Ok(given),
            _ if first == second => return Ok(DateOrder::DayFirst),
            // Nobody writes the month first between dots.
            _ if first > 12 || has_dots => DateOrder::DayFirst,
            _ if second > 12 => DateOrder::MonthFirst,
            _ => bail!("day and month could be swapped: give --date-order day-first or --date-order month-first"),
        };
        let earlier = *self.shown_order.get_or_insert(shown);
        ensure!(earlier == shown, "it is {shown}, and an earlier date is {earlier}");
        Ok(shown)
    }
}

fn month_named(word: &str) -> Option<i16> {
    let months = "january february march april may june july august september october november december";
    let word = word.to_ascii_lowercase();
    months.split(' ').zip(1..).find(|(month, _)| word.len() >= 3 && month.starts_with(&word)).map(|(_, number)| number)
}

/// The supported years span less than a factor of 1,000, so the size of a number tells its unit.
fn since_epoch(text: &str, number: f64) -> Result<Timestamp> {
    let is_rounded = text.find(['e', 'E']).is_some_and(|digits| digits < 11);
    ensure!(!is_rounded, "a spreadsheet has rounded it: format the column as a whole number");
    let in_millis =
        [number * 1000.0, number, number / 1000.0, number / 1_000_000.0].map(|millis| Timestamp(millis.round() as i64));
    match in_millis.into_iter().find(|time| Timestamp::SUPPORTED.contains(time)) {
        Some(time) => Ok(time),
        None if (32_874.0..73_051.0).contains(&number) => {
            bail!("it may be a spreadsheet's day number: format the column as a date and time")
        }
        None => bail!(NOT_A_TIME),
    }
}
