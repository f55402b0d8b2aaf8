//! Puts a backup into an empty installation. The sites appear last, so a restore that fails is never served.

use std::io::Cursor;

use anyhow::{Context, Result, ensure};
use heatlog_journal::SegmentReader;
use heatlog_model::{FOLD_VERSION, Offset};
use heatlog_store::{
    Catalog, CatalogError, Checkpoint, Document, DocumentKey, Generation, GenerationId, Head, Origin, Stage, Version,
    now,
};
use indicatif::ProgressBar;

use super::items::Item;
use super::{Backup, MANIFEST};
use crate::History;
use crate::carry::{first_head, store_copies};
use crate::history::partitions;
use crate::progress::progress_bar;
use crate::shelf::{Listed, Shelf};

const DOCUMENTS_PER_WRITE: usize = 500;
const START_AGAIN: &str =
    "the restore is incomplete: start again with an empty data folder, or a new topic and database";

impl History {
    /// Leaves a served generation that has yet to fold the restored beacons.
    pub async fn restore(&self, shelf: &Shelf) -> Result<Backup> {
        let backup = shelf.manifest::<Backup>(MANIFEST).await?;
        let backup =
            backup.with_context(|| format!("{} is missing, so that is no finished backup", shelf.locate(MANIFEST)))?;
        if let Some(newer) = backup.catalog.generations.iter().find(|it| it.fold_version > FOLD_VERSION) {
            return Err(CatalogError::NewerFold(newer.fold_version).into());
        }
        let (catalog, extent) = (self.catalog.refresh().await?, self.journal.extent().await?);
        let is_empty = catalog.sites.is_empty() && extent.partitions.iter().all(|held| held.end == Offset(0));
        ensure!(
            is_empty,
            "this installation has sites or beacons: restore into an empty data folder, or a new topic and database"
        );
        ensure!(self.is_unattended().await?, "a server is running on this installation: stop it first");
        // A damaged backup must leave the installation empty.
        for file in
            [&backup.records, &backup.documents, &backup.sealed_beacons, &backup.open_beacons].into_iter().flatten()
        {
            shelf.get_listed(file).await?;
        }
        self.fill(shelf, &backup, GenerationId(catalog.last_generation.0 + 1)).await.context(START_AGAIN)?;
        Ok(backup)
    }

    async fn fill(&self, shelf: &Shelf, backup: &Backup, id: GenerationId) -> Result<()> {
        let bar = progress_bar("Restoring", backup.beacons);
        self.append_files(shelf, &backup.sealed_beacons, &bar).await?;
        let sealed = self.journal.extent().await?;
        self.append_files(shelf, &backup.open_beacons, &bar).await?;
        let appended: u64 = self.journal.extent().await?.partitions.iter().map(|held| held.end.0).sum();
        ensure!(appended == backup.beacons, "the journal has {appended} records for the backup's {}", backup.beacons);

        let mut origin = Origin { seals: backup.seals.clone(), ..Origin::default() };
        for (partition, held) in partitions(&sealed) {
            // A base tells every later replay that there was history before this journal.
            let base = u64::from(!backup.seals.is_empty());
            let mut start =
                Checkpoint { journal: sealed.identity.clone(), base, written: now(), ..Checkpoint::default() };
            start.carried_to = start.mark(held.end);
            self.store.swap(&Checkpoint::key(id, partition), Version::ABSENT, &start).await?;
            origin.starts.insert(partition, start);
        }
        for file in backup.records.iter().chain(&backup.documents) {
            self.store_items(Item::all_in(&shelf.get_listed(file).await?)?, id).await?;
        }
        let served = backup.catalog.generation(backup.catalog.served).context("the backup has no generation")?;
        let restored = Generation {
            id,
            fold_version: FOLD_VERSION,
            stage: Stage::Live,
            turn: 1,
            origin: Some(origin),
            ..served.clone()
        };
        let serve = |catalog: &mut Catalog| {
            (catalog.sites, catalog.removed) = (backup.catalog.sites.clone(), backup.catalog.removed.clone());
            (catalog.generations, catalog.served, catalog.last_generation) = (vec![restored.clone()], id, id);
            Ok(())
        };
        self.change_catalog(serve).await
    }

    async fn append_files(&self, shelf: &Shelf, files: &[Listed], bar: &ProgressBar) -> Result<()> {
        let partitions = self.journal.extent().await?.partitions.len() as u32;
        for file in files {
            let mut segment = SegmentReader::new(Cursor::new(shelf.get_listed(file).await?))?;
            while let Some(block) = segment.next_block()? {
                let beacons = block.beacons().map_err(anyhow::Error::msg)?;
                self.journal.append(&beacons, partitions).await?;
                bar.inc(beacons.len() as u64);
            }
        }
        Ok(())
    }

    async fn store_items(&self, items: Vec<Item>, generation: GenerationId) -> Result<()> {
        let mut copies = Vec::new();
        for item in items {
            match item {
                Item::Record { key, value } => {
                    let version = self.store.record_versions(&[&key]).await?[0];
                    ensure!(
                        self.store.swap_record(&key, version, value.0).await?,
                        "another process is writing to the store"
                    );
                }
                Item::Document { page_month, day, split, totals, grids } => {
                    let head = Head { split, totals: totals.0, ..first_head() };
                    copies.push((DocumentKey { generation, page_month, day }, Document { head, grids: grids.0 }));
                }
            }
            if copies.len() == DOCUMENTS_PER_WRITE {
                store_copies(&*self.store, generation, std::mem::take(&mut copies)).await?;
            }
        }
        store_copies(&*self.store, generation, copies).await
    }
}
