//! The SQLite file's connections: one that writes and a pool that reads, used off the async threads.

use std::fs::{File, OpenOptions};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rusqlite::{Connection, Transaction, TransactionBehavior};

use crate::{Result, STORE_FORMAT, StoreError};

/// How long a write waits for another process's, such as a command's beside a server.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
const IDLE_READERS: usize = 4;

/// When a write is safe from a power cut.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Durable {
    /// Before any reader sees it, so that nobody acts on a site or a checkpoint that may yet be lost.
    WhenSeen,
    /// Only once the call returns, so that the next write need not wait for the disk. This is enough for documents,
    /// which are folded again unless a checkpoint vouches for them.
    OnReturn,
}

pub(super) struct Connections {
    path: PathBuf,
    log: PathBuf,
    /// Why the log could not be synced. A later sync would not write the same pages again, so no write may follow.
    failed_sync: OnceLock<String>,
    writer: Mutex<Connection>,
    readers: Mutex<Vec<Connection>>,
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase};
        match error.sqlite_error_code() {
            Some(DatabaseCorrupt | NotADatabase) => {
                StoreError::Damaged { what: "SQLite file".to_owned(), cause: error.to_string() }
            }
            _ => StoreError::Unavailable(format!("SQLite: {error}")),
        }
    }
}

impl Connections {
    pub fn open(path: &Path) -> Result<Arc<Connections>> {
        // SQLite gives its side files the mode of the main one. Closing a file drops this process's locks on it,
        // so one that exists is left unopened.
        match OpenOptions::new().write(true).create_new(true).mode(0o600).open(path) {
            Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => {
                return Err(StoreError::Unavailable(format!("cannot create {}: {error}", path.display())));
            }
            _ => {}
        }
        let mut writer = connect(path)?;
        // SQLite does not wait for the lock that the switch to WAL needs, and another process may be starting too.
        let began = Instant::now();
        while let Err(error) = writer.execute_batch("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL;") {
            if error.sqlite_error_code() != Some(rusqlite::ErrorCode::DatabaseBusy) || began.elapsed() > BUSY_TIMEOUT {
                return Err(error.into());
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        writer.execute_batch(
            "PRAGMA journal_size_limit = 33554432; PRAGMA wal_autocheckpoint = 2048; PRAGMA cache_size = -8192;",
        )?;
        let format =
            |connection: &Connection| connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0));
        if format(&writer)? == 0 {
            let transaction = writer.transaction_with_behavior(TransactionBehavior::Immediate)?;
            if format(&transaction)? == 0 {
                transaction.execute_batch(include_str!("schema.sql"))?;
                transaction.pragma_update(None, "user_version", STORE_FORMAT)?;
            }
            transaction.commit()?;
        }
        // SQLite keeps the log beside the file that a link leads to.
        let mut log =
            path.canonicalize().map_err(|error| StoreError::Unavailable(format!("{}: {error}", path.display())))?;
        log.as_mut_os_string().push("-wal");
        match format(&writer)? {
            STORE_FORMAT => Ok(Arc::new(Connections {
                path: path.to_owned(),
                log,
                failed_sync: OnceLock::new(),
                writer: Mutex::new(writer),
                readers: Mutex::default(),
            })),
            newer => Err(StoreError::Newer(newer)),
        }
    }

    /// Reads on the calling thread, from one snapshot. Only for a few small rows, which take less time than a
    /// hand-over, or for a caller that has a thread to itself.
    pub fn glance<T>(&self, work: impl FnOnce(&Transaction<'_>) -> Result<T>) -> Result<T> {
        let idle = self.readers.lock().pop();
        let mut connection = idle.map_or_else(|| connect(&self.path), Ok)?;
        let result = work(&connection.transaction()?);
        let mut readers = self.readers.lock();
        if readers.len() < IDLE_READERS {
            readers.push(connection);
        }
        result
    }

    pub async fn read<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Transaction<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.off_thread(|connections| connections.glance(work)).await
    }

    pub async fn write<T: Send + 'static>(
        self: &Arc<Self>,
        durable: Durable,
        work: impl FnOnce(&Transaction<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.off_thread(move |connections| {
            let mut writer = connections.writer.lock();
            connections.check_syncs()?;
            writer.pragma_update(None, "synchronous", if durable == Durable::WhenSeen { "FULL" } else { "NORMAL" })?;
            let transaction = writer.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let result = work(&transaction)?;
            transaction.commit()?;
            drop(writer);
            if durable == Durable::OnReturn {
                connections.sync_log()?;
            }
            Ok(result)
        })
        .await
    }

    /// SQLite keeps its locks on the other two files, so closing this one drops none.
    fn sync_log(&self) -> Result<()> {
        let cause = |error| format!("cannot sync {}: {error}", self.log.display());
        let log = File::open(&self.log).map_err(|error| StoreError::Unavailable(cause(error)))?;
        if let Err(error) = log.sync_data() {
            self.failed_sync.get_or_init(|| cause(error));
        }
        self.check_syncs()
    }

    fn check_syncs(&self) -> Result<()> {
        let failure = |cause| StoreError::Unavailable(format!("{cause}. Check the disk, and restart heatlog"));
        self.failed_sync.get().map(failure).map_or(Ok(()), Err)
    }

    async fn off_thread<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Connections) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let connections = self.clone();
        let finished = tokio::task::spawn_blocking(move || work(&connections)).await;
        finished.map_err(|error| StoreError::Unavailable(error.to_string()))?
    }
}

fn connect(path: &Path) -> Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    Ok(connection)
}
