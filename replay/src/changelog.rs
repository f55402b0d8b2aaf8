//! Keeps a compacted topic equal to the served generation's stored totals, with one row for each page and day.
//!
//! What was published is kept in the store, as the totals of a generation that no catalog lists. Each round publishes
//! the days that differ from it. So a flush, a switch, a rollback and a removed site are all the same case, and a
//! crash only repeats some rows.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use heatlog_journal::Row;
use heatlog_model::index::{Filter, Index, Layer, Measure};
use heatlog_model::{DaySet, Marks, Month, PageKey, PageMonth, SiteKey};
use heatlog_store::{Catalog, Document, DocumentKey, GenerationId, Head, Versioned};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::lease::Lease;
use crate::walk::Walk;
use crate::{History, Totals};

pub(crate) const CHANGELOG_TABLE: &str = "changelog";
const PUBLISHED: GenerationId = GenerationId(0);
const STATE_KEY: &str = "upkeep/changelog";

/// How far the served generation was stored when a round began.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct State {
    generation: GenerationId,
    done: Marks,
    removed_sites: usize,
}

impl State {
    fn covers(&self, head: &Head) -> bool {
        head.marks.0.iter().all(|&(partition, mark)| mark <= self.done.get(partition))
    }
}

impl History {
    /// Publishes what has changed since the last round, unless another process is at it.
    pub async fn publish_changes(&self) -> Result<()> {
        let catalog = self.catalog.refresh().await?;
        let checkpoints = self.checkpoints(catalog.served).await?;
        let done =
            checkpoints.iter().map(|(&partition, checkpoint)| (partition, checkpoint.mark(checkpoint.done.offset)));
        let state =
            State { generation: catalog.served, done: Marks(done.collect()), removed_sites: catalog.removed.len() };
        let last = self.store.load::<State>(STATE_KEY).await?;
        if last.value == state {
            return Ok(());
        }
        Lease::new(&*self.store, "changelog").if_free(self.publish_round(&catalog, last, state)).await
    }

    async fn publish_round(&self, catalog: &Catalog, last: Versioned<State>, state: State) -> Result<()> {
        // Removed sites go first, since a new site may have the name of one.
        for site in &catalog.removed {
            self.publish_whole_site(site, None).await?;
            self.store.delete_documents(PUBLISHED, Some(site)).await?;
        }
        for site in catalog.served().rules.keys() {
            if last.value.generation == state.generation {
                self.publish_flushed(site, &last.value).await?;
            } else {
                self.publish_whole_site(site, Some(state.generation)).await?;
            }
        }
        self.store.swap(STATE_KEY, last.version, &state).await?;
        Ok(())
    }

    async fn publish_flushed(&self, site: &SiteKey, last: &State) -> Result<()> {
        for month in self.store.months(last.generation, site).await? {
            let whole_site = PageMonth { site: site.clone(), month, page: PageKey::whole_site() };
            let heads = self.store.heads(&[DocumentKey::month(last.generation, whole_site)]).await?;
            if !heads.iter().flatten().all(|head| last.covers(head)) {
                self.publish_month((last.generation, site, month), Some(last.generation), |head| !last.covers(head))
                    .await?;
            }
        }
        Ok(())
    }

    async fn publish_whole_site(&self, site: &SiteKey, served: Option<GenerationId>) -> Result<()> {
        for listed in [PUBLISHED].into_iter().chain(served) {
            for month in self.store.months(listed, site).await? {
                self.publish_month((listed, site, month), served, |_| true).await?;
            }
        }
        Ok(())
    }

    /// Publishes the picked pages of those that the generation `listed` has in a month.
    async fn publish_month(
        &self,
        (listed, site, month): (GenerationId, &SiteKey, Month),
        served: Option<GenerationId>,
        is_picked: impl Fn(&Head) -> bool,
    ) -> Result<()> {
        let mut walk = Walk::new(&*self.store, listed, site, month);
        while let Some(heads) = walk.next_heads().await? {
            let picked =
                heads.into_iter().filter(|(key, head)| !key.page_month.page.is_whole_site() && is_picked(head));
            let pages: Vec<PageMonth> = picked.map(|(key, _)| key.page_month).collect();
            // If another process wrote the same pages meanwhile, its rows may have been overtaken by older ones.
            let mut is_in_doubt = false;
            while !self.publish_pages(&pages, served, is_in_doubt).await? {
                is_in_doubt = true;
            }
        }
        Ok(())
    }

    async fn publish_pages(
        &self,
        pages: &[PageMonth],
        served: Option<GenerationId>,
        is_in_doubt: bool,
    ) -> Result<bool> {
        let keys =
            |generation| pages.iter().map(|page| DocumentKey::month(generation, page.clone())).collect::<Vec<_>>();
        let published = self.store.heads(&keys(PUBLISHED)).await?;
        let stored = match served {
            Some(served) => self.store.heads(&keys(served)).await?,
            None => vec![None; pages.len()],
        };
        let (mut rows, mut notes) = (Vec::new(), Vec::new());
        for ((key, published), stored) in keys(PUBLISHED).into_iter().zip(published).zip(stored) {
            let (published, totals) = (published.unwrap_or_default(), stored.unwrap_or_default().totals);
            let (before, now) = (by_day(&published.totals)?, by_day(&totals)?);
            let days: BTreeSet<u8> = before.keys().chain(now.keys()).copied().collect();
            let changed = days.into_iter().filter(|day| is_in_doubt || before.get(day) != now.get(day));
            rows.extend(changed.filter_map(|day| row(&key.page_month, day, now.get(&day))));
            if before != now {
                let head = Head { version: published.version.next(), totals, ..Head::default() };
                notes.push((key, Document { head, grids: Vec::new() }));
            }
        }
        if !rows.is_empty() {
            self.journal.publish(CHANGELOG_TABLE, rows).await?;
        }
        Ok(notes.is_empty() || self.store.swap_documents(notes).await?)
    }
}

fn by_day(totals: &[u8]) -> Result<BTreeMap<u8, Totals>> {
    let mut days = BTreeMap::<u8, Totals>::new();
    Index::decode(totals)?.scan(Layer::Totals, &Filter::default(), DaySet::ALL, |counter| {
        if let Some(total) = days.entry(counter.group.day).or_default().get_mut(counter.slot as usize) {
            *total += counter.count;
        }
    });
    Ok(days)
}

fn row(PageMonth { site, month, page }: &PageMonth, day: u8, totals: Option<&Totals>) -> Option<Row> {
    let (site, day) = (site.name(), month.day(day)?);
    let value = totals.map(|totals| {
        let total = |measure: Measure| totals[measure as usize];
        json!({
            "site": site, "page": page, "day": day,
            "views": total(Measure::Views), "clicks": total(Measure::Clicks), "repeated": total(Measure::Repeated),
            "rage": total(Measure::Rage), "dead": total(Measure::Dead), "errors": total(Measure::Errors),
        })
    });
    // Written out, because compaction compares keys byte by byte.
    let key = format!(r#"{{"site":{},"page":{},"day":"{day}"}}"#, json!(site), json!(page));
    Some(Row { key, json: value.map(|value| value.to_string()) })
}
