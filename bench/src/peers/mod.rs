//! The programs that heatlog is measured against. Their scripts are in bench/peers, and each ends with a line of JSON.

pub mod clickhouse;
pub mod nginx;
pub mod streams;

use anyhow::{Context, Result, ensure};
use heatlog_model::Band;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::workload::{Cell, DAYS, PageFacts, Totals, Truth};

pub const WRK_SCRIPT: &str = include_str!("../../peers/beacons.lua");

/// A peer's fold of a journal: what it cost, and what it then answers.
#[derive(Deserialize)]
pub struct PeerFold {
    pub seconds: f64,
    pub peak_megabytes: f64,
    totals: Totals,
    pages: Vec<PeerPage>,
}

/// A probed page over all days, in one band.
#[derive(Deserialize)]
struct PeerPage {
    url: String,
    cells: Vec<PeerCell>,
    elements: Vec<(String, i64)>,
    depths: Vec<(u64, i64)>,
}

/// Column, row, 1 if fixed, and count.
type PeerCell = (u64, u64, u8, i64);

impl PeerFold {
    fn checked(self, peer: &str, truth: &Truth, band: Band) -> Result<PeerFold> {
        ensure!(self.totals == truth.totals, "{peer} has {:?}, and the workload {:?}", self.totals, truth.totals);
        for (_, url) in &truth.probes {
            ensure!(self.pages.iter().any(|page| page.url == *url), "{peer} did not answer for {url}");
        }
        for page in &self.pages {
            let mut facts = facts_of(&page.cells);
            page.elements.iter().for_each(|(key, count)| facts.add_element(key, *count));
            page.depths.iter().for_each(|&(rows, count)| facts.add_depth(rows, count));
            let wanted = truth.page(&page.url, band, &(0..DAYS));
            ensure!(facts == wanted, "{peer} has {facts:?} for {}, and the workload {wanted:?}", page.url);
        }
        Ok(self)
    }
}

fn facts_of(cells: &[PeerCell]) -> PageFacts {
    let mut facts = PageFacts::default();
    for &(column, row, fixed, count) in cells {
        facts.add_cell(Cell { column, row, fixed: fixed == 1 }, count);
    }
    facts
}

pub fn last_line<T: DeserializeOwned>(output: &str) -> Result<T> {
    let line = output.lines().last().unwrap_or_default();
    serde_json::from_str(line).with_context(|| format!("cannot read a peer's result: {line:.300}"))
}

fn script(name: &str) -> std::path::PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "peers", name].iter().collect()
}
