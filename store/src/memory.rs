//! A store that lives in memory, for work that needs none of it kept: scratch folds and simulations.

use std::collections::BTreeMap;

use async_trait::async_trait;
use heatlog_model::{Month, PageKey, SiteKey};
use parking_lot::Mutex;

use crate::document::{keys_of, month_in, page_in, starting_with};
use crate::{Document, DocumentKey, GenerationId, Head, Record, Result, Scan, Store, Version};

#[derive(Default)]
pub struct MemoryStore {
    records: Mutex<BTreeMap<String, Record>>,
    documents: Mutex<BTreeMap<String, Document>>,
}

#[async_trait]
impl Store for MemoryStore {
    async fn record(&self, key: &str) -> Result<Option<Record>> {
        Ok(self.records.lock().get(key).cloned())
    }

    async fn record_versions(&self, keys: &[&str]) -> Result<Vec<Version>> {
        let records = self.records.lock();
        Ok(keys.iter().map(|&key| records.get(key).map_or(Version::ABSENT, |record| record.version)).collect())
    }

    async fn records(&self, prefix: &str) -> Result<Vec<Record>> {
        Ok(self.records.lock().range(starting_with(prefix)).map(|(_, record)| record.clone()).collect())
    }

    async fn record_keys(&self, prefix: &str) -> Result<Vec<String>> {
        Ok(self.records.lock().range(starting_with(prefix)).map(|(key, _)| key.clone()).collect())
    }

    async fn swap_record(&self, key: &str, expected: Version, value: Vec<u8>) -> Result<bool> {
        let mut records = self.records.lock();
        let matches = records.get(key).map_or(Version::ABSENT, |record| record.version) == expected;
        if matches {
            records.insert(key.to_owned(), Record { key: key.to_owned(), version: expected.next(), value });
        }
        Ok(matches)
    }

    async fn delete_records(&self, prefix: &str) -> Result<()> {
        self.records.lock().retain(|key, _| !key.starts_with(prefix));
        Ok(())
    }

    async fn heads(&self, keys: &[DocumentKey]) -> Result<Vec<Option<Head>>> {
        let documents = self.documents.lock();
        Ok(keys.iter().map(|key| documents.get(&key.text()).map(|document| document.head.clone())).collect())
    }

    async fn documents(&self, keys: &[DocumentKey]) -> Result<Vec<Option<Document>>> {
        let documents = self.documents.lock();
        Ok(keys.iter().map(|key| documents.get(&key.text()).cloned()).collect())
    }

    async fn swap_documents(&self, writes: Vec<(DocumentKey, Document)>) -> Result<bool> {
        let mut documents = self.documents.lock();
        let mut all_matched = true;
        for (key, document) in writes {
            let key = key.text();
            if documents.get(&key).map_or(Version::ABSENT, |stored| stored.head.version).next() == document.head.version
            {
                documents.insert(key, document);
            } else {
                all_matched = false;
            }
        }
        Ok(all_matched)
    }

    async fn month_heads(&self, scan: &Scan, limit: usize) -> Result<Vec<(PageKey, Head)>> {
        let (documents, keys) = (self.documents.lock(), scan.range());
        let listed = documents.range(keys.start..).take_while(|(key, _)| **key < keys.end).take(limit);
        Ok(listed.map(|(key, document)| (page_in(key), document.head.clone())).collect())
    }

    async fn months(&self, generation: GenerationId, site: &SiteKey) -> Result<Vec<Month>> {
        let documents = self.documents.lock();
        let mut months = documents
            .range(keys_of(generation, Some(site)))
            .map(|(key, _)| month_in(key))
            .collect::<Result<Vec<_>>>()?;
        months.dedup();
        Ok(months)
    }

    async fn delete_documents(&self, generation: GenerationId, site: Option<&SiteKey>) -> Result<()> {
        let keys = keys_of(generation, site);
        self.documents.lock().retain(|key, _| !keys.contains(key));
        Ok(())
    }
}
