//! The stored form of indexes: one document for each page and month, and for a busy page one more for each day.
//!
//! A month document holds its days inline until it is *split*. From then on, for good, new counts go to day documents
//! and to a month total in the month document. Inline days stay where they are, since the parts add up.

use std::ops::Range;

use heatlog_model::{DaySet, Mark, Marks, Month, PageKey, PageMonth, Partition, SiteKey};

use crate::{GenerationId, Result, Scan, StoreError, Version};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DocumentKey {
    pub generation: GenerationId,
    pub page_month: PageMonth,
    /// The day of the month, or 0 for the month document.
    pub day: u8,
}

/// All of a document but its grids.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Head {
    pub version: Version,
    pub marks: Marks,
    /// In a split month document: the days that have documents, as far as its marks reach.
    pub split: Option<DaySet>,
    /// In a month document: the encoded index of the totals, day by day. Ranking pages needs nothing else.
    pub totals: Vec<u8>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Document {
    pub head: Head,
    /// The encoded index of every layer but the totals.
    pub grids: Vec<u8>,
}

impl DocumentKey {
    pub fn month(generation: GenerationId, page_month: PageMonth) -> DocumentKey {
        DocumentKey { generation, page_month, day: 0 }
    }

    pub fn with_day(&self, day: u8) -> DocumentKey {
        DocumentKey { day, ..self.clone() }
    }

    /// `GENERATION SITE MONTH DAY PAGE`. A month's page list is one range of these, and a page prefix narrows it.
    pub(crate) fn text(&self) -> String {
        let PageMonth { site, month, page } = &self.page_month;
        format!("{} {site} {month} {:02} {page}", self.generation, self.day)
    }
}

impl Scan {
    /// The keys to list.
    pub(crate) fn range(&self) -> Range<String> {
        let keys = starting_with(&(self.key_of(PageKey::new(&self.prefix)).text()));
        let after = self.after.clone().map(|page| self.key_of(page).text() + "\u{1}");
        after.unwrap_or_default().max(keys.start)..keys.end
    }

    fn key_of(&self, page: PageKey) -> DocumentKey {
        DocumentKey::month(self.generation, PageMonth { site: self.site.clone(), month: self.month, page })
    }
}

/// The keys that start with a prefix. No key holds the last character of Unicode, which is a noncharacter.
pub(crate) fn starting_with(prefix: &str) -> Range<String> {
    prefix.to_owned()..format!("{prefix}{0}{0}", char::MAX)
}

/// The keys of a generation's documents: those of one site, or all.
pub(crate) fn keys_of(generation: GenerationId, site: Option<&SiteKey>) -> Range<String> {
    starting_with(&site.map_or_else(|| format!("{generation} "), |site| format!("{generation} {site} ")))
}

/// The keys of a site from the month after `month` on.
pub(crate) fn keys_after(generation: GenerationId, site: &SiteKey, month: Option<Month>) -> Range<String> {
    let keys = keys_of(generation, Some(site));
    month.map_or(keys.start, |month| format!("{generation} {site} {}", month.next()))..keys.end
}

pub(crate) fn page_in(key: &str) -> PageKey {
    PageKey::new(key.splitn(5, ' ').nth(4).unwrap_or_default())
}

pub(crate) fn month_in(key: &str) -> Result<Month> {
    let month = key.split(' ').nth(2).unwrap_or_default().parse::<Month>();
    month.map_err(|error| StoreError::Damaged { what: format!("key {key:?}"), cause: error.to_string() })
}

/// Marks are stored as pairs of a 32-bit partition and a 64-bit mark, little-endian.
pub(crate) fn pack_marks(marks: &Marks) -> Vec<u8> {
    let pairs =
        marks.0.iter().flat_map(|(partition, mark)| partition.0.to_le_bytes().into_iter().chain(mark.0.to_le_bytes()));
    pairs.collect()
}

pub(crate) fn unpack_marks(bytes: &[u8]) -> Marks {
    let pair = |&[a, b, c, d, mark @ ..]: &[u8; 12]| {
        (Partition(u32::from_le_bytes([a, b, c, d])), Mark(u64::from_le_bytes(mark)))
    };
    Marks(bytes.as_chunks().0.iter().map(pair).collect())
}
