//! `cargo xtask bench`: builds heatlog and the benchmarks in release, and hands every argument to the latter.

use std::env;
use std::ffi::OsString;
use std::process::Command;

use anyhow::Result;

use crate::shell::{cargo, show};

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Options {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

pub fn run(options: &Options) -> Result<()> {
    show(cargo().args(["build", "--locked", "--release", "--package", "heatlog", "--package", "heatlog-bench"]))?;
    let program = env::current_exe()?.parent().map(|debug| debug.with_file_name("release").join("heatlog-bench"));
    show(Command::new(program.expect("xtask is in the target folder")).args(&options.arguments))
}
