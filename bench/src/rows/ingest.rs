//! Durable ingest with the fold running, one beacon a request, against nginx under the same load.

use anyhow::Result;

use crate::Options;
use crate::data::{Scratch, scratch_folder};
use crate::installation::BackEnd;
use crate::load::{Burst, CONNECTIONS, Load, ensure_counted};
use crate::peers::nginx;
use crate::report::Target::{AtLeast, AtMost};
use crate::report::{Samples, Scores};
use crate::usage::Usage;

pub fn run(options: &Options) -> Result<()> {
    let (load, seconds) = (Load::prepare(options)?, options.seconds.unwrap_or(10));
    let runs = |url: &str| (0..options.runs).map(|_| load.send(url, seconds, None)).collect::<Result<Vec<_>>>();
    // A shared machine's speed drifts, so nginx runs before and after each back end. It runs alone, and heatlog's runs
    // follow each other, so that no flush can hide in the other's time.
    let peer_runs = || {
        if options.no_peer {
            return Ok(Vec::new());
        }
        let folder = scratch_folder(options)?;
        let (_nginx, url) = nginx::start(folder.path())?;
        runs(&url)
    };
    let mut peer_before = peer_runs()?;

    for back_end in options.back_ends() {
        let installation = Scratch::new(options, back_end)?;
        let server = installation.serve(&[])?;
        // A broker's JVM needs a long while under load to compile its paths.
        let warm_up = load.send(&server.url, if back_end == BackEnd::Cluster { 5 * seconds } else { 1 }, None)?;
        let before = Usage::of(&server.process)?;
        let bursts = runs(&server.url)?;
        let behind = ensure_counted(&server, &[&bursts[..], &[warm_up]].concat(), 0)?;
        let after = Usage::of(&server.process)?;
        drop((server, installation));
        let peer_after = peer_runs()?;
        let peer = [&peer_before[..], &peer_after].concat();
        peer_before = peer_after;

        let scores = Scores::start(&format!("Ingest, {}, {CONNECTIONS} connections", back_end.name()));
        let rate = Samples::of(&bursts, Burst::rate).figure();
        scores.note("heatlog, beacons/s", rate);
        if !peer.is_empty() {
            scores.note("nginx's p99, ms", Samples::of(&peer, |burst| burst.p99_millis));
            let peer = Samples::of(&peer, Burst::rate).figure();
            scores.note("nginx, requests/s", peer);
            scores.judge("ratio", rate.over(peer), AtLeast(if back_end == BackEnd::Embedded { 0.5 } else { 0.4 }));
        }
        scores.judge("p99, ms", Samples::of(&bursts, |burst| burst.p99_millis), AtMost(50.0));
        scores.note("until all is counted afterwards, s", behind);
        let beacons: u64 = bursts.iter().map(|burst| burst.answers).sum();
        scores.note("heatlog's CPU a beacon, µs", (after.cpu_seconds - before.cpu_seconds) * 1e6 / beacons as f64);
        scores.note("peak memory, MB", after.peak_megabytes);
    }
    Ok(())
}
