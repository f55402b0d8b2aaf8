//! Decoded documents, bounded by their size. It holds only copies, so an eviction loses nothing.
//!
//! An entry holds for one version of its *month* document, which the store names for each query. Every finished flush
//! of a page raises that version, so it vouches for the page's day documents too. A later copy takes an entry's place.
//!
//! A busy month that was never split has no month total in the store. It gets one here when it is asked for again.

use std::sync::Arc;

use heatlog_model::index::{Index, Sections};
use heatlog_store::{Document, DocumentKey, Head, StoreError, Version};

const ENTRY_OVERHEAD_BYTES: usize = 512;
/// The days of a smaller index share too few cells for their total to be quicker to read.
const FEWEST_BYTES_TO_TOTAL: usize = 16 << 10;

/// A document with its grids decoded.
#[derive(Default)]
pub(super) struct Stored {
    pub head: Head,
    /// Of a large document, this has only the sections that were asked for.
    pub grids: Index,
    is_whole: bool,
}

impl Stored {
    pub fn without_grids(head: Head) -> Arc<Stored> {
        Arc::new(Stored { head, ..Stored::default() })
    }

    pub fn decode(document: Option<Document>) -> Result<Arc<Stored>, StoreError> {
        let Document { head, grids } = document.unwrap_or_default();
        Ok(Arc::new(Stored { head, grids: Index::decode(&grids)?, is_whole: Sections::is_whole(&grids) }))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Form {
    AsStored,
    MonthTotal,
}

type Key = (DocumentKey, Sections, Form);

pub(super) struct Cache(moka::sync::Cache<Key, (Version, Arc<Stored>)>);

impl Cache {
    pub fn new(bytes: u64) -> Cache {
        let weigh = |(key, ..): &Key, (_, stored): &(Version, Arc<Stored>)| {
            (key.page_month.page.as_str().len() + stored.head.totals.len() + stored.grids.size() + ENTRY_OVERHEAD_BYTES)
                as u32
        };
        // Least recently used, because a dashboard moves on from page to page, however popular the last one was.
        let policy = moka::policy::EvictionPolicy::lru();
        Cache(moka::sync::Cache::builder().max_capacity(bytes).weigher(weigh).eviction_policy(policy).build())
    }

    pub fn get(&self, key: &DocumentKey, month_version: Version, sections: Sections) -> Option<Arc<Stored>> {
        self.find((key, sections, Form::AsStored), month_version)
    }

    /// For a query that takes every day of the month, so the grids may come with their days added together.
    pub fn get_all_days(&self, key: &DocumentKey, version: Version, sections: Sections) -> Option<Arc<Stored>> {
        self.find((key, sections, Form::MonthTotal), version).or_else(|| {
            let month = self.get(key, version, sections)?;
            if month.head.split.is_some() || month.grids.size() < FEWEST_BYTES_TO_TOTAL {
                return Some(month);
            }
            let total = Arc::new(Stored { head: month.head.clone(), grids: month.grids.month_total(), ..*month });
            self.insert((key.clone(), sections, Form::MonthTotal), version, total.clone());
            Some(total)
        })
    }

    pub fn put(&self, key: DocumentKey, month_version: Version, sections: Sections, stored: Arc<Stored>) {
        self.insert((key, sections, Form::AsStored), month_version, stored);
    }

    fn find(&self, (key, sections, form): (&DocumentKey, Sections, Form), wanted: Version) -> Option<Arc<Stored>> {
        let current = |sections| self.0.get(&(key.clone(), sections, form)).filter(|(version, _)| *version == wanted);
        current(sections).or_else(|| current(Sections::ALL)).map(|(_, stored)| stored)
    }

    fn insert(&self, (key, sections, form): Key, month_version: Version, stored: Arc<Stored>) {
        self.0.insert((key, if stored.is_whole { Sections::ALL } else { sections }, form), (month_version, stored));
    }
}
