//! Where heatlog keeps everything but the journal: MongoDB, or SQLite.
//!
//! A [`Store`] holds two things, both changed only by compare-and-swap on a version: *records*, small named values
//! such as the catalog, checkpoints and accounts, and *documents*, the indexes. Everything typed is built on that
//! once, here, and no caller knows its back end.

mod catalog;
mod checkpoint;
mod document;
mod memory;
mod mongo;
mod origin;
mod records;
mod refusals;
mod sqlite;
mod unflushed;

use async_trait::async_trait;
use heatlog_model::index::{BadIndex, Sections};
use heatlog_model::{Month, PageKey, SiteKey};

pub use catalog::{Catalog, CatalogError, Generation, GenerationId, Site, Stage};
pub use checkpoint::{Checkpoint, Halt, Progress};
pub use document::{Document, DocumentKey, Head};
pub use memory::MemoryStore;
pub use mongo::MongoStore;
pub use origin::{Origin, Seal};
pub use records::{Record, Version, Versioned, Watched, now, random_hex};
pub use refusals::{Refusal, Refusals};
pub use sqlite::SqliteStore;
pub use unflushed::{Activity, Health, Owners, Question, Report, Unflushed};

/// The layout of tables, collections and records. A store with a later one is refused.
pub const STORE_FORMAT: u32 = 1;
/// A record's value must fit one MongoDB document.
pub const MAX_RECORD_BYTES: usize = 15 << 20;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// Trying again may help. If the call was a write, it may or may not have happened.
    #[error("the store is unavailable: {0}")]
    Unavailable(String),
    #[error("the store has format {0}, and this heatlog reads format {STORE_FORMAT}: upgrade heatlog")]
    Newer(u32),
    #[error("the stored {what} cannot be read: {cause}")]
    Damaged { what: String, cause: String },
    #[error(transparent)]
    Index(#[from] BadIndex),
    #[error("{0}")]
    Unsupported(String),
}

pub type Result<T> = std::result::Result<T, StoreError>;

/// Every write is durable when it returns, and every read sees each write that returned before it began, unless it
/// reaches a MongoDB primary that does not know yet that it was replaced. A swap never succeeds on such a stale read.
/// A call may be dropped at any point: it then happens whole or not at all.
#[async_trait]
pub trait Store: Send + Sync {
    async fn record(&self, key: &str) -> Result<Option<Record>>;

    /// The version of each record, or [`Version::ABSENT`], without the cost of reading the values.
    async fn record_versions(&self, keys: &[&str]) -> Result<Vec<Version>>;

    /// The records whose keys start with `prefix`, in key order.
    async fn records(&self, prefix: &str) -> Result<Vec<Record>>;

    /// As [`Store::records`], without the values.
    async fn record_keys(&self, prefix: &str) -> Result<Vec<String>>;

    /// Writes the record as version `expected.next()` if its version is `expected`, and says whether it was.
    async fn swap_record(&self, key: &str, expected: Version, value: Vec<u8>) -> Result<bool>;

    /// Deletes the records whose keys start with `prefix`.
    async fn delete_records(&self, prefix: &str) -> Result<()>;

    async fn heads(&self, keys: &[DocumentKey]) -> Result<Vec<Option<Head>>>;

    async fn documents(&self, keys: &[DocumentKey]) -> Result<Vec<Option<Document>>>;

    /// As [`Store::documents`], for a query: the grids may lack all but these sections. It may block its thread.
    ///
    /// A caller that has learnt each version from [`Store::heads`] names them, which allows reading from a replica.
    /// A document may come back in a later version, never an earlier one.
    async fn excerpts(
        &self,
        keys: &[DocumentKey],
        _sections: Sections,
        _versions: Option<&[Version]>,
    ) -> Result<Vec<Option<Document>>> {
        self.documents(keys).await
    }

    /// Writes each document whose stored version is the one before its own. Each write stands alone.
    /// Says whether all of them happened; if not, only reading again tells which did.
    async fn swap_documents(&self, documents: Vec<(DocumentKey, Document)>) -> Result<bool>;

    /// Up to `limit` month documents of one site and month, in the order of their pages' bytes.
    async fn month_heads(&self, scan: &Scan, limit: usize) -> Result<Vec<(PageKey, Head)>>;

    /// The months in which a site has documents, in order.
    async fn months(&self, generation: GenerationId, site: &SiteKey) -> Result<Vec<Month>>;

    /// Deletes a generation's documents: those of one site, or all.
    async fn delete_documents(&self, generation: GenerationId, site: Option<&SiteKey>) -> Result<()>;
}

/// The pages that [`Store::month_heads`] lists: those that start with `prefix` and come after `after`.
#[derive(Clone, Debug)]
pub struct Scan {
    pub generation: GenerationId,
    pub site: SiteKey,
    pub month: Month,
    pub prefix: String,
    pub after: Option<PageKey>,
}
