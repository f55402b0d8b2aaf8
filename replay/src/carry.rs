//! Copies a generation's sealed days exactly as they stood at its checkpoints, while it goes on being served.
//!
//! Nothing is locked. A document whose marks are past those checkpoints spoils the copy, which then starts again.
//! Live traffic touches only the latest months, so those go first.

use anyhow::{Result, ensure};
use heatlog_model::index::{BadIndex, Index};
use heatlog_model::{DaySet, Mark, Marks, Month, SiteKey};
use heatlog_store::{Document, DocumentKey, GenerationId, Head, Origin, Seal, Store, Version};

use crate::walk::{Walk, day_document};

#[derive(Debug, thiserror::Error)]
#[error("the indexes were flushed to while their sealed days were being copied")]
pub(crate) struct Spoiled;

pub(crate) struct Carry<'a> {
    pub store: &'a dyn Store,
    pub from: GenerationId,
    pub origin: &'a Origin,
}

/// Copies, which have their first version and no marks, under the keys of their originals.
pub(crate) type Copies = Vec<(DocumentKey, Document)>;

impl Carry<'_> {
    /// Fails with [`Spoiled`] if the generation has moved on.
    pub async fn run(&self, mut write: impl AsyncFnMut(Copies) -> Result<()>) -> Result<()> {
        for (month, site, days) in self.months().await? {
            let mut walk = Walk::new(self.store, self.from, site, month);
            while let Some(documents) = walk.next_documents().await? {
                let mut copies = Copies::new();
                for (key, document) in documents {
                    match self.copy_month(&key, document, days, &mut write).await {
                        Err(error) if error.downcast_ref() == Some(&BadIndex::Damaged) => {
                            let page = &key.page_month.page;
                            tracing::error!(%site, %page, %month, "a damaged index is older than the journal, so only a backup has its counts");
                        }
                        copy => copies.extend(copy?.map(|copy| (key, copy))),
                    }
                }
                write(copies).await?;
            }
        }
        Ok(())
    }

    async fn months(&self) -> Result<Vec<(Month, &SiteKey, DaySet)>> {
        let mut months = Vec::new();
        for (site, seal) in &self.origin.seals {
            let stored = self.store.months(self.from, site).await?;
            months.extend(stored.into_iter().map(|month| (month, site, sealed_days(Some(seal), month))));
        }
        months.retain(|(_, _, days)| !days.is_empty());
        months.sort_by_key(|&(month, ..)| std::cmp::Reverse(month));
        Ok(months)
    }

    /// Writes the copies of a month's day documents, and gives that of the month document unless it would be empty.
    async fn copy_month(
        &self,
        key: &DocumentKey,
        month: Document,
        days: DaySet,
        write: &mut impl AsyncFnMut(Copies) -> Result<()>,
    ) -> Result<Option<Document>> {
        self.check(&month.head.marks)?;
        let (mut totals, mut grids) = (Index::decode(&month.head.totals)?, Index::decode(&month.grids)?);
        let is_whole = days == DaySet::ALL;
        if !is_whole {
            (totals, grids) = (totals.only_days(days), grids.only_days(days));
        }
        let split = month.head.split.map(|split| split.within(days));
        for day in split.unwrap_or_default().iter() {
            let stored = day_document(self.store, key, day).await?;
            self.check(&stored.head.marks)?;
            let day_grids = Index::decode(&stored.grids)?;
            if !is_whole {
                grids.merge(&day_grids.month_total());
            }
            write(vec![(key.with_day(day), Document { head: first_head(), grids: stored.grids })]).await?;
        }
        let head = Head { split, totals: totals.encode(), ..first_head() };
        Ok((!totals.is_empty() || !grids.is_empty()).then(|| Document { head, grids: grids.encode() }))
    }

    fn check(&self, marks: &Marks) -> Result<()> {
        let cut = |partition| self.origin.starts.get(partition).map_or(Mark(0), |start| start.carried_to);
        ensure!(marks.0.iter().all(|(partition, mark)| *mark <= cut(partition)), Spoiled);
        Ok(())
    }
}

/// The days of a month that lie before a seal.
pub(crate) fn sealed_days(seal: Option<&Seal>, month: Month) -> DaySet {
    match seal {
        Some(seal) if month < seal.day.month() => DaySet::ALL,
        Some(seal) if month == seal.day.month() => (1..seal.day.number()).collect(),
        _ => DaySet::NONE,
    }
}

pub(crate) fn first_head() -> Head {
    Head { version: Version::ABSENT.next(), ..Head::default() }
}

/// Stores copies in a generation. One that is there already is the same copy, by another process or an earlier run.
pub(crate) async fn store_copies(store: &dyn Store, generation: GenerationId, copies: Copies) -> Result<()> {
    if !copies.is_empty() {
        store
            .swap_documents(copies.into_iter().map(|(key, copy)| (DocumentKey { generation, ..key }, copy)).collect())
            .await?;
    }
    Ok(())
}
