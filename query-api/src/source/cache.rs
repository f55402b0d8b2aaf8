//! Decoded documents, bounded by their size. It holds only copies, so an eviction loses nothing.
//!
//! Grids hold for one version of their *month* document, which its head names. Every finished flush of a page raises
//! that version, so it vouches for the page's day documents too. A head holds for a few seconds, while the [`Frontier`]
//! stays where it was before the head was read. A later copy takes an entry's place.
//!
//! A busy month that was never split has no month total in the store. It gets one here when it is asked for again.

use std::sync::Arc;
use std::time::{Duration, Instant};

use heatlog_model::index::{Index, Sections};
use heatlog_model::{Mark, Partition};
use heatlog_store::{Document, DocumentKey, Head, Health, Report, StoreError, Version};

/// A MongoDB primary that does not know yet that it was replaced gives old heads, and those must not last.
const HEAD_LIFE: Duration = Duration::from_secs(5);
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

    /// The sections that it has, given those that were asked for.
    fn sections(&self, asked: Sections) -> Sections {
        if self.is_whole { Sections::ALL } else { asked }
    }
}

/// Where each partition's deltas begin. Documents that were read after the owners had said so hold all that comes
/// before, and the deltas have the rest.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Frontier(Arc<[(Partition, Mark)]>);

impl Frontier {
    /// There is none unless every owner is following and none is flushing: the store may then know more than they.
    pub fn of(reports: &[Report]) -> Option<Frontier> {
        let start = |report: &Report| match (&report.health, &report.deltas[..]) {
            (Health::Following, [live]) => Some((report.partition, live.span.from)),
            _ => None,
        };
        reports.iter().map(start).collect::<Option<_>>().map(Frontier)
    }
}

/// What an entry holds for.
#[derive(Clone)]
enum Voucher {
    Month(Version),
    Frontier(Frontier, Instant),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Form {
    Head,
    Grids(Sections),
    MonthTotal(Sections),
}

type Key = (DocumentKey, Form);
type Entry = (Voucher, Arc<Stored>);

pub(super) struct Cache(moka::sync::Cache<Key, Entry>);

impl Cache {
    pub fn new(bytes: u64) -> Cache {
        let weigh = |(key, ..): &Key, (_, stored): &Entry| {
            (key.page_month.page.as_str().len() + stored.head.totals.len() + stored.grids.size() + ENTRY_OVERHEAD_BYTES)
                as u32
        };
        // Least recently used, because a dashboard moves on from page to page, however popular the last one was.
        let policy = moka::policy::EvictionPolicy::lru();
        Cache(moka::sync::Cache::builder().max_capacity(bytes).weigher(weigh).eviction_policy(policy).build())
    }

    pub fn head(&self, key: &DocumentKey, frontier: &Frontier) -> Option<Arc<Stored>> {
        self.current(
            key,
            Form::Head,
            |it| matches!(it, Voucher::Frontier(then, at) if then == frontier && at.elapsed() < HEAD_LIFE),
        )
    }

    pub fn put_head(&self, key: DocumentKey, frontier: &Frontier, head: Arc<Stored>) {
        self.0.insert((key, Form::Head), (Voucher::Frontier(frontier.clone(), Instant::now()), head));
    }

    pub fn get(&self, key: &DocumentKey, month_version: Version, sections: Sections) -> Option<Arc<Stored>> {
        self.find(key, Form::Grids, sections, month_version)
    }

    /// For a query that takes every day of the month, so the grids may come with their days added together.
    pub fn get_all_days(&self, key: &DocumentKey, version: Version, sections: Sections) -> Option<Arc<Stored>> {
        self.find(key, Form::MonthTotal, sections, version).or_else(|| {
            let month = self.get(key, version, sections)?;
            if month.head.split.is_some() || month.grids.size() < FEWEST_BYTES_TO_TOTAL {
                return Some(month);
            }
            let total = Arc::new(Stored { head: month.head.clone(), grids: month.grids.month_total(), ..*month });
            self.0.insert(
                (key.clone(), Form::MonthTotal(total.sections(sections))),
                (Voucher::Month(version), total.clone()),
            );
            Some(total)
        })
    }

    pub fn put(&self, key: DocumentKey, month_version: Version, sections: Sections, stored: Arc<Stored>) {
        self.0.insert((key, Form::Grids(stored.sections(sections))), (Voucher::Month(month_version), stored));
    }

    fn find(
        &self,
        key: &DocumentKey,
        form: fn(Sections) -> Form,
        sections: Sections,
        version: Version,
    ) -> Option<Arc<Stored>> {
        let holds = |voucher: &Voucher| matches!(voucher, Voucher::Month(then) if *then == version);
        [sections, Sections::ALL].into_iter().find_map(|held| self.current(key, form(held), holds))
    }

    fn current(&self, key: &DocumentKey, form: Form, holds: impl Fn(&Voucher) -> bool) -> Option<Arc<Stored>> {
        self.0.get(&(key.clone(), form)).filter(|(voucher, _)| holds(voucher)).map(|(_, stored)| stored)
    }
}
