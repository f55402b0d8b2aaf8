//! Finds the indexes that make up an answer: stored documents plus unflushed deltas, never both for one beacon.
//!
//! The order of reading is what makes that hold while flushes run: deltas first, then a month document's head,
//! then its grids and days. A delta is then added only if the document's mark shows that it lacks it.

mod cache;
mod fetch;
mod month;

use std::sync::Arc;

use foldhash::HashMap;
use futures_util::future::OptionFuture;
use heatlog_model::index::{Index, Layers, Sections};
use heatlog_model::{
    Band, Day, DaySet, Month, PageKey, PageMonth, Pages, Partition, Pattern, Selection, SiteKey, Span, Timestamp,
};
use heatlog_store::{DocumentKey, GenerationId, Owners, Question, Report, Scan, Store, StoreError};

use cache::{Cache, Frontier, Stored};

/// A wildcard map may merge this many page-months. Totals have no such limit.
pub const MAX_WILDCARD_DOCUMENTS: usize = 50_000;
const HEADS_PER_READ: usize = 4096;
/// So many of the longest keys fit in one command to MongoDB.
const KEYS_PER_READ: usize = 512;
const DOCUMENTS_PER_READ: usize = 64;
/// A delta is out of date only when its owner has just been replaced, so asking again soon finds the new one.
const ATTEMPTS: usize = 3;

/// What to read. The page with the empty key has the site's totals.
#[derive(Clone, Debug)]
pub struct Query {
    pub generation: GenerationId,
    pub site: SiteKey,
    pub pages: Pages,
    pub from: Day,
    pub to: Day,
    pub layers: Layers,
    /// Parts may lack the grids of other bands.
    pub band: Option<Band>,
}

/// One index of an answer. Only its `days` count. Scanning each part for a layer visits every counter exactly once,
/// since a part may lack some layers but never repeats another's counts. Totals always keep their days.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub page: &'a PageKey,
    pub month: Month,
    pub index: &'a Index,
    pub days: DaySet,
}

/// How complete an answer is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// The partitions whose latest beacons the answer may lack, each with the reason.
    pub gaps: Vec<(Partition, String)>,
    /// The answer covers what was received up to about this time. `None` means up to now.
    pub as_of: Option<Timestamp>,
}

impl Coverage {
    pub fn of(reports: &[Report]) -> Coverage {
        let gap = |report: &Report| Some((report.partition, report.health.cause()?.to_owned()));
        Coverage {
            gaps: reports.iter().filter_map(gap).collect(),
            as_of: reports.iter().filter_map(|report| report.as_of).min(),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum SourceError {
    #[error(
        "the wildcard takes more than {MAX_WILDCARD_DOCUMENTS} page-months: narrow it, or make it a group in the site's rules"
    )]
    TooManyPages,
    #[error(transparent)]
    Store(#[from] StoreError),
}

pub struct Source {
    store: Arc<dyn Store>,
    owners: Arc<dyn Owners>,
    cache: Cache,
}

/// A month document, of which only the head is read so far.
type Headed = (DocumentKey, Arc<Stored>);
/// The unflushed deltas of one page-month.
type Pending = Vec<(Span, Arc<Index>)>;

impl Source {
    pub fn new(store: Arc<dyn Store>, owners: Arc<dyn Owners>, cache_bytes: u64) -> Source {
        Source { store, owners, cache: Cache::new(cache_bytes) }
    }

    /// Adds each part of the answer to a sum that `start` makes. Parts come month by month, and page by page within one.
    pub async fn gather<S: Send>(
        &self,
        query: &Query,
        start: impl Fn() -> S + Send,
        mut add: impl FnMut(&mut S, Part<'_>) + Send,
    ) -> Result<(S, Coverage), SourceError> {
        let selection = Selection {
            site: query.site.clone(),
            pages: query.pages.clone(),
            first_month: query.from.month(),
            last_month: query.to.month(),
            layers: query.layers,
        };
        let question = Question { generation: query.generation, selection: Some(selection.clone()), activity_of: None };
        let mut attempt = 0;
        loop {
            attempt += 1;
            let reports = self.owners.ask(&question).await;
            let mut coverage = Coverage::of(&reports);
            // The heads of a list of pages would only crowd the cache.
            let frontier = Frontier::of(&reports).filter(|_| selection.pages.is_one());
            let mut sum = start();
            let mut visit = |part: Part<'_>| add(&mut sum, part);
            let mut reading = Reading {
                source: self,
                query,
                sections: Sections::of(query.layers.within(Layers::GRIDS), query.band),
                pending: by_page_month(reports),
                visit: &mut visit,
                outdated: Vec::new(),
            };
            match &selection.pages {
                Pages::Named(pages) => reading.named(&selection, pages, frontier).await?,
                Pages::Matching(wildcard) => reading.matching(&selection, wildcard).await?,
            }
            let outdated = reading.outdated;
            if outdated.is_empty() || attempt == ATTEMPTS {
                coverage
                    .gaps
                    .extend(outdated.into_iter().map(|partition| (partition, "its owner is changing".to_owned())));
                return Ok((sum, coverage));
            }
        }
    }
}

fn by_page_month(reports: Vec<Report>) -> HashMap<PageMonth, Pending> {
    let mut pending: HashMap<PageMonth, Pending> = HashMap::default();
    for unflushed in reports.into_iter().flat_map(|report| report.deltas) {
        for (key, index) in unflushed.indexes {
            pending.entry(key).or_insert_with(|| Vec::with_capacity(1)).push((unflushed.span, index));
        }
    }
    pending
}

/// One attempt at an answer.
struct Reading<'a> {
    source: &'a Source,
    query: &'a Query,
    sections: Sections,
    pending: HashMap<PageMonth, Pending>,
    visit: &'a mut (dyn FnMut(Part<'_>) + Send),
    /// The partitions whose deltas were left out because a document held a part of them.
    outdated: Vec<Partition>,
}

impl Reading<'_> {
    fn key(&self, month: Month, page: PageKey) -> DocumentKey {
        DocumentKey::month(self.query.generation, PageMonth { site: self.query.site.clone(), month, page })
    }

    async fn named(
        &mut self,
        selection: &Selection,
        pages: &[PageKey],
        frontier: Option<Frontier>,
    ) -> Result<(), StoreError> {
        let Source { store, cache, .. } = self.source;
        let keys: Vec<_> =
            selection.page_months(pages).map(|key| DocumentKey::month(self.query.generation, key)).collect();
        let cached = frontier.as_ref().and_then(|frontier| keys.iter().map(|key| cache.head(key, frontier)).collect());
        if let Some(heads) = cached {
            return self.months_in_batches(keys.into_iter().zip::<Vec<_>>(heads)).await;
        }
        for keys in keys.chunks(KEYS_PER_READ) {
            let heads =
                store.heads(keys).await?.into_iter().map(|head| Stored::without_grids(head.unwrap_or_default()));
            let months: Vec<_> = keys.iter().cloned().zip(heads).collect();
            if let Some(frontier) = &frontier {
                months.iter().for_each(|(key, head)| cache.put_head(key.clone(), frontier, head.clone()));
            }
            self.months_in_batches(months).await?;
        }
        Ok(())
    }

    async fn matching(&mut self, selection: &Selection, wildcard: &Pattern) -> Result<(), SourceError> {
        let mut read = 0;
        for month in selection.months() {
            let prefix = wildcard.prefix().to_owned();
            let mut scan =
                Scan { generation: self.query.generation, site: selection.site.clone(), month, prefix, after: None };
            let store = &self.source.store;
            let mut next_heads = Some(store.month_heads(&scan, HEADS_PER_READ).await?);
            while let Some(heads) = next_heads {
                let is_last = heads.len() < HEADS_PER_READ;
                scan.after = heads.last().map(|(page, _)| page.clone());
                let taken = heads.into_iter().filter(|(page, _)| page.matches(wildcard));
                let mut months: Vec<_> =
                    taken.map(|(page, head)| (self.key(month, page), Stored::without_grids(head))).collect();
                if is_last {
                    months.extend(self.never_flushed(month, &months));
                }
                read += months.len();
                if read > MAX_WILDCARD_DOCUMENTS && self.query.layers != Layers::TOTALS {
                    return Err(SourceError::TooManyPages);
                }
                // The store finds the next heads while these are added.
                let read_on = OptionFuture::from((!is_last).then(|| store.month_heads(&scan, HEADS_PER_READ)));
                let (heads, added) = tokio::join!(biased; read_on, self.months_in_batches(months));
                next_heads = added.and(heads.transpose())?;
            }
        }
        Ok(())
    }

    async fn months_in_batches(&mut self, months: impl IntoIterator<Item = Headed>) -> Result<(), StoreError> {
        let mut months = months.into_iter().peekable();
        while months.peek().is_some() {
            self.months(months.by_ref().take(DOCUMENTS_PER_READ).collect()).await?;
        }
        Ok(())
    }

    /// The month's pages that have deltas left and are not about to be read.
    fn never_flushed(&self, month: Month, stored: &[Headed]) -> Vec<Headed> {
        let is_stored = |key: &PageMonth| stored.binary_search_by(|(stored, _)| stored.page_month.cmp(key)).is_ok();
        let left = self.pending.keys().filter(|key| key.month == month && !is_stored(key));
        left.map(|key| (DocumentKey::month(self.query.generation, key.clone()), Arc::default())).collect()
    }
}
