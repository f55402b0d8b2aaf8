//! The workload at a multiple of its size, embedded, beside the workload itself. The large one is deleted afterwards.

use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::data::{Loaded, folder_of, remove_folder};
use crate::installation::BackEnd;
use crate::report::{Samples, Table, number};
use crate::rows::click_map::time_maps;
use crate::usage::MEGABYTE;
use crate::workload::Workload;
use crate::{Options, answers};

/// Room for a journal's unsealed tail and for the store's write-ahead log.
const SPACE_MARGIN: f64 = 1.25;

pub fn run(options: &Options) -> Result<()> {
    let times = f64::from(options.times);
    let small = Loaded::open(options, &options.workload(), BackEnd::Embedded)?;
    let at_one = figures(options, &small, options.runs)?;

    let workload = Workload { scale: options.scale * times, ..options.workload() };
    let small_bytes = small.installation.journal_bytes()? + small.installation.store_bytes()?;
    let (needed, free) = (small_bytes as f64 * times * SPACE_MARGIN / MEGABYTE, free_megabytes(options)?);
    ensure!(needed < free, "this needs about {needed:.0} MB in the work folder, which has {free:.0}");
    let at_many = figures(options, &Loaded::open(options, &workload, BackEnd::Embedded)?, 1)?;
    remove_folder(&folder_of(options, &workload))?;

    let table = Table::start("Scale, embedded", &["measure", "1x", &format!("{times}x"), "growth"]);
    for ((_, one), (measure, many)) in at_one.into_iter().zip(at_many) {
        table.row(&[&measure, &number(one), &number(many), &number(many / one)]);
    }
    Ok(())
}

fn figures(options: &Options, loaded: &Loaded, runs: u32) -> Result<Vec<(String, f64)>> {
    let replays = (0..runs).map(|_| loaded.replay()).collect::<Result<Vec<_>>>()?;
    answers::check_all(loaded, options.band)?;
    let mut figures = vec![
        ("events".to_owned(), loaded.truth.events() as f64),
        ("replay, s".to_owned(), Samples::of(&replays, |run| run.seconds).median()),
        ("replay's peak memory, MB".to_owned(), Samples::of(&replays, |run| run.usage.peak_megabytes).median()),
        ("journal, MB".to_owned(), loaded.installation.journal_bytes()? as f64 / MEGABYTE),
        ("indexes, MB".to_owned(), loaded.installation.store_bytes()? as f64 / MEGABYTE),
    ];
    for timing in time_maps(options, loaded, &[])? {
        let map = format!("click map at rank {}", timing.rank);
        figures.push((format!("{map}, cells{}", timing.map.caveat()), timing.map.cells as f64));
        figures.push((format!("{map}, first, ms"), timing.first_millis));
        figures.push((format!("{map}, ms"), timing.millis.median()));
    }
    Ok(figures)
}

fn free_megabytes(options: &Options) -> Result<f64> {
    let report = heatlog_testkit::run(Command::new("df").args(["-m", "--output=avail"]).arg(options.work_folder()))?;
    report.lines().last().unwrap_or_default().trim().parse().context("cannot read what df says")
}
