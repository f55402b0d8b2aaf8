//! Has systemd-analyze verify the unit and score its sandbox.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use heatlog_testkit::install::required;
use heatlog_testkit::run;
use tempfile::TempDir;

use super::localize;

pub fn check(binary: &Path) -> Result<()> {
    let (analyze, scratch) = (required("systemd-analyze", "systemd")?, TempDir::new()?);
    let installed = ("/usr/local/bin/heatlog", &*binary.to_string_lossy());
    let unit = localize("systemd/heatlog.service", scratch.path(), &[installed])?;
    // A misspelt setting is only a warning to it.
    let verdict = Command::new(&analyze).arg("verify").arg(&unit).output()?;
    let complaints = String::from_utf8_lossy(&verdict.stderr);
    ensure!(verdict.status.success() && !complaints.contains("heatlog.service"), "{complaints}");
    // An exposure of at most 2.0, out of 10.
    run(Command::new(analyze).args(["security", "--offline=true", "--threshold=20"]).arg(unit)).map(drop)
}
