//! The journal's folder: its names, its lock and identity, and how a file enters it whole or not at all.
//!
//! | path | holds |
//! |---|---|
//! | `journal.json` | the format and the journal's identity |
//! | `lock` | nothing; the one writer holds its lock |
//! | `head` | how far the journal is durable |
//! | `live/NUMBER.avro` | the newest blocks of all partitions, so that one fsync covers a group of appends |
//! | `partition-P/FIRST-NEXT.avro` | a sealed segment |
//! | `TABLE.jsonl` | a table, such as the dead letters |

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::ops::Range;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use heatlog_model::{Offset, Partition};
use serde::{Deserialize, Serialize};

use super::partitions;
use crate::{JournalError, Result};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Description {
    format: u32,
    identity: String,
}

#[derive(Clone)]
pub(super) struct Folder(pub PathBuf);

impl Folder {
    /// Creates what is missing of the folder, and takes its lock, which lasts as long as the file is open.
    pub fn claim(&self) -> Result<File> {
        for folder in partitions().map(|partition| self.partition(partition)).chain([self.live()]) {
            DirBuilder::new().recursive(true).mode(0o700).create(&folder).map_err(failed_at(&folder))?;
        }
        let path = self.0.join("lock");
        let lock = private().write(true).create(true).open(&path).map_err(failed_at(&path))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => {
                JournalError::Locked(format!("another heatlog process is using {}", self.0.display()))
            }
            TryLockError::Error(error) => failed_at(&path)(error),
        })?;
        if !self.description().try_exists().map_err(failed_at(&self.0))? {
            self.describe().map_err(failed_at(&self.description()))?;
        }
        Ok(lock)
    }

    pub fn identity(&self) -> Result<String> {
        let path = self.description();
        let unusable = |cause: String| JournalError::Fatal(format!("{}: {cause}", path.display()));
        let text = fs::read(&path).map_err(failed_at(&path))?;
        let description: Description = serde_json::from_slice(&text).map_err(|error| unusable(error.to_string()))?;
        if description.format != FORMAT {
            let format = description.format;
            return Err(unusable(format!(
                "it has format {format}, and this heatlog reads {FORMAT}: use a newer heatlog"
            )));
        }
        Ok(description.identity)
    }

    pub fn head(&self) -> PathBuf {
        self.0.join("head")
    }

    pub fn table(&self, name: &str) -> PathBuf {
        self.0.join(format!("{name}.jsonl"))
    }

    pub fn log(&self, number: u64) -> PathBuf {
        self.live().join(format!("{number:010}.avro"))
    }

    pub fn segment(&self, partition: Partition, offsets: &Range<Offset>) -> PathBuf {
        self.partition(partition).join(format!("{:016}-{:016}.avro", offsets.start.0, offsets.end.0))
    }

    /// The numbers of the live logs, in order. They count from 1.
    pub fn logs(&self) -> Result<Vec<u64>> {
        Ok(avro_names(&self.live())?.iter().filter_map(|name| name.parse().ok()).filter(|&number| number > 0).collect())
    }

    /// The offsets of a partition's sealed segments, in order.
    pub fn segments(&self, partition: Partition) -> Result<Vec<Range<Offset>>> {
        let offsets = |name: &String| {
            let (first, next) = name.split_once('-')?;
            Some(Offset(first.parse().ok()?)..Offset(next.parse().ok()?))
        };
        Ok(avro_names(&self.partition(partition))?.iter().filter_map(offsets).collect())
    }

    fn live(&self) -> PathBuf {
        self.0.join("live")
    }

    fn partition(&self, partition: Partition) -> PathBuf {
        self.0.join(format!("partition-{partition}"))
    }

    fn description(&self) -> PathBuf {
        self.0.join("journal.json")
    }

    fn describe(&self) -> io::Result<()> {
        let random = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
        let description =
            serde_json::to_vec(&Description { format: FORMAT, identity: format!("files-{random:016x}") })?;
        create_whole(&self.description(), |file| file.write_all(&description))?;
        sync_parent(&fs::canonicalize(&self.0)?)
    }
}

/// Options for a file that only its owner may read.
pub(super) fn private() -> OpenOptions {
    let mut options = File::options();
    options.mode(0o600);
    options
}

/// Gives a file its name only once it is filled and durable. Only one thread may create files in a folder.
pub(super) fn create_whole(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<File> {
    let draft = path.with_file_name("draft");
    let mut file = private().read(true).write(true).create(true).truncate(true).open(&draft)?;
    if let Err(error) = fill(&mut file).and_then(|()| file.sync_all()) {
        fs::remove_file(draft)?;
        return Err(error);
    }
    fs::rename(draft, path)?;
    sync_parent(path)?;
    Ok(file)
}

pub(super) fn sync_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), |parent| File::open(parent)?.sync_all())
}

/// `None` where the file does not exist.
pub(super) fn open_if_there(path: &Path) -> Result<Option<File>> {
    match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        opened => opened.map(Some).map_err(failed_at(path)),
    }
}

pub(super) fn failed_at(path: &Path) -> impl Fn(io::Error) -> JournalError {
    move |error| JournalError::Unavailable(format!("{}: {error}", path.display()))
}

/// A missing folder is an empty one, which git and object storage leave out of a copy. `head` shows any real loss.
fn avro_names(folder: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(names),
        entries => entries.map_err(failed_at(folder))?,
    };
    for entry in entries {
        let name = entry.map_err(failed_at(folder))?.file_name();
        names.extend(name.to_str().and_then(|name| name.strip_suffix(".avro")).map(str::to_owned));
    }
    names.sort();
    Ok(names)
}
