//! `heatlog backup`, `heatlog restore` and `heatlog archive`: copies of history in a folder or in S3.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use heatlog_replay::{Archived, Shelf, Workers};

use super::replay::{Lender, print_seals};
use crate::Common;
use crate::installation::{Company, Installation};

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// A folder, or s3://BUCKET/PREFIX with the usual AWS_* variables
    #[arg(env = "HEATLOG_BACKUP")]
    location: String,
}

pub async fn back_up(Arguments { location }: Arguments, common: &Common) -> Result<()> {
    let shelf = Shelf::open(&location)?;
    let backup = Installation::open_to_read(common).await?.history().back_up(shelf).await?;
    println!("Backed up to {location}. Sites: {}. Beacons: {}.", backup.sites(), backup.beacons);
    print_seals(&backup.seals, "are in the backup as indexes");
    Ok(())
}

pub async fn restore(Arguments { location }: Arguments, common: &Common) -> Result<()> {
    let (shelf, installation) = (Shelf::open(&location)?, Installation::open(common).await?);
    ensure!(installation.company != Company::BesideServer, "a server is running on this installation: stop it first");
    let backup = installation.history().restore(&shelf).await?;
    let served = installation.catalog.current().served;
    Lender::new(&installation)
        .lend(served, installation.history().wait_until_folded(&installation.journal.extent().await?, Duration::MAX))
        .await?;
    println!("Restored from {location}. Sites: {}. Beacons: {}.", backup.sites(), backup.beacons);
    Ok(())
}

pub async fn archive(common: &Common) -> Result<()> {
    let installation = Installation::open_to_read(common).await?;
    let archive = installation.archive.as_ref().context("give the archive's place with --archive")?;
    let Archived { segments, beacons } = archive.add_from(&installation.journal).await?;
    println!("The archive is up to date. New segments: {segments}. New beacons: {beacons}.");
    Ok(())
}
