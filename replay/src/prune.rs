//! Frees the space of parked generations. The served one and the one being built are never touched.
//!
//! A generation leaves the catalog first and the store afterwards, so nothing half deleted can be rolled back to.

use anyhow::Result;
use heatlog_store::{Catalog, Checkpoint, GenerationId, Stage};

use crate::History;
use crate::replay::earlier;

impl History {
    /// Deletes every parked generation but the `keep` that were served last, and gives their ids.
    pub async fn prune(&self, keep: usize) -> Result<Vec<GenerationId>> {
        let forget = |catalog: &mut Catalog| {
            let pruned = prunable(catalog, keep);
            catalog.generations.retain(|generation| !pruned.contains(&generation.id));
            Ok(pruned)
        };
        let pruned = self.change_catalog(forget).await?;
        // This also takes what an earlier run left when it was killed, or what a slow worker wrote after it.
        let catalog = self.catalog.current();
        for id in (1..=catalog.last_generation.0).map(GenerationId).filter(|&id| catalog.generation(id).is_none()) {
            self.store.delete_documents(id, None).await?;
            self.store.delete_records(&Checkpoint::prefix(id)).await?;
        }
        Ok(pruned)
    }
}

pub(crate) fn prunable(catalog: &Catalog, keep: usize) -> Vec<GenerationId> {
    let kept: Vec<GenerationId> = earlier(catalog).iter().take(keep).map(|generation| generation.id).collect();
    let parked = catalog.generations.iter().filter(|generation| generation.stage == Stage::Parked);
    parked.map(|generation| generation.id).filter(|id| !kept.contains(id)).collect()
}
