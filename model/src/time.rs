//! Instants, calendar days and months, and the frozen time zone that maps one to the other.

use std::fmt;
use std::str::FromStr;
use std::time::{Duration, SystemTime};

use jiff::civil::{Date, date};
use jiff::{SignedDuration, tz::TimeZone};
use serde::{Deserialize, Serialize};

const MILLIS_PER_DAY: i64 = 86_400_000;
const EPOCH: Date = date(1970, 1, 1);

/// Milliseconds since the Unix epoch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Timestamp(pub i64);

impl Timestamp {
    /// The instants that a beacon may carry: the years 1990 to 2099, which a [`Zone`] covers.
    pub const SUPPORTED: std::ops::Range<Timestamp> = Timestamp(631_152_000_000)..Timestamp(4_102_444_800_000);

    /// The time from `earlier` to this instant, or zero if `earlier` is later.
    pub fn since(self, earlier: Timestamp) -> Duration {
        Duration::from_millis(self.0.saturating_sub(earlier.0).max(0) as u64)
    }
}

impl From<SystemTime> for Timestamp {
    fn from(time: SystemTime) -> Self {
        Timestamp(time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_millis() as i64)
    }
}

/// A calendar day in a site's time zone. It reads and prints as `YYYY-MM-DD`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Day(pub Date);

impl Day {
    pub fn month(self) -> Month {
        Month(i32::from(self.0.year()) * 12 + i32::from(self.0.month()) - 1)
    }

    /// The day of the month, from 1.
    pub fn number(self) -> u8 {
        self.0.day() as u8
    }

    /// The day `days` later, or earlier if negative.
    pub fn plus(self, days: i64) -> Day {
        Day(self.0.saturating_add(SignedDuration::from_hours(days.saturating_mul(24).clamp(-1 << 32, 1 << 32))))
    }

    pub fn days_since(self, earlier: Day) -> i64 {
        self.0.duration_since(earlier.0).as_hours() / 24
    }
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Day {
    type Err = jiff::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Date::strptime("%Y-%m-%d", text).map(Day)
    }
}

/// A calendar month, counted from January of year 0. It prints as `YYYY-MM`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Month(pub i32);

impl Month {
    pub fn next(self) -> Month {
        Month(self.0 + 1)
    }

    /// This month and each later one up to and including `last`.
    pub fn through(self, last: Month) -> impl Iterator<Item = Month> + Clone {
        (self.0..=last.0).map(Month)
    }

    /// The day with this number, if the month has one.
    pub fn day(self, number: u8) -> Option<Day> {
        let year = i16::try_from(self.0.div_euclid(12)).ok()?;
        Date::new(year, self.0.rem_euclid(12) as i8 + 1, number as i8).ok().map(Day)
    }

    pub fn days(self) -> DaySet {
        self.days_that(|_| true)
    }

    /// This month's days that lie in the inclusive range.
    pub fn days_within(self, from: Day, to: Day) -> DaySet {
        self.days_that(|day| from <= day && day <= to)
    }

    fn days_that(self, are_wanted: impl Fn(Day) -> bool) -> DaySet {
        (1..=31).filter(|&number| self.day(number).is_some_and(&are_wanted)).collect()
    }
}

impl fmt::Display for Month {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04}-{:02}", self.0.div_euclid(12), self.0.rem_euclid(12) + 1)
    }
}

impl FromStr for Month {
    type Err = jiff::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        format!("{text}-01").parse().map(Day::month)
    }
}

/// Days of one month, by number. Number 0 stands for a month total, which no longer knows its days.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DaySet(pub u32);

impl DaySet {
    pub const NONE: DaySet = DaySet(0);
    pub const ALL: DaySet = DaySet(u32::MAX);
    pub const MONTH_TOTAL: DaySet = DaySet(1);

    pub fn only(number: u8) -> DaySet {
        DaySet(1 << number)
    }

    pub fn contains(self, number: u8) -> bool {
        self.0 >> number & 1 == 1
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn with(self, other: DaySet) -> DaySet {
        DaySet(self.0 | other.0)
    }

    pub fn without(self, other: DaySet) -> DaySet {
        DaySet(self.0 & !other.0)
    }

    pub fn within(self, other: DaySet) -> DaySet {
        DaySet(self.0 & other.0)
    }

    pub fn iter(self) -> impl Iterator<Item = u8> {
        (0..32).filter(move |&number| self.contains(number))
    }
}

impl FromIterator<u8> for DaySet {
    fn from_iter<I: IntoIterator<Item = u8>>(numbers: I) -> Self {
        numbers.into_iter().map(DaySet::only).fold(DaySet::NONE, DaySet::with)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("unknown time zone {0:?}: use an IANA name such as Europe/Paris or UTC")]
pub struct UnknownZone(String);

/// A time zone's offsets, copied out of the zone database so that a later database cannot change a fold.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Zone {
    initial_seconds: i32,
    /// The instant of each change, and the offset in seconds from then on.
    transitions: Vec<(Timestamp, i32)>,
}

impl Zone {
    pub fn named(name: &str) -> Result<Zone, UnknownZone> {
        let zone = TimeZone::get(name).ok().filter(|zone| !zone.is_unknown());
        let zone = zone.ok_or_else(|| UnknownZone(name.to_owned()))?;
        let start = jiff::Timestamp::constant(Timestamp::SUPPORTED.start.0 / 1000, 0);
        let transitions = zone
            .following(start)
            .map(|change| (Timestamp(change.timestamp().as_millisecond()), change.offset().seconds()))
            .take_while(|(at, _)| Timestamp::SUPPORTED.contains(at))
            .collect();
        Ok(Zone { initial_seconds: zone.to_offset(start).seconds(), transitions })
    }

    /// The first instant of a day.
    pub fn start_of(&self, day: Day) -> Timestamp {
        // Every offset in use is a whole number of minutes, and less than a day.
        let eve = (day.days_since(Day(EPOCH)) - 1) * MILLIS_PER_DAY;
        let mut minutes = (0..).map(|minute| Timestamp(eve + minute * 60_000));
        minutes.find(|&instant| self.day_of(instant) >= day).expect("days only pass")
    }

    pub fn day_of(&self, instant: Timestamp) -> Day {
        Day(EPOCH).plus(self.day_number(instant))
    }

    /// The days since 1970. This is much less work than a date.
    #[inline]
    pub(crate) fn day_number(&self, instant: Timestamp) -> i64 {
        let passed = self.transitions.partition_point(|&(at, _)| at <= instant);
        let seconds = passed.checked_sub(1).map_or(self.initial_seconds, |last| self.transitions[last].1);
        instant.0.saturating_add(i64::from(seconds) * 1000).div_euclid(MILLIS_PER_DAY)
    }
}
