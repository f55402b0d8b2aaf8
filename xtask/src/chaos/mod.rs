//! `cargo xtask chaos`: faults on a real cluster under load, and then the answers against an independent ledger.

mod cluster;
mod faults;

use std::time::Instant;

use anyhow::{Result, ensure};
use fastrand::Rng;
use heatlog_testkit::Load;

use self::cluster::{Cluster, SITE};
use self::faults::Fault;
use crate::shell::debug_binary;

#[derive(clap::Args)]
pub struct Options {
    /// How many faults to cause
    #[arg(long, default_value_t = 50)]
    faults: usize,
    /// Cause only one fault of each main kind, as `cargo xtask test` does
    #[arg(long, conflicts_with = "faults")]
    short: bool,
    /// Picks the order of the faults and their victims
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub const SHORT: Options = Options { faults: 0, short: true, seed: 1 };

pub fn run(options: &Options) -> Result<()> {
    let mut cluster = Cluster::start(&debug_binary()?)?;
    let outcome = torment(&mut cluster, options);
    if outcome.is_err() {
        cluster.keep_logs()?;
    }
    outcome
}

fn torment(cluster: &mut Cluster, options: &Options) -> Result<()> {
    let (mut rng, began) = (Rng::with_seed(options.seed), Instant::now());
    let mut faults: Vec<Fault> = Fault::MIX.into_iter().cycle().take(options.faults).collect();
    rng.shuffle(&mut faults);
    let faults = if options.short { Fault::SHORT.to_vec() } else { faults };

    let load = Load::start(SITE, &cluster.fronts.iter().collect::<Vec<_>>());
    for (number, fault) in (1..).zip(&faults) {
        load.wait_for_more(300);
        println!("{:>4} s  {:>7} beacons  fault {number}: {fault:?}", began.elapsed().as_secs(), load.acknowledged());
        fault.cause(cluster, &mut rng)?;
        cluster.revive()?;
        if let Some(views) = cluster.views() {
            ensure!(views <= load.sent_at_most(), "an answer had {views} views, more than were ever sent");
        }
    }
    load.wait_for_more(300);
    let ledger = load.finish()?;
    cluster.fronts.iter().try_for_each(|front| ledger.confirm(front))?;
    let recoveries = cluster.recoveries();
    ensure!(recoveries > 0, "no half-done flush was recovered, so this run proves too little");
    cluster.installation.run(&["verify"]);
    println!(
        "{} faults, {} beacons acknowledged, {} requests sent again, {recoveries} half-done flushes recovered, \
         {} partitions in use: 0 lost, 0 doubled",
        faults.len(),
        ledger.beacons,
        ledger.resent,
        cluster.partitions_in_use()?,
    );
    Ok(())
}
