//! `heatlog generations`: lists, rolls back to and deletes complete sets of indexes.

use anyhow::Result;
use heatlog_store::{Catalog, Generation, GenerationId, Stage};
use serde_json::json;

use super::replay::Lender;
use crate::Common;
use crate::installation::Installation;

#[derive(Debug, clap::Subcommand)]
#[command(after_help = "Examples:
  heatlog generations list
  heatlog generations rollback
  heatlog generations prune")]
pub enum Command {
    /// List the generations, oldest first
    List {
        /// Print JSON
        #[arg(long, env = "HEATLOG_JSON", value_parser = clap::builder::BoolishValueParser::new())]
        json: bool,
    },
    /// Serve an earlier generation again, once it has caught up with the journal
    Rollback {
        /// The generation [default: the one that was served before this one]
        id: Option<u32>,
    },
    /// Delete the generations that are neither served nor being built
    Prune {
        /// Keep this many of those that were served last
        #[arg(long, env = "HEATLOG_KEEP", value_name = "N", default_value_t = 0)]
        keep: usize,
    },
}

pub async fn run(command: Command, common: &Common) -> Result<()> {
    match command {
        Command::List { json } => list(&common.storage.catalog().await?.1.current(), json)?,
        Command::Rollback { id } => {
            let installation = Installation::open(common).await?;
            let served = installation.history().roll_back(id.map(GenerationId), &Lender::new(&installation)).await?;
            println!("Generation {} is served.", served.id);
            if !installation.catalog.current().is_current(&served) {
                println!("Its rules are not the sites' present ones, which the next replay applies.");
            }
        }
        Command::Prune { keep } => {
            let pruned = Installation::open_to_read(common).await?.history().prune(keep).await?;
            pruned.iter().for_each(|id| println!("Deleted generation {id}."));
            if pruned.is_empty() {
                println!("There is no generation to delete.");
            }
        }
    }
    Ok(())
}

fn list(catalog: &Catalog, as_json: bool) -> Result<()> {
    let mut text = "generation  state      created               fold  rules    carried over\n".to_owned();
    let mut rows = Vec::new();
    for generation in &catalog.generations {
        let Generation { id, fold_version, .. } = generation;
        let (state, created) = (state(catalog, generation), jiff::Timestamp::from_second(generation.created.0 / 1000)?);
        let has_present_rules = catalog.sites.values().all(|site| generation.rules.get(&site.key) == Some(&site.rules));
        let seals = generation.origin.iter().flat_map(|origin| origin.seals.values());
        let carried_before = seals.map(|seal| seal.day).max();
        let rules = if has_present_rules { "present" } else { "earlier" };
        let carried = carried_before.map_or_else(|| "nothing".to_owned(), |day| format!("before {day}"));
        text += &format!("{id:>10}  {state:<9}  {created}  {fold_version:>4}  {rules}  {carried}\n");
        rows.push(json!({
            "id": id, "state": state, "created": created, "fold_version": fold_version,
            "present_rules": has_present_rules, "carried_before": carried_before,
        }));
    }
    print!("{}", if as_json { format!("{:#}\n", json!(rows)) } else { text });
    Ok(())
}

fn state(catalog: &Catalog, generation: &Generation) -> &'static str {
    match generation.stage {
        _ if generation.id == catalog.served => "served",
        Stage::Preparing => "preparing",
        Stage::Live => "building",
        Stage::Parked if generation.was_served() => "parked",
        Stage::Parked => "abandoned",
    }
}
