//! Step 2 of a flush: merges frozen deltas into their documents, each exactly once.
//!
//! Every write is a swap on the document's version that also sets its mark. After a miss or a lost reply the documents
//! are read again, and those whose marks show that they hold the deltas are passed over.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use futures_util::{StreamExt, TryStreamExt, stream};
use heatlog_model::index::{DayBatches, Index, Layers};
use heatlog_model::{DaySet, DeltaId, Indexer, PageMonth, Standing};
use heatlog_store::{Document, DocumentKey, GenerationId, Head, Store, StoreError};
use tokio::sync::Semaphore;

use crate::tenure::Frozen;

/// A small delta may belong to a large document, so batches start short and grow while what they read stays small.
const FIRST_BATCH: usize = 32;
const LONGEST_BATCH: usize = 512;
const BYTES_PER_BATCH: usize = 2 << 20;
/// Batches are merged while others are with the store, which bridges the store's syncs.
const BATCHES_AT_ONCE: usize = 16;
/// The bytes of deltas in those batches: a quarter of the flush, within these limits. One batch counts as half of them
/// at most, and one that reads documents as just that, since nobody knows their size beforehand.
const ROOM: RangeInclusive<usize> = 4 << 20..=12 << 20;

pub(crate) struct Merge<'a> {
    store: &'a dyn Store,
    generation: GenerationId,
    frozen: &'a Frozen,
    split_bytes: usize,
    batch_length: AtomicUsize,
    /// The last read found no document, as in a replay, so batches are written without being read first.
    expects_none: AtomicBool,
    room: Semaphore,
    half_the_room: usize,
}

/// Month documents, and their deltas.
#[derive(Default)]
struct Batch {
    keys: Vec<DocumentKey>,
    deltas: Vec<DeltaId>,
    bytes: usize,
}

impl<'a> Merge<'a> {
    pub fn new(store: &'a dyn Store, generation: GenerationId, frozen: &'a Frozen, split_bytes: usize) -> Merge<'a> {
        let room = (frozen.deltas.read().size() / 4).clamp(*ROOM.start(), *ROOM.end());
        Merge {
            store,
            generation,
            frozen,
            split_bytes,
            batch_length: FIRST_BATCH.into(),
            expects_none: false.into(),
            room: Semaphore::new(room),
            half_the_room: room / 2,
        }
    }

    /// Gives the number of documents written.
    pub async fn run(&self) -> Result<usize, StoreError> {
        let keys = self.frozen.deltas.read().page_months().into_iter().map(|(key, id)| (key.clone(), id)).collect();
        let mut keys = Vec::into_iter(keys).peekable();
        let batches = std::iter::from_fn(move || keys.peek().is_some().then(|| self.next_batch(&mut keys)));
        let merges = stream::iter(batches.map(|batch| self.merge_batch(batch))).boxed();
        merges.buffer_unordered(BATCHES_AT_ONCE).try_fold(0, async |sum, written| Ok(sum + written)).await
    }

    fn next_batch(&self, keys: &mut impl Iterator<Item = (PageMonth, DeltaId)>) -> Batch {
        let (mut batch, deltas) = (Batch::default(), self.frozen.deltas.read());
        while batch.keys.len() < self.batch_length.load(Ordering::Relaxed) && batch.bytes < BYTES_PER_BATCH {
            let Some((key, id)) = keys.next() else { break };
            batch.bytes += deltas.size_of(id);
            batch.keys.push(DocumentKey::month(self.generation, key));
            batch.deltas.push(id);
        }
        batch
    }

    async fn merge_batch(&self, batch: Batch) -> Result<usize, StoreError> {
        let (mut written, mut expects_none) = (0, self.expects_none.load(Ordering::Relaxed));
        loop {
            let bytes = if expects_none { batch.bytes.min(self.half_the_room) } else { self.half_the_room };
            let _room = self.room.acquire_many(bytes as u32).await;
            let stored = if expects_none { vec![None; batch.keys.len()] } else { self.read(&batch.keys).await? };
            self.pace(&stored);
            if self.merge_into(&batch, stored, &mut written).await? {
                // A query reads documents after it has asked for deltas, so it finds these counts there.
                let mut deltas = self.frozen.deltas.write();
                batch.deltas.iter().for_each(|&id| deltas.clear(id));
                return Ok(written);
            }
            expects_none = false;
        }
    }

    async fn read(&self, keys: &[DocumentKey]) -> Result<Vec<Option<Document>>, StoreError> {
        let stored = self.store.documents(keys).await?;
        self.expects_none.store(stored.iter().all(Option::is_none), Ordering::Relaxed);
        Ok(stored)
    }

    /// Says whether the documents were still as they are given.
    async fn merge_into(
        &self,
        Batch { keys, deltas, .. }: &Batch,
        stored: Vec<Option<Document>>,
        written: &mut usize,
    ) -> Result<bool, StoreError> {
        let (mut writes, mut indexer) = (Vec::with_capacity(keys.len()), Indexer::new(Layers::ALL));
        for ((key, &id), month) in keys.iter().zip(deltas).zip(stored) {
            let mut month = month.unwrap_or_default();
            if self.is_held_by(&month.head) {
                continue;
            }
            let delta = self.frozen.deltas.read().indexes(id, &mut indexer);
            if delta.iter().all(|index| index.is_empty()) {
                continue;
            }
            let size: usize = delta.iter().map(|index| index.size()).sum();
            let is_too_large = month.grids.len() + size > self.split_bytes;
            if is_too_large && month.head.split.is_none() && !key.page_month.page.is_whole_site() {
                // Splitting is a write of its own, so that no day is written while another writer may go inline.
                (month.head.version, month.head.split) = (month.head.version.next(), Some(DaySet::NONE));
                if !self.write(vec![(key.clone(), month.clone())], written).await? {
                    return Ok(false);
                }
            }
            writes.push((key.clone(), self.merged_month(key, month, &delta, written).await?));
        }
        drop(indexer);
        self.write(writes, written).await
    }

    async fn write(&self, writes: Vec<(DocumentKey, Document)>, written: &mut usize) -> Result<bool, StoreError> {
        *written += writes.len();
        Ok(writes.is_empty() || self.store.swap_documents(writes).await?)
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
        delta: &[Arc<Index>],
        written: &mut usize,
    ) -> Result<Document, StoreError> {
        let only = |layers| delta.iter().map(move |index| index.only(layers));
        month.head.totals = added(&month.head.totals, only(Layers::TOTALS).sum())?;
        let Some(mut known_days) = month.head.split else { return self.with_grids(month, only(Layers::GRIDS).sum()) };
        let mut batches = DayBatches::new(delta, BYTES_PER_BATCH);
        for days in &mut batches {
            known_days = known_days.with(days.iter().map(|&(day, _)| day).collect());
            self.merge_days(key, &days, written).await?;
        }
        month.head.split = Some(known_days);
        self.with_grids(month, batches.into_total())
    }

    async fn merge_days(
        &self,
        month: &DocumentKey,
        days: &[(u8, Index)],
        written: &mut usize,
    ) -> Result<(), StoreError> {
        let keys: Vec<_> = days.iter().map(|&(day, _)| month.with_day(day)).collect();
        loop {
            let mut writes = Vec::new();
            for ((key, (_, delta)), stored) in keys.iter().zip(days).zip(self.store.documents(&keys).await?) {
                let stored = stored.unwrap_or_default();
                if !self.is_held_by(&stored.head) {
                    writes.push((key.clone(), self.with_grids(stored, delta.clone())?));
                }
            }
            if self.write(writes, written).await? {
                return Ok(());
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
