//! `heatlog replay` of the whole workload, embedded, against ClickHouse building rollups from the same files.

use anyhow::Result;

use crate::data::Loaded;
use crate::installation::BackEnd;
use crate::peers::clickhouse;
use crate::report::Target::{AtLeast, AtMost};
use crate::report::{Samples, Scores};
use crate::{Options, answers};

pub fn run(options: &Options) -> Result<()> {
    let loaded = Loaded::open(options, &options.workload(), BackEnd::Embedded)?;
    let runs = (0..options.runs).map(|_| loaded.replay()).collect::<Result<Vec<_>>>()?;
    answers::check_all(&loaded, options.band)?;

    let scores = Scores::start("Replay, embedded");
    let seconds = Samples::of(&runs, |run| run.seconds).figure();
    scores.note("heatlog, s", seconds);
    scores.note("events/s", Samples::of(&runs, |run| loaded.truth.events() as f64 / run.seconds));
    scores.note("CPU, s", Samples::of(&runs, |run| run.usage.cpu_seconds));
    scores.judge("peak memory, MB", Samples::of(&runs, |run| run.usage.peak_megabytes).max(), AtMost(1024.0));
    if options.no_peer {
        return Ok(());
    }
    let peer = (0..options.peer_runs).map(|_| clickhouse::build_rollups(options, &loaded));
    let peer = peer.collect::<Result<Vec<_>>>()?;
    let peer_seconds = Samples::of(&peer, |run| run.seconds).figure();
    scores.note("ClickHouse, s", peer_seconds);
    scores.note("ClickHouse's peak memory, MB", Samples::of(&peer, |run| run.peak_megabytes).max());
    scores.judge("times faster", peer_seconds.over(seconds), AtLeast(3.0));
    Ok(())
}
