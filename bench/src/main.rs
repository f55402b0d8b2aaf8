//! Measures heatlog beside its peers, on the same data in one run. docs/performance.md describes the method.
//!
//! heatlog runs as its binary, with default settings. No figure is printed for an answer that was wrong.

mod answers;
mod client;
mod data;
mod features;
mod installation;
mod load;
mod peers;
mod report;
mod rows;
mod scale;
mod services;
mod soak;
mod usage;
mod workload;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum, value_parser};
use heatlog_model::Band;

use installation::BackEnd;
use workload::{DAYS, Shape, Workload};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Benchmark {
    /// Beacons a second over HTTP, against nginx
    Ingest,
    /// Folding a Kafka backlog into MongoDB, against Kafka Streams
    Backlog,
    /// `heatlog replay`, against ClickHouse
    Replay,
    /// A 90-day click map, against ClickHouse
    ClickMap,
    /// From a beacon's acknowledgement to an answer that holds it
    Visible,
    /// Bytes an event, of the indexes and of the journal
    Disk,
    /// The server's memory, idle and at full load
    Memory,
    /// The tracker's size, against Clarity's and PostHog's
    Tracker,
    /// Each feature, through the interface that users call
    Features,
    /// Full ingest load with queries, for a long time
    Soak,
    /// Replay and queries at a multiple of the workload
    Scale,
    /// Measure nothing: generate the journal, and load ClickHouse's tables for click-map
    Prepare,
}

/// The benchmarks that have targets, which run if none is named.
const TARGETS: [Benchmark; 8] = {
    use Benchmark::*;
    [Ingest, Backlog, Replay, ClickMap, Visible, Disk, Memory, Tracker]
};

/// Measures heatlog beside its peers, and prints Markdown tables
#[derive(Debug, Parser)]
#[command(bin_name = "cargo xtask bench")]
pub struct Options {
    /// What to measure [default: ingest to tracker, which have targets]
    #[arg(value_enum)]
    benchmarks: Vec<Benchmark>,
    /// Measure heatlog alone. Its answers are still checked
    #[arg(long)]
    no_peer: bool,
    /// Only this back end, where a benchmark has both
    #[arg(long, value_enum)]
    back_end: Option<BackEnd>,

    #[arg(long, value_enum, default_value = "reference")]
    shape: Shape,
    /// Multiplies the workload's traffic, such as 0.01
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The band of the maps that are timed and checked
    #[arg(long, default_value = "phone", value_parser = band)]
    band: Band,

    /// Runs of each long measurement. Queries are repeated 20 times as often
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u32).range(1..))]
    runs: u32,
    /// Runs of Kafka Streams and of ClickHouse's rollups, which are slow
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    peer_runs: u32,
    /// The length of a run under load [default: ingest 10, visible 20, memory 60, soak 600]
    #[arg(long, value_parser = value_parser!(u64).range(1..))]
    seconds: Option<u64>,
    /// How many times larger the second workload of `scale` is
    #[arg(long, default_value_t = 10, value_parser = value_parser!(u32).range(2..))]
    times: u32,

    /// Where generated data is kept between runs [default: heatlog/bench in the cache folder]
    #[arg(long, env = "HEATLOG_BENCH_DATA", value_name = "DIR")]
    work: Option<PathBuf>,
    /// Build the kept indexes again, as after a change to the fold or the store
    #[arg(long)]
    refold: bool,
    /// Generate the workload again, as after a change to the journal's format
    #[arg(long)]
    regenerate: bool,
    /// The heatlog to measure [default: the one beside this program]
    #[arg(long, value_name = "PATH", default_value_os_t = neighbour(), hide_default_value = true)]
    binary: PathBuf,
}

impl Options {
    fn workload(&self) -> Workload {
        Workload { shape: self.shape, scale: self.scale, seed: self.seed, days: DAYS }
    }

    fn back_ends(&self) -> Vec<BackEnd> {
        self.back_end.map_or_else(|| BackEnd::value_variants().to_vec(), |only| vec![only])
    }

    fn work_folder(&self) -> PathBuf {
        let folder = self.work.clone().unwrap_or_else(|| heatlog_testkit::install::cache().join("bench"));
        std::path::absolute(&folder).unwrap_or(folder)
    }

    fn query_runs(&self) -> u32 {
        20 * self.runs
    }
}

fn band(name: &str) -> Result<Band> {
    Band::ALL.into_iter().find(|band| band.name() == name).context("use phone, tablet or desktop")
}

fn neighbour() -> PathBuf {
    std::env::current_exe().unwrap_or_default().with_file_name("heatlog")
}

fn main() -> Result<()> {
    let options = Options::parse();
    ensure!(options.scale > 0.0 && options.scale <= 1000.0, "--scale must be above 0, and at most 1000");
    ensure!(options.binary.is_file(), "{} is not there: run `cargo xtask bench`", options.binary.display());
    for workload in [options.workload(), rows::backlog::workload(&options)] {
        if options.regenerate {
            data::remove_folder(&data::folder_of(&options, &workload))?;
        } else if options.refold {
            data::forget_all_indexes(&options, &workload)?;
        }
    }
    print_conditions(&options)?;
    let mut failed = Vec::new();
    for &benchmark in if options.benchmarks.is_empty() { &TARGETS[..] } else { &options.benchmarks } {
        let began = Instant::now();
        match run(benchmark, &options) {
            Ok(()) => eprintln!("{benchmark:?} took {:.0} s", began.elapsed().as_secs_f64()),
            Err(error) => {
                eprintln!("{benchmark:?} failed: {error:#}");
                failed.push(benchmark);
            }
        }
    }
    ensure!(failed.is_empty(), "these failed: {failed:?}");
    Ok(())
}

fn run(benchmark: Benchmark, options: &Options) -> Result<()> {
    match benchmark {
        Benchmark::Ingest => rows::ingest::run(options),
        Benchmark::Backlog => rows::backlog::run(options),
        Benchmark::Replay => rows::replay::run(options),
        Benchmark::ClickMap => rows::click_map::run(options),
        Benchmark::Visible => rows::visible::run(options),
        Benchmark::Disk => rows::disk::run(options),
        Benchmark::Memory => rows::memory::run(options),
        Benchmark::Tracker => rows::tracker::run(options),
        Benchmark::Features => features::run(options),
        Benchmark::Soak => soak::run(options),
        Benchmark::Scale => scale::run(options),
        Benchmark::Prepare => rows::click_map::prepare(options),
    }
}

fn print_conditions(options: &Options) -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    println!("`cargo xtask bench {}`: {}, on {}.", arguments.join(" "), options.workload().name(), usage::hardware()?);
    // heatlog inherits these, so a figure that was measured with one is not a figure for the defaults.
    let is_setting = |name: &str| name.starts_with("HEATLOG_") && !name.contains("_TEST_") && !name.contains("_BENCH_");
    for (name, _) in std::env::vars().filter(|(name, _)| is_setting(name)) {
        println!("**{name} is set, so these are not the default settings.**");
    }
    Ok(())
}
