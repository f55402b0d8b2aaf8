//! Real processes under real faults. Each test ends by comparing the answers with what was acknowledged.

mod crashes;
mod dead_letters;
mod disks;
mod exits;
mod outages;
mod owners;
mod topics;

use heatlog_testkit::{Installation, Server, beacon, wait_for};
use serde_json::Value;

const BINARY: &str = env!("CARGO_BIN_EXE_heatlog");
const SITE: &str = "shop.example";

/// Flushes come often, so that a fault is likely to meet one. The session is the shortest that Kafka allows.
const BUSY: [&str; 4] = ["--flush-interval", "200ms", "--kafka-setting", "session.timeout.ms=6000"];

fn with_site(installation: Installation) -> Installation {
    installation.run(&["site", "add", SITE]);
    installation
}

fn busy<'a>(more: &[&'a str]) -> Vec<&'a str> {
    [&BUSY[..], more].concat()
}

/// Sends these views one by one, each with one click, to pages that cover every partition.
fn send_views(server: &Server, views: std::ops::Range<u64>) {
    views.for_each(|view| server.accept(&beacon(SITE, &format!("/{}", view % 20), &view.to_string(), 1)));
}

fn partitions(installation: &Installation) -> Vec<Value> {
    let status: Value = serde_json::from_str(&installation.run(&["status", "--json"])).unwrap();
    status["generations"][0]["partitions"].as_array().unwrap().clone()
}

fn wait_for_flush(installation: &Installation) {
    let is_flushed = |partition: &Value| partition["flushed"] == partition["end"];
    wait_for("everything to be flushed", || partitions(installation).iter().all(is_flushed).then_some(()));
}

/// Waits for the stop to show everywhere that an operator looks, with this cause.
#[track_caller]
fn expect_loud_stop(installation: &Installation, server: &Server, cause: &str) {
    let names_cause = |partition: &Value| partition["cause"].as_str().is_some_and(|text| text.contains(cause));
    wait_for("the status to name the cause", || partitions(installation).iter().any(names_cause).then_some(()));
    wait_for("the log to name the cause", || server.output().contains(cause).then_some(()));
    wait_for("the server not to be ready", || (server.get("/readyz").status() == 503).then_some(()));
    wait_for("the metric", || (server.metric(r#"heatlog_partitions{state="halted"}"#) > 0.0).then_some(()));
    assert_eq!(server.get_json(&format!("/api/v1/sites/{SITE}/summary"))["meta"]["partial"], true);
}

/// The beacon must be refused in the way that makes a tracker try again.
#[track_caller]
fn expect_unavailable(server: &Server, beacon: &Value) {
    let response = server.post_beacon(beacon);
    assert_eq!(response.status(), 503);
    assert!(response.headers().contains_key("retry-after"));
}
