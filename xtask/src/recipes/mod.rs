//! `cargo xtask recipe`: runs the recipes of docs/replay.md, as they are written there, with the real outside tools.

mod connect;
mod s3;
mod sql;

use std::fs;

use anyhow::{Context, Result};
use heatlog_testkit::{Installation, Ledger, Load, Server};

use crate::services;
use crate::shell::{debug_binary, root};

const SITE: &str = "shop.example";

#[derive(Clone, Copy, clap::Subcommand)]
pub enum Recipe {
    /// Archive, replay, back up and restore through SeaweedFS, an S3 server
    S3,
    /// Count the archive's clicks with chdb, which is ClickHouse
    Sql,
    /// Export the changelog with Kafka Connect and MongoDB's sink
    Connect,
}

pub fn run(recipe: Recipe) -> Result<()> {
    let binary = debug_binary()?;
    services::around(|| {
        let installation = Installation::cluster(&binary);
        installation.run(&["site", "add", SITE]);
        match recipe {
            Recipe::S3 => s3::run(installation, &binary),
            Recipe::Sql => sql::run(&installation),
            Recipe::Connect => connect::run(&installation),
        }
    })
}

/// Sends some traffic, retries included, and checks that it is served.
fn send_traffic(server: &Server) -> Result<Ledger> {
    let load = Load::start(SITE, &[server]);
    load.wait_for_more(2000);
    let ledger = load.finish()?;
    ledger.confirm(server)?;
    Ok(ledger)
}

/// The page's first code block in this language.
fn documented(language: &str) -> Result<String> {
    let page = fs::read_to_string(root().join("docs/replay.md"))?;
    let block = page.split_once(&format!("```{language}\n")).and_then(|(_, rest)| rest.split_once("```"));
    Ok(block.with_context(|| format!("docs/replay.md has no {language} block"))?.0.to_owned())
}
