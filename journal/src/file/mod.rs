//! The embedded journal: Avro files in one folder, with one writer and any number of readers in any process.
//!
//! Appends of all partitions go to a shared live log, so that one fsync serves them all. Closed logs are sealed into
//! a segment per partition. Readers see only what is durable.

mod cursor;
mod folder;
mod head;
mod layout;
mod log;
mod queue;
mod reader;
mod recovery;
mod sealer;
mod table;
mod writer;

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use async_trait::async_trait;
use heatlog_model::{Beacon, Offset, Partition};
use parking_lot::{Condvar, Mutex};
use zstd::bulk::Decompressor;

use self::cursor::{Cursor, Step};
use self::folder::{Folder, failed_at, private};
use self::head::Head;
use self::layout::Layout;
use self::queue::{Queue, Runs};
use self::reader::FileReader;
use self::writer::Writer;
use crate::segment::Effort;
use crate::{Extent, Journal, JournalError, Reader, Result, Row, blocking};

const PARTITIONS: usize = 4;

fn partitions() -> impl Iterator<Item = Partition> {
    (0..PARTITIONS as u32).map(Partition)
}

fn check_exists(partition: Partition) -> Result<()> {
    if partition.0 as usize >= PARTITIONS {
        return Err(JournalError::Unreadable { partition, cause: format!("there are only {PARTITIONS} partitions") });
    }
    Ok(())
}

/// What the writer, the sealer and the readers of one process share.
struct Shared {
    folder: Folder,
    layout: Mutex<Layout>,
    /// Signalled when the layout has new records.
    grown: Condvar,
    queue: Queue,
    sealing: Mutex<()>,
    /// How many there have been, from which the sealer tells how busy the server is.
    appends: AtomicU64,
    /// The `head` file, if the writer is another process.
    followed_head: Option<File>,
}

impl Shared {
    fn new(folder: Folder, layout: Layout, followed_head: Option<File>) -> Arc<Shared> {
        let (grown, queue, sealing, appends) = Default::default();
        Arc::new(Shared { folder, layout: Mutex::new(layout), grown, queue, sealing, appends, followed_head })
    }

    fn follow(&self) -> Result<()> {
        let Some(file) = &self.followed_head else { return Ok(()) };
        let mut layout = self.layout.lock();
        // A read that meets a write may see parts of two heads.
        for _ in 0..100 {
            match Head::read(file).map_err(failed_at(&self.folder.head()))? {
                Some(head) => return layout.follow(&self.folder, head),
                None => thread::sleep(Duration::from_millis(1)),
            }
        }
        let head = self.folder.head();
        Err(JournalError::Unavailable(format!("{} is damaged; `heatlog serve` rebuilds it", head.display())))
    }
}

pub struct FileJournal {
    identity: String,
    shared: Arc<Shared>,
    /// The writer and the sealer.
    threads: Vec<JoinHandle<()>>,
    lock: Option<File>,
}

impl FileJournal {
    /// Opens the journal to append, and creates it if need be. Gives [`JournalError::Locked`] if another process has.
    pub fn open(folder: &Path) -> Result<FileJournal> {
        let folder = Folder(folder.to_owned());
        let lock = folder.claim()?;
        let identity = folder.identity()?;
        let head_path = folder.head();
        let head_file =
            private().read(true).write(true).create(true).open(&head_path).map_err(failed_at(&head_path))?;
        let layout = recovery::recover(&folder, Head::read(&head_file).map_err(failed_at(&head_path))?)?;
        layout.damage.values().for_each(|damage| tracing::error!(damage, "the journal has lost records"));
        let shared = Shared::new(folder, layout, None);
        let (wake_sealer, woken) = mpsc::sync_channel(1);
        let writer = Writer::new(shared.clone(), head_file, wake_sealer)?;
        let mut journal = FileJournal { identity, shared, threads: Vec::new(), lock: Some(lock) };
        journal.spawn("journal-writer", move |shared| writer.run(&shared.queue))?;
        journal.spawn("journal-sealer", move |shared| sealer::run(shared, &woken))?;
        Ok(journal)
    }

    /// Opens the journal beside the process that appends to it, or with none running.
    pub fn open_read_only(folder: &Path) -> Result<FileJournal> {
        let folder = Folder(folder.to_owned());
        let identity = folder.identity()?;
        let head_file = File::open(folder.head()).map_err(failed_at(&folder.head()))?;
        let shared = Shared::new(folder, Layout::default(), Some(head_file));
        Ok(FileJournal { identity, shared, threads: Vec::new(), lock: None })
    }

    /// Returns once all that was appended before is in sealed segments.
    pub async fn seal(&self) -> Result<()> {
        self.commit(Runs::default(), true).await?;
        let shared = self.shared.clone();
        blocking(move || sealer::seal_closed_logs(&shared, Effort::Thorough)).await
    }

    async fn commit(&self, runs: Runs, closes_log: bool) -> Result<()> {
        if self.lock.is_none() {
            return Err(JournalError::Locked(format!("{} is open for reading only", self.shared.folder.0.display())));
        }
        self.shared.queue.push(runs, closes_log)?.wait().await.clone()
    }

    fn spawn(&mut self, name: &str, work: impl FnOnce(&Shared) + Send + 'static) -> Result<()> {
        let shared = self.shared.clone();
        let spawned = thread::Builder::new().name(name.to_owned()).spawn(move || work(&shared));
        self.threads.push(spawned.map_err(|error| JournalError::Fatal(format!("cannot start a thread: {error}")))?);
        Ok(())
    }
}

impl Drop for FileJournal {
    /// The lock is let go only when nothing writes any more.
    fn drop(&mut self) {
        self.shared.queue.end(JournalError::Unavailable("the journal is closing".to_owned()));
        for thread in self.threads.drain(..) {
            thread.join().ok();
        }
        // Closing would leave it locked while a child process that is just starting shares the file.
        self.lock.as_ref().map(File::unlock);
    }
}

#[async_trait]
impl Journal for FileJournal {
    async fn append(&self, beacons: &[Beacon<'_>], partitions: u32) -> Result<()> {
        self.commit(Runs::of(beacons, partitions)?, false).await
    }

    async fn extent(&self) -> Result<Extent> {
        self.shared.queue.check_open()?;
        if self.threads.iter().any(JoinHandle::is_finished) {
            return Err(JournalError::Fatal("a thread of the journal panicked".to_owned()));
        }
        if self.lock.is_none() {
            let shared = self.shared.clone();
            blocking(move || shared.follow()).await?;
        }
        let layout = self.shared.layout.lock();
        let partitions = partitions().map(|partition| layout.held(partition)).collect();
        Ok(Extent { identity: self.identity.clone(), partitions })
    }

    fn join(&self, _group: &str, readers: usize) -> Result<Vec<Box<dyn Reader>>> {
        let share = |number| partitions().skip(number).step_by(readers).collect();
        Ok((0..readers).map(|number| Box::new(FileReader::new(self.shared.clone(), share(number))) as _).collect())
    }

    fn reader(&self) -> Result<Box<dyn Reader>> {
        Ok(Box::new(FileReader::new(self.shared.clone(), Vec::new())))
    }

    async fn next_readable(&self, partition: Partition, mut from: Offset) -> Result<Offset> {
        check_exists(partition)?;
        let shared = self.shared.clone();
        blocking(move || {
            shared.follow()?;
            let mut decompressor = Decompressor::default();
            while let Step::Hole { resumes_at, .. } = Cursor::new(partition, from).step(&shared, &mut decompressor)? {
                from = resumes_at;
            }
            Ok(from.min(shared.layout.lock().next(partition)))
        })
        .await
    }

    async fn publish(&self, table: &str, rows: Vec<Row>) -> Result<()> {
        let path = self.shared.folder.table(table);
        blocking(move || table::publish(&path, rows).map_err(failed_at(&path))).await
    }

    async fn rows(&self, table: &str) -> Result<BTreeMap<String, String>> {
        let path = self.shared.folder.table(table);
        blocking(move || table::rows(&path)).await
    }
}
