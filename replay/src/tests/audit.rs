//! Verify names what differs and nothing else, and a dry run foretells the replay.

use heatlog_model::index::Measure;
use heatlog_model::{Fold, Offset, Pattern, Rules};
use heatlog_store::{Checkpoint, Document, DocumentKey, GenerationId};

use super::rig::{Rig, by_page, hour};
use crate::Against;
use crate::walk::day_document;

const FIRST: GenerationId = GenerationId(1);

async fn overwrite(rig: &Rig, key: &DocumentKey, change: impl FnOnce(&mut Document)) {
    let mut document = day_document(&*rig.store, key, key.day).await.unwrap();
    change(&mut document);
    document.head.version = document.head.version.next();
    assert!(rig.store.swap_documents(vec![(key.clone(), document)]).await.unwrap());
}

async fn named(rig: &Rig) -> Vec<String> {
    let differences = rig.differences(Against::ServedRules).await;
    differences
        .iter()
        .flat_map(|found| found.months.iter().map(|(month, cause)| format!("{} {month}: {cause}", found.page)))
        .collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn each_kind_of_damage_is_named_and_a_replay_repairs_it() {
    let rig = Rig::with_days(1, 0..50).await;
    assert_eq!(named(&rig).await, [""; 0]);
    let documents = rig.documents(FIRST).await;
    let march = |page: &str| documents.iter().rfind(|(key, _)| key.page_month.page.as_str() == page).unwrap();
    let [busy, second, other, quiet, quieter] = ["/page/0", "/page/1", "/page/2", "/page/10", "/page/11"].map(march);
    assert!(busy.1.head.split.is_some() && quiet.1.head.split.is_none());

    overwrite(&rig, &busy.0.with_day(9), |day| day.grids.clear()).await;
    overwrite(&rig, &second.0, |month| month.grids.truncate(20)).await;
    overwrite(&rig, &other.0, |month| month.head.totals.clone_from(&quiet.1.head.totals)).await;
    overwrite(&rig, &quieter.0, |month| {
        *month =
            Document { head: heatlog_store::Head { version: month.head.version, ..Default::default() }, grids: vec![] }
    })
    .await;

    // The same views, with one click a cell further right.
    let mut views: Vec<_> = rig.sent.iter().filter(|beacon| beacon.url.ends_with("/10")).cloned().collect();
    views.iter_mut().rev().find_map(|beacon| beacon.clicks.first_mut()).unwrap().spot.x += 8;
    let (mut fold, plan) = (Fold::default(), rig.catalog.current().plan(rig.catalog.current().served()));
    (0..).zip(&views).for_each(|(offset, beacon)| _ = fold.apply(plan.of(beacon), Offset(offset), beacon));
    let deltas = fold.take_deltas();
    let (_, id) = deltas.page_months().into_iter().find(|(key, _)| **key == quiet.0.page_month).unwrap();
    let moved = &deltas.indexes(id, &mut heatlog_model::Indexer::new(heatlog_model::index::Layers::GRIDS))[0];
    overwrite(&rig, &quiet.0, |month| month.grids = moved.encode()).await;

    let expected = [
        "/page/0 2024-03: its month total is not the sum of its days",
        "/page/1 2024-03: it is damaged",
        "/page/10 2024-03: the maps differ",
        "/page/11 2024-03: the totals differ",
        "/page/2 2024-03: the totals differ",
    ];
    assert_eq!(named(&rig).await, expected);
    let mut in_passes = 0;
    let audit = rig.audit(Against::ServedRules, 5, |_| in_passes += 1).await.unwrap();
    assert_eq!((in_passes, audit.page_months), (expected.len(), documents.len()));

    rig.replay(&rig).await.unwrap();
    assert_eq!(named(&rig).await, [""; 0]);
}

#[tokio::test(flavor = "multi_thread")]
async fn documents_at_any_stage_of_later_flushes_are_no_difference() {
    let mut rig = Rig::with_days(2, 0..30).await;
    let (checkpoints, before) = (rig.checkpoints(FIRST).await.unwrap(), rig.documents(FIRST).await);
    for day in [30, 33] {
        rig.send(hour(day, 0)..hour(day + 3, 0)).await;
        rig.fold().await;
    }
    rig.send(hour(36, 0)..hour(39, 0)).await;
    // As if the audit had read the checkpoints and half of the month documents before those flushes.
    for (partition, checkpoint) in checkpoints {
        let rewind = |stored: &mut Checkpoint| anyhow::Ok(std::mem::replace(stored, checkpoint.clone()));
        rig.store.update(&Checkpoint::key(FIRST, partition), rewind).await.unwrap();
    }
    for (key, mut document) in before.into_iter().step_by(2) {
        overwrite(&rig, &key, |stored| {
            document.head.version = stored.head.version;
            *stored = document;
        })
        .await;
    }
    assert_eq!(named(&rig).await, [""; 0]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_dry_run_foretells_each_pages_totals_and_writes_nothing() {
    let mut rig = Rig::with_days(3, 0..25).await;
    rig.send(hour(25, 0)..hour(30, 0)).await;
    assert_eq!(rig.differences(Against::PresentRules).await, []);
    rig.set_rules(Rules { groups: vec![Pattern("/page/1*".to_owned())], ..Rules::default() }).await;
    let catalog = rig.catalog.current();

    let (before, foretold) = (by_page(rig.expected("UTC")), rig.differences(Against::PresentRules).await);
    assert_eq!(rig.catalog.refresh().await.unwrap(), catalog);
    rig.replay(&rig).await.unwrap();
    let after = by_page(rig.stored().await);
    assert_eq!(
        foretold.iter().map(|found| found.page.as_str()).collect::<Vec<_>>(),
        ["/page/1", "/page/1*", "/page/10", "/page/11"]
    );
    for found in foretold {
        for (totals, counts) in [(found.served, &before), (found.fresh, &after)] {
            let counted = counts.get(found.page.as_str()).copied().unwrap_or_default();
            assert_eq!((totals[Measure::Views as usize], totals[Measure::Clicks as usize]), counted);
        }
    }
}
