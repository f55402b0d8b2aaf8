//! Processors that come, go, freeze and stop.

use heatlog_testkit::{Installation, Load};

use super::*;

fn wait_to_own(processor: &Server) {
    wait_for("a processor to own a partition", || (processor.metric("heatlog_partitions_owned") > 0.0).then_some(()));
}

#[test]
fn processors_join_leave_and_freeze_past_their_session() {
    let installation = with_site(Installation::cluster(BINARY).with_flags(&["--partitions", "6"]));
    let front = installation.serve(&["--roles", "ingest,query"]);
    let processor = || installation.serve(&busy(&["--roles", "processor"]));
    let mut first = processor();
    let load = Load::start(SITE, &[&front]);
    load.wait_for_more(200);

    let second = processor();
    wait_to_own(&second);
    first.process.signal("STOP").unwrap();
    wait_for("a takeover", || (second.metric("heatlog_partitions_owned") == 6.0).then_some(()));
    load.wait_for_more(200);
    let claims = second.metric("heatlog_claims_total");
    first.process.signal("CONT").unwrap();
    wait_for("the first to join again", || (second.metric("heatlog_partitions_owned") < 6.0).then_some(()));
    load.wait_for_more(400);

    assert!(first.terminate().success());
    wait_for("the second to claim them back", || (second.metric("heatlog_claims_total") > claims).then_some(()));
    load.wait_for_more(100);
    load.finish().unwrap().confirm(&front).unwrap();
}

#[test]
fn stopped_processing_shows_while_ingest_stays_up() {
    let installation = with_site(Installation::cluster(BINARY));
    let front = installation.serve(&["--roles", "ingest,query"]);
    let mut processor = installation.serve(&busy(&["--roles", "processor"]));
    send_views(&front, 0..20);
    front.wait_for_totals(SITE, 20, 20);
    processor.kill();
    send_views(&front, 20..50);

    let status = front.get_json(&format!("/api/v1/sites/{SITE}/status"));
    assert!(status["partial"] == true && !status["problems"].as_array().unwrap().is_empty(), "{status}");
    let meta = &front.get_json(&format!("/api/v1/sites/{SITE}/summary"))["meta"];
    assert!(meta["partial"] == true && meta["age_seconds"].is_u64(), "{meta}");
    wait_for("the metrics that alerts use", || {
        let is_behind = front.metric("heatlog_lag_records") >= 30.0 && front.metric("heatlog_lag_seconds") > 0.0;
        (is_behind && front.metric(r#"heatlog_partitions{state="absent"}"#) == 4.0).then_some(())
    });
    processor.restart();
    front.wait_for_totals(SITE, 50, 50);
}
