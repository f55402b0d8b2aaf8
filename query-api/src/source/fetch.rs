//! Gets the grids of page-months from the cache or the store, in the fewest documents.

use std::sync::Arc;

use heatlog_model::DaySet;
use heatlog_model::index::Sections;
use heatlog_store::{DocumentKey, StoreError, Version};

use super::Source;
use super::cache::{Cache, Stored};

/// What was read of one page-month.
pub(super) struct Read {
    pub key: DocumentKey,
    pub wanted: DaySet,
    pub wants_all_days: bool,
    pub month: Arc<Stored>,
    pub days: Vec<(u8, Arc<Stored>)>,
}

impl Read {
    /// The day documents to read. There are none if the month total holds no day that is unwanted.
    fn days_to_read(&self) -> DaySet {
        let with_documents = self.month.head.split.unwrap_or(DaySet::NONE);
        if self.takes_total() { DaySet::NONE } else { with_documents.within(self.wanted) }
    }

    pub fn takes_total(&self) -> bool {
        self.month.head.split.is_none_or(|days| days.without(self.wanted).is_empty())
    }
}

/// Documents, each with the place of its [`Read`].
type Found = Vec<(usize, DocumentKey, Arc<Stored>)>;

impl Source {
    /// Completes reads that have only their heads. Days must be read after their month's head, so both are asked for
    /// at once, and the days again if a month comes with a later head.
    pub(super) async fn fetch(&self, reads: &mut [Read], sections: Sections) -> Result<(), StoreError> {
        let (months, days) = tokio::join!(biased; self.month_grids(reads, sections), self.days(reads, sections));
        let mut has_changed = false;
        for (place, _, month) in months? {
            has_changed |= month.head.version != reads[place].month.head.version;
            reads[place].month = month;
        }
        let days = if has_changed { self.days(reads, sections).await } else { days };
        days?.into_iter().for_each(|(place, key, day)| reads[place].days.push((key.day, day)));
        Ok(())
    }

    async fn month_grids(&self, reads: &[Read], sections: Sections) -> Result<Found, StoreError> {
        let (mut found, mut missing) = (Vec::new(), Vec::new());
        for (place, read) in reads.iter().enumerate().filter(|(_, read)| read.month.head.version != Version::ABSENT) {
            let get = if read.wants_all_days { Cache::get_all_days } else { Cache::get };
            match get(&self.cache, &read.key, read.month.head.version, sections) {
                Some(month) => found.push((place, read.key.clone(), month)),
                None => missing.push((place, read.key.clone())),
            }
        }
        let versions: Vec<_> = missing.iter().map(|&(place, _)| reads[place].month.head.version).collect();
        for (place, key, month) in self.excerpts(missing, sections, Some(&versions)).await? {
            self.cache.put(key.clone(), month.head.version, sections, month.clone());
            found.push((place, key, month));
        }
        Ok(found)
    }

    async fn days(&self, reads: &[Read], sections: Sections) -> Result<Found, StoreError> {
        let (mut found, mut missing) = (Vec::new(), Vec::new());
        for (place, read) in reads.iter().enumerate() {
            for key in read.days_to_read().iter().map(|day| read.key.with_day(day)) {
                match self.cache.get(&key, read.month.head.version, sections) {
                    Some(day) => found.push((place, key, day)),
                    None => missing.push((place, key)),
                }
            }
        }
        for (place, key, day) in self.excerpts(missing, sections, None).await? {
            self.cache.put(key.clone(), reads[place].month.head.version, sections, day.clone());
            found.push((place, key, day));
        }
        Ok(found)
    }

    async fn excerpts(
        &self,
        wanted: Vec<(usize, DocumentKey)>,
        sections: Sections,
        versions: Option<&[Version]>,
    ) -> Result<Found, StoreError> {
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        let (places, keys): (Vec<_>, Vec<_>) = wanted.into_iter().unzip();
        let documents = self.store.excerpts(&keys, sections, versions).await?;
        let decoded = |((place, key), document)| Ok((place, key, Stored::decode(document)?));
        places.into_iter().zip(keys).zip(documents).map(decoded).collect()
    }
}
