//! Full ingest load for a long time while a dashboard's queries run. Lag and memory must stay level.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Result;
use heatlog_testkit::Server;

use crate::Options;
use crate::client::Client;
use crate::data::Scratch;
use crate::load::{Burst, Load, ensure_counted};
use crate::report::{Samples, Scores, Table, number};
use crate::usage::{MEGABYTE, Usage};

const PERIODS: u32 = 20;
const QUERY_PAUSE: Duration = Duration::from_millis(100);

/// What was seen in one stretch of the load. Each gauge is at its highest.
#[derive(Default)]
pub struct Period {
    end_seconds: f64,
    folded_a_second: f64,
    lag_records: f64,
    delta_megabytes: f64,
    resident_megabytes: f64,
    query_millis: Vec<f64>,
}

pub fn run(options: &Options) -> Result<()> {
    let (load, seconds) = (Load::prepare(options)?, options.seconds.unwrap_or(600));
    for back_end in options.back_ends() {
        let installation = Scratch::new(options, back_end)?;
        let server = installation.serve(&[])?;
        let columns = ["s", "folded/s", "lag, records", "deltas, MB", "memory, MB", "query, ms", "slowest query, ms"];
        let table = Table::start(&format!("Soak, {}", back_end.name()), &columns);
        let burst = hold(options, &server, &load, seconds, |period| {
            let queries = Samples::from_iter(period.query_millis);
            let Period { end_seconds, folded_a_second, lag_records, delta_megabytes, resident_megabytes, .. } = period;
            let figures = [end_seconds, folded_a_second, lag_records, delta_megabytes, resident_megabytes];
            let [end, folded, lag, deltas, resident] = figures.map(number);
            table.row(&[&end, &folded, &lag, &deltas, &resident, &number(queries.median()), &number(queries.max())]);
        })?;
        let scores = Scores::start(&format!("Soak in all, {}", back_end.name()));
        scores.note("beacons, all counted", burst.answers as f64);
        scores.note("beacons/s", burst.rate());
        scores.note("p99, ms", burst.p99_millis);
        scores.note("peak memory, MB", Usage::of(&server.process)?.peak_megabytes);
    }
    Ok(())
}

/// Holds full load on a new server with one client querying, and checks the count afterwards.
pub fn hold(
    options: &Options,
    server: &Server,
    load: &Load,
    seconds: u64,
    mut see: impl FnMut(Period),
) -> Result<Burst> {
    let (client, paths, url) = (Client::of(server)?, dashboard_paths(options), &server.url);
    let length = (Duration::from_secs(seconds) / PERIODS).max(Duration::from_secs(1));
    let burst = std::thread::scope(|scope| {
        let sending = scope.spawn(|| load.send(url, seconds, None));
        let (began, mut paths) = (Instant::now(), paths.iter().cycle());
        while !sending.is_finished() {
            let (mut period, period_began) = (Period::default(), Instant::now());
            let folded_before = server.metric("heatlog_folded_total");
            while period_began.elapsed() < length && !sending.is_finished() {
                period.query_millis.push(client.get(paths.next().expect("a cycle has no end"))?.millis);
                period.lag_records = period.lag_records.max(server.metric("heatlog_lag_records"));
                period.delta_megabytes = period.delta_megabytes.max(server.metric("heatlog_delta_bytes") / MEGABYTE);
                period.resident_megabytes =
                    period.resident_megabytes.max(Usage::of(&server.process)?.resident_megabytes);
                sleep(QUERY_PAUSE);
            }
            let folded = server.metric("heatlog_folded_total") - folded_before;
            period.folded_a_second = folded / period_began.elapsed().as_secs_f64();
            period.end_seconds = began.elapsed().as_secs_f64();
            if period_began.elapsed() >= length {
                see(period);
            }
        }
        sending.join().expect("wrk's thread does not panic")
    })?;
    ensure_counted(server, &[burst], 0).map(|_| burst)
}

/// A site's overview, and then the maps of each probed page.
fn dashboard_paths(options: &Options) -> Vec<String> {
    let mut paths = ["status", "summary", "pages"].map(String::from).to_vec();
    for (_, url) in options.workload().site().probes() {
        let routes = ["summary", "clicks", "elements", "scroll"];
        paths.extend(routes.map(|route| format!("{route}?url={url}&band={}", options.band.name())));
    }
    paths
}
