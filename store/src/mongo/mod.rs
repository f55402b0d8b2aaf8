//! The MongoDB store: a standalone server, a replica set or a sharded cluster.
//!
//! Writes and reads are majority and go to the primary. The one exception is a document whose version the primary
//! has named: a secondary may supply that.

mod setup;
mod shape;

use std::collections::HashMap;
use std::ops::Range;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use heatlog_model::index::Sections;
use heatlog_model::{Month, PageKey, SiteKey};
use mongodb::bson::{self, RawDocument, RawDocumentBuf, doc};
use mongodb::error::{Error, ErrorKind, WriteFailure};
use mongodb::options::{FindOptions, ReadPreference, ReplaceOneModel, SelectionCriteria};
use mongodb::{Client, Collection, Database};

use crate::document::{keys_after, keys_of, month_in, page_in, starting_with};
use crate::{Document, DocumentKey, GenerationId, Head, Record, Result, Scan, Store, StoreError, Version};
use shape::{document_bson, document_in, head_and, head_in, id_in, record_bson, record_in, shard_key, version_in};

const DOCUMENTS: &str = "indexes";
const DUPLICATE_KEY: i32 = 11000;
/// The driver has no timeout of its own for a server that accepted a request and then froze.
const READ_PATIENCE: Duration = Duration::from_secs(10);
const WRITE_PATIENCE: Duration = Duration::from_secs(30);
const DELETE_PATIENCE: Duration = Duration::from_secs(3600);

type Raw = Collection<RawDocumentBuf>;

pub struct MongoStore {
    client: Client,
    records: Raw,
    documents: Raw,
    is_sharded: bool,
    has_replicas: bool,
}

impl From<Error> for StoreError {
    fn from(error: Error) -> Self {
        StoreError::Unavailable(format!("MongoDB: {}", error.kind))
    }
}

impl MongoStore {
    fn new(client: Client, database: &Database, is_sharded: bool, has_replicas: bool) -> MongoStore {
        MongoStore {
            client,
            records: database.collection("records"),
            documents: database.collection(DOCUMENTS),
            is_sharded,
            has_replicas,
        }
    }

    async fn find_each<T: Send + 'static>(
        &self,
        keys: &[DocumentKey],
        options: FindOptions,
        read: fn(&RawDocument) -> Result<T>,
    ) -> Result<Vec<Option<T>>> {
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        let ids: Vec<String> = keys.iter().map(DocumentKey::text).collect();
        let mut filter = doc! { "_id": { "$in": &ids } };
        if self.is_sharded {
            filter.insert("page", doc! { "$in": keys.iter().map(shard_key).collect::<Vec<_>>() });
        }
        let found =
            find(&self.documents, filter, options, move |bson| Ok((id_in(bson)?.to_owned(), read(bson)?))).await?;
        let mut found: HashMap<String, T> = found.into_iter().collect();
        Ok(ids.iter().map(|id| found.remove(id)).collect())
    }

    async fn insert_documents(&self, new: Vec<RawDocumentBuf>) -> Result<bool> {
        if new.is_empty() {
            return Ok(true);
        }
        let documents = self.documents.clone();
        detached(WRITE_PATIENCE, async move { unless_duplicate(documents.insert_many(new).ordered(false).await) }).await
    }

    async fn replace_documents(&self, replacements: Vec<ReplaceOneModel>) -> Result<bool> {
        if replacements.is_empty() {
            return Ok(true);
        }
        let (client, count) = (self.client.clone(), replacements.len() as i64);
        detached(WRITE_PATIENCE, async move {
            Ok(client.bulk_write(replacements).ordered(false).await?.matched_count == count)
        })
        .await
    }
}

#[async_trait]
impl Store for MongoStore {
    async fn record(&self, key: &str) -> Result<Option<Record>> {
        Ok(find(&self.records, doc! { "_id": key }, FindOptions::default(), record_in).await?.pop())
    }

    async fn record_versions(&self, keys: &[&str]) -> Result<Vec<Version>> {
        let entry = |bson: &RawDocument| Ok((id_in(bson)?.to_owned(), version_in(bson)?));
        let found = find(&self.records, doc! { "_id": { "$in": keys } }, projecting(doc! { "v": 1 }), entry).await?;
        let version_of = |key: &&str| found.iter().find(|(id, _)| id == key).map_or(Version::ABSENT, |entry| entry.1);
        Ok(keys.iter().map(version_of).collect())
    }

    async fn records(&self, prefix: &str) -> Result<Vec<Record>> {
        find(&self.records, within(starting_with(prefix)), in_order(FindOptions::default(), None), record_in).await
    }

    async fn record_keys(&self, prefix: &str) -> Result<Vec<String>> {
        first_ids(&self.records, starting_with(prefix), None).await
    }

    async fn swap_record(&self, key: &str, expected: Version, value: Vec<u8>) -> Result<bool> {
        let (records, filter) = (self.records.clone(), doc! { "_id": key, "v": expected.0 });
        let record = record_bson(key, expected.next(), &value);
        let swap = async move {
            match expected {
                Version::ABSENT => unless_duplicate(records.insert_one(record).await),
                _ => Ok(records.replace_one(filter, record).await?.matched_count == 1),
            }
        };
        detached(WRITE_PATIENCE, swap).await
    }

    async fn delete_records(&self, prefix: &str) -> Result<()> {
        delete(&self.records, starting_with(prefix)).await
    }

    async fn heads(&self, keys: &[DocumentKey]) -> Result<Vec<Option<Head>>> {
        self.find_each(keys, projecting(head_and(Sections(0))), head_in).await
    }

    async fn documents(&self, keys: &[DocumentKey]) -> Result<Vec<Option<Document>>> {
        self.find_each(keys, FindOptions::default(), document_in).await
    }

    async fn excerpts(
        &self,
        keys: &[DocumentKey],
        sections: Sections,
        versions: Option<&[Version]>,
    ) -> Result<Vec<Option<Document>>> {
        let options = projecting(head_and(sections));
        if let Some(versions) = versions.filter(|_| self.has_replicas) {
            let mut options = options.clone();
            options.selection_criteria =
                Some(SelectionCriteria::ReadPreference(ReadPreference::SecondaryPreferred { options: None }));
            let read = self.find_each(keys, options, document_in);
            // The primary has them too, so a slow or failing secondary is not waited for.
            if let Ok(Ok(found)) = tokio::time::timeout(Duration::from_millis(500), read).await {
                let is_named = |(found, &named): (&Option<Document>, &Version)| {
                    found.as_ref().is_some_and(|found| found.head.version == named)
                };
                if found.iter().zip(versions).all(is_named) {
                    return Ok(found);
                }
            }
        }
        self.find_each(keys, options, document_in).await
    }

    async fn swap_documents(&self, documents: Vec<(DocumentKey, Document)>) -> Result<bool> {
        let (mut new, mut replacements) = (Vec::new(), Vec::new());
        for (key, document) in documents {
            let (bson, expected) = (document_bson(&key, &document), document.head.version.previous());
            if expected == Version::ABSENT {
                new.push(bson);
                continue;
            }
            let filter = doc! { "_id": key.text(), "page": shard_key(&key), "v": expected.0 };
            let model = ReplaceOneModel::builder().namespace(self.documents.namespace()).filter(filter);
            replacements.push(model.replacement(bson::Document::try_from(bson)?).build());
        }
        let (inserted, replaced) = tokio::join!(self.insert_documents(new), self.replace_documents(replacements));
        Ok(inserted? & replaced?)
    }

    async fn month_heads(&self, scan: &Scan, limit: usize) -> Result<Vec<(PageKey, Head)>> {
        let options = in_order(projecting(head_and(Sections(0))), Some(limit));
        find(&self.documents, within(scan.range()), options, |bson| Ok((page_in(id_in(bson)?), head_in(bson)?))).await
    }

    async fn months(&self, generation: GenerationId, site: &SiteKey) -> Result<Vec<Month>> {
        let mut months = Vec::new();
        while let Some(id) =
            first_ids(&self.documents, keys_after(generation, site, months.last().copied()), Some(1)).await?.pop()
        {
            months.push(month_in(&id)?);
        }
        Ok(months)
    }

    async fn delete_documents(&self, generation: GenerationId, site: Option<&SiteKey>) -> Result<()> {
        delete(&self.documents, keys_of(generation, site)).await
    }
}

/// Runs a driver call as a task of its own: the driver's futures must not be dropped, and our callers' may be.
async fn detached<T: Send + 'static>(
    patience: Duration,
    call: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    match tokio::time::timeout(patience, tokio::spawn(call)).await {
        Ok(finished) => finished.map_err(|error| StoreError::Unavailable(error.to_string()))?,
        Err(_) => Err(no_answer(patience)),
    }
}

fn no_answer(patience: Duration) -> StoreError {
    StoreError::Unavailable(format!("MongoDB gave no answer in {} s", patience.as_secs()))
}

async fn find<T: Send + 'static>(
    collection: &Raw,
    filter: bson::Document,
    mut options: FindOptions,
    read: impl Fn(&RawDocument) -> Result<T> + Send + 'static,
) -> Result<Vec<T>> {
    let collection = collection.clone();
    // The default first batch of 101 would cost most reads a second round trip.
    options.batch_size = Some(100_000);
    // The work and the download both end when the caller gives up, so that retries do not pile up.
    options.max_time = Some(READ_PATIENCE);
    let began = Instant::now();
    let read_all = async move {
        let mut cursor = collection.find(filter).with_options(options).await?;
        let mut found = Vec::new();
        while cursor.advance().await? {
            if found.len() % 16 == 15 && began.elapsed() > READ_PATIENCE {
                return Err(no_answer(READ_PATIENCE));
            }
            found.push(read(cursor.current())?);
        }
        Ok(found)
    };
    detached(READ_PATIENCE, read_all).await
}

async fn first_ids(collection: &Raw, keys: Range<String>, limit: Option<usize>) -> Result<Vec<String>> {
    find(collection, within(keys), in_order(projecting(doc! { "_id": 1 }), limit), |bson| Ok(id_in(bson)?.to_owned()))
        .await
}

async fn delete(collection: &Raw, keys: Range<String>) -> Result<()> {
    let collection = collection.clone();
    detached(DELETE_PATIENCE, async move { Ok(collection.delete_many(within(keys)).await.map(drop)?) }).await
}

fn within(keys: Range<String>) -> bson::Document {
    doc! { "_id": { "$gte": keys.start, "$lt": keys.end } }
}

fn projecting(projection: bson::Document) -> FindOptions {
    FindOptions::builder().projection(projection).build()
}

fn in_order(mut options: FindOptions, limit: Option<usize>) -> FindOptions {
    options.sort = Some(doc! { "_id": 1 });
    options.limit = limit.and_then(|limit| i64::try_from(limit).ok());
    options
}

/// An insert that meets its key has lost its compare-and-swap.
fn unless_duplicate<T>(outcome: mongodb::error::Result<T>) -> Result<bool> {
    match outcome {
        Ok(_) => Ok(true),
        Err(error) if is_duplicate(&error) => Ok(false),
        Err(error) => Err(error.into()),
    }
}

fn is_duplicate(error: &Error) -> bool {
    match &*error.kind {
        ErrorKind::Write(WriteFailure::WriteError(failure)) => failure.code == DUPLICATE_KEY,
        ErrorKind::InsertMany(failure) => {
            failure.write_concern_error.is_none()
                && failure.write_errors.iter().flatten().all(|each| each.code == DUPLICATE_KEY)
        }
        _ => false,
    }
}
