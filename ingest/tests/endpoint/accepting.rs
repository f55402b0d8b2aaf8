use std::sync::atomic::Ordering;
use std::time::SystemTime;

use axum::body::Body;
use axum::http::Request;
use futures_util::FutureExt;
use heatlog_model::{Attention, Beacon, Click, Input, Reaction, Size, Source, Spot, Timestamp};
use serde_json::json;

use crate::rig::{Rig, beacon};

#[tokio::test]
async fn every_field_reaches_the_journal_scrubbed() {
    let rig = Rig::new().await;
    let sent = beacon(json!({
        "site": "Shop.Example", "url": "https://www.shop.example/u/jane@mail.example?token=x&id=3#top", "seq": 2,
        "age": 1e12, "prev": 899.6, "name": "For jane@mail.example", "variant": "B", "source": "paid", "new": {"a": [1]},
        "clicks": [
            {"t": 1, "x": 10, "y": 20, "el": "a", "late": 1, "error": 700, "first": 1, "again": 0},
            {"t": 2.4, "x": -10.2, "y": 20.5, "el": "a", "at": [0.42, 1.5], "by": 1, "react": -1, "text": true, "fixed": 1},
            {"t": 3, "x": -12, "y": 22, "el": "a", "react": 40},
        ],
        "rests": [{"x": 5, "y": 6, "el": "[203.0.113.7]"}], "attention": [[-20, 880, 1500]],
    }));
    assert_eq!(rig.post(sent).await.status, 204);
    let spot = |x, y| Spot { x, y, element: "a".into(), at: Spot::CENTRE, fixed: false };
    let touched = Spot { at: [420, 1000], fixed: true, ..spot(-10, 21) };
    let expected = Beacon {
        site: "shop.example".into(),
        url: "https://www.shop.example/u/(email)?id=3".into(),
        name: "For (email)".into(),
        view: "9f3c1a7e5b2d4c60".into(),
        seq: 2,
        received: Timestamp(86_400_000),
        started: Timestamp(0),
        viewport: Size { width: 1440, height: 900 },
        page: Size { width: 1440, height: 4200 },
        depth: 2100,
        previous_depth: Some(900),
        variant: "B".into(),
        source: Source::Paid,
        clicks: vec![
            Click { t: 1, spot: spot(10, 20), late: true, error_after: Some(700), first: true, ..Click::default() },
            Click {
                t: 2,
                spot: touched,
                first: true,
                input: Input::Touch,
                reaction: Reaction::Never,
                text: true,
                ..Click::default()
            },
            Click { t: 3, spot: spot(-12, 22), again: 1, reaction: Reaction::AfterMillis(40), ..Click::default() },
        ],
        rests: vec![Spot { element: "[(ip)]".into(), ..spot(5, 6) }],
        attention: vec![Attention { top: 0, bottom: 880, millis: 1500 }],
        import: None,
    };
    assert_eq!(rig.appended(), [format!("{expected:?}")]);
}

#[tokio::test]
async fn bodies_are_taken_as_senders_write_them() {
    let rig = Rig::new().await;
    let plain = beacon(json!({})).to_string();
    let pieces: Vec<_> = plain.as_bytes().chunks(7).map(|piece| Ok::<_, std::io::Error>(piece.to_vec())).collect();
    assert_eq!(rig.send("::1", &[], Body::from_stream(futures_util::stream::iter(pieces))).await.status, 204);
    for body in [
        format!("\u{feff} \r\n[{plain},{plain}]"),
        plain.replace('/', "\\/"),
        plain.replace("a.buy", "a.buy\\ud83d"),
        "[]".to_owned(),
    ] {
        assert_eq!(rig.post(&body).await.status, 204, "{body}");
    }
    let appended = rig.appended();
    assert_eq!(appended, vec![appended[0].clone(); 5]);
    assert!(rig.metrics.render().contains("heatlog_ingest_accepted_total 5\n"));
}

#[tokio::test]
async fn a_view_id_cannot_carry_an_address() {
    let rig = Rig::new().await;
    rig.post(json!([beacon(json!({"view": "jane@mail.example"})), beacon(json!({"view": "joan@mail.example"}))])).await;
    let appended = rig.appended();
    assert!(appended[0] != appended[1] && !appended.concat().contains("mail"));
}

#[tokio::test]
async fn the_answer_waits_for_the_journal() {
    let rig = Rig::new().await;
    let gate = rig.journal.gate.write().await;
    let mut posting = Box::pin(rig.post(beacon(json!({}))));
    assert!((&mut posting).now_or_never().is_none());
    rig.journal.is_down.store(true, Ordering::SeqCst);
    drop(gate);
    let answer = posting.await;
    assert_eq!((answer.status, answer.headers.contains_key("retry-after")), (503, true));
    assert!(!answer.body.to_string().contains("broker.internal"));
    rig.journal.is_down.store(false, Ordering::SeqCst);
    assert_eq!(rig.post(beacon(json!({}))).await.status, 204);
}

#[tokio::test]
async fn a_new_site_or_host_works_at_once() {
    let rig = Rig::new().await;
    let on_blog = beacon(json!({"site": "new.example", "url": "http://blog.example:8000/"}));
    assert_eq!(rig.post(&on_blog).await.status, 404);
    rig.add_site("new.example").await;
    assert_eq!(rig.post(&on_blog).await.status, 403);
    rig.change_catalog(|catalog| {
        catalog.sites.get_mut("new.example").unwrap().intake.hosts = vec!["blog.example".into()]
    })
    .await;
    assert_eq!(rig.post(&on_blog).await.status, 204);
}

#[tokio::test]
async fn a_view_keeps_the_partitions_that_it_began_with() {
    let rig = Rig::new().await;
    let an_hour_ago = Timestamp(Timestamp::from(SystemTime::now()).0 - 3_600_000);
    rig.change_catalog(|catalog| catalog.note_partitions(8, an_hour_ago)).await;
    rig.post(beacon(json!({"site": "look.it.up"}))).await;
    rig.post(json!([beacon(json!({"age": 7_200_000})), beacon(json!({}))])).await;
    assert_eq!(rig.journal.appended.lock().iter().map(|&(_, partitions)| partitions).collect::<Vec<_>>(), [4, 8]);
}

#[tokio::test]
async fn any_page_may_call() {
    let rig = Rig::new().await;
    for (method, status) in [("OPTIONS", 204), ("GET", 405), ("POST", 400)] {
        let request = Request::builder().method(method).body(Body::empty()).unwrap();
        let response = rig.ingest.respond(request, [127, 0, 0, 1].into()).await;
        assert_eq!(response.status(), status);
        assert_eq!(response.headers()["access-control-allow-origin"], "*");
    }
}
