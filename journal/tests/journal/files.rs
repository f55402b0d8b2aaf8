//! The file journal through restarts, sealing and damage, and beside another process.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use heatlog_journal::*;
use heatlog_model::{Beacon, Offset, Partition};
use heatlog_testkit::wait_for;
use tempfile::{TempDir, tempdir};

use crate::support::*;

fn files(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// A closed journal whose live log has a block for each ten beacons, with the log's length after each.
struct Closed {
    folder: TempDir,
    log: PathBuf,
    lengths: Vec<usize>,
    heads: Vec<Vec<u8>>,
}

impl Closed {
    async fn of(beacons: &[Beacon<'_>]) -> Closed {
        let folder = tempdir().unwrap();
        let journal = FileJournal::open(folder.path()).unwrap();
        let log = files(&folder.path().join("live")).remove(0);
        let (mut lengths, mut heads) = (Vec::new(), Vec::new());
        for ten in beacons.chunks(10) {
            journal.append(ten, 1).await.unwrap();
            lengths.push(fs::metadata(&log).unwrap().len() as usize);
            heads.push(fs::read(folder.path().join("head")).unwrap());
        }
        Closed { folder, log, lengths, heads }
    }

    fn open(&self) -> FileJournal {
        FileJournal::open(self.folder.path()).unwrap()
    }
}

fn change(path: &Path, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(path).unwrap();
    change(&mut bytes);
    fs::write(path, bytes).unwrap();
}

#[tokio::test]
async fn records_and_identity_outlast_restarts_and_sealing() {
    let (folder, beacons) = (tempdir().unwrap(), beacons(1, 600));
    let mut identities = Vec::new();
    for (round, hundred) in beacons.chunks(100).enumerate() {
        let journal = FileJournal::open(folder.path()).unwrap();
        journal.append(hundred, 1).await.unwrap();
        if round % 3 == 1 {
            journal.seal().await.unwrap();
        }
        identities.push(journal.extent().await.unwrap().identity);
    }
    let journal = FileJournal::open_read_only(folder.path()).unwrap();
    assert_eq!(read(&journal, FIRST, 150, 600), expected(150, &beacons[150..]));
    assert_eq!(files(&folder.path().join("partition-0")).len(), 2);
    assert_eq!(files(&folder.path().join("live")).len(), 1);
    identities.dedup();
    assert_eq!(identities.len(), 1);
    assert_ne!(Closed::of(&[]).await.open().extent().await.unwrap().identity, identities[0]);
}

#[tokio::test]
async fn a_full_log_is_sealed_by_itself_while_it_is_read() {
    let (folder, mut rng) = (tempdir().unwrap(), Rng::with_seed(2));
    let journal = FileJournal::open(folder.path()).unwrap();
    let noise: String = (0..600_000).map(|_| rng.alphanumeric()).collect();
    let beacons: Vec<_> = (0..70).map(|seq| Beacon { seq, url: (&noise).into(), ..Beacon::default() }).collect();
    let follower = FileJournal::open_read_only(folder.path()).unwrap();
    let mut readers = [journal.reader().unwrap(), follower.reader().unwrap()];
    readers.iter_mut().for_each(|reader| reader.start(FIRST, Offset(0)).unwrap());
    for (offset, beacon) in (0..).zip(beacons.chunks(1)) {
        journal.append(beacon, 1).await.unwrap();
        readers.iter_mut().for_each(|reader| assert!(read_to(&mut **reader, FIRST, 0).0 == expected(offset, beacon)));
    }
    wait_for("the first log to go", || (!folder.path().join("live/0000000001.avro").exists()).then_some(()));
    assert!(read(&journal, FIRST, 0, 70) == expected(0, &beacons));
}

#[tokio::test]
async fn a_crash_while_sealing_doubles_nothing() {
    let beacons = beacons(3, 30);
    let closed = Closed::of(&beacons).await;
    let log = fs::read(&closed.log).unwrap();
    closed.open().seal().await.unwrap();
    fs::write(&closed.log, log).unwrap();
    let journal = closed.open();
    assert_eq!(read(&journal, FIRST, 0, 30), expected(0, &beacons));
    journal.seal().await.unwrap();
    assert!(!closed.log.exists());
    assert_eq!(ends(&journal).await, [30, 0, 0, 0]);
    assert_eq!(read(&journal, FIRST, 0, 30), expected(0, &beacons));
}

#[tokio::test]
async fn a_torn_tail_is_cut_off_wherever_it_tore() {
    let (beacons, mut rng) = (beacons(4, 30), Rng::with_seed(4));
    for round in 0..30 {
        let closed = Closed::of(&beacons).await;
        fs::write(closed.folder.path().join("head"), &closed.heads[1]).unwrap();
        change(&closed.log, |bytes| {
            bytes.truncate(rng.usize(closed.lengths[1]..closed.lengths[2] - 20));
            // A file system may also have made the file longer before it wrote the data.
            bytes.resize(bytes.len() + round % 2 * 4096, 0);
        });
        assert_eq!(ends(&FileJournal::open_read_only(closed.folder.path()).unwrap()).await[0], 20);
        let journal = closed.open();
        journal.append(&beacons[20..], 1).await.unwrap();
        assert_eq!(read(&journal, FIRST, 0, 30), expected(0, &beacons));
        assert_eq!(apache_avro::Reader::new(fs::File::open(&closed.log).unwrap()).unwrap().flatten().count(), 30);
    }
}

#[tokio::test]
async fn records_outlast_a_head_that_lags_or_is_lost() {
    let beacons = beacons(5, 30);
    for is_lost in [false, true] {
        let closed = Closed::of(&beacons).await;
        fs::write(closed.folder.path().join("head"), if is_lost { &[][..] } else { &closed.heads[0] }).unwrap();
        assert_eq!(read(&closed.open(), FIRST, 0, 30), expected(0, &beacons));
    }
}

#[tokio::test]
async fn a_corrupt_live_block_is_named_and_its_offsets_are_not_reused() {
    let beacons = beacons(6, 40);
    for block in [1, 2] {
        let closed = Closed::of(&beacons[..30]).await;
        change(&closed.log, |bytes| bytes[closed.lengths[block] - 100] ^= 1);
        let journal = closed.open();
        journal.append(&beacons[30..], 1).await.unwrap();
        journal.seal().await.unwrap();
        drop(journal);

        let (journal, lost) = (closed.open(), block * 10..block * 10 + 10);
        let (seen, error) = try_read(&journal, FIRST, 0, 40);
        assert_eq!(seen, expected(0, &beacons[..lost.start]));
        let place = format!("{}: corrupt at byte {}", closed.log.display(), closed.lengths[block - 1]);
        assert!(unreadable(error).contains(&place));
        let resumes = journal.next_readable(FIRST, Offset(lost.start as u64)).await.unwrap().0;
        assert_eq!(read(&journal, FIRST, resumes, 40), expected(lost.end as u64, &beacons[lost.end..]));
    }
}

#[tokio::test]
async fn a_log_that_lost_acknowledged_blocks_says_so() {
    let closed = Closed::of(&beacons(7, 30)).await;
    change(&closed.log, |bytes| bytes.truncate(closed.lengths[1]));
    let journal = closed.open();
    assert_eq!(ends(&journal).await[0], 30);
    assert!(unreadable(try_read(&journal, FIRST, 0, 30).1).contains("offset 20 to 30 are lost"));
}

#[tokio::test]
async fn a_corrupt_sealed_block_is_named_and_can_be_passed() {
    let (folder, beacons) = (tempdir().unwrap(), beacons(8, 14_000));
    let journal = FileJournal::open(folder.path()).unwrap();
    journal.append(&beacons, 1).await.unwrap();
    journal.seal().await.unwrap();
    let segment = files(&folder.path().join("partition-0")).remove(0);
    change(&segment, |bytes| {
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
    });

    let (seen, error) = try_read(&journal, FIRST, 0, 14_000);
    assert!(unreadable(error).contains(&format!("{}: corrupt at byte", segment.display())));
    assert!(!seen.is_empty() && seen == expected(0, &beacons[..seen.len()]));
    assert_eq!(journal.next_readable(FIRST, Offset(3)).await.unwrap(), Offset(3));
    let resumes = journal.next_readable(FIRST, Offset(seen.len() as u64)).await.unwrap().0;
    assert!((seen.len() as u64 + 1..14_000).contains(&resumes));
    assert!(read(&journal, FIRST, resumes, 14_000) == expected(resumes, &beacons[resumes as usize..]));
}

#[tokio::test]
async fn a_deleted_segment_moves_the_start_or_leaves_a_hole() {
    let folder = tempdir().unwrap();
    let journal = FileJournal::open(folder.path()).unwrap();
    for ten in beacons(9, 40).chunks(10) {
        journal.append(ten, 1).await.unwrap();
        journal.seal().await.unwrap();
    }
    drop(journal);
    let segments = files(&folder.path().join("partition-0"));
    [0, 2].into_iter().for_each(|index| fs::remove_file(&segments[index]).unwrap());
    let journal = FileJournal::open(folder.path()).unwrap();
    assert_eq!(journal.extent().await.unwrap().partitions[0], Offset(10)..Offset(40));
    assert!(unreadable(try_read(&journal, FIRST, 10, 40).1).contains("offset 20 to 30 are lost"));
}

#[tokio::test]
async fn a_partition_that_has_caught_up_does_not_wait_for_a_backlog() {
    let folder = tempdir().unwrap();
    let journal = FileJournal::open(folder.path()).unwrap();
    for _ in 0..3 {
        journal.append(&beacons(11, 40), 2).await.unwrap();
    }
    let mut reader = journal.reader().unwrap();
    reader.start(FIRST, Offset(0)).unwrap();
    reader.start(Partition(1), Offset(ends(&journal).await[1])).unwrap();
    let mut next_partition = || match next_event(&mut *reader).unwrap() {
        Event::Batch(batch) => batch.partition().0,
        _ => panic!("no batch"),
    };
    assert_eq!(next_partition(), 0);
    journal.append(&beacons(11, 40), 2).await.unwrap();
    assert_eq!([next_partition(), next_partition()], [1, 0]);
}

#[tokio::test]
async fn only_one_process_appends() {
    let folder = tempdir().unwrap();
    let _journal = FileJournal::open(folder.path()).unwrap();
    assert!(matches!(FileJournal::open(folder.path()), Err(JournalError::Locked(_))));
    let follower = FileJournal::open_read_only(folder.path()).unwrap();
    assert!(matches!(follower.append(&beacons(10, 1), 4).await, Err(JournalError::Locked(_))));
}

#[tokio::test]
async fn files_are_private() {
    let parent = tempdir().unwrap();
    let journal = FileJournal::open(&parent.path().join("journal")).unwrap();
    journal.append(&beacons(11, 20), 4).await.unwrap();
    journal.seal().await.unwrap();
    journal.publish("table", Vec::new()).await.unwrap();
    let (mut unchecked, mut checked) = (files(parent.path()), 0);
    while let Some(path) = unchecked.pop() {
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o077, 0, "{}", path.display());
        unchecked.extend(if path.is_dir() { files(&path) } else { Vec::new() });
        checked += 1;
    }
    assert_eq!(checked, 15);
}

#[tokio::test]
async fn a_table_goes_on_after_a_torn_line() {
    let closed = Closed::of(&[]).await;
    fs::write(closed.folder.path().join("table.jsonl"), r#"{"key":"a","val"#).unwrap();
    let journal = closed.open();
    journal.publish("table", vec![Row { key: "b".to_owned(), json: Some("2".to_owned()) }]).await.unwrap();
    assert_eq!(journal.rows("table").await.unwrap(), [("b".to_owned(), "2".to_owned())].into());
}

#[tokio::test]
async fn a_newer_format_is_refused() {
    let closed = Closed::of(&[]).await;
    fs::write(closed.folder.path().join("journal.json"), r#"{"format":2,"identity":"x"}"#).unwrap();
    assert!(FileJournal::open(closed.folder.path()).err().unwrap().to_string().contains("use a newer heatlog"));
}

/// The fixture was written by format 1, and must stay readable.
#[tokio::test]
async fn a_journal_of_format_1_opens() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1");
    let journal = FileJournal::open_read_only(&fixture).unwrap();
    let seen = read(&journal, FIRST, 0, 3);
    let beacons: Vec<_> = seen.iter().map(|(_, record)| decode_record(record.as_ref().unwrap()).unwrap()).collect();
    let facts: Vec<_> = beacons.iter().map(|beacon| (&*beacon.url, beacon.depth, beacon.clicks[0].spot.y)).collect();
    let url = "https://shop.example/pricing";
    assert_eq!(facts, [(url, 2100, 1260), (url, 2101, 1261), (url, 2102, 1262)]);
}
