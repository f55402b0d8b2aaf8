//! An installation's store and journal, which everything in this crate works on.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use heatlog_journal::{Extent, Journal};
use heatlog_model::{Offset, Partition, SiteKey, Timestamp};
use heatlog_store::{Catalog, Checkpoint, GenerationId, Owners, Store, Watched};

/// What the keys of this crate's own records start with. They belong to one installation, so no backup has them.
pub(crate) const UPKEEP_PREFIX: &str = "upkeep/";

pub(crate) type Checkpoints = BTreeMap<Partition, Checkpoint>;

#[derive(Clone)]
pub struct History {
    pub store: Arc<dyn Store>,
    pub journal: Arc<dyn Journal>,
    pub catalog: Arc<Watched<Catalog>>,
    pub owners: Arc<dyn Owners>,
}

impl History {
    /// The instant before which a rebuild would copy a site's days, and not fold them again.
    pub async fn sealed_until(&self, site: &SiteKey) -> Result<Option<Timestamp>> {
        Ok(self.succession().await?.origin.seals.get(site).map(|seal| seal.at))
    }

    pub(crate) async fn checkpoints(&self, generation: GenerationId) -> Result<Checkpoints> {
        let stored = self.store.checkpoints(generation).await?;
        Ok(stored.into_iter().map(|(partition, checkpoint)| (partition, checkpoint.value)).collect())
    }

    /// Changes the catalog, and lets this process's workers know at once.
    pub(crate) async fn change_catalog<T>(&self, change: impl FnMut(&mut Catalog) -> Result<T>) -> Result<T> {
        let outcome = self.store.update(Catalog::KEY, change).await?;
        self.catalog.refresh().await?;
        Ok(outcome)
    }
}

pub(crate) fn partitions(extent: &Extent) -> impl Iterator<Item = (Partition, Range<Offset>)> {
    (0..).map(Partition).zip(extent.partitions.iter().cloned())
}
