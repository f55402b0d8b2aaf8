//! An outside SQL engine reads the archive's files, and gets heatlog's own counts for every page.

use std::collections::BTreeMap;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use heatlog_testkit::{Installation, install};
use serde_json::Value;

use super::{SITE, documented, send_traffic};

pub fn run(installation: &Installation) -> Result<()> {
    let python = install::python("chdb", &["chdb==4.4.0"])?;
    let server = installation.serve(&[]);
    let ledger = send_traffic(&server)?;
    heatlog_testkit::run(
        installation.command(&["archive", "--archive", "archive"]).current_dir(installation.scratch()),
    )?;

    let mut chdb = Command::new(python);
    chdb.args(["-m", "chdb", &documented("sql")?, "JSON"]).current_dir(installation.scratch());
    let counted = by_url(&serde_json::from_str::<Value>(&heatlog_testkit::run(&mut chdb)?)?["data"])?;
    let served = by_url(&server.get_json(&format!("/api/v1/sites/{SITE}/pages?limit=1000"))["pages"])?;
    ensure!(counted == served, "ClickHouse counts {counted:?}, and heatlog {served:?}");
    let clicks: u64 = counted.values().map(|(_, clicks)| clicks).sum();
    println!(
        "ClickHouse and heatlog agree on {} pages: {clicks} clicks, with {} requests resent",
        counted.len(),
        ledger.resent
    );
    Ok(())
}

fn by_url(rows: &Value) -> Result<BTreeMap<String, (u64, u64)>> {
    let entry =
        |row: &Value| Some((row["url"].as_str()?.to_owned(), (row["views"].as_u64()?, row["clicks"].as_u64()?)));
    rows.as_array()
        .and_then(|rows| rows.iter().map(entry).collect())
        .with_context(|| format!("these are no counts: {rows}"))
}
