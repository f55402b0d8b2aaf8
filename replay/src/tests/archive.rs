//! The archive joins up with the journal, whoever wrote it and whatever became of them.

use std::fs;
use std::path::PathBuf;

use heatlog_journal::Journal;

use super::carry::first_folded_day;
use super::rig::{Rig, by_page, hour};
use crate::{Against, Archive};

async fn archive(rig: &Rig) -> u64 {
    Archive::new(rig.shelf("archive")).add_from(&rig.journal).await.unwrap().beacons
}

fn first_partition(rig: &Rig, name: &str) -> PathBuf {
    fs::read_dir(rig.folder.path().join("archive"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path()
        .join("partition-0")
        .join(name)
}

/// The journal holds days 20 to 40, and the archive days 0 to 30 in three rounds.
async fn overlapping() -> Rig {
    let mut rig = Rig::with_days(1, 0..10).await;
    for day in [10, 20, 30] {
        archive(&rig).await;
        if day == 20 {
            rig.expire().await;
        }
        rig.send(hour(day, 0)..hour(day + 10, 0)).await;
        rig.fold().await;
    }
    rig
}

#[tokio::test(flavor = "multi_thread")]
async fn a_replay_reads_the_archive_and_then_the_journal() {
    let mut rig = overlapping().await;
    assert!(!rig.replay_in("UTC").await.origin.unwrap().seals.is_empty(), "without the archive, days are carried");
    rig.attach_archive();
    assert_eq!(rig.differences(Against::ServedRules).await, []);
    assert!(rig.replay_in("Asia/Tokyo").await.origin.unwrap().seals.is_empty());
    assert_eq!(rig.stored().await, rig.expected("Asia/Tokyo"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_damaged_segment_is_carried_over_and_those_after_it_are_read() {
    let mut rig = overlapping().await;
    fs::copy(first_partition(&rig, "00000002.avro"), first_partition(&rig, "00000001.avro")).unwrap();
    rig.attach_archive();
    let sealed = first_folded_day(&rig.replay_in("Asia/Tokyo").await);
    assert!(sealed < "2024-03-01".parse().unwrap(), "{sealed}");
    assert_eq!(by_page(rig.stored().await), by_page(rig.expected("UTC")));
}

#[tokio::test(flavor = "multi_thread")]
async fn what_expired_before_it_was_archived_is_carried_over() {
    let mut rig = Rig::with_days(2, 0..10).await;
    archive(&rig).await;
    for day in [10, 20] {
        rig.expire().await;
        rig.send(hour(day, 0)..hour(day + 10, 0)).await;
        rig.fold().await;
    }
    archive(&rig).await;
    rig.expire().await;
    rig.attach_archive();
    assert!(first_folded_day(&rig.replay_in("UTC").await) < "2024-03-15".parse().unwrap());
    assert_eq!(rig.stored().await, rig.expected("UTC"));
}

#[tokio::test(flavor = "multi_thread")]
async fn archivers_that_race_or_die_put_each_beacon_in_one_file() {
    let mut rig = Rig::with_days(3, 0..10).await;
    archive(&rig).await;
    fs::remove_file(first_partition(&rig, "manifest.json")).unwrap();
    rig.send(hour(10, 0)..hour(20, 0)).await;
    tokio::join!(archive(&rig), archive(&rig), archive(&rig));
    assert_eq!(archive(&rig).await, 0);

    let manifest: serde_json::Value =
        serde_json::from_slice(&fs::read(first_partition(&rig, "manifest.json")).unwrap()).unwrap();
    let listed: Vec<u64> = manifest["contents"]["segments"]
        .as_array()
        .unwrap()
        .iter()
        .map(|segment| segment["beacons"].as_u64().unwrap())
        .collect();
    assert_eq!((listed.len(), listed.iter().sum()), (2, rig.files.extent().await.unwrap().partitions[0].end.0));
    assert_eq!(fs::read_dir(first_partition(&rig, "")).unwrap().count(), 3);
    rig.expire().await;
    rig.attach_archive();
    rig.replay_in("Asia/Tokyo").await;
    assert_eq!(rig.stored().await, rig.expected("Asia/Tokyo"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_manifest_that_was_changed_is_refused() {
    let rig = Rig::with_days(4, 0..3).await;
    archive(&rig).await;
    let path = first_partition(&rig, "manifest.json");
    fs::write(&path, fs::read_to_string(&path).unwrap().replace(r#""start": 0"#, r#""start": 1"#)).unwrap();
    let refusal = Archive::new(rig.shelf("archive")).add_from(&rig.journal).await.unwrap_err();
    assert!(refusal.to_string().ends_with("manifest.json is missing or damaged"), "{refusal}");
}
