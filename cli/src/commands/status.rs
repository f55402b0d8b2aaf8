//! `heatlog status`: sites, live generations, and each partition's owner and lag.

use anyhow::Result;
use heatlog_processor::{Lag, survey};
use heatlog_store::{Health, Stage, now};
use serde_json::{Value, json};

use crate::Common;
use crate::installation::Installation;

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// Print JSON
    #[arg(long, env = "HEATLOG_JSON", value_parser = clap::builder::BoolishValueParser::new())]
    json: bool,
}

pub async fn run(arguments: Arguments, common: &Common) -> Result<()> {
    let installation = Installation::open_to_diagnose(common).await?;
    let (catalog, extent) = (installation.catalog.current(), installation.journal.extent().await?);
    let sites: Vec<&str> = catalog.sites.keys().map(String::as_str).collect();
    let mut text = format!(
        "Journal: {}\nSites: {}\n",
        extent.identity,
        if sites.is_empty() { "none".to_owned() } else { sites.join(", ") }
    );
    let (mut generations, mut served_lags) = (Vec::new(), Vec::new());

    for generation in catalog.generations.iter().filter(|generation| generation.stage != Stage::Parked) {
        let lags = survey(&installation.owners(), generation.id, &extent, now()).await;
        let checkpoints = installation.store.checkpoints(generation.id).await?;
        let (is_served, is_stale) = (generation.id == catalog.served, !catalog.is_current(generation));
        let role = if is_served { "served" } else { "being built" };
        let staleness = if is_stale { ", stale until `heatlog replay`" } else { "" };
        text += &format!("\nGeneration {} ({role}{staleness})\n", generation.id);
        text += "partition  state         flushed       folded          end          lag  seconds  owner\n";
        let mut partitions = Vec::new();
        for Lag { partition, health, next, end, records, time } in &lags {
            let checkpoint = checkpoints.get(partition).map(|checkpoint| checkpoint.value.clone()).unwrap_or_default();
            let (state, flushed, seconds) = (health.name(), checkpoint.done.offset, time.as_secs());
            let owner = if matches!(health, Health::Absent(_)) { "" } else { &checkpoint.owner };
            text += &format!(
                "{partition:>9}  {state:<11} {flushed:>9} {next:>12} {end:>12} {records:>12} {seconds:>8}  {owner}\n"
            );
            if let Health::Halted(cause) = health {
                text += &format!("           {cause}\n");
            }
            partitions.push(json!({
                "partition": partition, "state": state, "cause": health.cause(), "owner": owner,
                "flushed": flushed, "flushing": checkpoint.flushing.map(|to| to.offset), "folded": next, "end": end,
                "lag_records": records, "lag_seconds": time.as_secs_f64(),
            }));
        }
        generations.push(json!({
            "id": generation.id, "served": is_served, "stale": is_stale, "fold_version": generation.fold_version,
            "partitions": partitions,
        }));
        if is_served {
            served_lags = lags;
        }
    }

    if arguments.json {
        let status: Value = json!({
            "journal": extent.identity, "sites": sites, "served": catalog.served, "generations": generations,
            "lag_records": served_lags.iter().map(|lag| lag.records).sum::<u64>(),
            "lag_seconds": served_lags.iter().map(|lag| lag.time).max().unwrap_or_default().as_secs_f64(),
        });
        text = format!("{status:#}\n");
    }
    print!("{text}");
    Ok(())
}
