//! Bad and oversized input gets a 4xx that names its fault.

use axum::body::Body;
use heatlog_query_api::source::MAX_WILDCARD_DOCUMENTS;
use serde_json::json;

use super::rig::{Rig, click, column, of_site, view};

#[tokio::test]
async fn a_bad_parameter_is_named() {
    let rig = Rig::new().await;
    let long = "a".repeat(9000);
    for (route, named) in [
        ("summary?from=2027-02-30", "from"),
        ("summary?to=yesterday", "to"),
        ("summary?from=0001-01-01", "1970"),
        ("summary?from=2027-02-02&to=2027-02-01", "after"),
        ("summary?width=-1", "width"),
        ("summary?width=0", "width"),
        ("summary?width=390&band=desktop", "band"),
        ("summary?band=watch", "phone"),
        ("summary?source=a&source=b", "source"),
        ("summary?format=xml", "csv"),
        ("summary?url=ftp://shop.example/", "url"),
        ("summary?url=*%00", "url"),
        (&format!("summary?url=/{long}"), "url"),
        (&format!("summary?variant={long}"), "variant"),
        ("clicks", "url"),
        ("clicks?url=/&kind=scroll", "kind"),
        ("pages?limit=0", "limit"),
        ("pages?limit=10001", "limit"),
        ("pages?offset=99999999999999999999", "offset"),
        ("compare?url=/&from2=2100-01-01", "after"),
    ] {
        let answer = rig.admin.ask(route).await;
        assert_eq!(answer.refusal(), "400 invalid", "{route}");
        assert!(answer.text().contains(named), "{route}: {}", answer.text());
    }
    assert_eq!(rig.admin.get("sites/%ff/summary").await.refusal(), "400 invalid");
}

#[tokio::test]
async fn the_longest_range_and_the_last_offset_are_answered() {
    let rig = Rig::new().await;
    rig.fold(&[view("/", Vec::new())]).await;
    let summary = rig.admin.ask("summary?from=1970-01-01&to=2100-12-31").await.ok();
    assert_eq!((&summary["views"], summary["by_day"].as_array().unwrap().len()), (&json!(1), 1));
    assert_eq!(rig.admin.ask("summary").await.ok()["by_day"].as_array().unwrap().len(), 30);
    assert_eq!(rig.admin.ask(&format!("pages?offset={}", usize::MAX)).await.ok()["pages"], json!([]));
}

#[tokio::test]
async fn a_bad_body_is_refused_and_changes_nothing() {
    let rig = Rig::new().await;
    let json = rig.admin.clone().with("content-type", "application/json");
    assert_eq!(rig.admin.request("POST", "sites", r#"{"name": "a"}"#).await.refusal(), "415 not_json");
    assert_eq!(json.request("POST", "sites", "[".repeat(60_000)).await.refusal(), "400 invalid");
    assert_eq!(json.request("POST", "session", " ".repeat(5000)).await.refusal(), "413 too_large");
    for site in [
        json!({"name": "https://a.example"}),
        json!({"name": "a.example", "timezone": "Mars/Olympus"}),
        json!({"name": "a.example", "hosts": ["not a host"]}),
        json!({"name": "a.example", "zone": "UTC"}),
    ] {
        assert_eq!(rig.admin.send("POST", "sites", site.clone()).await.refusal(), "400 invalid", "{site}");
    }
    let before = rig.admin.ask("rules").await.ok();
    for (rule, value) in [("mask_patterns", json!(["("])), ("rage_clicks", json!(1)), ("groups", json!(["x"]))] {
        let mut rules = before.clone();
        rules[rule] = value;
        assert_eq!(rig.admin.send("PUT", &of_site("rules"), rules).await.refusal(), "400 invalid", "{rule}");
    }
    assert_eq!(rig.admin.ask("rules").await.ok(), before);
    assert_eq!(rig.admin.get("sites").await.ok()["sites"].as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn snapshots_are_bounded_in_size_and_number() {
    let rig = Rig::new().await;
    let path = of_site("snapshots?url=/&width=1440&height=900");
    let endless = futures_util::stream::repeat_with(|| Ok::<_, std::io::Error>(vec![0; 1 << 20]));
    assert_eq!(rig.admin.request("POST", &path, Body::from_stream(endless)).await.refusal(), "413 too_large");
    assert_eq!(rig.admin.request("POST", &path, "").await.refusal(), "400 invalid");
    assert_eq!(rig.admin.request("POST", &path, vec![0; 12 << 20]).await.ok()["bytes"], 12 << 20);
    for _ in 1..500 {
        rig.admin.request("POST", &path, "page").await.ok();
    }
    assert_eq!(rig.admin.request("POST", &path, "page").await.refusal(), "422 limit");
    assert_eq!(rig.store.record_keys("site/shop.example/snapshot/").await.unwrap().len(), 500);
}

#[tokio::test]
async fn too_wide_a_wildcard_has_totals_but_no_map() {
    let rig = Rig::new().await;
    let views: Vec<_> = (0..=MAX_WILDCARD_DOCUMENTS).map(|page| view(&format!("/{page}"), Vec::new())).collect();
    rig.fold(&views).await;
    assert_eq!(rig.admin.ask("scroll?url=*&band=desktop").await.refusal(), "422 limit");
    assert_eq!(rig.admin.ask("pages?limit=1").await.ok()["total"], views.len());
}

#[tokio::test]
async fn elements_past_the_limit_are_pooled_and_still_add_up() {
    let rig = Rig::new().await;
    let clicks = |count| (0..count).map(|number| click(&format!("#e{number}"), 9, 9)).collect();
    rig.fold(&[view("/", clicks(5)), view("/", clicks(2))]).await;
    let rows = &rig.admin.ask("elements?url=/&limit=2&grid=click").await.ok()["elements"];
    assert_eq!(column(rows, "key"), json!(["#e0", "#e1", "(other)"]));
    assert_eq!(column(rows, "views_clicked"), json!([2, 2, 2]));
    assert_eq!(column(rows, "y"), json!([12, 12, null]));
    assert_eq!(column(rows, "cells"), json!([[[16, 16, 2]], [[16, 16, 2]], [[16, 16, 3]]]));
}
