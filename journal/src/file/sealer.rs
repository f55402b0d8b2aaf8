//! Turns each closed live log into one well-compressed segment per partition, and then deletes it.
//!
//! A crash at any point leaves the log in place, and sealing it again writes the same segments.

use std::fs;
use std::io;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use heatlog_model::Partition;
use zstd::bulk::Decompressor;

use super::folder::{create_whole, failed_at};
use super::log::Log;
use super::{Shared, partitions};
use crate::segment::Effort;
use crate::{JournalError, Result, SegmentWriter};

const RETRY_INTERVAL: Duration = Duration::from_secs(10);
/// Above this many requests, the processor is better spent on answering them than on the last few bytes.
const BUSY_APPENDS_A_SECOND: f64 = 10_000.0;

/// Returns once the writer is gone.
pub(super) fn run(shared: &Shared, woken: &Receiver<()>) {
    let (mut since, mut appends_then) = (Instant::now(), 0);
    loop {
        let appends = shared.appends.load(Ordering::Relaxed);
        let is_busy = (appends - appends_then) as f64 > BUSY_APPENDS_A_SECOND * since.elapsed().as_secs_f64();
        (since, appends_then) = (Instant::now(), appends);
        if let Err(error) = seal_closed_logs(shared, if is_busy { Effort::Quick } else { Effort::Thorough }) {
            tracing::warn!(%error, "cannot seal a live log; it stays as it is");
        }
        if woken.recv_timeout(RETRY_INTERVAL) == Err(RecvTimeoutError::Disconnected) {
            return;
        }
    }
}

pub(super) fn seal_closed_logs(shared: &Shared, effort: Effort) -> Result<()> {
    let _turn = shared.sealing.lock();
    while shared.queue.check_open().is_ok() {
        let closed = {
            let layout = shared.layout.lock();
            let is_due = |number| number < layout.head.log && !layout.damage.contains_key(&number);
            layout.logs.iter().find(|log| is_due(log.number)).cloned()
        };
        let Some(log) = closed else { break };
        let sealed = partitions().try_for_each(|partition| seal(shared, &log, partition, effort));
        if let Err(JournalError::Unreadable { cause, .. }) = &sealed {
            shared.layout.lock().damage.insert(log.number, cause.clone());
        }
        sealed?;
        fs::remove_file(&log.path).map_err(failed_at(&log.path))?;
        shared.layout.lock().remove_log(log.number);
    }
    Ok(())
}

fn seal(shared: &Shared, log: &Log, partition: Partition, effort: Effort) -> Result<()> {
    let blocks = shared.layout.lock().blocks_of(log, partition);
    let Some((first, last)) = blocks.first().zip(blocks.last()) else { return Ok(()) };
    let offsets = first.offsets.start..last.offsets.end;
    let path = shared.folder.segment(partition, &offsets);
    let written = create_whole(&path, |file| {
        let (mut writer, mut decompressor) =
            (SegmentWriter::with_effort(file, partition, effort)?, Decompressor::new()?);
        for block in &blocks {
            writer.push_block(block.load(&mut decompressor).map_err(io::Error::other)?)?;
        }
        writer.finish().map(drop)
    });
    written.map_err(|error| error.downcast().unwrap_or_else(failed_at(&path)))?;
    shared.layout.lock().add_sealed(partition, offsets);
    Ok(())
}
