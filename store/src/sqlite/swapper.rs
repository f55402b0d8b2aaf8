//! Writes documents in one transaction: a row in `heads`, and a row in `grids` for each section.

use heatlog_model::index::Sections;
use rusqlite::{CachedStatement, OptionalExtension, Transaction, params};

use crate::document::pack_marks;
use crate::{Document, Result, Version};

pub(super) const DELETE_SECTIONS: &str = "DELETE FROM grids WHERE id BETWEEN ?1 AND ?1 + 15";

pub(super) struct Swapper<'t> {
    insert_head: CachedStatement<'t>,
    find_head: CachedStatement<'t>,
    update_head: CachedStatement<'t>,
    delete_sections: CachedStatement<'t>,
    insert_section: CachedStatement<'t>,
    /// Every document has a section, so the ids past the last row's are free.
    free_id: i64,
}

impl<'t> Swapper<'t> {
    pub fn new(db: &'t Transaction<'_>) -> Result<Swapper<'t>> {
        let last_id: Option<i64> = db.prepare_cached("SELECT max(id) FROM grids")?.query_row([], |row| row.get(0))?;
        Ok(Swapper {
            insert_head: db.prepare_cached(
                "INSERT OR IGNORE INTO heads (key, version, marks, split, totals, grids) VALUES (?, 1, ?, ?, ?, ?)",
            )?,
            find_head: db.prepare_cached("SELECT grids FROM heads WHERE key = ? AND version = ?")?,
            update_head: db
                .prepare_cached("UPDATE heads SET version = ?2, marks = ?3, split = ?4, totals = ?5 WHERE key = ?1")?,
            delete_sections: db.prepare_cached(DELETE_SECTIONS)?,
            insert_section: db.prepare_cached("INSERT INTO grids (id, blob) VALUES (?, ?)")?,
            free_id: last_id.map_or(0, |id| (id | 15) + 1),
        })
    }

    /// Says whether the stored version was the one before the document's.
    pub fn swap(&mut self, key: &str, Document { head, grids }: &Document) -> Result<bool> {
        let (marks, split, expected) =
            (pack_marks(&head.marks), head.split.map(|days| days.0), head.version.previous());
        let id = if expected == Version::ABSENT {
            if self.insert_head.execute(params![key, marks, split, head.totals, self.free_id])? == 0 {
                return Ok(false);
            }
            self.free_id += 16;
            self.free_id - 16
        } else {
            let found = self.find_head.query_row(params![key, expected.0], |row| row.get::<_, i64>(0));
            let Some(id) = found.optional()? else { return Ok(false) };
            self.update_head.execute(params![key, head.version.0, marks, split, head.totals])?;
            self.delete_sections.execute([id])?;
            id
        };
        for (number, section) in Sections::split(grids) {
            self.insert_section.execute(params![id + i64::from(number), section])?;
        }
        Ok(true)
    }
}
