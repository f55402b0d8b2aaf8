//! Folds the journal into the store, counting every beacon once, and answers for what is not flushed yet.
//!
//! A [`Tenure`] is the logic: one owner's claim, fold, flush and report for one partition. The [`Processor`] runs
//! tenures on threads, and a [`Directory`] reaches them from any process.

mod activity;
mod channel;
mod directory;
mod flush;
mod keeper;
mod lane;
mod merge;
mod meters;
mod reports;
mod resume;
mod shared;
mod supervisor;
mod survey;
mod tenure;

use std::time::Duration;

use heatlog_journal::JournalError;
use heatlog_store::{GenerationId, StoreError, now};

pub use channel::Channel;
pub use directory::Directory;
pub use flush::{FlushError, Flushed};
pub use resume::{Resumed, resume};
pub use shared::Tenures;
pub use supervisor::Processor;
pub use survey::{Lag, survey};
pub use tenure::{Absorbed, Tenure};

#[derive(Clone, Debug)]
pub struct ProcessorOptions {
    /// Where other processes reach this one's [`Tenures::router`], or empty if they cannot.
    pub address: String,
    /// Work on this generation alone, and not on every live one.
    pub only: Option<GenerationId>,
    pub threads: usize,
    pub flush_interval: Duration,
    /// The budget for unflushed deltas, in bytes.
    pub memory: usize,
    /// The budget while a long backlog is being folded, when more memory saves writing each document many times.
    pub backlog_memory: usize,
    /// A month document that would pass this size is split into days.
    pub split_bytes: usize,
}

impl Default for ProcessorOptions {
    fn default() -> Self {
        ProcessorOptions {
            address: String::new(),
            only: None,
            threads: std::thread::available_parallelism().map_or(1, usize::from),
            flush_interval: Duration::from_secs(120),
            memory: 44 << 20,
            backlog_memory: 264 << 20,
            split_bytes: 512 << 10,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ProcessorError {
    #[error("a worker panicked")]
    Panicked,
    #[error("cannot start a worker thread: {0}")]
    Threads(std::io::Error),
    #[error(transparent)]
    Journal(#[from] JournalError),
    #[error(transparent)]
    Store(#[from] StoreError),
}
