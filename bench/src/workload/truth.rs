//! What the answers must be, counted from the generated beacons with none of the fold's code.

use std::collections::BTreeMap;
use std::ops::{AddAssign, Range};

use heatlog_model::Beacon;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::site::{Site, mix};
use super::{DAY_MILLIS, DAYS, FIRST_MILLISECOND};

/// By default, a view's eleventh click on one spot is counted but not drawn.
const REPEAT_LIMIT: u32 = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    pub views: u64,
    pub clicks: u64,
}

/// A cell of the page grid.
pub struct Cell {
    pub column: u64,
    pub row: u64,
    pub fixed: bool,
}

/// One page's maps in one band, each as a sum of its keys' hashes times their counts. Sums add up over days, and
/// differ if any count is in another place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PageFacts {
    /// The plain number of clicks on the map.
    pub drawn: i64,
    pub cells: u64,
    pub elements: u64,
    pub depths: u64,
}

impl PageFacts {
    pub fn add_cell(&mut self, cell: Cell, count: i64) {
        self.drawn += count;
        add(&mut self.cells, mix([cell.column, cell.row, cell.fixed.into()]), count);
    }

    pub fn add_element(&mut self, key: &str, count: i64) {
        add(&mut self.elements, xxh3_64(key.as_bytes()), count);
    }

    /// Views that saw this many rows of cells, and no more.
    pub fn add_depth(&mut self, rows: u64, count: i64) {
        add(&mut self.depths, mix([rows]), if rows == 0 { 0 } else { count });
    }
}

fn add(sum: &mut u64, hash: u64, count: i64) {
    *sum = sum.wrapping_add(hash.wrapping_mul(count as u64));
}

impl AddAssign for PageFacts {
    fn add_assign(&mut self, other: PageFacts) {
        self.drawn += other.drawn;
        self.cells = self.cells.wrapping_add(other.cells);
        self.elements = self.elements.wrapping_add(other.elements);
        self.depths = self.depths.wrapping_add(other.depths);
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Truth {
    pub beacons: u64,
    pub totals: Totals,
    /// Each probed page's rank and URL.
    pub probes: Vec<(usize, String)>,
    /// By URL, day and band.
    facts: BTreeMap<String, Vec<[PageFacts; 3]>>,
}

impl Truth {
    pub fn new(site: &Site) -> Truth {
        let probes: Vec<_> = site.probes().into_iter().map(|(rank, url)| (rank, url.to_owned())).collect();
        let facts = probes.iter().map(|(_, url)| (url.clone(), vec![Default::default(); DAYS as usize])).collect();
        Truth { beacons: 0, totals: Totals::default(), probes, facts }
    }

    pub fn count(&mut self, beacon: &Beacon<'_>) {
        self.beacons += 1;
        self.totals.views += u64::from(beacon.seq == 0);
        self.totals.clicks += beacon.clicks.len() as u64;
        let Some(days) = self.facts.get_mut(&*beacon.url) else { return };
        let width = u64::from(beacon.viewport.width);
        let (band, reference_width) = match width {
            ..640 => (0, 390),
            640..1024 => (1, 820),
            _ => (2, 1440),
        };
        let facts = &mut days[((beacon.started.0 - FIRST_MILLISECOND) / DAY_MILLIS) as usize][band];
        facts.add_depth(beacon.depth.div_ceil(8).into(), 1);
        facts.add_depth(beacon.previous_depth.unwrap_or(0).div_ceil(8).into(), -1);
        for spot in beacon.clicks.iter().filter(|click| click.again < REPEAT_LIMIT).map(|click| &click.spot) {
            let column = spot.x as u64 * reference_width / width / 8;
            facts.add_cell(Cell { column, row: spot.y as u64 / 8, fixed: spot.fixed }, 1);
            if !spot.element.is_empty() {
                facts.add_element(&spot.element, 1);
            }
        }
    }

    pub fn events(&self) -> u64 {
        self.totals.views + self.totals.clicks
    }

    /// The facts of a probed page.
    pub fn page(&self, url: &str, band: heatlog_model::Band, days: &Range<u32>) -> PageFacts {
        let mut sum = PageFacts::default();
        days.clone().for_each(|day| sum += self.facts[url][day as usize][band as usize]);
        sum
    }
}
