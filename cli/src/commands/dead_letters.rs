//! `heatlog dead-letters`: lists the records that could not be folded, and takes corrected beacons in their place.
//!
//! The original stays in the journal. So that a replay counts only one of the two, a record that a replay could
//! count takes no correction.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use heatlog_journal::{DeadLetter, beacon_from_json, beacon_to_json, dead_letters, decode_record, mark_resubmitted};
use heatlog_model::{Beacon, PageKey, Timestamp};
use heatlog_store::{Catalog, now};
use serde_json::{Value, json};

use crate::Common;
use crate::installation::Installation;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Show each record that could not be folded, with its origin and the reason
    #[command(after_help = "Example:\n  heatlog dead-letters list")]
    List {
        /// Print a line of JSON for each, with the record and the beacon in it
        #[arg(long, env = "HEATLOG_JSON", value_parser = clap::builder::BoolishValueParser::new())]
        json: bool,
    },
    /// Count corrected beacons in place of dead letters, and take those off the list
    #[command(after_help = "Example:
  heatlog dead-letters list --json | jq -c '.beacon.site = \"shop.example\"' > corrected.jsonl
  heatlog dead-letters resubmit corrected.jsonl")]
    Resubmit {
        /// Lines as `list --json` prints them, each with its `id` and a corrected `beacon`
        file: PathBuf,
    },
}

pub async fn run(command: Command, common: &Common) -> Result<()> {
    match command {
        Command::List { json } => list(&Installation::open_to_read(common).await?, json).await,
        Command::Resubmit { file } => resubmit(&Installation::open(common).await?, &file).await,
    }
}

async fn list(installation: &Installation, as_json: bool) -> Result<()> {
    let letters = dead_letters(&*installation.journal).await?;
    let mut out = std::io::stdout().lock();
    for letter in &letters {
        if as_json {
            let mut line = serde_json::to_value(letter)?;
            line["id"] = letter.id().into();
            line["beacon"] = json!(decode_record(&letter.record).ok().as_ref().map(beacon_to_json));
            writeln!(out, "{line}")?;
        } else {
            // A reason may quote the record.
            let reason = letter.reason.replace(char::is_control, " ");
            writeln!(out, "{}  {:.0}  {reason}", letter.id(), jiff::Timestamp::from_millisecond(letter.at.0)?)?;
        }
    }
    if letters.is_empty() && !as_json {
        writeln!(out, "There are no dead letters.")?;
    }
    Ok(())
}

async fn resubmit(installation: &Installation, file: &Path) -> Result<()> {
    let (journal, catalog) = (&*installation.journal, installation.catalog.current());
    let text = std::fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    let letters = dead_letters(journal).await?;
    let mut open: BTreeMap<String, &DeadLetter> = letters.iter().map(|letter| (letter.id(), letter)).collect();
    let mut corrections = Vec::new();
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let correction = correction(line, &mut open, &catalog);
        corrections.push(correction.with_context(|| format!("nothing was resubmitted: line {number}"))?);
    }
    for (letter, beacon) in &corrections {
        journal.append(std::slice::from_ref(beacon), catalog.partitions_at(beacon.started)).await?;
        mark_resubmitted(journal, letter, now()).await?;
    }
    installation.settle().await?;
    println!("Resubmitted: {}. Still listed: {}.", corrections.len(), open.len());
    Ok(())
}

/// Takes the line's letter out of `open`, and gives it with a beacon that the fold will accept.
fn correction<'a>(
    line: &str,
    open: &mut BTreeMap<String, &'a DeadLetter>,
    catalog: &Catalog,
) -> Result<(&'a DeadLetter, Beacon<'static>)> {
    let line: Value = serde_json::from_str(line)?;
    let id = line["id"].as_str().context("it has no id")?;
    let letter = open.remove(id).with_context(|| format!("{id} is no dead letter, or is resubmitted already"))?;
    if letter.is_of_another_schema() {
        bail!("{id} has another schema. Once heatlog can read that, `heatlog replay` counts the record itself");
    }
    if decode_record(&letter.record).is_ok_and(|original| check_foldable(&original, catalog).is_ok()) {
        bail!("{id} can be folded as it is by now, and `heatlog replay` counts it");
    }
    ensure!(line["beacon"].is_object(), "it has no beacon");
    let record = beacon_from_json(line["beacon"].clone()).map_err(anyhow::Error::msg)?;
    let mut beacon = decode_record(&record).map_err(|garbage| anyhow!("{}", garbage.reason))?.to_static();

    if let Ok(site) = catalog.site(&beacon.site) {
        beacon.site = site.key.to_string().into();
    }
    check_foldable(&beacon, catalog)?;
    beacon.received = now();
    Ok((letter, beacon))
}

fn check_foldable(beacon: &Beacon<'_>, catalog: &Catalog) -> Result<()> {
    let site = catalog.sites.values().find(|site| site.key.as_str() == beacon.site);
    let site = site.with_context(|| format!("there is no site {:?}", beacon.site))?;
    ensure!(Timestamp::SUPPORTED.contains(&beacon.started), "`started` is not between 1990 and 2099");
    ensure!(PageKey::of_url(&site.key, &beacon.url, &beacon.name, &site.rules).is_ok(), "`url` is no http(s) URL");
    Ok(())
}
