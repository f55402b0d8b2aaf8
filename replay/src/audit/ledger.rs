//! Both sides' tallies for one pass of an audit, which takes the pages whose hashes lie in one range.
//!
//! A full ledger halves its range and leaves the rest to a later pass, so memory is bounded at any number of pages.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use heatlog_model::{Marks, Month, PageKey, PageMonth, SiteKey};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::tally::{Tally, Totals};

/// A page whose served indexes are not what the fresh fold gives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    pub site: SiteKey,
    pub page: PageKey,
    /// The page's totals over all the months compared.
    pub served: Totals,
    pub fresh: Totals,
    /// The months that differ, and how.
    pub months: Vec<(Month, String)>,
}

#[derive(Default)]
pub(super) struct Entry {
    pub served: Tally,
    pub fresh: Tally,
    /// The marks of the month document (day 0) and the day documents that were flushed to after the audit began.
    pub ahead: Vec<(u8, Marks)>,
    /// What is wrong with the documents in themselves.
    pub fault: Option<Box<str>>,
}

pub(super) struct Ledger {
    entries: HashMap<PageMonth, Box<Entry>>,
    hashes: RangeInclusive<u64>,
    capacity: usize,
}

impl Ledger {
    pub fn new(first_hash: u64, capacity: usize) -> Ledger {
        Ledger { entries: HashMap::new(), hashes: first_hash..=u64::MAX, capacity }
    }

    pub fn takes(&self, key: &PageMonth) -> bool {
        self.hashes.contains(&page_hash(key))
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Gives `None` for a page that belongs to another pass.
    pub fn entry(&mut self, key: &PageMonth) -> Option<&mut Entry> {
        let (first, last) = self.hashes.clone().into_inner();
        if self.entries.len() >= self.capacity && first < last {
            self.hashes = first..=first.midpoint(last);
            self.entries.retain(|key, _| self.hashes.contains(&page_hash(key)));
        }
        self.takes(key).then(|| &mut **self.entries.entry(key.clone()).or_default())
    }

    /// Where the next pass begins, if there is one.
    pub fn next_hash(&self) -> Option<u64> {
        self.hashes.end().checked_add(1)
    }

    pub fn differences(&self) -> Vec<Difference> {
        let mut entries: Vec<(&PageMonth, &Entry)> = self.entries.iter().map(|(key, entry)| (key, &**entry)).collect();
        entries.sort_unstable_by_key(|(key, _)| (&key.site, &key.page, key.month));
        let pages = entries.chunk_by(|(a, _), (b, _)| (&a.site, &a.page) == (&b.site, &b.page));
        pages.filter_map(page_difference).collect()
    }
}

fn page_difference(months: &[(&PageMonth, &Entry)]) -> Option<Difference> {
    let (mut served, mut fresh, mut differing) = (Tally::default(), Tally::default(), Vec::new());
    for (key, entry) in months {
        served.add(&entry.served);
        fresh.add(&entry.fresh);
        let cause = entry.fault.as_deref().or_else(|| entry.served.difference(&entry.fresh));
        differing.extend(cause.map(|cause| (key.month, cause.to_owned())));
    }
    let (PageMonth { site, page, .. }, _) = months.first().filter(|_| !differing.is_empty())?;
    Some(Difference {
        site: site.clone(),
        page: page.clone(),
        served: served.totals,
        fresh: fresh.totals,
        months: differing,
    })
}

fn page_hash(key: &PageMonth) -> u64 {
    xxh3_64_with_seed(key.page.as_str().as_bytes(), xxh3_64(key.site.as_str().as_bytes()))
}
