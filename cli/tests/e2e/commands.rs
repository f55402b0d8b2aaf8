//! The everyday commands, with and without a server beside them.

use heatlog_testkit::{Installation, beacon, http, wait_for};
use serde_json::Value;

const BINARY: &str = env!("CARGO_BIN_EXE_heatlog");

fn sites_are_managed_beside_a_server(installation: Installation) {
    let status = || serde_json::from_str::<Value>(&installation.run(&["status", "--json"])).unwrap();
    assert_eq!(status()["generations"][0]["partitions"][0]["state"], "absent");
    let server = installation.serve(&[]);
    assert_eq!(server.post_beacon(&beacon("shop.example", "/", "a", 1)).status(), 404);

    assert!(installation.run(&["site", "add", "Shop.example"]).contains(r#"data-site="shop.example""#));
    server.accept(&beacon("shop.example", "/", "a", 2));
    server.wait_for_totals("shop.example", 1, 2);
    wait_for("no lag", || (status()["lag_records"] == 0).then_some(()));
    assert_eq!(status()["generations"][0]["partitions"][0]["state"], "following");

    let mut elsewhere = beacon("shop.example", "/", "b", 1);
    elsewhere["url"] = "https://staging.example/".into();
    assert_eq!(server.post_beacon(&elsewhere).status(), 403);
    assert!(!installation.run(&["site", "set", "shop.example", "--host", "staging.example"]).contains("replay"));
    server.accept(&elsewhere);
    assert!(installation.run(&["site", "set", "shop.example", "--timezone", "Asia/Tokyo"]).contains("heatlog replay"));
    assert!(installation.run(&["site", "show", "shop.example"]).contains("staging.example"));
    assert_eq!(status()["generations"][0]["stale"], true);

    installation.run(&["site", "remove", "shop.example"]);
    assert_eq!(installation.run(&["site", "list"]), "");
    installation.run(&["site", "add", "shop.example"]);
    // Ingest may know the removed site for half a second more, and the fold drops what it takes for that one.
    let mut views = 0..;
    wait_for("the new site's first view", || {
        let summary = server.get_json("/api/v1/sites/shop.example/summary");
        assert_eq!(summary["clicks"], 0);
        server.post_beacon(&beacon("shop.example", "/", &views.next()?.to_string(), 0));
        (summary["views"] != 0).then_some(())
    });
}

#[test]
fn sites_are_managed_beside_an_embedded_server() {
    sites_are_managed_beside_a_server(Installation::embedded(BINARY));
}

#[test]
fn sites_are_managed_beside_a_cluster() {
    sites_are_managed_beside_a_server(Installation::cluster(BINARY));
}

#[test]
fn a_mistake_is_named() {
    let installation = Installation::embedded(BINARY);
    installation.run(&["site", "add", "shop.example"]);
    let mistakes: [(&[&str], &str); 8] = [
        (&["site", "add", "https://shop.example/"], "no scheme, port or path"),
        (&["site", "add", "shop.example"], "exists already"),
        (&["site", "add", "a.example", "--timezone", "Paris"], "unknown time zone"),
        (&["site", "set", "b.example", "--timezone", "UTC"], "there is no site b.example"),
        (&["site", "set", "shop.example", "--group", "https://shop.example/p/*"], "write it as a path"),
        (&["site", "list", "--kafka", "127.0.0.1:1"], "--kafka and --mongo go together"),
        (&["serve", "--listen", "8080"], "cannot listen on 8080"),
        (&["serve", "--flush-interval", "soon"], "--flush-interval"),
    ];
    for (arguments, cause) in mistakes {
        let message = installation.refused(arguments);
        assert!(message.contains(cause), "{arguments:?}: {message}");
    }
    assert_eq!(installation.run(&["site", "list"]), "shop.example\n");
}

#[test]
fn the_demo_has_its_history_once_and_its_files_are_private() {
    let installation = Installation::embedded(BINARY);
    let mut server = installation.serve(&["--demo"]);
    let views = |server: &heatlog_testkit::Server| {
        wait_for("no lag", || installation.run(&["status", "--json"]).contains("\n  \"lag_records\": 0").then_some(()));
        server.get_json("/api/v1/sites/demo/summary")["views"].as_u64().unwrap()
    };
    let first = views(&server);
    assert!(first > 10_000, "{first}");
    assert!(http().get(format!("{}/demo/", server.url)).send().unwrap().text().unwrap().contains("hl.js"));
    server.restart();
    // The range moves if midnight passes, which takes a day away.
    assert!((first * 9 / 10..=first).contains(&views(&server)));

    let shared = std::process::Command::new("find").arg(installation.data()).args(["-perm", "/077"]).output().unwrap();
    assert_eq!((shared.status.success(), String::from_utf8_lossy(&shared.stdout).as_ref()), (true, ""));
}

#[test]
fn separate_roles_give_the_same_answers_as_one_embedded_process() {
    let (embedded, cluster) = (Installation::embedded(BINARY), Installation::cluster(BINARY));
    for installation in [&embedded, &cluster] {
        installation.run(&["site", "add", "shop.example"]);
    }
    let alone = embedded.serve(&[]);
    let [ingest, _processor, query] = ["ingest", "processor", "query"].map(|role| cluster.serve(&["--roles", role]));
    for number in 0..40 {
        let beacon = beacon("shop.example", &format!("/p/{}", number % 7), &number.to_string(), number % 4);
        alone.accept(&beacon);
        ingest.accept(&beacon);
    }
    alone.wait_for_totals("shop.example", 40, 60);
    query.wait_for_totals("shop.example", 40, 60);
    for route in ["pages", "clicks?url=/p/3&width=1440", "scroll?url=/p/*&width=1440", "elements?url=/p/3&width=1440"] {
        let [expected, found] = [&alone, &query].map(|server| {
            let mut answer = server.get_json(&format!("/api/v1/sites/shop.example/{route}"));
            answer["meta"].take();
            answer
        });
        assert_eq!(found, expected, "{route}");
    }
    assert_eq!(ingest.get("/api/v1/sites").status(), 404);
}
