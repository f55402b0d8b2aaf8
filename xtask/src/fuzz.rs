//! `cargo xtask fuzz`: builds fuzz/ with coverage on stable Rust, and runs libFuzzer on one decoder after another.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::shell::{cargo, root, show};

const DECODERS: [&str; 6] = ["beacon", "record", "index", "segment", "tail", "import"];

#[derive(clap::Args)]
pub struct Options {
    /// The decoders to fuzz [default: all]
    #[arg(value_parser = DECODERS)]
    decoders: Vec<String>,
    /// The time for each
    #[arg(long, default_value_t = 120)]
    seconds: u32,
    /// Only run rustfmt and Clippy on fuzz/
    #[arg(long, conflicts_with = "decoders")]
    check: bool,
}

pub fn run(options: &Options) -> Result<()> {
    // Starting from the workspace's lock file, the fuzzer gets the versions that heatlog ships with.
    fs::copy(root().join("Cargo.lock"), root().join("fuzz/Cargo.lock"))?;
    let target = env::var_os("CARGO_TARGET_DIR").map_or_else(|| root().join("target"), PathBuf::from);
    if options.check {
        show(fuzz_cargo(&target).args(["fmt", "--check"]))?;
        return show(fuzz_cargo(&target).args(["clippy", "--", "-D", "warnings"]));
    }
    show(fuzz_cargo(&target).arg("build").env("RUSTC_WRAPPER", root().join("fuzz/instrument")))?;
    let is_wanted = |decoder: &&str| options.decoders.is_empty() || options.decoders.iter().any(|name| name == decoder);
    DECODERS.into_iter().filter(is_wanted).try_for_each(|decoder| fuzz(&target, decoder, options.seconds))
}

fn fuzz_cargo(target: &Path) -> Command {
    let mut cargo = cargo();
    cargo.current_dir(root().join("fuzz")).env("CARGO_TARGET_DIR", target);
    cargo
}

fn fuzz(target: &Path, decoder: &str, seconds: u32) -> Result<()> {
    let corpus = target.join("fuzz").join(decoder);
    fs::create_dir_all(&corpus)?;
    let mut fuzzer = Command::new(target.join("debug/heatlog-fuzz"));
    fuzzer.env("FUZZ_DECODER", decoder).env("FUZZ_CORPUS", &corpus).arg(&corpus);
    fuzzer.args(["-timeout=30", "-max_len=4096", "-print_final_stats=1", &format!("-max_total_time={seconds}")]);
    // A failing input joins the corpus, so every later run tries it first.
    fuzzer.arg(format!("-artifact_prefix={}/", corpus.display()));
    show(&mut fuzzer).with_context(|| format!("the fuzzer found a fault in the {decoder} decoder"))
}
