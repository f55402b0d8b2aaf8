//! Ranks pages by one number, in 16 bytes a page beside its key, so that a million of them fit.
//!
//! Parts come month by month and nearly in key order, so adding a month is a merge of sorted runs.

use std::cmp::Ordering;

use heatlog_model::{Month, PageKey};

use crate::error::{ApiError, Result};
use crate::source::Part;

const LENGTH_BITS: u32 = 16;
/// Some three million usual pages.
const MAX_BYTES: usize = 192 << 20;

#[derive(Clone, Copy)]
struct Entry {
    /// The key's start in the text, and in the low bits its length.
    key: u64,
    value: u64,
}

#[derive(Default)]
pub(crate) struct Ranking {
    text: String,
    entries: Vec<Entry>,
    /// The first and the latest so far.
    months: Option<(Month, Month)>,
    /// The entries before this one are sorted and distinct.
    merged: usize,
    /// Where among those the next page is expected.
    cursor: usize,
}

impl Entry {
    fn key(self, text: &str) -> &str {
        let start = (self.key >> LENGTH_BITS) as usize;
        &text[start..start + usize::from(self.key as u16)]
    }
}

impl Ranking {
    pub fn add(&mut self, part: Part<'_>, value: u64) {
        if self.is_overfull() {
            return;
        }
        if self.months.is_none_or(|(_, latest)| latest != part.month) {
            self.months = Some((self.months.map_or(part.month, |(first, _)| first), part.month));
            self.merge();
        }
        let page = part.page.as_str();
        let page = &page[..page.floor_char_boundary(u16::MAX.into())];
        if let Some(place) = self.find(page) {
            self.entries[place].value += value;
            return;
        }
        self.entries.push(Entry { key: (self.text.len() as u64) << LENGTH_BITS | page.len() as u64, value });
        self.text.push_str(page);
    }

    /// The first and the last month that had a page.
    pub fn months(&self) -> Option<(Month, Month)> {
        self.months
    }

    fn is_overfull(&self) -> bool {
        self.text.len() + size_of_val(&self.entries[..]) > MAX_BYTES
    }

    /// May miss a page that comes out of order. It is then entered twice, until the next merge.
    fn find(&mut self, page: &str) -> Option<usize> {
        while self.cursor < self.merged {
            match self.entries[self.cursor].key(&self.text).cmp(page) {
                Ordering::Less => self.cursor += 1,
                Ordering::Equal => return Some(self.cursor),
                Ordering::Greater => break,
            }
        }
        None
    }

    fn merge(&mut self) {
        let text = &self.text;
        self.entries.sort_by(|a, b| a.key(text).cmp(b.key(text)));
        self.entries.dedup_by(|next, kept| {
            let is_same = next.key(text) == kept.key(text);
            kept.value += if is_same { next.value } else { 0 };
            is_same
        });
        (self.merged, self.cursor) = (self.entries.len(), 0);
    }

    /// The number of pages, and those at the places `skip..skip + take` with their values. Ties go by key.
    pub fn places(mut self, order: RankOrder, skip: usize, take: usize) -> Result<(usize, Vec<(PageKey, u64)>)> {
        if self.is_overfull() {
            let advice = "narrow the days or the url, or make groups in the site's rules";
            return Err(ApiError::Limit(format!("the pages' keys take more than {} MiB: {advice}", MAX_BYTES >> 20)));
        }
        self.merge();
        let (total, text) = (self.entries.len(), &self.text);
        let compare = |a: &Entry, b: &Entry| match order {
            RankOrder::Highest => b.value.cmp(&a.value).then_with(|| a.key(text).cmp(b.key(text))),
            RankOrder::Lowest => a.value.cmp(&b.value).then_with(|| a.key(text).cmp(b.key(text))),
            RankOrder::FirstKey => a.key(text).cmp(b.key(text)),
            RankOrder::LastKey => b.key(text).cmp(a.key(text)),
        };
        let end = skip.saturating_add(take);
        if end < total {
            self.entries.select_nth_unstable_by(end, compare);
            self.entries.truncate(end);
        }
        self.entries.sort_unstable_by(compare);
        Ok((total, self.entries.iter().skip(skip).map(|entry| (PageKey::new(entry.key(text)), entry.value)).collect()))
    }
}

#[derive(Clone, Copy)]
pub(crate) enum RankOrder {
    Highest,
    Lowest,
    FirstKey,
    LastKey,
}

#[cfg(test)]
mod tests {
    use heatlog_model::DaySet;
    use heatlog_model::index::Index;

    use super::*;

    #[test]
    fn endless_long_keys_are_refused_at_the_limit() {
        let (mut ranking, index, long) = (Ranking::default(), Index::default(), "a".repeat(60_000));
        for number in 0..4000 {
            let page = PageKey::new(&format!("/{number}/{long}"));
            ranking.add(Part { page: &page, month: Month(0), index: &index, days: DaySet::ALL }, 1);
        }
        assert!(ranking.text.len() < MAX_BYTES + 70_000);
        assert!(matches!(ranking.places(RankOrder::Highest, 0, 1), Err(ApiError::Limit(_))));
    }
}
