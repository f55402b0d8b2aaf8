//! Decoded documents, bounded by their size. It holds only copies, so an eviction loses nothing.
//!
//! Entries are filed under the version of their *month* document, which the store names for each query. Every
//! finished flush of a page raises that version, so it vouches for the page's day documents too.

use std::sync::Arc;

use heatlog_model::index::Index;
use heatlog_store::{Document, DocumentKey, Head, StoreError, Version};

const ENTRY_OVERHEAD_BYTES: usize = 512;

/// A document with its grids decoded.
#[derive(Default)]
pub(super) struct Stored {
    pub head: Head,
    pub grids: Index,
}

impl Stored {
    pub fn decode(document: Option<Document>) -> Result<Arc<Stored>, StoreError> {
        let Document { head, grids } = document.unwrap_or_default();
        Ok(Arc::new(Stored { head, grids: Index::decode(&grids)? }))
    }
}

pub(super) struct Cache(moka::sync::Cache<(DocumentKey, Version), Arc<Stored>>);

impl Cache {
    pub fn new(bytes: u64) -> Cache {
        let weigh = |(key, _): &(DocumentKey, Version), stored: &Arc<Stored>| {
            (key.page_month.page.as_str().len() + stored.head.totals.len() + stored.grids.size() + ENTRY_OVERHEAD_BYTES)
                as u32
        };
        // Least recently used, because an outdated version is never asked for again, however popular it was.
        let policy = moka::policy::EvictionPolicy::lru();
        Cache(moka::sync::Cache::builder().max_capacity(bytes).weigher(weigh).eviction_policy(policy).build())
    }

    pub fn get(&self, key: &DocumentKey, month_version: Version) -> Option<Arc<Stored>> {
        self.0.get(&(key.clone(), month_version))
    }

    pub fn put(&self, key: DocumentKey, month_version: Version, stored: Arc<Stored>) {
        self.0.insert((key, month_version), stored);
    }
}
