//! Traffic that is built to blow up the indexes stays within the memory budget, with exact totals.
//!
//! `HEATLOG_TEST_BOUNDS` sets how many distinct URLs, selectors and cells are sent. For a million, also give a release
//! build in `HEATLOG_BIN`.

use heatlog_testkit::{Installation, Server, beacon};
use serde_json::{Value, json};

const SITE: &str = "shop.example";
const SENDERS: usize = 8;
/// What `serve` may use at full load.
const MOST_RESIDENT_MB: u64 = 256;

fn send(server: &Server, arrays: usize, array: impl Fn(usize) -> Value + Sync) {
    std::thread::scope(|scope| {
        for sender in 0..SENDERS {
            let array = &array;
            scope.spawn(move || (sender..arrays).step_by(SENDERS).for_each(|number| server.accept(&array(number))));
        }
    });
}

fn with_clicks(path: &str, number: usize, click: impl Fn(usize) -> Value) -> Value {
    let mut beacon = beacon(SITE, path, &number.to_string(), 0);
    beacon["clicks"] = (number * 200..(number + 1) * 200).map(click).collect();
    beacon
}

fn peak_megabytes(process: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    std::thread::sleep(std::time::Duration::from_millis(10));
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB"))?;
    Some(kilobytes.parse::<u64>().unwrap() >> 10)
}

fn stays_within_bounds(installation: fn(String) -> Installation) {
    let count: usize = std::env::var("HEATLOG_TEST_BOUNDS").map_or(10_000, |count| count.parse().unwrap());
    let installation = installation(std::env::var("HEATLOG_BIN").unwrap_or(env!("CARGO_BIN_EXE_heatlog").to_owned()));
    installation.run(&["site", "add", SITE]);
    // The budget shrinks with the traffic, so that a small run also flushes for want of memory.
    let default = heatlog_processor::ProcessorOptions::default().memory >> 20;
    let mut server = installation.serve(&["--memory", &(count * default / 1_000_000).clamp(1, default).to_string()]);

    send(&server, count / 50, |array| {
        (0..50).map(|place| beacon(SITE, &format!("/p/{array}/{place}"), "1", 1)).collect()
    });
    let selector = |number| json!({"t": 0, "x": 9, "y": 9, "el": format!("main>a:{number}"), "again": 0, "first": 1});
    send(&server, count / 200, |number| with_clicks("/selectors", number, selector));
    let cell = |number| json!({"t": 0, "x": number % 180 * 8, "y": number / 180 * 8, "again": 0, "first": 0});
    send(&server, count / 200, |number| with_clicks("/cells", number, cell));

    let (views, clicks) = ((count + count / 100) as u64, 3 * count as u64);
    server.wait_for_totals(SITE, views, clicks);
    assert!(server.metric("heatlog_flushes_total") > 0.0);
    // The last flush counts too, so the peak is read for as long as the process lives.
    let id = server.process.id();
    let before = peak_megabytes(id).unwrap();
    let watcher = std::thread::spawn(move || std::iter::from_fn(|| peak_megabytes(id)).fold(before, u64::max));
    assert!(server.terminate().success());
    let peak = watcher.join().unwrap();
    println!("peak memory: {peak} MB");
    assert!(peak <= MOST_RESIDENT_MB);

    server.restart();
    server.wait_for_totals(SITE, views, clicks);
    let get = |route: &str| server.get_json(&format!("/api/v1/sites/{SITE}/{route}"));
    assert_eq!(get("pages?limit=1")["total"], count + 2);
    for page in ["/selectors", "/cells"] {
        let cells = get(&format!("clicks?url={page}&width=1440"));
        let drawn: u64 = cells["cells"].as_array().unwrap().iter().map(|cell| cell[2].as_u64().unwrap()).sum();
        assert_eq!(drawn, count as u64, "{page}");
    }
}

#[test]
fn embedded() {
    stays_within_bounds(Installation::embedded);
}

#[test]
fn on_kafka_and_mongodb() {
    stays_within_bounds(Installation::cluster);
}
