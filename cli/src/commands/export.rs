//! `heatlog export`: a site's raw beacons as JSON Lines.

use std::io::{BufWriter, Write};

use anyhow::{Result, ensure};
use heatlog_model::{Day, Offset};

use crate::Common;
use crate::installation::Installation;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  heatlog export --site shop.example > shop.jsonl
  heatlog export --site shop.example --from 2026-11-01 --to 2026-11-30 | gzip > november.jsonl.gz")]
pub struct Arguments {
    /// The site whose beacons to write
    #[arg(long, env = "HEATLOG_SITE", value_name = "NAME")]
    site: String,
    /// The first day, in the site's zone [default: the earliest]
    #[arg(
        long,
        env = "HEATLOG_FROM",
        value_name = "YYYY-MM-DD",
        default_value = "1990-01-01",
        hide_default_value = true
    )]
    from: Day,
    /// The last day [default: the latest]
    #[arg(
        long,
        env = "HEATLOG_TO",
        value_name = "YYYY-MM-DD",
        default_value = "2099-12-31",
        hide_default_value = true
    )]
    to: Day,
}

pub async fn run(Arguments { site, from, to }: Arguments, common: &Common) -> Result<()> {
    ensure!(from <= to, "--from is after --to");
    let Installation { journal, catalog, .. } = Installation::open_to_read(common).await?;
    let (site, extent) = (catalog.current().site(&site)?.clone(), journal.extent().await?);
    if extent.partitions.iter().any(|range| range.start > Offset(0)) {
        eprintln!("The journal no longer holds its oldest records, so the export lacks them.");
    }
    let export = move || {
        let mut output = BufWriter::with_capacity(256 << 10, std::io::stdout().lock());
        let written = heatlog_replay::export::export(&*journal, &extent, &site, from..=to, &mut output)?;
        output.flush()?;
        anyhow::Ok(written)
    };
    eprintln!("Exported {} beacons.", tokio::task::spawn_blocking(export).await??);
    Ok(())
}
