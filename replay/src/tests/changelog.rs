//! The changelog's last row for each key is what is served.

use std::fs;

use serde_json::Value;

use super::rig::{Counts, Rig, SITE, hour};
use crate::changelog::CHANGELOG_TABLE;

async fn published(rig: &Rig) -> Counts {
    rig.publish_changes().await.unwrap();
    let entry = |(key, value): (String, String)| {
        let [key, value] = [key, value].map(|text| serde_json::from_str::<Value>(&text).unwrap());
        assert!(["site", "page", "day"].iter().all(|&field| key[field] == value[field]) && key["site"] == SITE);
        let page_day = (key["page"].as_str().unwrap().to_owned(), key["day"].as_str().unwrap().parse().unwrap());
        (page_day, (value["views"].as_u64().unwrap(), value["clicks"].as_u64().unwrap()))
    };
    rig.journal.rows(CHANGELOG_TABLE).await.unwrap().into_iter().map(entry).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn it_follows_flushes_switches_and_removals_with_only_the_rows_that_changed() {
    let mut rig = Rig::with_days(1, 0..25).await;
    let before = published(&rig).await;
    assert_eq!(before, rig.expected("UTC"));

    rig.send(hour(25, 0)..hour(27, 0)).await;
    rig.fold().await;
    let after = published(&rig).await;
    assert_eq!(after, rig.expected("UTC"));
    let changed = after.iter().filter(|(key, counts)| before.get(key) != Some(counts)).count();
    let written = fs::read_to_string(rig.folder.path().join("journal/changelog.jsonl")).unwrap();
    assert_eq!(written.lines().filter(|line| !line.is_empty()).count(), before.len() + changed);

    rig.replay_in("Pacific/Kiritimati").await;
    rig.prune(0).await.unwrap();
    assert_eq!(published(&rig).await, rig.expected("Pacific/Kiritimati"));
    rig.store.remove_site(SITE).await.unwrap();
    assert_eq!(published(&rig).await, Counts::new());
}
