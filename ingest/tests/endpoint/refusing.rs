use std::time::{Duration, SystemTime};

use axum::body::Body;
use futures_util::{StreamExt, stream};
use heatlog_ingest::IngestOptions;
use heatlog_model::SiteKey;
use heatlog_store::Refusals;
use serde_json::json;

use crate::rig::{Rig, beacon};

#[tokio::test]
async fn each_fault_is_named_and_counted() {
    let rig = Rig::new().await;
    let with = |changes| beacon(changes).to_string();
    let click = json!({"t": 1, "x": 1, "y": 1});
    let cases = [
        ("{".to_owned(), 400, "malformed", "line 1"),
        ("{}".to_owned(), 400, "malformed", "missing field `site`"),
        (with(json!({"depth": "deep"})), 400, "malformed", "invalid type"),
        (with(json!({"source": "pigeon"})), 400, "malformed", "pigeon"),
        (with(json!({"url": "file:///a"})), 400, "invalid", "url"),
        (with(json!({"view": ""})), 400, "invalid", "view"),
        (with(json!({"seq": -1})), 400, "invalid", "seq"),
        (with(json!({"seq": 0.5})), 400, "invalid", "seq"),
        (with(json!({"age": -1})), 400, "invalid", "age"),
        (with(json!({"viewport": [0, 0]})), 400, "invalid", "viewport"),
        (with(json!({"depth": 1e300})), 400, "invalid", "depth"),
        (with(json!({"clicks": [{"x": 1e10, "y": 0}]})), 400, "invalid", "x and y"),
        (with(json!({"clicks": [{"x": 1, "y": 0, "by": 4}]})), 400, "invalid", "by"),
        (with(json!({"attention": [[9, 1, 5]]})), 400, "invalid", "attention"),
        (with(json!({"padding": " ".repeat(65_536)})), 413, "too_large", "65536 bytes"),
        (format!("{{\"x\": {}{}}}", "[".repeat(9000), "]".repeat(9000)), 413, "too_large", "nesting"),
        (json!(vec![beacon(json!({})); 51]).to_string(), 413, "too_large", "50 beacons"),
        (with(json!({"clicks": vec![&click; 201]})), 413, "too_large", "clicks"),
        (with(json!({"url": format!("https://shop.example/{}", "a".repeat(2048))})), 413, "too_large", "url"),
        (with(json!({"rests": [{"x": 1, "y": 1, "el": "a".repeat(257)}]})), 413, "too_large", "el"),
        (with(json!({"variant": "é".repeat(41)})), 413, "too_large", "variant"),
        (with(json!({"site": "other.example"})), 404, "unknown_site", "other.example"),
        (
            json!([beacon(json!({})), beacon(json!({"url": "https://copy.example/"}))]).to_string(),
            403,
            "wrong_host",
            "--host copy.example",
        ),
    ];
    for (body, status, error, cause) in &cases {
        let answer = rig.post(body).await;
        assert_eq!((answer.status, answer.body["error"].as_str()), (*status, Some(*error)), "{cause}");
        assert!(answer.body["message"].as_str().unwrap().contains(cause), "{}", answer.body);
    }
    assert_eq!(rig.appended(), [""; 0]);
    let metrics = rig.metrics.render();
    for (reason, count) in [("malformed", 4), ("invalid", 10), ("too_large", 7), ("wrong_host", 2), ("bot", 0)] {
        assert!(
            metrics.contains(&format!("heatlog_ingest_refused_total{{reason=\"{reason}\"}} {count}\n")),
            "{metrics}"
        );
    }
    assert!(!metrics.contains("example"));

    let at_the_limits = json!({"clicks": vec![&click; 200], "variant": "é".repeat(40), "name": "[\\\"".repeat(33)});
    assert_eq!(rig.post(beacon(at_the_limits)).await.status, 204);
}

#[tokio::test]
async fn an_endless_body_is_cut_off() {
    let rig = Rig::new().await;
    let endless = stream::repeat_with(|| Ok::<_, std::io::Error>(vec![b' '; 1000]));
    assert_eq!(rig.send("127.0.0.1", &[], Body::from_stream(endless)).await.status, 413);
}

#[tokio::test]
async fn a_body_that_stalls_is_given_up() {
    let rig = Rig::with(IngestOptions { body_deadline: Duration::from_millis(50), ..IngestOptions::default() }).await;
    let stalled = stream::iter([Ok::<_, std::io::Error>("{")]).chain(stream::pending());
    assert_eq!(rig.send("127.0.0.1", &[], Body::from_stream(stalled)).await.status, 408);
}

#[tokio::test]
async fn the_sites_owner_learns_of_refusals() {
    let rig = Rig::new().await;
    let bot = rig.send("127.0.0.1", &[("user-agent", "Examplebot/1.0")], beacon(json!({})).to_string()).await;
    assert_eq!((bot.status, bot.headers["heatlog-ignored"].to_str().unwrap()), (202, "bot"));
    for _ in 0..2 {
        rig.post(beacon(json!({"url": "https://jane:secret@staging.example/a"}))).await;
    }
    rig.post(beacon(json!({"site": "shop.exmaple"}))).await;
    rig.send("127.0.0.1", &[("origin", "https://www.shop.example")], "{").await;
    rig.post(beacon(json!({"site": "other.example", "url": "https://other.example/"}))).await;

    let stored = async |site: &SiteKey| {
        let refusals =
            rig.store.load::<Refusals>(&Refusals::key(site)).await.unwrap().value.recent(SystemTime::now().into());
        let mut lines: Vec<_> =
            refusals.iter().map(|one| format!("{} {} {}", one.reason, one.host, one.count)).collect();
        lines.sort();
        lines
    };
    let expected = [
        "bot shop.example 1",
        "malformed www.shop.example 1",
        "unknown_site shop.example 1",
        "wrong_host staging.example 2",
    ];
    tokio::spawn(rig.ingest.clone().run());
    let shop = SiteKey::new("shop.example");
    let saved = async {
        while stored(&shop).await.is_empty() {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), saved).await.unwrap();
    assert_eq!(stored(&shop).await, expected);
    assert_eq!(rig.appended(), [""; 0]);
}

#[tokio::test]
async fn a_mangled_beacon_is_either_stored_or_refused() {
    let rig = Rig::new().await;
    let original =
        beacon(json!({"rests": [{"x": 1, "y": 2}], "attention": [[0, 9, 5]], "name": "é"})).to_string().into_bytes();
    let insertions: [&[u8]; 12] =
        [b"-", b"e99", b"\"", b"\\ud800", b"\xff", b"[", b"}", b"null", b"%40", b"@a.bc", b"0000000", b"\0"];
    let mut random = fastrand::Rng::with_seed(3);
    let mut accepted = 0;
    for _ in 0..2000 {
        let mut body = original.clone();
        for _ in 0..random.usize(1..3) {
            let start = random.usize(..body.len());
            body.splice(
                start..body.len().min(start + random.usize(..3)),
                random.choice(insertions).unwrap().iter().copied(),
            );
        }
        let answer = rig.send("127.0.0.1", &[], body).await;
        accepted += usize::from(answer.status == 204);
        assert!(answer.status == 204 || ((400..500).contains(&answer.status) && answer.body["error"].is_string()));
    }
    assert_eq!(rig.appended().len(), accepted);
    assert!((50..1950).contains(&accepted), "{accepted}");
}
