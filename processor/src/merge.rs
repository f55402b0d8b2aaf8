//! Step 2 of a flush: merges frozen deltas into their documents, each exactly once.
//!
//! Every write is a swap on the document's version that also sets its mark. After a miss or a lost reply the documents
//! are read again, and those whose marks show that they hold the deltas are passed over.

use std::sync::atomic::{AtomicUsize, Ordering};

use futures_util::{StreamExt, TryStreamExt, stream};
use heatlog_model::index::{Index, Layers};
use heatlog_model::{DaySet, PageMonth, Standing};
use heatlog_store::{Document, DocumentKey, GenerationId, Head, Store, StoreError};

use crate::tenure::Frozen;

/// A small delta may belong to a large document, so batches start short and grow while what they read stays small.
const FIRST_BATCH: usize = 32;
const LONGEST_BATCH: usize = 512;
const BYTES_PER_BATCH: usize = 2 << 20;
/// One batch is merged while another is with the store.
const WRITES_AT_ONCE: usize = 2;

pub(crate) struct Merge<'a> {
    store: &'a dyn Store,
    generation: GenerationId,
    frozen: &'a Frozen,
    split_bytes: usize,
    batch_length: AtomicUsize,
}

impl<'a> Merge<'a> {
    pub fn new(store: &'a dyn Store, generation: GenerationId, frozen: &'a Frozen, split_bytes: usize) -> Merge<'a> {
        Merge { store, generation, frozen, split_bytes, batch_length: FIRST_BATCH.into() }
    }

    /// Gives the number of documents written.
    pub async fn run(&self) -> Result<usize, StoreError> {
        let mut keys = self.frozen.deltas.page_months().into_iter().peekable();
        let batches = std::iter::from_fn(move || keys.peek().is_some().then(|| self.next_batch(&mut keys)));
        let merges = stream::iter(batches.map(|batch| self.merge_batch(batch))).boxed();
        merges.buffer_unordered(WRITES_AT_ONCE).try_fold(0, async |sum, written| Ok(sum + written)).await
    }

    fn next_batch<'k>(&self, keys: &mut impl Iterator<Item = &'k PageMonth>) -> Vec<(DocumentKey, Index)> {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while batch.len() < self.batch_length.load(Ordering::Relaxed) && bytes < BYTES_PER_BATCH {
            let Some(key) = keys.next() else { break };
            let delta = self.frozen.deltas.index(key, Layers::ALL);
            if !delta.is_empty() {
                bytes += delta.size();
                batch.push((DocumentKey::month(self.generation, key.clone()), delta));
            }
        }
        batch
    }

    async fn merge_batch(&self, mut batch: Vec<(DocumentKey, Index)>) -> Result<usize, StoreError> {
        let mut written = 0;
        while !batch.is_empty() {
            let keys: Vec<_> = batch.iter().map(|(key, _)| key.clone()).collect();
            let stored = self.store.documents(&keys).await?;
            self.pace(&stored);
            let (mut writes, mut sent, mut unfinished) = (Vec::new(), Vec::new(), Vec::new());
            for ((key, delta), month) in batch.into_iter().zip(stored) {
                let month = month.unwrap_or_default();
                if self.is_held_by(&month.head) {
                    continue;
                }
                if month.head.split.is_none()
                    && month.grids.len() + delta.size() > self.split_bytes
                    && !key.page_month.page.is_whole_site()
                {
                    // Splitting is a write of its own, so that no day is written while another writer may go inline.
                    let head = Head { version: month.head.version.next(), split: Some(DaySet::NONE), ..month.head };
                    writes.push((key.clone(), Document { head, grids: month.grids }));
                    unfinished.push((key, delta));
                    continue;
                }
                writes.push((key.clone(), self.merged_month(&key, month, &delta, &mut written).await?));
                sent.push((key, delta));
            }
            written += writes.len();
            if !writes.is_empty() && !self.store.swap_documents(writes).await? {
                unfinished.append(&mut sent);
            }
            batch = unfinished;
        }
        Ok(written)
    }

    fn pace(&self, stored: &[Option<Document>]) {
        let bytes: usize = stored.iter().flatten().map(|month| month.grids.len() + month.head.totals.len()).sum();
        let fitting = stored.len() * BYTES_PER_BATCH / bytes.max(1);
        let longest = (2 * self.batch_length.load(Ordering::Relaxed)).min(LONGEST_BATCH);
        self.batch_length.store(fitting.clamp(1, longest), Ordering::Relaxed);
    }

    /// The month document with the delta in it. If it is split, the days are written first.
    async fn merged_month(
        &self,
        key: &DocumentKey,
        mut month: Document,
        delta: &Index,
        written: &mut usize,
    ) -> Result<Document, StoreError> {
        let mut grids = delta.only(Layers::GRIDS);
        if let Some(known_days) = month.head.split {
            let days = grids.by_day();
            month.head.split = Some(known_days.with(days.iter().map(|&(day, _)| day).collect()));
            *written += self.merge_days(key, &days).await?;
            grids = grids.month_total();
        }
        month.head.totals = added(&month.head.totals, delta.only(Layers::TOTALS))?;
        self.with_grids(month, grids)
    }

    async fn merge_days(&self, month: &DocumentKey, days: &[(u8, Index)]) -> Result<usize, StoreError> {
        let keys: Vec<_> = days.iter().map(|&(day, _)| month.with_day(day)).collect();
        loop {
            let mut writes = Vec::new();
            for ((key, (_, delta)), stored) in keys.iter().zip(days).zip(self.store.documents(&keys).await?) {
                let stored = stored.unwrap_or_default();
                if !self.is_held_by(&stored.head) {
                    writes.push((key.clone(), self.with_grids(stored, delta.clone())?));
                }
            }
            let count = writes.len();
            if count == 0 || self.store.swap_documents(writes).await? {
                return Ok(count);
            }
        }
    }

    fn is_held_by(&self, head: &Head) -> bool {
        self.frozen.span.standing(head.marks.get(self.frozen.span.partition)) == Standing::Holds
    }

    /// The document's next version: with these grids added, and marked as holding the span.
    fn with_grids(&self, Document { mut head, grids: stored }: Document, grids: Index) -> Result<Document, StoreError> {
        head.version = head.version.next();
        head.marks.set(self.frozen.span.partition, self.frozen.span.to);
        Ok(Document { head, grids: added(&stored, grids)? })
    }
}

fn added(stored: &[u8], mut delta: Index) -> Result<Vec<u8>, StoreError> {
    delta.merge(&Index::decode(stored)?);
    Ok(delta.encode())
}
