//! A replay keeps what the journal has lost, and counts nothing twice.

use std::fs;

use heatlog_journal::Journal;
use heatlog_model::{Day, SiteKey};
use heatlog_processor::resume;
use heatlog_store::{Checkpoint, Generation, GenerationId, Progress, Stage, now};

use super::rig::{Rig, SITE, by_page, hour, within};
use crate::Against;

const ZONES: [&str; 5] = ["UTC", "Pacific/Kiritimati", "America/Los_Angeles", "Asia/Kathmandu", "Pacific/Pago_Pago"];

pub fn first_folded_day(generation: &Generation) -> Day {
    generation.origin.as_ref().unwrap().seals[&SiteKey::new(SITE)].day
}

async fn assert_nothing_lost_or_doubled(rig: &Rig) {
    assert_eq!(by_page(rig.stored().await), by_page(rig.expected("UTC")));
    assert_eq!(rig.differences(Against::ServedRules).await, []);
}

#[tokio::test(flavor = "multi_thread")]
async fn days_before_the_seal_keep_their_zone_and_later_ones_get_the_new_one() {
    let mut rig = Rig::with_days(1, 0..24).await;
    rig.expire().await;
    rig.send(hour(24, 0)..hour(60, 0)).await;
    rig.fold().await;

    let sealed = first_folded_day(&rig.replay_in("Asia/Tokyo").await);
    let lost_until: Day = "2024-03-05".parse().unwrap();
    assert!((2..=8).contains(&sealed.days_since(lost_until)), "{sealed}");
    assert_eq!(within(rig.stored().await, ..sealed), within(rig.expected("UTC"), ..sealed));
    assert_eq!(within(rig.stored().await, sealed.plus(1)..), within(rig.expected("Asia/Tokyo"), sealed.plus(1)..));
    assert_nothing_lost_or_doubled(&rig).await;
    assert_eq!(first_folded_day(&rig.replay_in("Asia/Tokyo").await), sealed.plus(1), "the next midnight in Tokyo");
    assert_eq!(first_folded_day(&rig.replay_in("Asia/Tokyo").await), sealed.plus(1), "nothing more was lost");
}

#[tokio::test(flavor = "multi_thread")]
async fn any_mix_of_retention_late_imports_new_journals_and_zones_keeps_every_count() {
    for seed in 0..4 {
        let (mut rng, mut today) = (fastrand::Rng::with_seed(seed), 9);
        let mut rig = Rig::with_days(seed, 0..today).await;
        for round in 0..5 {
            match (seed + round) % 4 {
                0 | 1 => rig.expire().await,
                2 => {}
                _ => {
                    rig.replace_journal();
                    resume(&*rig.store, &*rig.journal, &rig.catalog.current()).await.unwrap();
                }
            }
            for is_folded in [true, rng.bool()] {
                let days = rng.i64(1..8);
                rig.import(hour(rng.i64(-20..today), 0)..hour(today, 0), hour(today, 0)).await;
                rig.send(hour(today, 0)..hour(today + days, 0)).await;
                today += days;
                if is_folded {
                    rig.fold().await;
                }
            }
            rig.replay_in(rng.choice(ZONES).unwrap()).await;
            assert_nothing_lost_or_doubled(&rig).await;
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_replaced_journal_must_be_resumed_before_a_replay() {
    let mut rig = Rig::with_days(2, 0..5).await;
    rig.replace_journal();
    assert!(rig.replay(&rig).await.unwrap_err().to_string().contains("heatlog resume"));
    resume(&*rig.store, &*rig.journal, &rig.catalog.current()).await.unwrap();
    rig.replay(&rig).await.unwrap();
    assert_eq!(rig.stored().await, rig.expected("UTC"));
}

#[tokio::test(flavor = "multi_thread")]
async fn records_that_expired_unread_must_be_given_up_before_a_replay() {
    let mut rig = Rig::with_days(3, 0..5).await;
    let counted = rig.expected("UTC");
    rig.send(hour(5, 0)..hour(8, 0)).await;
    rig.expire().await;
    assert!(rig.replay(&rig).await.unwrap_err().to_string().contains("heatlog resume"));
    resume(&*rig.store, &*rig.journal, &rig.catalog.current()).await.unwrap();
    rig.replay(&rig).await.unwrap();
    assert_eq!(rig.stored().await, counted);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_damaged_journal_block_is_carried_over() {
    let mut rig = Rig::with_days(4, 0..10).await;
    rig.files.files.seal().await.unwrap();
    let segment = fs::read_dir(rig.folder.path().join("journal/partition-0")).unwrap().next().unwrap().unwrap().path();
    let mut bytes = fs::read(&segment).unwrap();
    let place = bytes.len() - 100;
    bytes[place] ^= 1;
    fs::write(&segment, bytes).unwrap();
    rig.send(hour(10, 0)..hour(40, 0)).await;
    rig.fold().await;

    let served = rig.replay_in("UTC").await;
    assert_eq!(served.id, GenerationId(3), "the first attempt met the block");
    assert!(first_folded_day(&served) < "2024-03-01".parse().unwrap());
    assert_eq!(rig.stored().await, rig.expected("UTC"));
}

#[tokio::test(flavor = "multi_thread")]
async fn retention_that_overtakes_a_rebuild_starts_it_again() {
    let rig = Rig::with_days(5, 0..10).await;
    let id = rig.change_catalog(|catalog| Ok(catalog.rebuild(now())?)).await.unwrap();
    rig.prepare(id, false).await.unwrap();
    rig.expire().await;
    assert_eq!(rig.replay(&rig).await.unwrap().id, GenerationId(3));
    assert_eq!(rig.stored().await, rig.expected("UTC"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_flush_during_the_copy_starts_it_again() {
    let mut rig = Rig::with_days(6, 0..10).await;
    rig.expire().await;
    rig.send(hour(10, 0)..hour(20, 0)).await;
    let id = rig.change_catalog(|catalog| Ok(catalog.rebuild(now())?)).await.unwrap();
    let origin = rig.succession().await.unwrap().origin;
    rig.change_catalog(|catalog| Ok(catalog.generation_mut(id).unwrap().origin.replace(origin.clone()))).await.unwrap();
    rig.import(hour(0, 0)..hour(10, 0), hour(20, 0)).await;
    rig.fold().await;

    rig.prepare(id, false).await.unwrap();
    assert_eq!(rig.catalog.current().generation(id).unwrap().stage, Stage::Parked);
    rig.replay(&rig).await.unwrap();
    assert_eq!(rig.stored().await, rig.expected("UTC"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_damaged_index_that_stops_a_flush_is_repaired_beside_sealed_days() {
    let mut rig = Rig::with_days(7, 0..10).await;
    rig.expire().await;
    rig.send(hour(10, 0)..hour(40, 0)).await;
    rig.fold().await;
    let (key, mut document) = rig
        .documents(GenerationId(1))
        .await
        .into_iter()
        .rfind(|(key, _)| key.page_month.page.as_str() == "/page/0")
        .unwrap();
    (document.head.version, document.grids) = (document.head.version.next(), vec![1, 255]);
    assert!(rig.store.swap_documents(vec![(key, document)]).await.unwrap());
    rig.send(hour(40, 0)..hour(45, 0)).await;
    let extent = rig.files.extent().await.unwrap();
    for (partition, stored) in rig.store.checkpoints(GenerationId(1)).await.unwrap() {
        let end = extent.partitions[partition.0 as usize].end;
        let flushing = Some(Progress { offset: end, recall_from: end });
        let key = Checkpoint::key(GenerationId(1), partition);
        rig.store.swap(&key, stored.version, &Checkpoint { flushing, ..stored.value }).await.unwrap();
    }
    rig.replay(&rig).await.unwrap();
    assert_eq!(rig.stored().await, rig.expected("UTC"));
}
