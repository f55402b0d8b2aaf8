//! The workloads: seeded streams of beacons, and what a correct fold of them must answer.
//!
//! Each day has a random stream of its own, so a workload cut to its first days is a prefix of the whole.

mod site;
mod truth;
mod views;
mod wire;

use std::ops::Range;

use clap::ValueEnum;
use heatlog_model::{Beacon, Day, Timestamp};
use jiff::civil::date;

pub use site::{SITE, Site};
pub use truth::{Cell, PageFacts, Totals, Truth};
pub use wire::{csv_rows, wire_json};

pub const DAYS: u32 = 120;
const FIRST_DAY: Day = Day(date(2026, 1, 1));
const FIRST_MILLISECOND: i64 = 1_767_225_600_000;
const DAY_MILLIS: i64 = 86_400_000;
const CLICKS_PER_VIEW: f64 = 33.9 / 17.4;
/// Raise this with every change to what is generated, so that no kept data is taken for it.
const REVISION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Shape {
    /// 17.4M views of 100,000 pages with Zipf traffic, one beacon a view
    Reference,
    /// 12,000 views of 20 pages
    Tiny,
    /// The reference's traffic, all on one page
    OnePage,
    /// A million pages, each seen once
    SeenOnce,
    /// The reference, with each view in three beacons that also carry attention and pointer rests
    Talkative,
}

#[derive(Clone, Copy, Debug)]
pub struct Workload {
    pub shape: Shape,
    /// Multiplies the traffic. The days and the pages stay, except where each page is seen once.
    pub scale: f64,
    pub seed: u64,
    /// How many of the [`DAYS`] are generated.
    pub days: u32,
}

impl Workload {
    /// Differs between any two workloads, and is fit for a folder.
    pub fn name(&self) -> String {
        let shape = self.shape.to_possible_value().expect("no shape is hidden");
        format!("{}-x{}-seed{}-{}d-r{REVISION}", shape.get_name(), self.scale, self.seed, self.days)
    }

    pub fn site(&self) -> Site {
        let pages = match self.shape {
            Shape::Reference | Shape::Talkative => 100_000,
            Shape::Tiny => 20,
            Shape::OnePage => 1,
            Shape::SeenOnce => self.all_views() as usize,
        };
        Site::new(pages, self.seed)
    }

    /// Passes on each beacon, in the order in which the views began.
    pub fn generate<'s, E>(&self, site: &'s Site, mut pass: impl FnMut(Beacon<'s>) -> Result<(), E>) -> Result<(), E> {
        for day in 0..self.days {
            let mut random = fastrand::Rng::with_seed(site::mix([self.seed, day.into()]));
            let views = share_of_day(self.all_views(), day);
            let clicks = share_of_day((self.all_views() as f64 * CLICKS_PER_VIEW).round() as u64, day);
            let mut clicks_left = clicks.end - clicks.start;
            for view in views.clone() {
                let page = if self.shape == Shape::SeenOnce { view as usize } else { site.pick_page(&mut random) };
                let clicks = views::click_count(&mut random, clicks_left, views.end - view);
                clicks_left -= clicks;
                let into_day = (view - views.start) as i64 * DAY_MILLIS / (views.end - views.start) as i64;
                let started = Timestamp(FIRST_MILLISECOND + i64::from(day) * DAY_MILLIS + into_day);
                let beacon = views::view(&mut random, site, page, started, clicks);
                if self.shape == Shape::Talkative {
                    views::in_parts(&mut random, site, page, beacon).into_iter().try_for_each(&mut pass)?;
                } else {
                    pass(beacon)?;
                }
            }
        }
        Ok(())
    }

    /// The first `count` beacons, at a scale that has that many.
    pub fn sample<'s>(&self, site: &'s Site, count: usize) -> Vec<Beacon<'s>> {
        let scale = if self.shape == Shape::SeenOnce { self.scale } else { self.scale.max(count as f64 / 12_000.0) };
        let mut beacons = Vec::with_capacity(count);
        let _stopped_early = Workload { scale, ..*self }.generate(site, |beacon| {
            beacons.push(beacon);
            if beacons.len() < count { Ok(()) } else { Err(()) }
        });
        beacons
    }

    fn all_views(&self) -> u64 {
        let views = match self.shape {
            Shape::Reference | Shape::OnePage | Shape::Talkative => 17_400_000.0,
            Shape::Tiny => 12_000.0,
            Shape::SeenOnce => 1_000_000.0,
        };
        (views * self.scale).round().max(1.0) as u64
    }
}

/// The date of a workload's day, counted from 0.
pub fn date_of(day: u32) -> Day {
    FIRST_DAY.plus(day.into())
}

/// `from` and `to` for the API.
pub fn period(days: &Range<u32>) -> String {
    format!("from={}&to={}", date_of(days.start), date_of(days.end - 1))
}

fn share_of_day(total: u64, day: u32) -> Range<u64> {
    let before = |day: u32| total * u64::from(day) / u64::from(DAYS);
    before(day)..before(day + 1)
}

#[cfg(test)]
mod tests;
