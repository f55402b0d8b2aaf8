//! Switching, rolling back, pruning, and binaries with different folds.

use heatlog_model::{FOLD_VERSION, Intake, Rules, SiteKey};
use heatlog_store::{Catalog, GenerationId, now};
use std::time::Duration;
use tokio_util::sync::CancellationToken;

use super::rig::{Rig, SITE, hour, until};
use crate::StewardOptions;

/// Does `work` beside what a server's processor role runs.
async fn beside_steward(rig: &Rig, work: impl Future<Output = ()>) {
    let options =
        StewardOptions { keep_generations: 1, archive: None, archive_interval: Duration::MAX, changelog: false };
    tokio::select! {
        () = work => {}
        never = rig.steward(options) => match never {},
        ended = rig.processor(None).run(CancellationToken::new()) => panic!("{ended:?}"),
    }
}

async fn set_fold_version(rig: &Rig, id: GenerationId, version: u32) {
    let set =
        |catalog: &mut Catalog| Ok(std::mem::replace(&mut catalog.generation_mut(id).unwrap().fold_version, version));
    rig.change_catalog(set).await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_rollback_catches_up_before_it_is_served() {
    let mut rig = Rig::with_days(1, 0..30).await;
    assert!(rig.roll_back(None, &rig).await.unwrap_err().to_string().contains("no earlier generation"));
    rig.replay_in("Asia/Tokyo").await;
    rig.send(hour(30, 0)..hour(40, 0)).await;
    rig.fold().await;
    assert_eq!(rig.stored().await, rig.expected("Asia/Tokyo"));

    assert_eq!(rig.roll_back(None, &rig).await.unwrap().id, GenerationId(1));
    assert_eq!(rig.stored().await, rig.expected("UTC"));
    rig.replay_in("Europe/Paris").await;
    assert_eq!(rig.prune(1).await.unwrap(), [GenerationId(2)], "the one served last is kept");
    assert_eq!(rig.documents(GenerationId(2)).await, []);
    assert!(rig.checkpoints(GenerationId(2)).await.unwrap().is_empty());

    rig.send(hour(40, 0)..hour(45, 0)).await;
    rig.fold().await;
    rig.expire().await;
    assert!(rig.roll_back(None, &rig).await.unwrap_err().to_string().contains("cannot catch up"));
    assert_eq!(rig.stored().await, rig.expected("Europe/Paris"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_new_fold_rebuilds_by_itself_and_keeps_what_the_journal_lost() {
    let mut rig = Rig::with_days(2, 0..10).await;
    rig.expire().await;
    rig.send(hour(10, 0)..hour(30, 0)).await;
    set_fold_version(&rig, GenerationId(1), FOLD_VERSION - 1).await;
    beside_steward(&rig, until("the switch", async || rig.catalog.current().served == GenerationId(2))).await;
    assert_eq!(rig.stored().await, rig.expected("UTC"));
}

#[tokio::test(flavor = "multi_thread")]
async fn an_old_binary_leaves_a_new_folds_generation_alone() {
    let mut rig = Rig::with_days(3, 0..5).await;
    let id = rig.change_catalog(|catalog| Ok(catalog.rebuild(now())?)).await.unwrap();
    rig.prepare(id, false).await.unwrap();
    set_fold_version(&rig, id, FOLD_VERSION + 1).await;
    let before = (rig.catalog.current(), rig.store.checkpoints(id).await.unwrap());

    rig.send(hour(5, 0)..hour(10, 0)).await;
    let work = async {
        rig.caught_up(GenerationId(1)).await;
        tokio::time::sleep(Duration::from_millis(500)).await;
        assert!(rig.replay(&rig).await.unwrap_err().to_string().contains("use the newer heatlog"));
    };
    beside_steward(&rig, work).await;
    assert_eq!((rig.catalog.refresh().await.unwrap(), rig.store.checkpoints(id).await.unwrap()), before);
    assert_eq!(rig.documents(id).await, []);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_steward_keeps_one_earlier_generation() {
    let rig = Rig::with_days(4, 0..5).await;
    let work = async {
        for _ in 0..3 {
            let id = rig.change_catalog(|catalog| Ok(catalog.rebuild(now())?)).await.unwrap();
            until("the switch", async || rig.catalog.current().served == id).await;
        }
        until("the pruning", async || rig.documents(GenerationId(2)).await.is_empty()).await;
    };
    beside_steward(&rig, work).await;
    assert_eq!(rig.catalog.current().generations.iter().map(|generation| generation.id.0).collect::<Vec<_>>(), [3, 4]);
    assert_eq!(rig.stored().await, rig.expected("UTC"));
}

#[tokio::test(flavor = "multi_thread")]
async fn no_replay_or_rollback_brings_a_removed_site_back() {
    let rig = Rig::with_days(5, 0..5).await;
    rig.replay(&rig).await.unwrap();
    rig.store.remove_site(SITE).await.unwrap();
    let again =
        rig.change_catalog(|catalog| Ok(catalog.add_site(SITE, Intake::default(), Rules::default())?)).await.unwrap();
    rig.roll_back(None, &rig).await.unwrap();
    rig.replay(&rig).await.unwrap();
    for generation in (1..=3).map(GenerationId) {
        for site in [&SiteKey::new(SITE), &again] {
            assert_eq!(rig.store.months(generation, site).await.unwrap(), []);
        }
    }
}
