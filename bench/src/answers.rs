//! Checks heatlog's answers against what the generator counted.

use std::ops::Range;

use anyhow::{Result, ensure};
use heatlog_model::Band;
use heatlog_testkit::{PATIENCE, wait_up_to};
use serde::Deserialize;
use serde_json::Value;

use crate::client::Client;
use crate::data::Loaded;
use crate::workload::{Cell, DAYS, PageFacts, Totals, period};

const CELL_PIXELS: u64 = 8;

#[derive(Deserialize)]
struct ClickMap {
    cells: Vec<(u64, u64, i64)>,
    fixed: Vec<(u64, u64, i64)>,
}

#[derive(Clone, Copy)]
pub struct CheckedMap {
    pub cells: usize,
    /// The page outgrew an index's limit. Its cells are then larger, and only their sum can be checked.
    pub is_coarse: bool,
}

#[derive(Deserialize)]
struct ElementRow {
    key: String,
    clicks: i64,
}

pub fn page_path(route: &str, url: &str, band: Band, days: &Range<u32>) -> String {
    format!("{route}?url={url}&band={}&{}", band.name(), period(days))
}

/// Starts a server, and checks the site's totals and each probed page's cells, elements and depths.
pub fn check_all(loaded: &Loaded, band: Band) -> Result<()> {
    let mut server = loaded.installation.serve(&[])?;
    let client = Client::of(&server)?;
    check_totals(&client, loaded.truth.totals)?;
    for (_, url) in &loaded.truth.probes {
        let get = |route: &str| client.get(&page_path(route, url, band, &(0..DAYS)))?.json();
        let (clicks, wanted) = (get("clicks")?, loaded.truth.page(url, band, &(0..DAYS)));
        if check_click_map(&clicks, wanted)?.is_coarse {
            eprintln!("heatlog coarsened the indexes of {url}, so only its totals are checked");
            continue;
        }
        let mut facts = PageFacts { elements: 0, depths: 0, ..wanted };
        for row in Vec::<ElementRow>::deserialize(&get("elements")?["elements"])? {
            facts.add_element(&row.key, row.clicks);
        }
        for steps in Vec::<(u64, i64)>::deserialize(&get("scroll")?["reach"])?.windows(2) {
            let ((_, above), (y, below)) = (steps[0], steps[1]);
            facts.add_depth(y / CELL_PIXELS, above - below);
        }
        ensure!(facts == wanted, "heatlog has {facts:?} for {url}, and the workload {wanted:?}");
    }
    server.terminate();
    Ok(())
}

/// A server that has just started may give partial answers, so this waits for a whole one.
pub fn check_totals(client: &Client, wanted: Totals) -> Result<()> {
    let summary = wait_up_to(PATIENCE, "a summary that is not partial", || {
        let summary = client.get(&format!("summary?{}", period(&(0..DAYS))))?.json()?;
        Ok((summary["meta"]["partial"] == false).then_some(summary))
    })?;
    let totals = Totals::deserialize(&summary)?;
    ensure!(totals == wanted, "heatlog has {totals:?}, and the workload {wanted:?}");
    Ok(())
}

pub fn check_click_map(answer: &Value, wanted: PageFacts) -> Result<CheckedMap> {
    let (map, mut facts) = (ClickMap::deserialize(answer)?, PageFacts::default());
    for (cells, fixed) in [(&map.cells, false), (&map.fixed, true)] {
        for &(x, y, count) in cells {
            facts.add_cell(Cell { column: x / CELL_PIXELS, row: y / CELL_PIXELS, fixed }, count);
        }
    }
    let is_coarse = answer["meta"]["reduced"] == true;
    let is_right = facts.drawn == wanted.drawn && (is_coarse || facts.cells == wanted.cells);
    ensure!(is_right, "heatlog's map of {} has {facts:?}, and the workload {wanted:?}", answer["meta"]["page"]);
    Ok(CheckedMap { cells: map.cells.len() + map.fixed.len(), is_coarse })
}

impl CheckedMap {
    /// What to print after a figure of this map.
    pub fn caveat(self) -> &'static str {
        if self.is_coarse { " (coarsened)" } else { "" }
    }
}
