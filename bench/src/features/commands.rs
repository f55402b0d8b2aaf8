//! The commands, starting up, recovering from a kill, and the dashboard's first map.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use heatlog_testkit::install::required;
use heatlog_testkit::run;

use crate::answers::check_totals;
use crate::client::Client;
use crate::data::Loaded;
use crate::installation::{Installation, wait_for_success};
use crate::load::{Load, ensure_counted};
use crate::report::{Samples, Table, number};
use crate::usage::{Finished, Usage, measure};
use crate::workload::{SITE, Truth, csv_rows};
use crate::{Options, peers};

const IMPORTED_BEACONS: f64 = 500_000.0;

/// On the workload, which stays as it is.
pub fn read(options: &Options, loaded: &Loaded, table: &Table) -> Result<()> {
    let installation = &loaded.installation;
    start_up(options, installation, table)?;
    show(table, "`heatlog status`", &measure(installation.command(&["status"]))?, None);
    show(table, "`heatlog verify`", &measure(installation.command(&["verify"]))?, Some(loaded.truth.events()));

    let (export, mut discarding) = (installation.command(&["export", "--site", SITE]), Command::new("sh"));
    discarding.args(["-c", r#"exec "$0" "$@" > /dev/null"#]).arg(export.get_program()).args(export.get_args());
    let finished = measure(discarding)?;
    let is_whole = finished.output.contains(&format!("Exported {} beacons", loaded.truth.beacons));
    ensure!(is_whole, "the workload has {} beacons, and the export says: {}", loaded.truth.beacons, finished.output);
    show(table, "`heatlog export`", &finished, Some(loaded.truth.events()));
    Ok(())
}

/// On an installation with no beacons.
pub fn write(options: &Options, installation: &Installation, table: &Table) -> Result<()> {
    start_up(options, installation, table)?;
    import(options, installation, table)?;
    recover(options, installation, table)?;
    first_map(options, installation, table)
}

fn start_up(options: &Options, installation: &Installation, table: &Table) -> Result<()> {
    let start = |_| {
        let (mut server, launched) = installation.launch(&[])?;
        wait_for_success(&mut server, "/readyz")?;
        let figures = (launched.elapsed().as_secs_f64(), Usage::of(&server.process)?.peak_megabytes);
        server.terminate();
        Ok(figures)
    };
    let runs = (0..options.runs).map(start).collect::<Result<Vec<_>>>()?;
    let (seconds, peak) = (Samples::of(&runs, |run| run.0), Samples::of(&runs, |run| run.1));
    table.row(&[&"`heatlog serve` until it is ready", &seconds.figure(), &"", &number(peak.max())]);
    Ok(())
}

fn import(options: &Options, installation: &Installation, table: &Table) -> Result<()> {
    let (workload, file) = (options.workload(), installation.folder.join("import.csv"));
    let site = workload.site();
    let beacons = workload.sample(&site, (IMPORTED_BEACONS * workload.scale.clamp(0.01, 1.0)) as usize);
    let mut truth = Truth::new(&site);
    beacons.iter().for_each(|beacon| truth.count(beacon));
    fs::write(&file, csv_rows(&beacons)?)?;

    let mut import = installation.command(&["import", "--site", SITE]);
    import.arg(file);
    let finished = measure(import)?;
    let mut server = installation.serve(&[])?;
    check_totals(&Client::of(&server)?, truth.totals)?;
    server.terminate();
    let label = format!("`heatlog import` of {} events in CSV", number(truth.events() as f64));
    show(table, &label, &finished, Some(truth.events()));
    Ok(())
}

fn recover(options: &Options, installation: &Installation, table: &Table) -> Result<()> {
    let (load, mut server) = (Load::prepare(options)?, installation.serve(&[])?);
    let burst = load.send(&server.url, options.seconds.unwrap_or(10), None)?;
    server.kill();
    let (mut server, launched) = installation.launch(&[])?;
    ensure_counted(&server, &[burst], 0)?;
    let (seconds, peak) = (launched.elapsed().as_secs_f64(), Usage::of(&server.process)?.peak_megabytes);
    let label = format!("restart after a kill, until all {} beacons are counted", number(burst.answers as f64));
    table.row(&[&label, &number(seconds), &"", &number(peak)]);
    server.terminate();
    Ok(())
}

/// The demo shop, because a map needs a page to be drawn on.
fn first_map(options: &Options, installation: &Installation, table: &Table) -> Result<()> {
    let web = Path::new(env!("CARGO_MANIFEST_DIR")).join("../web");
    ensure!(web.join("node_modules").exists(), "timing the dashboard needs `npm ci` in web/, and Chromium");
    let (mut server, launched) = installation.launch(&["--demo"])?;
    wait_for_success(&mut server, "/readyz")?;
    let seconds = launched.elapsed().as_secs_f64();
    let output = server.output();
    let link = output.lines().find_map(|line| line.strip_prefix("Dashboard: ")?.split_whitespace().next());
    table.row(&[&"`heatlog serve --demo`, the first time", &number(seconds)]);

    let mut script = Command::new(required("npx", "npm")?);
    script.current_dir(web).args(["tsx", "tests/dashboard/first-map-time.ts"]);
    script.args([link.context("the server printed no link to the dashboard")?, &options.runs.to_string()]);
    let seconds: Samples = peers::last_line::<Vec<f64>>(&run(&mut script)?)?.into_iter().collect();
    table.row(&[&"the dashboard's first map of the demo shop, in Chromium", &seconds.figure()]);
    server.terminate();
    Ok(())
}

fn show(table: &Table, label: &str, finished: &Finished, events: Option<u64>) {
    let rate = events.map(|events| number(events as f64 / finished.seconds)).unwrap_or_default();
    table.row(&[&label, &number(finished.seconds), &rate, &number(finished.usage.peak_megabytes)]);
}
