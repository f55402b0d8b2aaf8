//! Reads page-months from the fewest documents, and adds the deltas that those documents lack.

use std::sync::Arc;

use heatlog_model::index::{Index, Layers};
use heatlog_model::{DaySet, Standing};
use heatlog_store::{DocumentKey, StoreError, Version};

use super::cache::{Cache, Stored};
use super::{Headed, Part, Reading};

/// What was read of one page-month.
struct Read {
    key: DocumentKey,
    wanted: DaySet,
    wants_all_days: bool,
    month: Arc<Stored>,
    days: Vec<(u8, Arc<Stored>)>,
}

impl Read {
    /// The day documents to read. There are none if the month total holds no day that is unwanted.
    fn days_to_read(&self) -> DaySet {
        let with_documents = self.month.head.split.unwrap_or(DaySet::NONE);
        if self.takes_total() { DaySet::NONE } else { with_documents.within(self.wanted) }
    }

    fn takes_total(&self) -> bool {
        self.month.head.split.is_none_or(|days| days.without(self.wanted).is_empty())
    }
}

impl Reading<'_> {
    pub(super) async fn months(&mut self, months: Vec<Headed>) -> Result<(), StoreError> {
        let mut reads: Vec<Read> = Vec::with_capacity(months.len());
        for (key, head) in months {
            let month = key.page_month.month;
            let (wanted, wants_all_days) = match reads.last() {
                Some(last) if last.key.page_month.month == month => (last.wanted, last.wants_all_days),
                _ => {
                    let wanted = month.days_within(self.query.from, self.query.to);
                    (wanted, wanted == month.days())
                }
            };
            reads.push(Read { key, wanted, wants_all_days, month: head, days: Vec::new() });
        }
        if self.query.layers != Layers::TOTALS {
            self.read_month_grids(&mut reads).await?;
            self.read_days(&mut reads).await?;
        }
        reads.iter().try_for_each(|read| self.add(read))
    }

    async fn read_month_grids(&mut self, reads: &mut [Read]) -> Result<(), StoreError> {
        let cache = &self.source.cache;
        let mut missing = Vec::new();
        for read in reads.iter_mut().filter(|read| read.month.head.version != Version::ABSENT) {
            let get = if read.wants_all_days { Cache::get_all_days } else { Cache::get };
            match get(cache, &read.key, read.month.head.version, self.sections) {
                Some(stored) => read.month = stored,
                None => missing.push(read),
            }
        }
        if missing.is_empty() {
            return Ok(());
        }
        let (keys, versions): (Vec<_>, Vec<_>) =
            missing.iter().map(|read| (read.key.clone(), read.month.head.version)).unzip();
        let documents = self.source.store.excerpts(&keys, self.sections, Some(&versions)).await?;
        for (read, document) in missing.into_iter().zip(documents) {
            read.month = Stored::decode(document)?;
            cache.put(read.key.clone(), read.month.head.version, self.sections, read.month.clone());
        }
        Ok(())
    }

    async fn read_days(&mut self, reads: &mut [Read]) -> Result<(), StoreError> {
        let cache = &self.source.cache;
        let (mut places, mut keys) = (Vec::new(), Vec::new());
        for (place, read) in reads.iter_mut().enumerate() {
            for key in read.days_to_read().iter().map(|day| read.key.with_day(day)) {
                match cache.get(&key, read.month.head.version, self.sections) {
                    Some(stored) => read.days.push((key.day, stored)),
                    None => {
                        places.push(place);
                        keys.push(key);
                    }
                }
            }
        }
        if keys.is_empty() {
            return Ok(());
        }
        let documents = self.source.store.excerpts(&keys, self.sections, None).await?;
        for ((place, key), document) in places.into_iter().zip(keys).zip(documents) {
            let (read, stored) = (&mut reads[place], Stored::decode(document)?);
            read.days.push((key.day, stored.clone()));
            cache.put(key, read.month.head.version, self.sections, stored);
        }
        Ok(())
    }

    fn add(&mut self, read: &Read) -> Result<(), StoreError> {
        let Read { key, wanted, month, days, .. } = read;
        let layers = self.query.layers;
        let mut visit = |index: &Index, days: DaySet| {
            if !index.is_empty() && !days.is_empty() {
                (self.visit)(Part { page: &key.page_month.page, month: key.page_month.month, index, days });
            }
        };
        if !layers.within(Layers::TOTALS).is_empty() {
            visit(&Index::decode(&month.head.totals)?, *wanted);
        }
        visit(&month.grids, if read.takes_total() { wanted.with(DaySet::MONTH_TOTAL) } else { *wanted });
        days.iter().for_each(|(_, day)| visit(&day.grids, *wanted));

        for (span, delta) in self.pending.remove(&key.page_month).unwrap_or_default() {
            let standing = |stored: &Stored| span.standing(stored.head.marks.get(span.partition));
            if standing(month) == Standing::Holds {
                continue;
            }
            if standing(month) == Standing::Straddles
                || days.iter().any(|(_, day)| standing(day) == Standing::Straddles)
            {
                self.outdated.push(span.partition);
                continue;
            }
            // Days are flushed before their month, so a day may hold grids whose totals the month still lacks.
            let held: DaySet =
                days.iter().filter(|(_, day)| standing(day) == Standing::Holds).map(|&(day, _)| day).collect();
            visit(&delta, wanted.without(held));
            if !held.is_empty() {
                visit(&delta.only(Layers::TOTALS), held);
            }
        }
        self.outdated.sort_unstable();
        self.outdated.dedup();
        Ok(())
    }
}
