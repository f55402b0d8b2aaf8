//! What a crash leaves after the embedded journal's last durable byte: the journal opens, and keeps what it had.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use heatlog_journal::{Event, FileJournal, Journal};
use heatlog_model::{Beacon, Offset, Partition};
use tempfile::TempDir;

use crate::Decoder;
use crate::sample::{RUNTIME, beacon};

pub const DECODER: Decoder = Decoder { seeds: || vec![CRASH.unfinished.clone()], check };

/// A journal's files after one append, and the bytes that two more added to its log.
struct Crash {
    files: Vec<(PathBuf, Vec<u8>)>,
    log: PathBuf,
    unfinished: Vec<u8>,
    acknowledged: Beacon<'static>,
}

static CRASH: LazyLock<Crash> = LazyLock::new(|| {
    let (folder, acknowledged) = (TempDir::new().unwrap(), beacon());
    let journal = FileJournal::open(folder.path()).unwrap();
    let append = || RUNTIME.block_on(journal.append(std::slice::from_ref(&acknowledged), 1)).unwrap();
    let read = |name: &Path| fs::read(folder.path().join(name)).unwrap();
    append();
    let log =
        Path::new("live").join(fs::read_dir(folder.path().join("live")).unwrap().next().unwrap().unwrap().file_name());
    let files = ["journal.json".into(), "head".into(), log.clone()].map(|name| (name.clone(), read(&name))).to_vec();
    let durable = read(&log).len();
    append();
    append();
    Crash { files, unfinished: read(&log).split_off(durable), log, acknowledged }
});

fn check(tail: &[u8]) {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("live")).unwrap();
    for (name, content) in &CRASH.files {
        let tail = if *name == CRASH.log { tail } else { &[] };
        fs::write(folder.path().join(name), [content, tail].concat()).unwrap();
    }
    let journal = FileJournal::open(folder.path()).unwrap();
    let mut reader = journal.reader().unwrap();
    reader.start(Partition(0), Offset(0)).unwrap();
    let Event::Batch(batch) = reader.poll(Duration::from_secs(5)).unwrap() else { panic!("the beacon is lost") };
    let mut first = None;
    batch.read(&mut |offset, record| {
        first.get_or_insert((offset, record.ok().map(Beacon::to_static)));
    });
    assert_eq!(first, Some((Offset(0), Some(CRASH.acknowledged.clone()))));
}
