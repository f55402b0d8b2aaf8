//! The embedded store: one SQLite file, which a server and commands beside it may share.

mod connections;

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use heatlog_model::{DaySet, Month, PageKey, SiteKey};
use rusqlite::{OptionalExtension, Row, Transaction, params};

use crate::document::{keys_after, keys_of, month_in, pack_marks, page_in, starting_with, unpack_marks};
use crate::{Document, DocumentKey, GenerationId, Head, Record, Result, Scan, Store, Version};
use connections::Connections;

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
        self.0.write(move |db| Ok(db.prepare_cached(sql)?.execute(params![key, expected.0, value])? == 1)).await
    }

    async fn delete_records(&self, prefix: &str) -> Result<()> {
        let keys = starting_with(prefix);
        let sql = "DELETE FROM records WHERE key >= ? AND key < ?";
        self.0.write(move |db| Ok(db.execute(sql, [keys.start, keys.end]).map(drop)?)).await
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
        let sql = "SELECT version, marks, split, totals, blob FROM heads JOIN grids ON id = heads.grids WHERE key = ?";
        self.0
            .read(move |db| each(db, sql, &keys, |row| Ok(Document { head: head_in(row)?, grids: row.get(4)? })))
            .await
    }

    async fn swap_documents(&self, documents: Vec<(DocumentKey, Document)>) -> Result<bool> {
        let swap_all = move |db: &Transaction<'_>| {
            documents.iter().try_fold(true, |all, (key, document)| Ok(swap_document(db, &key.text(), document)? && all))
        };
        self.0.write(swap_all).await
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
                db.execute(&format!("DELETE FROM grids WHERE id IN (SELECT grids {chosen})"), range)?;
                Ok(db.execute(&format!("DELETE FROM heads WHERE key IN (SELECT key {chosen})"), range)?)
            };
            if self.0.write(step).await? < DELETE_STEP {
                return Ok(());
            }
        }
    }
}

fn swap_document(db: &Transaction<'_>, key: &str, Document { head, grids }: &Document) -> Result<bool> {
    let (marks, split) = (pack_marks(&head.marks), head.split.map(|days| days.0));
    if head.version.previous() == Version::ABSENT {
        db.prepare_cached("INSERT INTO grids (blob) VALUES (?)")?.execute([grids])?;
        let id = db.last_insert_rowid();
        let insert =
            "INSERT OR IGNORE INTO heads (key, version, marks, split, totals, grids) VALUES (?, 1, ?, ?, ?, ?)";
        let is_new = db.prepare_cached(insert)?.execute(params![key, marks, split, head.totals, id])? == 1;
        if !is_new {
            db.prepare_cached("DELETE FROM grids WHERE id = ?")?.execute([id])?;
        }
        return Ok(is_new);
    }
    let mut select = db.prepare_cached("SELECT grids FROM heads WHERE key = ? AND version = ?")?;
    let Some(id) = select.query_row(params![key, head.version.previous().0], |row| row.get::<_, i64>(0)).optional()?
    else {
        return Ok(false);
    };
    let update = "UPDATE heads SET version = ?2, marks = ?3, split = ?4, totals = ?5 WHERE key = ?1";
    db.prepare_cached(update)?.execute(params![key, head.version.0, marks, split, head.totals])?;
    db.prepare_cached("UPDATE grids SET blob = ? WHERE id = ?")?.execute(params![grids, id])?;
    Ok(true)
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
    read: impl Fn(&Row<'_>) -> rusqlite::Result<T>,
) -> Result<Vec<Option<T>>> {
    let mut select = db.prepare_cached(sql)?;
    keys.iter().map(|key| Ok(select.query_row([key], &read).optional()?)).collect()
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
