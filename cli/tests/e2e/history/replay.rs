//! Replays beside live traffic, whole and killed halfway.

use heatlog_store::{GenerationId, MongoStore, SqliteStore, Store};
use heatlog_testkit::{Installation, Load, Server, Topic, http, kafka, mongo_database, wait_for};
use serde_json::json;

use super::*;

const CLICKS: i64 = 30_000;

/// Asks without pause while `work` runs. Every answer must be whole, and hold all of the history.
fn without_gap(server: &Server, work: impl FnOnce() + Send) {
    std::thread::scope(|scope| {
        let working = scope.spawn(work);
        while !working.is_finished() {
            let answer = server.get_json(&format!("/api/v1/sites/{OLD_SITE}/summary?{OLD_DAYS}"));
            assert_eq!(
                (&answer["clicks"], &answer["meta"]["partial"]),
                (&json!(CLICKS), &json!(false)),
                "{}",
                answer["meta"]
            );
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
    });
}

/// With so little memory a rebuild flushes many times, so that a kill can fall between two flushes.
fn killed_halfway(installation: Installation, open_store: impl AsyncFnOnce(&Installation) -> Box<dyn Store>) {
    let installation = with_history(installation, CLICKS);
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let store = runtime.block_on(open_store(&installation));
    let stored_part = || {
        let checkpoints = runtime.block_on(store.checkpoints(GenerationId(2))).unwrap().into_values();
        checkpoints
            .fold((0, 0), |(done, all), stored| (done + stored.value.done.offset.0, all + stored.value.backlog_end.0))
    };
    let mut server = installation.serve_at_fixed_port(&["--memory", "1", "--flush-interval", "3s"]);
    let load = Load::start(LIVE_SITE, &[&server]);
    load.wait_for_more(500);

    installation.run(&["site", "set", OLD_SITE, "--timezone", "Asia/Tokyo"]);
    let mut replay = installation.spawn(installation.command(&["replay", "--memory", "1"]));
    wait_for("a part of the rebuild to be stored", || (stored_part().0 > 0).then_some(()));
    server.kill();
    replay.kill();
    let (done, all) = stored_part();
    assert!(done < all, "the rebuild ended before the kill");

    // Nothing else could finish the generation, so this run must be the one that resumes it.
    assert_eq!(installation.run(&["replay"]), "Generation 2 is served.\n");
    server.restart();
    load.wait_for_more(1500);
    wait_for("whole answers", || {
        (server.get_json(&format!("/api/v1/sites/{OLD_SITE}/summary"))["meta"]["partial"] == false).then_some(())
    });
    expect_history(&server, CLICKS, "Asia/Tokyo");

    installation.run(&["site", "set", OLD_SITE, "--timezone", "America/Denver"]);
    without_gap(&server, || {
        assert_eq!(installation.run(&["replay"]), "Generation 3 is served.\n");
        expect_history(&server, CLICKS, "America/Denver");
        assert!(installation.run(&["verify"]).starts_with("Generation 3 equals a fresh fold"));
        installation.run(&["generations", "rollback"]);
        expect_history(&server, CLICKS, "Asia/Tokyo");

        let mut replay = installation.spawn(installation.command(&["replay"]));
        wait_for("the next rebuild", || {
            (!runtime.block_on(store.checkpoints(GenerationId(4))).unwrap().is_empty()).then_some(())
        });
        replay.kill();
        wait_for("the server to finish it", || (json_of(&installation, &["status"])["served"] == 4).then_some(()));
        expect_history(&server, CLICKS, "America/Denver");
    });
    load.finish().unwrap().confirm(&server).unwrap();
}

#[test]
fn an_embedded_replay_survives_a_kill_and_leaves_no_gap() {
    let open = async |installation: &Installation| {
        Box::new(SqliteStore::open(&installation.data().join("store.sqlite")).unwrap()) as _
    };
    killed_halfway(Installation::embedded(BINARY), open);
}

#[test]
fn a_replay_on_kafka_survives_a_kill_and_leaves_no_gap() {
    let database = mongo_database();
    let installation = Installation::on(BINARY, &kafka(), &database);
    killed_halfway(installation, async |_| Box::new(MongoStore::connect(&database).await.unwrap()) as _);
}

#[test]
fn a_rebuild_from_the_dashboard_keeps_what_retention_took_even_unflushed() {
    let installation = with_history(Installation::cluster(BINARY), 500);
    let server = installation.serve(&["--flush-interval", "1h"]);
    let load = Load::start(LIVE_SITE, &[&server]);
    load.wait_for_more(300);
    let ledger = load.finish().unwrap();
    ledger.confirm(&server).unwrap();
    Topic::new(&kafka(), &installation.topic).expire().unwrap();

    let path = format!("/api/v1/sites/{OLD_SITE}/rules");
    let mut rules = server.get_json(&path);
    rules["rage_clicks"] = json!(5);
    http()
        .put(server.url.clone() + &path)
        .bearer_auth(&server.token)
        .json(&rules)
        .send()
        .unwrap()
        .error_for_status()
        .unwrap();
    wait_for("the switch", || (json_of(&installation, &["status"])["served"] != 1).then_some(()));
    expect_history(&server, 500, "UTC");
    ledger.confirm(&server).unwrap();
    assert!(
        json_of(&installation, &["generations", "list"]).as_array().unwrap().last().unwrap()["carried_before"]
            .is_string()
    );
    assert!(installation.run(&["verify"]).contains("cannot be checked"));
}

#[test]
fn verify_names_a_changed_index_and_a_replay_repairs_it() {
    let installation = with_history(Installation::embedded(BINARY), 50);
    let store = rusqlite::Connection::open(installation.data().join("store.sqlite")).unwrap();
    assert_eq!(store.execute("DELETE FROM heads WHERE key LIKE '% /7'", []).unwrap(), 1);
    let verify = installation.command(&["verify"]).output().unwrap();
    assert_eq!(verify.status.code(), Some(1));
    assert!(String::from_utf8(verify.stdout).unwrap().starts_with("old.example /7 in 2024-02: the totals differ\n"));

    installation.run(&["site", "set", OLD_SITE, "--exclude-path", "/8"]);
    let foretold = installation.run(&["replay", "--dry-run"]);
    assert!(foretold.contains("old.example /8: clicks 1 -> 0 (in 2024-02)\n"), "{foretold}");
    installation.run(&["replay"]);
    installation.run(&["verify"]);
    assert_eq!(installation.run(&["generations", "prune"]), "Deleted generation 1.\n");
}
