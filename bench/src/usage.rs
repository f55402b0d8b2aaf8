//! What a process and its files use, as Linux reports it. A megabyte is 2^20 bytes.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use heatlog_testkit::Process;

pub const MEGABYTE: f64 = 1_048_576.0;
const TICKS_PER_SECOND: f64 = 100.0;
const WATCH_INTERVAL: Duration = Duration::from_millis(5);

#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub resident_megabytes: f64,
    pub peak_megabytes: f64,
    pub cpu_seconds: f64,
}

impl Usage {
    pub fn of(process: &Process) -> Result<Usage> {
        let read = |file: &str| fs::read_to_string(format!("/proc/{}/{file}", process.id()));
        let (status, stat) = (read("status")?, read("stat")?);
        let megabytes = |field: &str| {
            let kilobytes = status.lines().find_map(|line| line.strip_prefix(field)?.strip_suffix("kB"));
            anyhow::Ok(kilobytes.context("the process has ended")?.trim().parse::<f64>()? / 1024.0)
        };
        // The fields after the program's name start with the third, and the CPU times are the 14th and 15th.
        let fields = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
        let ticks = fields.skip(11).take(2).map(str::parse::<f64>).sum::<Result<f64, _>>()?;
        Ok(Usage {
            resident_megabytes: megabytes("VmRSS:")?,
            peak_megabytes: megabytes("VmHWM:")?,
            cpu_seconds: ticks / TICKS_PER_SECOND,
        })
    }

    /// Waits for a process that must succeed, and returns its last reading.
    pub fn until_exit(process: &mut Process) -> Result<Usage> {
        let mut last = Usage::default();
        loop {
            last = Usage::of(process).unwrap_or(last);
            if let Some(status) = process.exit_status() {
                ensure!(status.success(), "a process ended with {status}:\n{}", process.output());
                return Ok(last);
            }
            sleep(WATCH_INTERVAL);
        }
    }
}

/// A command that has run to its end.
pub struct Finished {
    pub seconds: f64,
    pub usage: Usage,
    /// Both of its streams.
    pub output: String,
}

pub fn measure(command: Command) -> Result<Finished> {
    let log = tempfile::NamedTempFile::new()?;
    let began = Instant::now();
    let mut process = Process::spawn(command, log.path())?;
    let usage = Usage::until_exit(&mut process)?;
    Ok(Finished { seconds: began.elapsed().as_secs_f64(), usage, output: process.output() })
}

/// The lengths of a file, or of all the files under a folder.
pub fn bytes_in(path: &Path) -> Result<u64> {
    if path.is_file() {
        return Ok(path.metadata()?.len());
    }
    fs::read_dir(path)?.map(|entry| bytes_in(&entry?.path())).sum()
}

/// The processor, cores and memory, for the head of a report.
pub fn hardware() -> Result<String> {
    let field = |file: &str, name: &str| {
        let text = fs::read_to_string(file).with_context(|| format!("the benchmarks need Linux's {file}"))?;
        let value = text.lines().find_map(|line| line.strip_prefix(name)?.split_once(':'));
        anyhow::Ok(value.map(|(_, value)| value.trim().to_owned()))
    };
    let processor = field("/proc/cpuinfo", "model name")?.unwrap_or_else(|| std::env::consts::ARCH.to_owned());
    let kilobytes: f64 = field("/proc/meminfo", "MemTotal")?.unwrap_or_default().trim_end_matches(" kB").parse()?;
    let load = fs::read_to_string("/proc/loadavg")?;
    let (cores, load) = (std::thread::available_parallelism()?, load.split(' ').next().unwrap_or_default());
    Ok(format!("{processor}, {cores} cores, {:.0} GB, load average {load} at the start", kilobytes / MEGABYTE))
}
