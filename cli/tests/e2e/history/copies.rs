//! The archive on real Kafka, and a backup that moves an embedded installation there.

use heatlog_testkit::{Installation, Load, Server, Topic, http, kafka, wait_for};
use serde_json::Value;

use super::*;

#[test]
fn a_replay_under_load_reads_early_history_from_the_archive_alone() {
    let installation = Installation::cluster(BINARY);
    let archive = installation.scratch().join("archive");
    let installation = with_history(installation.with_flags(&["--archive", archive.to_str().unwrap()]), 3000);
    let server = installation.serve(&[]);
    wait_for("the server to archive", || (server.metric("heatlog_archive_last_success") > 0.0).then_some(()));
    assert!(installation.run(&["archive"]).contains("New beacons: 0."));
    Topic::new(&kafka(), &installation.topic).expire().unwrap();

    let load = Load::start(LIVE_SITE, &[&server]);
    load.wait_for_more(300);
    installation.run(&["archive"]);
    installation.run(&["site", "set", OLD_SITE, "--timezone", "Asia/Tokyo"]);
    assert_eq!(installation.run(&["replay"]), "Generation 2 is served.\n");
    expect_history(&server, 3000, "Asia/Tokyo");
    load.finish().unwrap().confirm(&server).unwrap();
    assert!(installation.run(&["verify"]).starts_with("Generation 2 equals a fresh fold"));
}

fn answers(server: &Server) -> Vec<Value> {
    let live = ["summary", "pages?limit=400", "rules", "snapshots"].map(|question| format!("{LIVE_SITE}/{question}"));
    let maps = ["clicks", "scroll", "elements"].map(|map| format!("{LIVE_SITE}/{map}?url=/page/0&width=1440"));
    let old = ["summary?", "clicks?url=/*&"].map(|question| format!("{OLD_SITE}/{question}{OLD_DAYS}"));
    let answer = |question: String| {
        let mut answer = server.get_json(&format!("/api/v1/sites/{question}"));
        answer.as_object_mut().unwrap().remove("meta");
        answer
    };
    live.into_iter().chain(maps).chain(old).map(answer).collect()
}

#[test]
fn a_backup_moves_an_embedded_installation_to_kafka_and_mongodb() {
    let embedded = with_history(Installation::embedded(BINARY), 1000);
    embedded.run(&["site", "set", OLD_SITE, "--timezone", "Asia/Tokyo"]);
    embedded.run(&["replay"]);
    // Rules that wait for a replay go on waiting.
    embedded.run(&["site", "set", OLD_SITE, "--timezone", "America/Denver"]);
    embedded.run(&["site", "add", "gone.example"]);
    let server = embedded.serve(&[]);
    server.accept(&heatlog_testkit::beacon("gone.example", "/", "view", 1));
    embedded.run(&["site", "remove", "gone.example"]);
    let snapshots = format!("/api/v1/sites/{LIVE_SITE}/snapshots");
    let upload = http().post(format!("{}{snapshots}?url=/page/0&width=1440&height=900", server.url)).body("a page");
    let snapshot: Value = upload.bearer_auth(&server.token).send().unwrap().json().unwrap();
    let load = Load::start(LIVE_SITE, &[&server]);
    load.wait_for_more(500);
    let ledger = load.finish().unwrap();
    ledger.confirm(&server).unwrap();
    let backup = embedded.scratch().join("backup");
    let backup = backup.to_str().unwrap();
    embedded.run(&["backup", backup]);

    let cluster = Installation::cluster(BINARY).with_flags(&["--partitions", "3"]);
    cluster.run(&["restore", backup]);
    assert!(cluster.refused(&["restore", backup]).contains("has sites or beacons"));
    let mut moved = cluster.serve(&[]);
    moved.token.clone_from(&server.token);
    ledger.confirm(&moved).unwrap();
    assert_eq!(answers(&moved), answers(&server));
    assert_eq!(moved.get(&format!("{snapshots}/{}", snapshot["id"].as_str().unwrap())).text().unwrap(), "a page");
    assert_eq!(cluster.run(&["site", "list"]), format!("{OLD_SITE}\n{LIVE_SITE}\n"));
    cluster.run(&["verify"]);
}
