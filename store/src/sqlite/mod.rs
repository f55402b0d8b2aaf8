//! The embedded store: one SQLite file, which a server and commands beside it may share.

mod connections;
mod swapper;

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use heatlog_model::index::Sections;
use heatlog_model::{DaySet, Month, PageKey, SiteKey};
use rusqlite::{OptionalExtension, Row, Transaction, params};

use crate::document::{keys_after, keys_of, month_in, page_in, starting_with, unpack_marks};
use crate::{Document, DocumentKey, GenerationId, Head, Record, Result, Scan, Store, Version};
use connections::{Connections, Durable};
use swapper::Swapper;

/// Up to this many heads are read without leaving the calling thread.
const MOST_HEADS_AT_A_GLANCE: usize = 16;
/// Deleting goes in steps, so that other writes get their turn.
const DELETE_STEP: usize = 2000;

pub struct SqliteStore(Arc<Connections>);

impl SqliteStore {
    /// Creates the file, for its owner alone, if it is missing. Its folder must exist.
    pub fn open(path: &Path) -> Result<SqliteStore> {
        Connections::open(path).map(SqliteStore)
    }
}

#[async_trait]
impl Store for SqliteStore {
    async fn record(&self, key: &str) -> Result<Option<Record>> {
        let key = key.to_owned();
        let sql = "SELECT key, version, value FROM records WHERE key = ?";
        self.0.read(move |db| Ok(db.prepare_cached(sql)?.query_row([key], record_in).optional()?)).await
    }

    async fn record_versions(&self, keys: &[&str]) -> Result<Vec<Version>> {
        self.0.glance(|db| {
            let mut select = db.prepare_cached("SELECT version FROM records WHERE key = ?")?;
            keys.iter()
                .map(|key| Ok(Version(select.query_row([key], |row| row.get(0)).optional()?.unwrap_or(0))))
                .collect()
        })
    }

    async fn records(&self, prefix: &str) -> Result<Vec<Record>> {
        let keys = starting_with(prefix);
        let sql = "SELECT key, version, value FROM records WHERE key >= ? AND key < ? ORDER BY key";
        self.0.read(move |db| rows(db, sql, [keys.start, keys.end], record_in)).await
    }

    async fn record_keys(&self, prefix: &str) -> Result<Vec<String>> {
        let keys = starting_with(prefix);
        let sql = "SELECT key FROM records WHERE key >= ? AND key < ? ORDER BY key";
        self.0.read(move |db| rows(db, sql, [keys.start, keys.end], |row| row.get(0))).await
    }

    async fn swap_record(&self, key: &str, expected: Version, value: Vec<u8>) -> Result<bool> {
        let key = key.to_owned();
        let sql = match expected {
            Version::ABSENT => "INSERT OR IGNORE INTO records (key, version, value) VALUES (?1, ?2 + 1, ?3)",
            _ => "UPDATE records SET version = ?2 + 1, value = ?3 WHERE key = ?1 AND version = ?2",
        };
        self.0
            .write(Durable::WhenSeen, move |db| {
                Ok(db.prepare_cached(sql)?.execute(params![key, expected.0, value])? == 1)
            })
            .await
    }

    async fn delete_records(&self, prefix: &str) -> Result<()> {
        let keys = starting_with(prefix);
        let sql = "DELETE FROM records WHERE key >= ? AND key < ?";
        self.0.write(Durable::WhenSeen, move |db| Ok(db.execute(sql, [keys.start, keys.end]).map(drop)?)).await
    }

    async fn heads(&self, keys: &[DocumentKey]) -> Result<Vec<Option<Head>>> {
        let (count, keys) = (keys.len(), texts(keys));
        let read = move |db: &Transaction<'_>| {
            each(db, "SELECT version, marks, split, totals FROM heads WHERE key = ?", &keys, head_in)
        };
        if count <= MOST_HEADS_AT_A_GLANCE { self.0.glance(read) } else { self.0.read(read).await }
    }

    async fn documents(&self, keys: &[DocumentKey]) -> Result<Vec<Option<Document>>> {
        let keys = texts(keys);
        self.0.read(move |db| read_documents(db, &keys, Sections::ALL)).await
    }

    async fn excerpts(
        &self,
        keys: &[DocumentKey],
        sections: Sections,
        _: Option<&[Version]>,
    ) -> Result<Vec<Option<Document>>> {
        self.0.glance(|db| read_documents(db, &texts(keys), sections))
    }

    async fn swap_documents(&self, documents: Vec<(DocumentKey, Document)>) -> Result<bool> {
        let swap_all = move |db: &Transaction<'_>| {
            let mut swapper = Swapper::new(db)?;
            documents.iter().try_fold(true, |all, (key, document)| Ok(swapper.swap(&key.text(), document)? && all))
        };
        self.0.write(Durable::OnReturn, swap_all).await
    }

    async fn month_heads(&self, scan: &Scan, limit: usize) -> Result<Vec<(PageKey, Head)>> {
        let keys = scan.range();
        let sql =
            "SELECT version, marks, split, totals, key FROM heads WHERE key >= ? AND key < ? ORDER BY key LIMIT ?";
        let entry = |row: &Row<'_>| Ok((page_in(row.get_ref(4)?.as_str()?), head_in(row)?));
        self.0.read(move |db| rows(db, sql, params![keys.start, keys.end, limit.min(i64::MAX as usize)], entry)).await
    }

    async fn months(&self, generation: GenerationId, site: &SiteKey) -> Result<Vec<Month>> {
        let site = site.clone();
        let list = move |db: &Transaction<'_>| {
            let mut months = Vec::new();
            loop {
                let keys = keys_after(generation, &site, months.last().copied());
                let sql = "SELECT key FROM heads WHERE key >= ? AND key < ? ORDER BY key LIMIT 1";
                let Some(key) = rows(db, sql, [keys.start, keys.end], |row| row.get::<_, String>(0))?.pop() else {
                    return Ok(months);
                };
                months.push(month_in(&key)?);
            }
        };
        self.0.read(list).await
    }

    async fn delete_documents(&self, generation: GenerationId, site: Option<&SiteKey>) -> Result<()> {
        loop {
            let keys = keys_of(generation, site);
            let step = move |db: &Transaction<'_>| {
                let chosen = "FROM heads WHERE key >= ? AND key < ? ORDER BY key LIMIT ?";
                let range = params![keys.start, keys.end, DELETE_STEP];
                let mut delete_sections = db.prepare_cached(swapper::DELETE_SECTIONS)?;
                for id in rows(db, &format!("SELECT grids {chosen}"), range, |row| row.get::<_, i64>(0))? {
                    delete_sections.execute([id])?;
                }
                Ok(db.execute(&format!("DELETE FROM heads WHERE key IN (SELECT key {chosen})"), range)?)
            };
            if self.0.write(Durable::WhenSeen, step).await? < DELETE_STEP {
                return Ok(());
            }
        }
    }
}

/// Each section is sought by its id. A large one fills a page of its own, which a scan would read to pass over it.
fn read_documents(db: &Transaction<'_>, keys: &[String], sections: Sections) -> Result<Vec<Option<Document>>> {
    let mut select_section = db.prepare_cached("SELECT blob FROM grids WHERE id = ?")?;
    each(db, "SELECT version, marks, split, totals, grids FROM heads WHERE key = ?", keys, |row| {
        let (first_id, mut grids): (i64, _) = (row.get(4)?, Vec::new());
        for number in sections.numbers() {
            let append = |section: &Row<'_>| {
                section.get_ref(0)?.as_blob().map(|blob| grids.extend_from_slice(blob)).map_err(Into::into)
            };
            select_section.query_row([first_id + i64::from(number)], append).optional()?;
            if number == 0 && Sections::is_whole(&grids) {
                break;
            }
        }
        Ok(Document { head: head_in(row)?, grids })
    })
}

fn texts(keys: &[DocumentKey]) -> Vec<String> {
    keys.iter().map(DocumentKey::text).collect()
}

fn rows<T>(
    db: &Transaction<'_>,
    sql: &str,
    values: impl rusqlite::Params,
    read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
) -> Result<Vec<T>> {
    Ok(db.prepare_cached(sql)?.query_map(values, read)?.collect::<rusqlite::Result<_>>()?)
}

fn each<T>(
    db: &Transaction<'_>,
    sql: &str,
    keys: &[String],
    mut read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
) -> Result<Vec<Option<T>>> {
    let mut select = db.prepare_cached(sql)?;
    keys.iter().map(|key| Ok(select.query_row([key], &mut read).optional()?)).collect()
}

fn record_in(row: &Row<'_>) -> rusqlite::Result<Record> {
    Ok(Record { key: row.get(0)?, version: Version(row.get(1)?), value: row.get(2)? })
}

fn head_in(row: &Row<'_>) -> rusqlite::Result<Head> {
    Ok(Head {
        version: Version(row.get(0)?),
        marks: unpack_marks(row.get_ref(1)?.as_blob()?),
        split: row.get::<_, Option<u32>>(2)?.map(DaySet),
        totals: row.get(3)?,
    })
}
