//! `cargo xtask deploy`: checks each part of deploy/ with the real tool that reads it, on loopback and without root.

mod compose;
mod kubernetes;
mod nginx;
mod prometheus;
mod systemd;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::shell::{debug_binary, root};

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Part {
    Compose,
    Systemd,
    Nginx,
    Prometheus,
    Kubernetes,
}

#[derive(clap::Args)]
pub struct Options {
    /// The parts to check [default: all]
    parts: Vec<Part>,
    /// The heatlog to check them with [default: a debug build]
    #[arg(long)]
    binary: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<()> {
    let binary = options.binary.clone().map_or_else(debug_binary, Ok)?.canonicalize()?;
    for part in if options.parts.is_empty() { Part::value_variants() } else { &options.parts } {
        let outcome = match part {
            Part::Compose => compose::check(),
            Part::Systemd => systemd::check(&binary),
            Part::Nginx => nginx::check(&binary),
            Part::Prometheus => prometheus::check(&binary),
            Part::Kubernetes => kubernetes::check(),
        };
        outcome.with_context(|| format!("{part:?} failed its check"))?;
        println!("{part:?}: passed");
    }
    Ok(())
}

fn file(name: &str) -> PathBuf {
    root().join("deploy").join(name)
}

/// Copies a file of deploy/ into `folder`, with this machine's paths and ports for the example's.
fn localize(name: &str, folder: &Path, replacements: &[(&str, &str)]) -> Result<PathBuf> {
    let mut text = fs::read_to_string(file(name))?;
    for (example, local) in replacements {
        ensure!(text.contains(example), "deploy/{name} no longer has {example:?}");
        text = text.replace(example, local);
    }
    let copy = folder.join(Path::new(name).file_name().context("it names a file")?);
    fs::write(&copy, text)?;
    Ok(copy)
}
