//! A store whose every call can be overtaken, refused, applied late or applied unheard.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use heatlog_model::{Marks, Month, PageKey, SiteKey};
use heatlog_store::*;
use parking_lot::Mutex;

use super::scheduler::{Dice, Task, pause};

/// A part of the protocol that the store can take away, to show that the simulation notices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sabotage {
    Marks,
    Swap,
    Flushing,
}

pub struct FaultyStore {
    pub inner: Arc<MemoryStore>,
    pub dice: Dice,
    pub sabotage: Option<Sabotage>,
    pub is_calm: AtomicBool,
    /// Writes that timed out for their callers and are still on their way.
    pub late_writes: Mutex<Vec<Task>>,
}

impl FaultyStore {
    fn fails(&self) -> bool {
        !self.is_calm.load(Ordering::Relaxed) && self.dice.one_in(40)
    }

    async fn network(&self) -> Result<()> {
        pause().await;
        if self.fails() { Err(StoreError::Unavailable("lost".into())) } else { Ok(()) }
    }

    async fn write(&self, write: impl Future<Output = Result<bool>> + Send + 'static) -> Result<bool> {
        self.network().await?;
        if self.fails() {
            self.late_writes.lock().push(Box::pin(async { drop(write.await) }));
            return Err(StoreError::Unavailable("timed out".into()));
        }
        let outcome = write.await;
        self.network().await.and(outcome)
    }

    /// Documents are read one by one, as from several shards.
    async fn read_each(&self, keys: &[DocumentKey]) -> Result<Vec<Option<Document>>> {
        let mut found = Vec::new();
        for key in keys {
            self.network().await?;
            found.extend(self.inner.documents(std::slice::from_ref(key)).await?);
        }
        Ok(found)
    }
}

#[async_trait]
impl Store for FaultyStore {
    async fn record(&self, key: &str) -> Result<Option<Record>> {
        self.network().await.and(self.inner.record(key).await)
    }

    async fn record_versions(&self, keys: &[&str]) -> Result<Vec<Version>> {
        self.network().await.and(self.inner.record_versions(keys).await)
    }

    async fn records(&self, prefix: &str) -> Result<Vec<Record>> {
        self.inner.records(prefix).await
    }

    async fn record_keys(&self, prefix: &str) -> Result<Vec<String>> {
        self.inner.record_keys(prefix).await
    }

    async fn swap_record(&self, key: &str, expected: Version, mut value: Vec<u8>) -> Result<bool> {
        if self.sabotage == Some(Sabotage::Flushing) {
            value =
                serde_json::to_vec(&Checkpoint { flushing: None, ..serde_json::from_slice(&value).unwrap() }).unwrap();
        }
        let (inner, key) = (self.inner.clone(), key.to_owned());
        self.write(async move { inner.swap_record(&key, expected, value).await }).await
    }

    async fn delete_records(&self, prefix: &str) -> Result<()> {
        self.inner.delete_records(prefix).await
    }

    async fn heads(&self, keys: &[DocumentKey]) -> Result<Vec<Option<Head>>> {
        Ok(self.read_each(keys).await?.into_iter().map(|found| found.map(|document| document.head)).collect())
    }

    async fn documents(&self, keys: &[DocumentKey]) -> Result<Vec<Option<Document>>> {
        self.read_each(keys).await
    }

    async fn swap_documents(&self, mut documents: Vec<(DocumentKey, Document)>) -> Result<bool> {
        let (inner, dice, sabotage) = (self.inner.clone(), self.dice.clone(), self.sabotage);
        let one_by_one = async move {
            let mut all_landed = true;
            while !documents.is_empty() {
                pause().await;
                let (key, mut document) = documents.swap_remove(dice.below(documents.len()));
                if sabotage == Some(Sabotage::Marks) {
                    document.head.marks = Marks::default();
                } else if sabotage == Some(Sabotage::Swap) {
                    let stored = inner.heads(std::slice::from_ref(&key)).await?.remove(0);
                    document.head.version = stored.unwrap_or_default().version.next();
                }
                all_landed &= inner.swap_documents(vec![(key, document)]).await?;
            }
            Ok(all_landed)
        };
        self.write(one_by_one).await
    }

    async fn month_heads(&self, scan: &Scan, limit: usize) -> Result<Vec<(PageKey, Head)>> {
        self.network().await.and(self.inner.month_heads(scan, limit).await)
    }

    async fn months(&self, generation: GenerationId, site: &SiteKey) -> Result<Vec<Month>> {
        self.inner.months(generation, site).await
    }

    async fn delete_documents(&self, generation: GenerationId, site: Option<&SiteKey>) -> Result<()> {
        self.inner.delete_documents(generation, site).await
    }
}
