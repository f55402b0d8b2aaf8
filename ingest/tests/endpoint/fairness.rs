use std::sync::atomic::Ordering;

use futures_util::FutureExt;
use heatlog_ingest::IngestOptions;
use serde_json::json;

use crate::rig::{Rig, beacon};

/// Each client may send 10 beacons at once, and one more each second.
async fn strict_rig() -> Rig {
    Rig::with(IngestOptions { client_rate: 1, ..IngestOptions::default() }).await
}

/// How many of so many requests get 429. `forwarded` gives each one's `X-Forwarded-For`.
async fn limited(rig: &Rig, requests: usize, peer: &str, forwarded: impl Fn(usize) -> String) -> usize {
    let body = beacon(json!({})).to_string();
    let mut limited = 0;
    for number in 0..requests {
        let answer = rig.send(peer, &[("x-forwarded-for", &forwarded(number))], body.clone()).await;
        assert!(answer.status == 204 || (answer.status == 429 && answer.headers.contains_key("retry-after")));
        limited += usize::from(answer.status == 429);
    }
    limited
}

#[tokio::test]
async fn a_noisy_client_is_slowed_and_its_neighbours_are_not() {
    let rig = strict_rig().await;
    assert!(limited(&rig, 100, "203.0.113.1", |_| String::new()).await > 50);
    assert_eq!(limited(&rig, 5, "203.0.113.2", |_| String::new()).await, 0);
    assert!(limited(&rig, 100, "10.0.0.1", |number| format!("2001:db8::{number}, 10.0.0.2")).await > 50);
    assert_eq!(limited(&rig, 5, "10.0.0.1", |_| "198.51.100.7:5000, 10.0.0.2".to_owned()).await, 0);
}

#[tokio::test]
async fn visitors_behind_a_proxy_are_not_one_client() {
    let rig = strict_rig().await;
    assert_eq!(limited(&rig, 100, "127.0.0.1", |_| String::new()).await, 0, "a proxy that does not name them");
    assert_eq!(limited(&rig, 100, "::ffff:192.168.1.1", |number| format!("198.51.100.{number}")).await, 0);
    assert_eq!(limited(&rig, 100, "203.0.113.1", |number| format!("198.51.100.{number}")).await, 0, "a CDN");
}

#[tokio::test]
async fn making_visitors_up_does_not_lift_the_limit() {
    let rig = strict_rig().await;
    let body = json!(vec![beacon(json!({"clicks": []})); 10]).to_string();
    for number in 0..1000 {
        let made_up = format!("2001:db8:{number}::1");
        if rig.send("203.0.113.1", &[("x-forwarded-for", &made_up)], body.clone()).await.status == 429 {
            return assert!(number >= 10, "only the allowance of a proxy should stop it");
        }
    }
    panic!("nothing was limited");
}

#[tokio::test]
async fn a_flooded_site_leaves_room_for_another() {
    let rig = Rig::with(IngestOptions { in_flight_bytes: 100_000, ..IngestOptions::default() }).await;
    rig.add_site("quiet.example").await;
    let quiet = beacon(json!({"site": "quiet.example", "url": "https://quiet.example/"}));
    assert_eq!(rig.post(&quiet).await.status, 204);

    let gate = rig.journal.gate.write().await;
    let mut waiting = Vec::new();
    for body in std::iter::repeat_n(beacon(json!({})), 100).chain([quiet]) {
        let mut posting = Box::pin(rig.post(body));
        match (&mut posting).now_or_never() {
            Some(answer) => assert_eq!((answer.status, &answer.body["error"]), (503, &json!("overloaded"))),
            None => waiting.push(posting),
        }
    }
    assert!((15..25).contains(&rig.journal.arrived.load(Ordering::SeqCst)));
    drop(gate);
    assert!(futures_util::future::join_all(waiting).await.iter().all(|answer| answer.status == 204));
    assert_eq!(rig.appended().iter().filter(|beacon| beacon.contains("quiet")).count(), 2);
    assert_eq!(rig.post(beacon(json!({}))).await.status, 204);
}
