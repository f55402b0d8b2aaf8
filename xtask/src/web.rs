//! `cargo xtask web`: builds web/dist, which is committed so that installing heatlog needs no Node.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use heatlog_testkit::install::required;

use crate::shell::{root, show};

#[derive(clap::Args)]
pub struct Options {
    /// Also run Biome and tsc, and fail if the build changes web/dist
    #[arg(long)]
    check: bool,
}

pub fn run(options: &Options) -> Result<()> {
    install_packages()?;
    let before = built_files()?;
    show(npm()?.args(["run", "build"]))?;
    if !options.check {
        return Ok(());
    }
    let after = built_files()?;
    let paths = before.keys().chain(after.keys());
    let changed: BTreeSet<&PathBuf> = paths.filter(|&path| before.get(path) != after.get(path)).collect();
    ensure!(changed.is_empty(), "web/dist was out of date. Commit these files as they are now: {changed:#?}");
    show(npm()?.args(["run", "lint"]))?;
    show(npm()?.args(["run", "types"]))
}

pub fn npm() -> Result<Command> {
    let mut npm = Command::new(required("npm", "npm")?);
    npm.current_dir(root().join("web"));
    Ok(npm)
}

/// Installs the locked npm packages, unless that was done since the lock file last changed.
pub fn install_packages() -> Result<()> {
    let modified = |path: &str| fs::metadata(root().join(path)).and_then(|metadata| metadata.modified()).ok();
    if modified("web/node_modules/.package-lock.json") >= modified("web/package-lock.json") {
        return Ok(());
    }
    show(npm()?.args(["ci", "--no-audit", "--no-fund"]))
}

/// The build also writes the API's types, from its OpenAPI description.
fn built_files() -> Result<BTreeMap<PathBuf, Vec<u8>>> {
    Ok(contents(&root().join("web/dist"))?.into_iter().chain(contents(&root().join("web/api"))?).collect())
}

fn contents(folder: &Path) -> Result<BTreeMap<PathBuf, Vec<u8>>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            files.append(&mut contents(&path)?);
        } else {
            files.insert(path.clone(), fs::read(path)?);
        }
    }
    Ok(files)
}
