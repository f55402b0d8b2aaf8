//! A restored installation has the same counts, and goes on keeping them.

use std::fs;

use heatlog_model::Offset;

use super::rig::{Rig, by_page, hour};
use crate::Against;

#[tokio::test(flavor = "multi_thread")]
async fn days_that_only_the_indexes_hold_survive_a_restore_and_later_replays() {
    let mut rig = Rig::with_days(1, 0..25).await;
    rig.expire().await;
    for (day, is_folded) in [(25, true), (35, false)] {
        rig.import(hour(-10, 0)..hour(day, 0), hour(day, 0)).await;
        rig.send(hour(day, 0)..hour(day + 10, 0)).await;
        if is_folded {
            rig.fold().await;
        }
    }
    assert_eq!(rig.back_up(rig.shelf("backup")).await.unwrap().seals.len(), 1);

    let mut restored = Rig::empty(2).await;
    restored.restore(&rig.shelf("backup")).await.unwrap();
    restored.sent = rig.sent.clone();
    restored.import(hour(0, 0)..hour(20, 0), hour(45, 0)).await;
    restored.fold().await;
    assert_eq!(restored.stored().await, restored.expected("UTC"));
    assert_eq!(restored.differences(Against::ServedRules).await, []);
    restored.replay_in("Asia/Tokyo").await;
    assert_eq!(by_page(restored.stored().await), by_page(restored.expected("UTC")));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_restore_touches_nothing_unless_the_backup_is_whole_and_the_target_empty() {
    let (rig, empty) = (Rig::with_days(3, 0..5).await, Rig::empty(4).await);
    let refusal = async |target: &Rig| target.restore(&rig.shelf("backup")).await.unwrap_err().to_string();
    assert!(refusal(&empty).await.contains("no finished backup"));
    rig.back_up(rig.shelf("backup")).await.unwrap();
    assert!(rig.back_up(rig.shelf("backup")).await.unwrap_err().to_string().contains("a place of its own"));
    assert!(refusal(&rig).await.contains("has sites or beacons"));

    fs::write(rig.folder.path().join("backup/beacons/00000001.avro"), "").unwrap();
    assert!(refusal(&empty).await.ends_with("00000001.avro is missing or damaged"));
    assert!(empty.journal.extent().await.unwrap().partitions.iter().all(|held| held.end == Offset(0)));
}
