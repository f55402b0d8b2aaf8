//! `kill -9` under load.

use heatlog_testkit::{Difference, Installation, Load, beacon};

use super::*;

fn every_acknowledged_beacon_counts_once(installation: Installation, kills: u64) {
    let installation = with_site(installation);
    let mut server = installation.serve_at_fixed_port(&BUSY);
    let load = Load::start(SITE, &[&server]);
    for kill in 0..kills {
        load.wait_for_more(150 + 40 * kill);
        server.restart();
    }
    load.wait_for_more(100);
    let ledger = load.finish().unwrap();
    ledger.confirm(&server).unwrap();
    assert!(server.terminate().success());
    installation.run(&["verify"]);

    // The comparison itself can fail.
    let server = installation.serve(&[]);
    server.accept(&beacon(SITE, "/page/9", "not in the ledger", 2));
    let extra = Difference { doubled: 3, ..Difference::default() };
    wait_for("the extra beacon to show", || (ledger.difference(&server).unwrap() == extra).then_some(()));
}

#[test]
fn embedded() {
    every_acknowledged_beacon_counts_once(Installation::embedded(BINARY), 8);
}

#[test]
fn on_kafka_and_mongodb() {
    every_acknowledged_beacon_counts_once(Installation::cluster(BINARY), 2);
}
