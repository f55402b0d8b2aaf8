//! Import, undo and export, through the journal and the fold of both back ends.

use std::fmt::Write;
use std::time::Duration;

use heatlog_testkit::{Installation, Server, beacon, wait_for};
use serde_json::{Value, json};

const BINARY: &str = env!("CARGO_BIN_EXE_heatlog");
const SITE: &str = "shop.example";
const HEADER: &str = "time,url,type,x,y,viewport_width,viewport_height,view,element\n";
const ALWAYS: &str = "from=2024-01-01&to=2024-12-31";

fn with_site(installation: Installation) -> Installation {
    installation.run(&["site", "add", SITE, "--timezone", "Asia/Tokyo"]);
    installation
}

fn write_file(installation: &Installation, name: &str, text: &str) -> String {
    let path = installation.scratch().join(name);
    std::fs::write(&path, text).unwrap();
    path.display().to_string()
}

/// Asks once: an import has returned only when its rows can be queried.
fn totals(server: &Server, range: &str) -> [u64; 3] {
    let summary = server.get_json(&format!("/api/v1/sites/{SITE}/summary?{range}"));
    ["views", "clicks", "rage"].map(|total| summary[total].as_u64().unwrap())
}

fn an_import_counts_once_and_can_be_undone(installation: Installation) {
    let installation = with_site(installation);
    let rows = "2024-03-01 23:59:59,/pricing?email=jane@mail.example,view,,,1440,900,a,
2024-03-01T15:00:00Z,/pricing,click,9,9,390,800,b,
2024-03-02 00:00:01.0,/pricing,click,702,1260,1440,900,a,#buy
2024-03-02 00:00:01.2,/pricing,click,702,1260,1440,900,a,#buy
2024-03-02 00:00:01.4,/pricing,click,702,1260,1440,900,a,#buy
";
    let good = write_file(&installation, "good.csv", &format!("{HEADER}{rows}"));
    let bad = write_file(&installation, "bad.csv", &format!("{HEADER}{rows}01/02/2024,/,view,,,1440,900,c,\n"));
    let refusal = installation.refused(&["import", &good, &bad, "--site", SITE]);
    assert!(refusal.contains("bad.csv: line 7: time \"01/02/2024\""), "{refusal}");
    assert_eq!(installation.run(&["import", "--list", "--site", SITE]), "");

    let import = ["import", &good, "--site", SITE];
    assert!(installation.run(&import).contains("imported 2 views and 4 clicks from 5 rows"));
    let server = installation.serve(&[]);
    server.accept(&beacon(SITE, "/live", "v", 2));
    assert!(installation.run(&import).contains("already imported"));
    assert!(installation.refused(&[&import[..], &["--file-timezone", "UTC"]].concat()).contains("--undo"));
    assert_eq!(totals(&server, "from=2024-03-01&to=2024-03-01"), [1, 3, 3]);
    assert_eq!(totals(&server, ALWAYS), [2, 4, 3]);
    assert!(!installation.run(&["export", "--site", SITE]).contains("jane"));

    installation.run(&[&import[..], &["--undo"]].concat());
    assert_eq!(totals(&server, ALWAYS), [0, 0, 0]);
    assert_eq!(installation.run(&["export", "--site", SITE, "--to", "2024-12-31"]), "");
    installation.run(&import);
    assert_eq!(totals(&server, ALWAYS), [2, 4, 3]);
    server.wait_for_totals(SITE, 1, 2);
    let list = installation.run(&["import", "--list", "--site", SITE]);
    assert_eq!(
        list.lines().map(|line| line.split_whitespace().nth(2).unwrap()).collect::<Vec<_>>(),
        ["undone", "complete"]
    );
}

#[test]
fn an_import_counts_once_and_can_be_undone_embedded() {
    an_import_counts_once_and_can_be_undone(Installation::embedded(BINARY));
}

#[test]
fn an_import_counts_once_and_can_be_undone_on_a_cluster() {
    an_import_counts_once_and_can_be_undone(Installation::cluster(BINARY));
}

fn a_killed_import_is_finished_by_two_at_once(installation: Installation) {
    const VIEWS: u64 = 30_000;
    let installation = with_site(installation);
    let mut rows = HEADER.to_owned();
    for (kind, view) in ["view", "click"].into_iter().flat_map(|kind| (0..VIEWS).map(move |view| (kind, view))) {
        writeln!(rows, "{},/{},{kind},5,5,1440,900,{view},", 1_710_000_000 + view, view % 20).unwrap();
    }
    let file = write_file(&installation, "many.csv", &rows);
    let import = || installation.spawn(installation.command(&["import", &file, "--site", SITE]));
    let list = || installation.run(&["import", "--list", "--site", SITE]);
    let server = installation.serve(&[]);

    // It runs only in short slices, so it cannot finish between two looks.
    let mut first = import();
    wait_for("a part of the import", || {
        first.signal("CONT").unwrap();
        std::thread::sleep(Duration::from_millis(100));
        first.signal("STOP").unwrap();
        (totals(&server, ALWAYS)[0] > 0).then_some(())
    });
    first.kill();
    assert!(list().contains("unfinished"), "{}", list());

    let outputs = [import(), import()].map(|mut process| {
        assert!(process.wait_for_exit().unwrap().success(), "{}", process.output());
        process.output()
    });
    assert_eq!(outputs.iter().filter(|output| output.contains("already imported")).count(), 1, "{outputs:?}");
    assert_eq!(totals(&server, ALWAYS), [VIEWS, VIEWS, 0]);
}

#[test]
fn a_killed_import_is_finished_by_two_at_once_embedded() {
    a_killed_import_is_finished_by_two_at_once(Installation::embedded(BINARY));
}

#[test]
fn a_killed_import_is_finished_by_two_at_once_on_a_cluster() {
    a_killed_import_is_finished_by_two_at_once(Installation::cluster(BINARY));
}

#[test]
fn importing_an_export_gives_equal_answers() {
    let (original, copy) = (with_site(Installation::cluster(BINARY)), with_site(Installation::embedded(BINARY)));
    let server = original.serve(&[]);
    let mut random = fastrand::Rng::with_seed(6);
    for view in 0..30 {
        let (width, variant, source) =
            ([390, 1280, 1440][view % 3], ["A", "B"][view % 2], ["paid", "search"][view / 15]);
        for seq in 0..3 {
            let mut click = |t: u32| {
                json!({"t": t * 200, "x": random.u32(100..140), "y": random.u32(500..540), "el": random.choice(["#a", "#b", ""]),
                       "at": [random.f64(), random.f64()], "react": random.choice([-1, 20, 1500]), "error": random.choice([None, Some(9)])})
            };
            let mut sent = beacon(SITE, "/pricing", &view.to_string(), 0);
            let changes = json!({"seq": seq, "viewport": [width, 800], "depth": 800 + seq * view * 40, "variant": variant, "source": source,
                                 "clicks": (0..4).map(&mut click).collect::<Vec<_>>(), "rests": [{"x": 9, "y": view}], "attention": [[0, 800, 700]]});
            sent.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
            server.accept(&json!([sent, sent]));
        }
    }
    server.wait_for_totals(SITE, 30, 360);

    let export = original.run(&["export", "--site", SITE]);
    assert_eq!(export.lines().count(), 90);
    copy.run(&["import", &write_file(&copy, "export.jsonl", &export), "--site", SITE]);
    let other = copy.serve(&[]);
    for route in [
        "summary?",
        "clicks?kind=click",
        "clicks?kind=rage",
        "clicks?kind=dead",
        "clicks?kind=move",
        "elements?grid=click",
        "scroll?",
        "attention?",
    ] {
        let answer = |server: &Server| {
            let mut answer = server.get_json(&format!("/api/v1/sites/{SITE}/{route}&url=/pricing&width=1440"));
            answer["meta"] = Value::Null;
            answer
        };
        assert_eq!(answer(&other), answer(&server), "{route}");
    }
}
