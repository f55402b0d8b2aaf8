//! The short cuts that only large flushes and busy months take.

use heatlog_model::{Beacon, Timestamp};
use serde_json::{Value, json};

use super::rig::{Rig, click, column, view};

const NEVER_SPLIT: usize = 1 << 30;

#[tokio::test]
async fn a_flush_that_expects_no_documents_adds_to_those_it_meets() {
    let rig = Rig::new().await;
    let views = |pages: &mut dyn Iterator<Item = u32>| -> Vec<_> {
        pages.map(|page| view(&format!("/{page:04}"), vec![click("#buy", 9, 9)])).collect()
    };
    let is_stored = |page: &u32| *page == 700 || *page >= 1990;
    rig.fold(&views(&mut (0..2000).filter(is_stored))).await;
    rig.flush(NEVER_SPLIT).await;
    // The whole site's document is read with the first batch, and the next batches find nothing.
    rig.fold(&views(&mut (0..2000))).await;
    rig.flush(NEVER_SPLIT).await;

    let pages = rig.admin.ask("pages?limit=1000").await.ok();
    let twice = column(&pages["pages"], "views").as_array().unwrap().iter().filter(|&views| views == 2).count();
    assert_eq!((&pages["total"], twice), (&json!(2000), 11));
    assert_eq!(rig.admin.ask("clicks?url=*").await.ok()["total"], 2011);
}

#[tokio::test]
async fn a_busy_month_gives_the_same_maps_from_its_cached_total() {
    let rig = Rig::new().await;
    let mut random = fastrand::Rng::with_seed(1);
    let first_of_march = Timestamp(1_772_366_400_000);
    let mut views = |count: i64| -> Vec<_> {
        let on_a_day = |number: i64| Beacon {
            started: Timestamp(first_of_march.0 + number % 31 * 86_400_000),
            ..view("/", vec![click("#buy", random.i32(0..1440), random.i32(0..4000))])
        };
        (0..count).map(on_a_day).collect()
    };
    rig.fold(&views(31 * 400)).await;
    rig.flush(NEVER_SPLIT).await;
    let ask = async |route: &str, to: u32| -> Value {
        rig.admin.ask(&format!("{route}?url=/&band=desktop&from=2026-03-01&to=2026-03-{to}")).await.ok()
    };
    for route in ["clicks", "elements", "scroll"] {
        let (from_the_store, from_the_total) = (ask(route, 31).await, ask(route, 31).await);
        assert_eq!(from_the_store, from_the_total, "{route}");
    }
    assert_eq!(ask("clicks", 30).await["total"], 30 * 400);

    rig.fold(&views(31)).await;
    assert_eq!(ask("clicks", 31).await["total"], 31 * 401);
    rig.flush(NEVER_SPLIT).await;
    for _ in 0..2 {
        assert_eq!(ask("clicks", 31).await["total"], 31 * 401);
    }
}

#[tokio::test]
async fn a_page_whose_delta_is_several_indexes_answers_the_same_once_it_is_split() {
    let rig = Rig::new().await;
    let mut random = fastrand::Rng::with_seed(2);
    let first_of_march = Timestamp(1_772_366_400_000);
    let mut on_a_day = |number: i64| Beacon {
        started: Timestamp(first_of_march.0 + number / 600 * 86_400_000),
        rests: (0..200).map(|_| click("#buy", random.i32(0..1440), random.i32(0..9000)).spot).collect(),
        ..view("/busy/", Vec::new())
    };
    rig.fold(&(0..6000).map(&mut on_a_day).collect::<Vec<_>>()).await;
    let ask = async |from: &str| {
        let path = format!("clicks?url=/busy&band=desktop&kind=move&from=2026-03-{from}&to=2026-03-31");
        let mut map = rig.admin.ask(&path).await.ok();
        (map["total"].take(), map["meta"]["reduced"].take(), map["cells"].take())
    };
    // The ninth day has counts in both indexes.
    let unflushed = [ask("01").await, ask("09").await];
    assert_eq!(
        [&unflushed[0].0, &unflushed[1].0, &unflushed[0].1],
        [&json!(1_200_000), &json!(240_000), &json!(false)]
    );
    let listed = rig.admin.ask("pages?from=2026-03-01&to=2026-03-31").await.ok();
    assert!(listed["pages"][0]["url"].as_str().unwrap().ends_with("/busy/"), "{listed}");
    rig.flush(512 << 10).await;
    assert!([ask("01").await, ask("09").await] == unflushed);
}
