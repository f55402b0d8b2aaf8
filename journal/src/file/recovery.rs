//! Makes a folder fit to append to, whatever ended its last writer.
//!
//! Only what was never known to be durable is ever cut off. Any other damage stays in place and stops the readers
//! that reach it, and its offsets are not given out again.

use std::fs::File;
use std::io;
use std::sync::Arc;

use super::folder::{Folder, failed_at, private};
use super::head::Head;
use super::layout::Layout;
use super::log::{Log, Scan, scan};
use crate::Result;

/// The caller holds the folder's lock. `head` is `None` if that file is lost.
pub(super) fn recover(folder: &Folder, head: Option<Head>) -> Result<Layout> {
    let known = head.unwrap_or_default();
    let Some(number) = folder.logs()?.pop().filter(|&last| last >= known.log) else {
        return Layout::load(folder, known);
    };
    let path = folder.log(number);
    let file = private().read(true).write(true).open(&path).map_err(failed_at(&path))?;
    let log = Arc::new(Log { number, path, file });
    let mut found = scan(&log, 0..u64::MAX)?;
    let durable = match head {
        Some(head) if head.log == number => head.length,
        Some(_) => 0,
        None => found.good_length,
    };
    // The header was durable before the file had its name, so damage at byte 0 is never a torn tail.
    let length = cut_torn_tail(&log, &mut found, durable.max(1)).map_err(failed_at(&log.path))?;
    if length < durable {
        found.damage.push((length, format!("{}: it ends at byte {length}, and had {durable}", log.path.display())));
    }
    let mut layout = Layout::load(folder, Head { log: number - 1, length: u64::MAX, next: known.next })?;
    (layout.head.log, layout.head.length) = (number, length);
    layout.take_in(&log, found);
    layout.logs.push(log);
    Ok(layout)
}

/// Returns the log's length. All of it is durable by then, also blocks that a killed writer had not synced.
fn cut_torn_tail(log: &Log, found: &mut Scan, durable: u64) -> io::Result<u64> {
    if let Some(tear) = found.damage.iter().map(|&(position, _)| position).find(|&position| position >= durable) {
        let bytes = length(&log.file)? - tear;
        tracing::warn!(file = %log.path.display(), bytes, "cutting off the torn tail of an unfinished write");
        log.file.set_len(tear)?;
        found.damage.retain(|&(position, _)| position < tear);
        found.blocks.retain(|block| block.frame.start < tear);
    }
    log.file.sync_all()?;
    length(&log.file)
}

fn length(file: &File) -> io::Result<u64> {
    Ok(file.metadata()?.len())
}
