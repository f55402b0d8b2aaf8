//! The time from a beacon's acknowledgement to the end of the first answer that holds it, at half of full load.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use heatlog_testkit::{PATIENCE, beacon};
use reqwest::Method;

use crate::Options;
use crate::client::Client;
use crate::data::Scratch;
use crate::load::{Load, ensure_counted};
use crate::report::Target::AtMost;
use crate::report::{Samples, Scores};
use crate::usage::Usage;
use crate::workload::SITE;

/// Enough pages to reach every partition.
const PAGES: usize = 32;
const POLL: Duration = Duration::from_millis(1);
const PAUSE: Duration = Duration::from_millis(10);

pub fn run(options: &Options) -> Result<()> {
    let (load, seconds) = (Load::prepare(options)?, options.seconds.unwrap_or(20));
    for back_end in options.back_ends() {
        let installation = Scratch::new(options, back_end)?;
        let server = installation.serve(&[])?;
        let (warm_up, full) =
            (load.send(&server.url, seconds.min(5), None)?, load.send(&server.url, seconds.min(5), None)?);
        ensure_counted(&server, &[warm_up, full], 0)?;

        let (client, url) = (Client::of(&server)?, &server.url);
        let (half, delays) = std::thread::scope(|scope| {
            let accepted = || server.metric("heatlog_folded_total");
            let before = accepted();
            let sending = scope.spawn(|| load.send(url, seconds, Some(full.rate() / 2.0)));
            // wrk takes a moment to read its beacons.
            while accepted() == before && !sending.is_finished() {
                sleep(PAUSE);
            }
            let mut delays = Vec::new();
            while delays.is_empty() || !sending.is_finished() {
                delays.push(probe(&client, delays.len())?);
                sleep(PAUSE);
            }
            anyhow::Ok((sending.join().expect("wrk's thread does not panic")?, delays))
        })?;
        ensure_counted(&server, &[warm_up, full, half], delays.len() as u64)?;

        let scores = Scores::start(&format!("Acknowledged to visible, {}", back_end.name()));
        scores.note("full load, beacons/s", full.rate());
        scores.note("load while probing, beacons/s", half.rate());
        scores.note("probes", delays.len() as f64);
        let delays = Samples::from_iter(delays);
        scores.note("median, ms", delays.figure());
        scores.judge("p99, ms", delays.quantile(0.99), AtMost(250.0));
        scores.note("longest, ms", delays.max());
        scores.note("peak memory, MB", Usage::of(&server.process)?.peak_megabytes);
    }
    Ok(())
}

fn probe(client: &Client, number: usize) -> Result<f64> {
    let path = format!("/probe/{}", number % PAGES);
    client.send(client.anonymous(Method::POST, "/b").json(&beacon(SITE, &path, &format!("probe{number}"), 1)))?;
    let acknowledged = Instant::now();
    while client.get(&format!("summary?url={path}"))?.json()?["views"] != number / PAGES + 1 {
        ensure!(acknowledged.elapsed() < PATIENCE, "an acknowledged beacon has not become visible");
        sleep(POLL);
    }
    Ok(acknowledged.elapsed().as_secs_f64() * 1000.0)
}
