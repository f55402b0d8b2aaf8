//! The store's record of each import: what it was, how far it got, and that one process at a time works on it.

use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use heatlog_model::{ImportId, Offset, SiteKey, Timestamp};
use heatlog_store::{Catalog, Site, Store, Version, Versioned};
use serde::{Deserialize, Serialize};
use tokio::time::{sleep, timeout};

/// A holder rewrites its entry at least this often.
const RENEWAL: Duration = Duration::from_millis(500);
/// An entry that stays unchanged for this long has lost its holder, whose last append has by then landed or failed.
const ABANDONED_AFTER: Duration = Duration::from_secs(5);

/// The end of every partition at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Bookmark {
    pub journal: String,
    pub offsets: Vec<Offset>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub id: ImportId,
    pub file: String,
    pub began: Timestamp,
    pub is_complete: bool,
    /// These three count what is surely in the journal.
    pub beacons: u64,
    pub views: u64,
    pub clicks: u64,
    /// When the first of those views began.
    pub(super) earliest: Option<Timestamp>,
    /// Hashes of the options, and of the rows as they were understood.
    pub(super) options: u64,
    pub(super) digest: u64,
    /// No beacon of this import comes before `start`, and none but the first `beacons` before `progress`.
    pub(super) start: Bookmark,
    pub(super) progress: Bookmark,
}

fn prefix(site: &SiteKey) -> String {
    Site::record_prefix(site) + "import/"
}

/// A site's imports, oldest first. Its rules say which are undone.
pub async fn imports(store: &dyn Store, site: &SiteKey) -> Result<Vec<Entry>> {
    let records = store.records(&prefix(site)).await?;
    let mut entries = records.iter().map(|record| Ok(record.parse::<Entry>()?.value)).collect::<Result<Vec<_>>>()?;
    entries.sort_by_key(|entry| entry.began);
    Ok(entries)
}

/// Adds an import to the site's rules as undone. Its rows leave the answers with the next generation.
/// That generation copies the days before `sealed` as they are, so an import with rows in them cannot be undone.
pub async fn undo(store: &dyn Store, site: &SiteKey, id: ImportId, sealed: Option<Timestamp>) -> Result<Entry> {
    let entry = imports(store, site).await?.into_iter().find(|entry| entry.id == id);
    let entry = entry.ok_or_else(|| anyhow!("{} has no such import: --list shows those that it has", site.name()))?;
    ensure!(
        entry.earliest.zip(sealed).is_none_or(|(earliest, sealed)| earliest >= sealed),
        "it has rows on days that the journal no longer holds whole, so they cannot be taken back"
    );
    let exclude = |catalog: &mut Catalog| {
        let Site { intake, mut rules, .. } = catalog.site(site.name())?.clone();
        if !rules.undone_imports.contains(&id) {
            rules.undone_imports.push(id);
        }
        catalog.set_site(site.name(), intake, rules)
    };
    store.update(Catalog::KEY, exclude).await?;
    Ok(entry)
}

/// An import's entry, with the right to append its beacons. A holder that has lost it cannot save.
pub(super) struct HeldEntry<'a> {
    store: &'a dyn Store,
    key: String,
    version: Version,
    pub entry: Entry,
}

pub(super) enum Claim<'a> {
    Complete(Entry),
    New(HeldEntry<'a>),
    Abandoned(HeldEntry<'a>),
}

impl<'a> HeldEntry<'a> {
    /// Waits for as long as another process works on the same import.
    pub(super) async fn claim(store: &'a dyn Store, site: &SiteKey, new: Entry) -> Result<Claim<'a>> {
        let key = format!("{}{}", prefix(site), new.id);
        let (mut watched, mut quiet) = (Version::ABSENT, Duration::ZERO);
        loop {
            let Some(record) = store.record(&key).await? else {
                if store.swap(&key, Version::ABSENT, &new).await? {
                    return Ok(Claim::New(HeldEntry { store, key, version: Version::ABSENT.next(), entry: new }));
                }
                continue;
            };
            let Versioned { version, value: entry } = record.parse::<Entry>()?;
            let is_same = entry.digest == new.digest || (entry.is_complete && entry.options == new.options);
            ensure!(
                is_same,
                "the same content was imported as {} with other options or site rules: run `heatlog import --undo {} --site {}` first",
                entry.file,
                entry.id,
                site.name(),
            );
            if entry.is_complete {
                return Ok(Claim::Complete(entry));
            }
            quiet = if std::mem::replace(&mut watched, version) == version { quiet + RENEWAL } else { Duration::ZERO };
            if quiet >= ABANDONED_AFTER && store.swap(&key, version, &entry).await? {
                return Ok(Claim::Abandoned(HeldEntry { store, key, version: version.next(), entry }));
            }
            sleep(RENEWAL).await;
        }
    }

    /// Stores the entry, which renews the lease.
    pub(super) async fn save(&mut self) -> Result<()> {
        ensure!(
            self.store.swap(&self.key, self.version, &self.entry).await?,
            "this process stalled and another took the import over, so some rows may count twice: undo {} and import again",
            self.entry.id,
        );
        self.version = self.version.next();
        Ok(())
    }

    /// Keeps the lease for as long as `work` takes.
    pub(super) async fn during<T>(&mut self, work: impl Future<Output = T>) -> Result<T> {
        let mut work = std::pin::pin!(work);
        loop {
            match timeout(RENEWAL, &mut work).await {
                Ok(outcome) => return Ok(outcome),
                Err(_) => self.save().await?,
            }
        }
    }
}
