//! `heatlog serve` folding a Kafka backlog into MongoDB, against Kafka Streams on the same topic.
//!
//! Both are timed from their first record. heatlog's time ends once every index is stored, and the peer's at its last
//! record, before its last commit.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use heatlog_testkit::{PATIENCE, Process};

use crate::data::Loaded;
use crate::installation::BackEnd;
use crate::peers::streams;
use crate::report::Target::{AtLeast, AtMost};
use crate::report::{Samples, Scores};
use crate::usage::Usage;
use crate::workload::Workload;
use crate::{Options, answers};

const POLL: Duration = Duration::from_millis(20);

struct Run {
    start_up_seconds: f64,
    last_flush_seconds: f64,
    seconds: f64,
    usage: Usage,
    broker_cpu_seconds: f64,
    mongo_cpu_seconds: f64,
}

pub fn workload(options: &Options) -> Workload {
    Workload { days: 30, ..options.workload() }
}

pub fn run(options: &Options) -> Result<()> {
    let loaded = Loaded::open(options, &workload(options), BackEnd::Cluster)?;
    // A broker's JVM spends its first load on compiling its paths. The peer, which comes last, never sees that.
    fold(&loaded)?;
    let runs = (0..options.runs).map(|_| fold(&loaded)).collect::<Result<Vec<_>>>()?;
    answers::check_all(&loaded, options.band)?;

    let views = loaded.truth.totals.views as f64;
    let scores = Scores::start("Folding a Kafka backlog of 30 days");
    let rate = Samples::of(&runs, |run| views / run.seconds).figure();
    scores.note("heatlog, views/s", rate);
    scores.note("time, s", Samples::of(&runs, |run| run.seconds));
    scores.note("of which after the last record, s", Samples::of(&runs, |run| run.last_flush_seconds));
    scores.note("start-up before the first record, s", Samples::of(&runs, |run| run.start_up_seconds));
    scores.note("CPU of heatlog, s", Samples::of(&runs, |run| run.usage.cpu_seconds));
    scores.note("CPU of MongoDB, s", Samples::of(&runs, |run| run.mongo_cpu_seconds));
    scores.note("CPU of the broker, s", Samples::of(&runs, |run| run.broker_cpu_seconds));
    scores.judge("peak memory, MB", Samples::of(&runs, |run| run.usage.peak_megabytes).max(), AtMost(512.0));
    if options.no_peer {
        return Ok(());
    }
    let peer = (0..options.peer_runs).map(|_| streams::fold(options, &loaded)).collect::<Result<Vec<_>>>()?;
    let peer_rate = Samples::of(&peer, |run| views / run.seconds).figure();
    scores.note("Kafka Streams, views/s", peer_rate);
    scores.note("Kafka Streams' peak memory, MB", Samples::of(&peer, |run| run.peak_megabytes).max());
    scores.judge("ratio", rate.over(peer_rate), AtLeast(7.0));
    Ok(())
}

fn fold(loaded: &Loaded) -> Result<Run> {
    loaded.drop_indexes()?;
    let services = loaded.installation.services.as_ref().expect("the backlog is on Kafka");
    let cpu_of = |processes: &[Process]| Usage::of(&processes[0]).map(|usage| usage.cpu_seconds);
    let (broker_before, mongo_before) = (cpu_of(&services.brokers.processes)?, cpu_of(&services.mongo.processes)?);

    // A shutdown is how a user asks for the last flush, and the deadline must not cut it short.
    let (mut server, launched) = loaded.installation.launch(&["--shutdown-deadline", "30m"])?;
    let (mut began, mut progress) = (launched, (0.0, launched));
    loop {
        let asked = Instant::now();
        let folded = server.metric("heatlog_folded_total");
        // Whether all was indeed folded and stored is checked after the exit.
        if folded >= loaded.truth.beacons as f64 {
            break;
        }
        began = if folded == 0.0 { asked } else { began };
        progress = if folded > progress.0 { (folded, asked) } else { progress };
        ensure!(progress.1.elapsed() < PATIENCE, "the fold stands at {folded} records:\n{}", server.output());
        sleep(POLL);
    }
    let all_read = Instant::now();
    server.process.signal("TERM")?;
    let usage = Usage::until_exit(&mut server.process)?;
    let run = Run {
        start_up_seconds: (began - launched).as_secs_f64(),
        last_flush_seconds: all_read.elapsed().as_secs_f64(),
        seconds: began.elapsed().as_secs_f64(),
        usage,
        broker_cpu_seconds: cpu_of(&services.brokers.processes)? - broker_before,
        mongo_cpu_seconds: cpu_of(&services.mongo.processes)? - mongo_before,
    };
    loaded.installation.ensure_flushed().map(|()| run)
}
