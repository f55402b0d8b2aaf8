//! Replay, verify, the archive and backups with the real binary, and the stored formats that must stay readable.

mod copies;
mod formats;
mod replay;

use std::collections::BTreeMap;
use std::fs;

use heatlog_testkit::{Installation, Server};
use serde_json::Value;

const BINARY: &str = env!("CARGO_BIN_EXE_heatlog");
/// Takes the live traffic.
const LIVE_SITE: &str = "shop.example";
/// Has imported history, from 2024-02-20 on.
const OLD_SITE: &str = "old.example";
const OLD_DAYS: &str = "from=2024-02-01&to=2024-04-30";

fn click_time(click: i64, clicks: i64) -> jiff::Timestamp {
    jiff::Timestamp::from_second(1_708_387_200 + click * 50 * 86_400 / clicks).unwrap()
}

/// Adds both sites, and imports this many clicks over 50 days and 10,000 pages.
fn with_history(installation: Installation, clicks: i64) -> Installation {
    let row = |click| {
        let (time, page) = (click_time(click, clicks), click % 10_000);
        format!("{time},https://{OLD_SITE}/{page},{},{},1440,900\n", click % 1400, click % 3000)
    };
    let file = installation.scratch().join("history.csv");
    fs::write(
        &file,
        "time,url,x,y,viewport_width,viewport_height\n".to_owned() + &(0..clicks).map(row).collect::<String>(),
    )
    .unwrap();
    installation.run(&["site", "add", LIVE_SITE]);
    installation.run(&["site", "add", OLD_SITE]);
    installation.run(&["import", file.to_str().unwrap(), "--site", OLD_SITE]);
    installation
}

/// The imported clicks must be served on their days in this zone.
#[track_caller]
fn expect_history(server: &Server, clicks: i64, zone: &str) {
    let mut expected = BTreeMap::<String, u64>::new();
    (0..clicks).for_each(|click| {
        *expected.entry(click_time(click, clicks).in_tz(zone).unwrap().date().to_string()).or_default() += 1
    });
    let summary = server.get_json(&format!("/api/v1/sites/{OLD_SITE}/summary?{OLD_DAYS}"));
    let day = |row: &Value| (row["day"].as_str().unwrap().to_owned(), row["clicks"].as_u64().unwrap());
    let served: BTreeMap<String, u64> =
        summary["by_day"].as_array().unwrap().iter().map(day).filter(|day| day.1 > 0).collect();
    assert_eq!(served, expected);
}

fn json_of(installation: &Installation, arguments: &[&str]) -> Value {
    serde_json::from_str(&installation.run(&[arguments, &["--json"]].concat())).unwrap()
}
