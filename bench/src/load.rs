//! Ingest load from wrk, and the proof that heatlog counted what it acknowledged.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use heatlog_model::Beacon;
use heatlog_testkit::install::required;
use heatlog_testkit::{PATIENCE, Server, run};
use serde::Deserialize;
use tempfile::TempDir;

use crate::data::scratch_folder;
use crate::workload::{SITE, wire_json};
use crate::{Options, peers};

pub const CONNECTIONS: u64 = 512;
/// wrk cycles through this many of the workload's beacons, or fewer at a small scale.
const POOL: f64 = 200_000.0;
/// The script puts an id of the same length in its place.
const VIEW: &str = "VIEWVIEWVIEWVIEW";

pub struct Load {
    folder: TempDir,
}

/// One run of wrk.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Burst {
    pub answers: u64,
    pub seconds: f64,
    pub p99_millis: f64,
    refusals: u64,
    failures: u64,
}

impl Burst {
    pub fn rate(&self) -> f64 {
        self.answers as f64 / self.seconds
    }
}

impl Load {
    pub fn prepare(options: &Options) -> Result<Load> {
        required("wrk", "wrk")?;
        let (folder, workload) = (scratch_folder(options)?, options.workload());
        let site = workload.site();
        let mut file = BufWriter::new(File::create(folder.path().join("beacons"))?);
        for beacon in workload.sample(&site, (POOL * workload.scale.clamp(0.01, 1.0)) as usize) {
            // Each request is a view of its own, so that views count the requests.
            let beacon = Beacon { view: VIEW.into(), seq: 0, previous_depth: Some(0), ..beacon };
            writeln!(file, "{}", wire_json(&beacon))?;
        }
        file.flush()?;
        fs::write(folder.path().join("beacons.lua"), peers::WRK_SCRIPT)?;
        Ok(Load { folder })
    }

    /// As many requests as the server takes, or `rate` a second. Every one must succeed.
    pub fn send(&self, url: &str, seconds: u64, rate: Option<f64>) -> Result<Burst> {
        let mut wrk = Command::new("wrk");
        wrk.current_dir(self.folder.path()).args(["--threads", "1", "--timeout", "30", "--script", "beacons.lua"]);
        wrk.args(["--connections", &CONNECTIONS.to_string(), "--duration", &seconds.to_string(), url]);
        wrk.args(["--", "beacons", &fastrand::u32(..).to_string(), &rate.unwrap_or(0.0).to_string()]);
        let burst: Burst = peers::last_line(&run(&mut wrk)?)?;
        ensure!(burst.answers > 0 && burst.refusals + burst.failures == 0, "not every request succeeded: {burst:?}");
        Ok(burst)
    }
}

/// Waits until the site has a view for each answer of these bursts and `others` more. Returns the seconds waited.
pub fn ensure_counted(server: &Server, bursts: &[Burst], others: u64) -> Result<f64> {
    let acknowledged = others + bursts.iter().map(|burst| burst.answers).sum::<u64>();
    // When wrk stops, each connection may have a request whose answer it does not wait for.
    let most = acknowledged + CONNECTIONS * bursts.len() as u64;
    let began = Instant::now();
    loop {
        let summary = server.get_json(&format!("/api/v1/sites/{SITE}/summary"));
        let views = summary["views"].as_u64().unwrap_or_default();
        let is_hopeful = views <= most && began.elapsed() < 5 * PATIENCE;
        ensure!(is_hopeful, "{acknowledged} beacons were acknowledged, and {views} are counted");
        if views >= acknowledged {
            let repeats = server.metric("heatlog_folded_total{outcome=\"repeat\"");
            ensure!(repeats == 0.0, "{repeats} beacons of the load were dropped as repeats");
            return Ok(began.elapsed().as_secs_f64());
        }
        sleep(Duration::from_millis(50));
    }
}
