//! What every journal promises, checked on files and on Kafka.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use heatlog_journal::*;
use heatlog_model::{Beacon, Offset, Partition, Timestamp};
use heatlog_testkit::wait_for;

use crate::support::*;

macro_rules! on_both {
    ($($check:ident),* $(,)?) => {
        $(mod $check {
            use super::*;

            #[tokio::test(flavor = "multi_thread")]
            async fn files() {
                let folder = tempfile::tempdir().unwrap();
                $check(Arc::new(FileJournal::open(folder.path()).unwrap())).await;
            }

            #[tokio::test(flavor = "multi_thread")]
            async fn kafka() {
                $check(Arc::new(connect(&kafka_options()).await)).await;
            }
        })*
    };
}

on_both!(
    beacons_come_back_in_order_from_their_partitions,
    concurrent_appends_each_land_once,
    an_append_may_be_larger_than_any_queue,
    starting_again_drops_what_was_read_ahead,
    a_paused_partition_goes_on_where_it_was,
    an_offset_past_the_end_stops_only_its_partition,
    members_share_the_partitions,
    a_dead_letter_is_listed_once_until_it_is_resubmitted,
    a_table_keeps_the_last_row_of_each_key,
);

async fn beacons_come_back_in_order_from_their_partitions(journal: Arc<dyn Journal>) {
    assert_eq!(ends(&*journal).await, [0; 4]);
    let beacons = beacons(1, 400);
    for some in beacons.chunks(150) {
        journal.append(some, 64).await.unwrap();
    }
    journal.append(&[], 4).await.unwrap();
    for (partition, end) in (0..).map(Partition).zip(ends(&*journal).await) {
        let own: Vec<_> = beacons.iter().filter(|beacon| partition_of(beacon, 4) == partition).cloned().collect();
        assert_eq!(read(&*journal, partition, 0, end), expected(0, &own));
        assert_eq!(read(&*journal, partition, 7, end), expected(7, &own[7..]));
    }
}

async fn concurrent_appends_each_land_once(journal: Arc<dyn Journal>) {
    let beacons = beacons(2, 1000);
    let mut appends = tokio::task::JoinSet::new();
    for beacon in beacons.clone() {
        let journal = journal.clone();
        appends.spawn(async move { journal.append(&[beacon], 1).await.unwrap() });
    }
    appends.join_all().await;
    assert_eq!(ends(&*journal).await, [1000, 0, 0, 0]);
    let records = |seen: Vec<Seen>| seen.into_iter().map(|(_, record)| record).collect::<BTreeSet<_>>();
    assert_eq!(records(read(&*journal, FIRST, 0, 1000)), records(expected(0, &beacons)));
}

async fn an_append_may_be_larger_than_any_queue(journal: Arc<dyn Journal>) {
    let url = "x".repeat(2000);
    let beacons: Vec<_> = (0..12_000).map(|seq| Beacon { seq, url: (&url).into(), ..Beacon::default() }).collect();
    journal.append(&beacons, 1).await.unwrap();
    assert!(read(&*journal, FIRST, 0, 12_000) == expected(0, &beacons));
}

async fn starting_again_drops_what_was_read_ahead(journal: Arc<dyn Journal>) {
    let beacons = beacons(3, 4000);
    for some in beacons.chunks(500) {
        journal.append(some, 1).await.unwrap();
    }
    let mut reader = journal.reader().unwrap();
    for from in [2000, 10, 3999, 0, 1234] {
        reader.start(FIRST, Offset(from)).unwrap();
        let (seen, _) = read_to(&mut *reader, FIRST, from + 1);
        assert_eq!(seen, expected(from, &beacons[from as usize..][..seen.len()]));
    }
}

async fn a_paused_partition_goes_on_where_it_was(journal: Arc<dyn Journal>) {
    let beacons = beacons(4, 3000);
    for some in beacons[..2000].chunks(500) {
        journal.append(some, 1).await.unwrap();
    }
    let mut reader = journal.reader().unwrap();
    reader.start(FIRST, Offset(0)).unwrap();
    let (mut seen, _) = read_to(&mut *reader, FIRST, 1);
    reader.pause(FIRST, true).unwrap();
    journal.append(&beacons[2000..], 1).await.unwrap();
    assert!(matches!(reader.poll(Duration::from_millis(300)), Ok(Event::Idle)));
    reader.pause(FIRST, false).unwrap();
    seen.extend(read_to(&mut *reader, FIRST, 3000).0);
    assert!(seen == expected(0, &beacons));
}

async fn an_offset_past_the_end_stops_only_its_partition(journal: Arc<dyn Journal>) {
    let mut reader = journal.reader().unwrap();
    reader.start(FIRST, Offset(5000)).unwrap();
    reader.start(Partition(1), Offset(0)).unwrap();
    assert!(unreadable(next_event(&mut *reader).err()).contains("offset 5000 is out of range"));
    assert_eq!(journal.next_readable(FIRST, Offset(5000)).await.unwrap(), Offset(0));
    journal.append(&beacons(5, 100), 2).await.unwrap();
    let end = ends(&*journal).await[1];
    assert_eq!(read_to(&mut *reader, Partition(1), end).0.len() as u64, end);
}

async fn members_share_the_partitions(journal: Arc<dyn Journal>) {
    journal.append(&beacons(6, 50), 4).await.unwrap();
    let readers = journal.join("group", 2).unwrap().into_iter();
    let mut members: Vec<_> = readers.map(|reader| (reader, BTreeSet::new())).collect();
    wait_for("two partitions each", || {
        for (reader, own) in &mut members {
            match reader.poll(Duration::from_millis(20)).unwrap() {
                Event::Assigned(partitions) => own.extend(partitions),
                Event::Revoked(partitions) => own.retain(|partition| !partitions.contains(partition)),
                Event::Batch(_) => panic!("a partition delivered before it was started"),
                Event::Idle => {}
            }
        }
        members.iter().all(|(_, own)| own.len() == 2).then_some(())
    });
    assert!(members[0].1.is_disjoint(&members[1].1));
    let (reader, own) = &mut members[1];
    let partition = *own.first().unwrap();
    reader.start(partition, Offset(0)).unwrap();
    let end = ends(&*journal).await[partition.0 as usize];
    assert_eq!(read_to(&mut **reader, partition, end).0.len() as u64, end);
}

async fn a_dead_letter_is_listed_once_until_it_is_resubmitted(journal: Arc<dyn Journal>) {
    assert_eq!(dead_letters(&*journal).await.unwrap(), []);
    let letter = |offset| DeadLetter {
        journal: "old".to_owned(),
        partition: FIRST,
        offset: Offset(offset),
        reason: "it is\nnonsense".to_owned(),
        at: Timestamp(5),
        record: vec![0, 255, 10],
    };
    journal.bury(vec![letter(10), letter(9)]).await.unwrap();
    journal.bury(vec![letter(10)]).await.unwrap();
    assert_eq!(dead_letters(&*journal).await.unwrap(), [letter(9), letter(10)]);
    mark_resubmitted(&*journal, &letter(9), Timestamp(6)).await.unwrap();
    journal.bury(vec![letter(9), DeadLetter { record: vec![7; 2 << 20], ..letter(11) }]).await.unwrap();
    let listed = dead_letters(&*journal).await.unwrap();
    assert_eq!(listed.iter().map(|letter| letter.offset.0).collect::<Vec<_>>(), [10, 11]);
}

async fn a_table_keeps_the_last_row_of_each_key(journal: Arc<dyn Journal>) {
    let row = |key: &str, json: Option<&str>| Row { key: key.to_owned(), json: json.map(str::to_owned) };
    journal.publish("totals", vec![row("a", Some("1")), row("b", Some("2"))]).await.unwrap();
    journal.publish("totals", vec![row("a", Some(r#"{"n":3}"#)), row("b", None)]).await.unwrap();
    assert_eq!(journal.rows("totals").await.unwrap(), [("a".to_owned(), r#"{"n":3}"#.to_owned())].into());
}
