//! A broker that is gone and a store that stalls. Each test has that service to itself.

use heatlog_testkit::{Brokers, BrokersOptions, Installation, Mongo, beacon, kafka, mongo_database};
use tempfile::tempdir;

use super::*;

#[test]
fn a_lost_broker_gives_503_and_holds_up_neither_recovery_nor_shutdown() {
    let folder = tempdir().unwrap();
    let mut brokers = Brokers::start(folder.path(), &BrokersOptions::default()).unwrap();
    let installation = with_site(Installation::on(BINARY, &brokers.addresses(), &mongo_database()));
    let mut server = installation.serve(&["--shutdown-deadline", "6s"]);
    send_views(&server, 0..20);

    brokers.processes[0].kill();
    let refused = beacon(SITE, "/0", "20", 1);
    expect_unavailable(&server, &refused);
    wait_for("the server not to be ready", || (server.get("/readyz").status() == 503).then_some(()));
    brokers.restart(0).unwrap();
    wait_for("the beacon to be taken", || (server.post_beacon(&refused).status() == 204).then_some(()));
    send_views(&server, 21..40);
    server.wait_for_totals(SITE, 40, 40);

    brokers.processes[0].kill();
    assert!(server.terminate().success());
}

#[test]
fn a_stalled_store_bounds_memory_and_stops_neither_ingest_nor_the_count() {
    const VIEWS: u64 = 20_000;
    let folder = tempdir().unwrap();
    let mut mongo = Mongo::standalone(folder.path()).unwrap();
    let installation = with_site(Installation::on(BINARY, &kafka(), &mongo.database("stall")));
    let server = installation.serve(&busy(&["--memory", "1", "--kafka-setting", "max.poll.interval.ms=6000"]));
    send_views(&server, 0..20);
    server.wait_for_totals(SITE, 20, 20);

    mongo.processes[0].signal("STOP").unwrap();
    let long_path = "/long".repeat(20);
    for first in (20..VIEWS).step_by(20) {
        let views = (first..first + 20).map(|view| beacon(SITE, &format!("{long_path}/{view}"), &view.to_string(), 1));
        server.accept(&views.collect());
    }
    // The store's own patience is longer than the poll interval.
    wait_for("a write to time out", || (server.metric("heatlog_flush_failures_total") > 0.0).then_some(()));
    let (held, folded) = (server.metric("heatlog_delta_bytes"), server.metric("heatlog_folded_total"));
    assert!((1e6..3e6).contains(&held) && folded < VIEWS as f64 / 2.0, "{held} bytes of {folded} beacons");

    mongo.processes[0].signal("CONT").unwrap();
    server.wait_for_totals(SITE, VIEWS, VIEWS);
}
