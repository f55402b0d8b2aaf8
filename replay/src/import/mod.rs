//! Brings other tools' rows and heatlog's own exports into the journal, where the one fold counts them.
//!
//! An import has two steps. [`Importer::read`] checks a whole file and sorts its rows by view on disk, so a bad row
//! stops it before anything is written, and memory does not grow with the file. [`Importer::write`] then appends each
//! beacon once, however often it is run or killed.

mod event;
mod json;
mod ledger;
mod mapping;
mod number;
mod row;
mod sort;
mod source;
mod table;
#[cfg(test)]
mod tests;
mod time;
mod views;
mod write;
#[cfg(test)]
mod write_tests;

use std::fmt;
use std::io::Read;

use anyhow::{Context, Result};
use heatlog_model::{Beacon, Scrubber, SiteKey, Timestamp};
use heatlog_store::Site;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

pub use self::ledger::{Entry, imports, undo};
pub use self::mapping::{Field, Kind, Mapping, Preset};
pub use self::number::DecimalMark;
use self::row::Rows;
use self::sort::{Runs, Spill};
pub use self::source::ContentHash;
use self::source::Source;
pub use self::time::DateOrder;
pub use self::write::Written;

/// What a file holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub rows: u64,
    /// Rows of a type that is not imported.
    pub skipped: u64,
    /// Bad rows, if the mapping lets the import pass over them.
    pub bad: u64,
    pub first_fault: Option<String>,
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} rows", self.rows)?;
        if self.skipped > 0 {
            write!(f, ", {} of them skipped for their type", self.skipped)?;
        }
        self.first_fault.iter().try_for_each(|fault| write!(f, ", {} left out as bad (the first is {fault})", self.bad))
    }
}

/// A file that has been read and found good.
pub struct Checked {
    pub name: String,
    pub counts: Counts,
    content: ContentHash,
    /// Of the rows as they were understood. An import goes on only with the rows that it began with.
    digest: u64,
    has_view_rows: bool,
    runs: Runs,
}

pub struct Importer {
    site: SiteKey,
    scrubber: Scrubber,
    zone: TimeZone,
    mapping: Mapping,
    now: Timestamp,
    spill: Spill,
}

impl Importer {
    pub fn new(site: &Site, mapping: Mapping, now: Timestamp) -> Result<Importer> {
        Ok(Importer {
            site: site.key.clone(),
            scrubber: Scrubber::new(site.key.name(), &site.intake)?,
            zone: TimeZone::get(&site.rules.timezone)?,
            mapping,
            now,
            spill: Spill::new()?,
        })
    }

    /// Reads CSV, JSON Lines or a JSON array, gzipped or not. It blocks.
    pub fn read(&self, name: &str, file: impl Read) -> Result<Checked> {
        let read = || {
            let mut source = Source::open(file)?;
            let mut rows = Rows::new(self)?;
            if source.is_json() { json::read(&mut source, &mut rows) } else { table::read(&mut source, &mut rows) }?;
            rows.finish(name, source.content_hash())
        };
        read().with_context(|| format!("nothing was imported: {name}"))
    }

    /// Passes the beacons that a file's rows make, always in the same order. It blocks.
    pub fn beacons(&self, file: &Checked, pass: impl FnMut(Beacon<'static>) -> Result<()>) -> Result<()> {
        views::assemble(self, file, pass)
    }
}
