//! The one thread that appends. Each group of appends is one write and one fsync, and enters the journal whole or,
//! after a failure, not at all.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::SyncSender;
use std::time::{Duration, Instant};

use heatlog_model::Offset;
use metrics::{Histogram, describe_histogram, histogram};

use super::folder::{create_whole, failed_at};
use super::head::Head;
use super::log::{LiveBlock, Log};
use super::queue::{Group, Queue};
use super::{Shared, partitions};
use crate::segment::{BlockEncoder, Effort, Marker, header};
use crate::{JournalError, Result, SegmentReader};

/// A log is closed at this length, or at this many blocks, each of which takes memory until it is sealed.
const LOG_BYTES: u64 = 32 << 20;
const LOG_BLOCKS: usize = 32_768;

/// After a group of several appends the writer pauses, so that the next one is larger. A lone append never waits.
const BUSY_APPENDS: u32 = 8;
const PAUSE_PER_APPEND: Duration = Duration::from_micros(12);
const MAX_PAUSE: Duration = Duration::from_millis(2);

pub(super) struct Writer {
    shared: Arc<Shared>,
    head_file: File,
    head: Head,
    log: Arc<Log>,
    marker: Marker,
    blocks_in_log: usize,
    encoder: BlockEncoder,
    wake_sealer: SyncSender<()>,
    commit_seconds: Histogram,
}

impl Writer {
    /// Goes on with the last log if it is sound, and else begins a new one.
    pub fn new(shared: Arc<Shared>, head_file: File, wake_sealer: SyncSender<()>) -> Result<Writer> {
        let (mut head, last, blocks_in_log) = {
            let layout = shared.layout.lock();
            let is_sound = |log: &&Arc<Log>| log.number == layout.head.log && !layout.damage.contains_key(&log.number);
            let last = layout.logs.last().filter(is_sound).cloned();
            let blocks =
                last.iter().flat_map(|log| partitions().map(|partition| layout.blocks_of(log, partition).len()));
            (layout.head, last.clone(), blocks.sum())
        };
        let (log, marker) = match last {
            Some(log) => (log.clone(), marker_of(&log)?),
            None => begin_log(&shared, &mut head)?,
        };
        head.write(&head_file).map_err(failed_at(&shared.folder.head()))?;
        shared.layout.lock().head = head;
        let encoder = BlockEncoder::new(Effort::Least).map_err(failed_at(&log.path))?;
        describe_histogram!("heatlog_journal_commit_seconds", "The time to write and fsync one group of appends.");
        let commit_seconds = histogram!("heatlog_journal_commit_seconds");
        Ok(Writer { shared, head_file, head, log, marker, blocks_in_log, encoder, wake_sealer, commit_seconds })
    }

    pub fn run(mut self, queue: &Queue) {
        let mut fatal = None;
        while let Some(group) = queue.take() {
            let outcome = fatal.clone().map_or_else(|| self.serve(&group), Err);
            if let Err(error @ JournalError::Fatal(_)) = &outcome {
                queue.end(error.clone());
                fatal = Some(error.clone());
            }
            group.outcome.set(outcome).expect("only the writer sets an outcome");
            if group.appends >= BUSY_APPENDS {
                std::thread::sleep(MAX_PAUSE.min(PAUSE_PER_APPEND * group.appends));
            }
        }
    }

    fn serve(&mut self, group: &Group) -> Result<()> {
        if self.head.length >= LOG_BYTES || self.blocks_in_log >= LOG_BLOCKS {
            self.next_log()?;
        }
        let began = Instant::now();
        self.shared.appends.fetch_add(group.appends.into(), Ordering::Relaxed);
        self.commit(group)?;
        self.commit_seconds.record(began.elapsed());
        if group.closes_log && self.blocks_in_log > 0 {
            self.next_log()?;
        }
        Ok(())
    }

    fn commit(&mut self, group: &Group) -> Result<()> {
        let (mut head, mut bytes, mut blocks) = (self.head, Vec::new(), Vec::new());
        for ((partition, runs), next) in partitions().zip(&group.runs.0).zip(&mut head.next) {
            for run in runs {
                let frame = self.encoder.put(&mut bytes, (partition, *next), run, &self.marker);
                let frame = frame.map_err(failed_at(&self.log.path))?;
                let frame = self.head.length + frame.start as u64..self.head.length + frame.end as u64;
                let offsets = *next..Offset(next.0 + run.records);
                *next = offsets.end;
                blocks.push(LiveBlock { log: self.log.clone(), partition, offsets, frame });
            }
        }
        head.length += bytes.len() as u64;
        let written = self.log.file.write_all_at(&bytes, self.head.length);
        let durable = written.and_then(|()| self.log.file.sync_data()).and_then(|()| head.write(&self.head_file));
        durable.map_err(|error| self.take_back(&error))?;
        self.head = head;
        self.blocks_in_log += blocks.len();
        let mut layout = self.shared.layout.lock();
        blocks.into_iter().for_each(|block| layout.add_live(block));
        layout.head = head;
        self.shared.grown.notify_all();
        Ok(())
    }

    /// A full disk passes. After any other error, what the file holds on disk is unknown.
    fn take_back(&self, error: &io::Error) -> JournalError {
        let is_full =
            matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge);
        let cause = format!("cannot write {}: {error}", self.log.path.display());
        if is_full && self.log.file.set_len(self.head.length).is_ok() {
            return JournalError::Unavailable(cause);
        }
        JournalError::Fatal(cause)
    }

    fn next_log(&mut self) -> Result<()> {
        (self.log, self.marker) = begin_log(&self.shared, &mut self.head)?;
        self.blocks_in_log = 0;
        self.head.write(&self.head_file).map_err(|error| self.take_back(&error))?;
        self.shared.layout.lock().head = self.head;
        // If the channel is full, the sealer is about to look anyway.
        self.wake_sealer.try_send(()).ok();
        Ok(())
    }
}

fn begin_log(shared: &Shared, head: &mut Head) -> Result<(Arc<Log>, Marker)> {
    let number = head.log + 1;
    let path = shared.folder.log(number);
    let (header, marker) = header().map_err(failed_at(&path))?;
    let file = create_whole(&path, |file| file.write_all(&header)).map_err(failed_at(&path))?;
    let log = Arc::new(Log { number, path, file });
    (head.log, head.length) = (number, header.len() as u64);
    shared.layout.lock().logs.push(log.clone());
    Ok((log, marker))
}

fn marker_of(log: &Log) -> Result<Marker> {
    let reader = SegmentReader::new(File::open(&log.path).map_err(failed_at(&log.path))?);
    Ok(reader.map_err(|error| JournalError::Fatal(format!("{}: {error}", log.path.display())))?.marker())
}
