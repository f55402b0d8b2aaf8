//! One band's click map over 90 days: heatlog over HTTP, against ClickHouse in-process with its best layout.

use std::ops::Range;

use anyhow::{Context, Result};

use crate::client::{Answer, Client};
use crate::data::Loaded;
use crate::installation::BackEnd;
use crate::peers::clickhouse::{self, Timed};
use crate::report::Target::AtLeast;
use crate::report::{Samples, Table, number};
use crate::usage::Usage;
use crate::{Options, answers};

/// From the middle of one month to the middle of another, so that month totals cover only a part.
pub const NINETY_DAYS: Range<u32> = 15..105;

/// The pages take turns this often. One page's requests are over in milliseconds, so a single turn would measure only
/// the cores that the threads happened to be on.
const ROUNDS: usize = 10;

/// One page's click map from one server.
pub struct Timing {
    pub rank: usize,
    pub url: String,
    pub map: answers::CheckedMap,
    /// The server had not been asked for this page before.
    pub first_millis: f64,
    pub millis: Samples,
    pub peak_megabytes: f64,
}

pub fn prepare(options: &Options) -> Result<()> {
    for back_end in options.back_ends() {
        Loaded::open(options, &options.workload(), back_end)?;
    }
    if options.no_peer { Ok(()) } else { clickhouse::layouts(options).map(drop) }
}

pub fn run(options: &Options) -> Result<()> {
    let mut peer = Vec::new();
    if !options.no_peer {
        let truth = Loaded::open(options, &options.workload(), BackEnd::Embedded)?.truth;
        peer = clickhouse::click_maps(options, &truth, &NINETY_DAYS)?;
        let table = Table::start("Click map from each of ClickHouse's layouts", &["rank", "layout", "threads", "ms"]);
        for (rank, url) in &truth.probes {
            for timed in peer.iter().filter(|timed| timed.url == *url) {
                table.row(&[rank, &timed.layout, &timed.threads, &timed.millis().figure()]);
            }
        }
    }
    for back_end in options.back_ends() {
        let loaded = Loaded::indexed(options, &options.workload(), back_end)?;
        let [cached, uncached] = if back_end == BackEnd::Embedded { [10.0, 4.0] } else { [4.0, 2.0] };
        let title = format!("Click map over 90 days, {}, {}", options.band.name(), back_end.name());
        let columns = [
            "rank",
            "cells",
            "indexes",
            "first, ms",
            "heatlog, ms",
            "peak MB",
            "ClickHouse, ms",
            "times faster",
            "target",
        ];
        let table = Table::start(&title, &columns);
        for (indexes, flags, target) in [("cached", &[][..], cached), ("uncached", &["--cache", "0"], uncached)] {
            for timing in time_maps(options, &loaded, flags)? {
                let ours = timing.millis.figure();
                let mut against = [String::new(), String::new(), String::new()];
                if !options.no_peer {
                    let theirs = best(&peer, &timing.url)?.figure();
                    let ratio = theirs.over(ours);
                    against = [theirs.to_string(), ratio.to_string(), AtLeast(target).verdict(ratio.middle)];
                }
                let cells = number(timing.map.cells as f64) + timing.map.caveat();
                let [first, peak] = [timing.first_millis, timing.peak_megabytes].map(number);
                let [theirs, ratio, verdict] = &against;
                table.row(&[&timing.rank, &cells, &indexes, &first, &ours, &peak, theirs, ratio, verdict]);
            }
        }
    }
    Ok(())
}

/// Starts a server with these flags, and times and checks each probed page.
pub fn time_maps(options: &Options, loaded: &Loaded, flags: &[&str]) -> Result<Vec<Timing>> {
    let mut server = loaded.installation.serve(flags)?;
    let client = Client::of(&server)?;
    answers::check_totals(&client, loaded.truth.totals)?;
    let path = |url: &str| answers::page_path("clicks", url, options.band, &NINETY_DAYS);
    let probes = &loaded.truth.probes;
    let firsts = probes.iter().map(|(_, url)| client.get(&path(url))).collect::<Result<Vec<_>>>()?;
    let mut millis = vec![Vec::new(); probes.len()];
    for _ in 0..ROUNDS {
        for ((_, url), millis) in probes.iter().zip(&mut millis) {
            for _ in 0..options.query_runs() {
                millis.push(client.get(&path(url))?.millis);
            }
        }
    }
    let timing = |(((rank, url), first), millis): ((&(usize, String), Answer), Vec<f64>)| {
        let wanted = loaded.truth.page(url, options.band, &NINETY_DAYS);
        answers::check_click_map(&first.json()?, wanted)?;
        let map = answers::check_click_map(&client.get(&path(url))?.json()?, wanted)?;
        let (peak_megabytes, millis) = (Usage::of(&server.process)?.peak_megabytes, millis.into_iter().collect());
        Ok(Timing { rank: *rank, url: url.clone(), map, first_millis: first.millis, millis, peak_megabytes })
    };
    let timings = probes.iter().zip(firsts).zip(millis).map(timing).collect();
    server.terminate();
    timings
}

fn best(all: &[Timed], url: &str) -> Result<Samples> {
    let of_page = all.iter().filter(|timed| timed.url == url).map(Timed::millis);
    of_page.min_by(|one, other| one.median().total_cmp(&other.median())).context("ClickHouse left a page out")
}
