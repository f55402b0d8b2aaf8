//! A backup: all that is needed to give the same answers from an empty installation on either back end.
//!
//! It holds the records of the store, the beacons, and the indexes only of those days that the journal no longer
//! holds whole. Nothing in it depends on offsets or partitions. Its manifest is written last.

mod beacons;
mod items;
mod restore;

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use heatlog_model::{SiteKey, Timestamp};
use heatlog_store::{Catalog, Checkpoint, Generation, Seal, now};
use serde::{Deserialize, Serialize};

use crate::History;
use crate::carry::{Carry, Spoiled};
use crate::history::UPKEEP_PREFIX;
use crate::origin::{Succession, with_remedy};
use crate::shelf::{Listed, Shelf};
use items::{Item, ItemWriter};

const MANIFEST: &str = "manifest.json";
const COPY_ATTEMPTS: usize = 10;

#[derive(Debug, Serialize, Deserialize)]
pub struct Backup {
    pub created: Timestamp,
    pub beacons: u64,
    /// The days that are held as indexes.
    pub seals: BTreeMap<SiteKey, Seal>,
    /// The sites, the tombstones and the served generation.
    catalog: Catalog,
    records: Vec<Listed>,
    documents: Vec<Listed>,
    /// Beacons that `documents` have counted already.
    sealed_beacons: Vec<Listed>,
    open_beacons: Vec<Listed>,
}

impl Backup {
    pub fn sites(&self) -> usize {
        self.catalog.sites.len()
    }
}

impl History {
    /// Writes a backup beside live traffic. It has every beacon that was acknowledged before the call.
    pub async fn back_up(&self, shelf: Shelf) -> Result<Backup> {
        ensure!(
            shelf.get(MANIFEST).await?.is_none(),
            "{} exists: each backup needs a place of its own",
            shelf.locate(MANIFEST)
        );
        let (shelf, created) = (std::sync::Arc::new(shelf), now());
        // Before the beacons, so that an import which its record calls complete is complete.
        let records = self.back_up_records(&shelf).await?;
        let (Succession { served, origin, .. }, documents) = self.back_up_sealed_days(&shelf).await?;

        let current = self.catalog.current();
        let generation =
            current.generation(served.id).context("the served generation has just been pruned: try again")?;
        let plan = current.plan(&Generation { origin: Some(origin.clone()), ..generation.clone() });
        let (sealed, open) =
            beacons::write(self.journal.clone(), shelf.clone(), origin.starts, plan).await.map_err(with_remedy)?;
        let catalog = Catalog {
            sites: current.sites.clone(),
            removed: current.removed.clone(),
            generations: vec![Generation { origin: None, ..generation.clone() }],
            served: served.id,
            ..Catalog::default()
        };
        let backup = Backup {
            created,
            beacons: sealed.beacons + open.beacons,
            seals: origin.seals,
            catalog,
            records,
            documents,
            sealed_beacons: sealed.files,
            open_beacons: open.files,
        };
        shelf.put_manifest(MANIFEST, &backup).await?;
        Ok(backup)
    }

    async fn back_up_records(&self, shelf: &Shelf) -> Result<Vec<Listed>> {
        let is_portable = |key: &String| {
            key != Catalog::KEY && !key.starts_with(Checkpoint::PREFIX) && !key.starts_with(UPKEEP_PREFIX)
        };
        let mut writer = ItemWriter::new(shelf, "records");
        for key in self.store.record_keys("").await?.into_iter().filter(is_portable) {
            if let Some(record) = self.store.record(&key).await? {
                writer.push(&Item::record(record)).await?;
            }
        }
        writer.finish().await
    }

    async fn back_up_sealed_days(&self, shelf: &Shelf) -> Result<(Succession, Vec<Listed>)> {
        for _ in 0..COPY_ATTEMPTS {
            let succession = self.settled_succession(!self.is_unattended().await?).await?;
            let mut writer = ItemWriter::new(shelf, "indexes");
            let carry = Carry { store: &*self.store, from: succession.served.id, origin: &succession.origin };
            let write = async |copies: crate::carry::Copies| {
                for (key, document) in copies {
                    writer.push(&Item::document(key, document)).await?;
                }
                Ok(())
            };
            match carry.run(write).await {
                Err(error) if error.is::<Spoiled>() => {}
                outcome => return outcome.and(Ok((succession, writer.finish().await?))),
            }
        }
        bail!("{Spoiled}, {COPY_ATTEMPTS} times: raise the processors' --flush-interval, or try at a quieter time")
    }
}
