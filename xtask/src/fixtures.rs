//! `cargo xtask fixtures`: writes a small sample of each stored format with today's binary.
//!
//! Once a format is released, its samples stay as they are, and a later format gets a folder of its own.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use heatlog_testkit::{Installation, kafka, mongo_database, run_command};
use mongodb::bson::{Document, doc};

use crate::services;
use crate::shell::{debug_binary, root};

const SITE: &str = "shop.example";
const FILES: [&str; 2] = ["february.csv", "march.csv"];

pub fn run() -> Result<()> {
    let (binary, folder) = (debug_binary()?, root().join("cli/tests/fixtures/format-1"));
    ensure!(
        !folder.exists(),
        "{} exists: give a new format a new folder, or delete an unreleased one",
        folder.display()
    );
    fs::create_dir_all(folder.join("embedded"))?;
    embedded(&binary, &folder)?;
    backup(&binary, &folder)?;
    services::around(|| mongodb(&binary, &folder))?;
    println!("Wrote {}", folder.display());
    Ok(())
}

fn with_site(installation: Installation, files: &[&str]) -> Installation {
    installation.run(&["site", "add", SITE, "--timezone", "Europe/Paris"]);
    files.iter().for_each(|file| import(&installation, file));
    installation
}

fn import(installation: &Installation, file: &str) {
    let mut import = installation.command(&["import", file, "--site", SITE]);
    heatlog_testkit::run(import.current_dir(root().join("cli/tests/fixtures"))).expect("the file imports");
}

fn embedded(binary: &Path, folder: &Path) -> Result<()> {
    let installation = with_site(Installation::embedded(binary), &FILES);
    heatlog_testkit::run(
        Command::new("cp").arg("-R").arg(installation.data().join("journal")).arg(folder.join("embedded")),
    )?;
    let store = rusqlite::Connection::open(installation.data().join("store.sqlite"))?;
    store.execute("VACUUM INTO ?", [folder.join("embedded/store.sqlite").to_str()])?;
    let march = "SELECT blob FROM heads JOIN grids ON id = heads.grids WHERE key LIKE '% 2024-03 00 /pricing'";
    Ok(fs::write(folder.join("index.bin"), store.query_row(march, [], |row| row.get::<_, Vec<u8>>(0))?)?)
}

/// The journal is lost between the two files, so that the backup has indexes as well as beacons.
fn backup(binary: &Path, folder: &Path) -> Result<()> {
    let installation = with_site(Installation::embedded(binary), &FILES[..1]);
    fs::remove_dir_all(installation.data().join("journal"))?;
    installation.run(&["resume"]);
    import(&installation, FILES[1]);
    installation.run(&["backup", folder.join("backup").to_str().context("the path is not text")?]);
    Ok(())
}

fn mongodb(binary: &Path, folder: &Path) -> Result<()> {
    let (database, mut collections) = (mongo_database(), Document::new());
    with_site(Installation::on(binary, &kafka(), &database), &FILES);
    for name in ["format", "records", "indexes"] {
        let found = run_command(&database, doc! { "find": name, "sort": { "_id": 1 } })?;
        let documents = found.get_document("cursor")?.get("firstBatch").context("MongoDB gave no documents")?;
        collections.insert(name, documents);
    }
    Ok(fs::write(folder.join("mongodb.bson"), collections.to_vec()?)?)
}
