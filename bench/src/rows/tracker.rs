//! The size of the tracker that the server hands out, against the peers' scripts from npm, all gzipped alike.

use std::fs;
use std::io::Write;
use std::process::Command;

use anyhow::Result;
use flate2::Compression;
use flate2::write::GzEncoder;
use heatlog_testkit::install::{cached, required};

use crate::Options;
use crate::client::Client;
use crate::data::Scratch;
use crate::installation::BackEnd;
use crate::report::Scores;
use crate::report::Target::AtMost;

/// Each package, its version, and the script in it that a page loads.
const PEERS: [(&str, &str, &str); 2] =
    [("clarity-js", "0.8.72", "build/clarity.min.js"), ("posthog-js", "1.467.10", "dist/array.js")];

pub fn run(options: &Options) -> Result<()> {
    let installation = Scratch::new(options, BackEnd::Embedded)?;
    let server = installation.serve(&[])?;
    let scores = Scores::start("Tracker, gzipped");
    scores.judge("heatlog, bytes", gzipped(&Client::of(&server)?.get("/hl.js")?.body)?, AtMost(4096.0));
    if options.no_peer {
        return Ok(());
    }
    for (package, version, script) in PEERS {
        let folder = cached(&format!("{package}-{version}"), |folder| {
            fs::create_dir(folder)?;
            let run = |command: &mut Command| heatlog_testkit::run(command.current_dir(folder));
            let archive = run(Command::new(required("npm", "npm")?).args(["pack", &format!("{package}@{version}")]))?;
            run(Command::new("tar").args(["-xzf", archive.trim(), &format!("package/{script}")])).map(drop)
        })?;
        scores.note(&format!("{package} {version}, bytes"), gzipped(&fs::read(folder.join("package").join(script))?)?);
    }
    Ok(())
}

fn gzipped(script: &[u8]) -> Result<f64> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(script)?;
    Ok(encoder.finish()?.len() as f64)
}
