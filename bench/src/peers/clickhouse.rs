//! ClickHouse in-process, through chdb, reading the embedded journal's own Avro files.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use heatlog_testkit::{install, run};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use super::{PeerCell, PeerFold, facts_of, last_line, script};
use crate::Options;
use crate::data::{Loaded, folder_of, remove_folder, scratch_folder};
use crate::installation::BackEnd;
use crate::report::Samples;
use crate::workload::{Truth, date_of};

const PACKAGES: [&str; 2] = ["chdb==4.6.0", "chdb-core==26.12.0"];

/// The times of one page's click map from one layout, with one number of threads.
#[derive(Deserialize)]
pub struct Timed {
    pub url: String,
    pub layout: String,
    pub threads: u32,
    millis: Vec<f64>,
    cells: Vec<PeerCell>,
}

impl Timed {
    pub fn millis(&self) -> Samples {
        self.millis.iter().copied().collect()
    }
}

pub fn build_rollups(options: &Options, loaded: &Loaded) -> Result<PeerFold> {
    let job = json!({"files": files_of(loaded), "band": options.band as u8, "urls": urls_of(&loaded.truth)});
    ask::<PeerFold>("rollups", scratch_folder(options)?.path(), job)?.checked("ClickHouse", &loaded.truth, options.band)
}

/// The folder with the three layouts, which are loaded unless they are there.
pub fn layouts(options: &Options) -> Result<PathBuf> {
    let folder = folder_of(options, &options.workload()).join("clickhouse");
    let receipt = folder.join("loaded");
    if !receipt.exists() {
        let loaded = Loaded::open(options, &options.workload(), BackEnd::Embedded)?;
        remove_folder(&folder)?;
        eprintln!("Loading ClickHouse's tables in {}", folder.display());
        let began = Instant::now();
        ask::<IgnoredAny>("layouts", &folder, json!({"files": files_of(&loaded)}))?;
        eprintln!("Loaded them in {:.0} s", began.elapsed().as_secs_f64());
        fs::write(receipt, "")?;
    }
    Ok(folder)
}

pub fn click_maps(options: &Options, truth: &Truth, days: &Range<u32>) -> Result<Vec<Timed>> {
    let job = json!({
        "band": options.band as u8, "urls": urls_of(truth), "runs": options.query_runs(),
        "from": date_of(days.start), "to": date_of(days.end - 1),
    });
    let all: Vec<Timed> = ask("click-maps", &layouts(options)?, job)?;
    for Timed { url, layout, cells, .. } in &all {
        let is_right = facts_of(cells).cells == truth.page(url, options.band, days).cells;
        ensure!(is_right, "ClickHouse's map of {url} from {layout} differs from the workload's");
    }
    Ok(all)
}

fn files_of(loaded: &Loaded) -> PathBuf {
    loaded.installation.journal_folder().join("partition-*/*.avro")
}

fn urls_of(truth: &Truth) -> Vec<&String> {
    truth.probes.iter().map(|(_, url)| url).collect()
}

fn ask<T: DeserializeOwned>(task: &str, database: &Path, job: Value) -> Result<T> {
    let mut python = Command::new(install::python("chdb", &PACKAGES)?);
    last_line(&run(python.arg(script("clickhouse.py")).arg(task).arg(database).arg(job.to_string()))?)
}
