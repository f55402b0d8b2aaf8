//! Each stored format, as an earlier run wrote it: it gives the right answers, and a newer version of it is refused.
//!
//! The fixtures hold the two CSV files beside them, for a site in Paris. `cargo xtask fixtures` writes them.

use std::fs;
use std::path::{Path, PathBuf};

use heatlog_model::DaySet;
use heatlog_model::index::{BadIndex, Filter, Index, Kind, Layer, PageCell};
use heatlog_testkit::{Installation, kafka, mongo_database, run_command, wait_for};
use mongodb::bson::{Document, doc};
use serde_json::{Value, json};

use super::BINARY;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1").join(name)
}

fn copy_of(name: &str, to: &Path) {
    heatlog_testkit::run(std::process::Command::new("cp").arg("-R").arg(fixture(name)).arg(to)).unwrap();
}

fn embedded() -> Installation {
    let installation = Installation::embedded(BINARY);
    copy_of("embedded", &installation.data());
    installation
}

/// Gives the database's URI too.
fn on_mongodb() -> (Installation, String) {
    let database = mongo_database();
    for (name, documents) in Document::from_reader(fs::File::open(fixture("mongodb.bson")).unwrap()).unwrap() {
        run_command(&database, doc! { "insert": name, "documents": documents }).unwrap();
    }
    (Installation::on(BINARY, &kafka(), &database), database)
}

#[track_caller]
fn expect_answers(installation: &Installation) {
    let server = installation.serve(&[]);
    let ask = |question: &str| {
        let path = format!("/api/v1/sites/shop.example/{question}from=2024-02-28&to=2024-03-01");
        wait_for("a whole answer", || Some(server.get_json(&path)).filter(|answer| answer["meta"]["partial"] == false))
    };
    let column =
        |rows: &Value, name: &str| rows.as_array().unwrap().iter().map(|row| row[name].clone()).collect::<Value>();
    let days = ask("summary?")["by_day"].take();
    assert_eq!([column(&days, "views"), column(&days, "clicks")], [json!([1, 1, 1]), json!([1, 1, 2])]);
    assert_eq!(ask("clicks?url=/pricing&width=1440&")["cells"], json!([[100, 20, 1], [700, 1260, 2]]));
    assert_eq!(column(&ask("elements?url=/pricing&width=1440&")["elements"], "key"), json!(["#buy", "#home"]));
}

fn replace_in(path: &Path, old: &str, new: &str) {
    let text = fs::read_to_string(path).unwrap();
    assert!(text.contains(old));
    fs::write(path, text.replacen(old, new, 1)).unwrap();
}

#[test]
fn a_sqlite_file_and_its_journal() {
    let installation = embedded();
    expect_answers(&installation);
    installation.run(&["replay"]);
    expect_answers(&installation);

    let store = rusqlite::Connection::open(installation.data().join("store.sqlite")).unwrap();
    store.execute("UPDATE grids SET blob = unhex('ff' || hex(substr(blob, 2)))", []).unwrap();
    assert!(installation.refused(&["verify"]).contains("an index has format 255"));
    replace_in(&installation.data().join("journal/journal.json"), r#""format":1"#, r#""format":2"#);
    assert!(installation.refused(&["serve", "--listen", "127.0.0.1:0"]).contains("use a newer heatlog"));
    store.pragma_update(None, "user_version", 2).unwrap();
    assert!(installation.refused(&["site", "list"]).contains("the store has format 2"));
}

#[test]
fn mongodb_documents() {
    let (installation, database) = on_mongodb();
    // Their topic is gone, so every answer comes from the documents.
    installation.run(&["resume"]);
    expect_answers(&installation);
    run_command(&database, doc! { "update": "format", "updates": [{ "q": {}, "u": { "$inc": { "version": 1 } } }] })
        .unwrap();
    assert!(installation.refused(&["site", "list"]).contains("the store has format 2"));
}

#[test]
fn a_backup() {
    let installation = Installation::embedded(BINARY);
    let newer = installation.scratch().join("newer");
    copy_of("backup", &newer);
    replace_in(&newer.join("manifest.json"), r#""format":1"#, r#""format":2"#);
    assert!(installation.refused(&["restore", newer.to_str().unwrap()]).contains("has format 2"));
    installation.run(&["restore", fixture("backup").to_str().unwrap()]);
    expect_answers(&installation);
}

#[test]
fn an_index() {
    let mut blob = fs::read(fixture("index.bin")).unwrap();
    let (index, mut clicks) = (Index::decode(&blob).unwrap(), Vec::new());
    index.scan(Layer::Page(Kind::Click), &Filter::default(), DaySet::ALL, |counter| {
        let PageCell { column, row, .. } = PageCell::from_slot(counter.slot);
        clicks.push((counter.group.day, column, row, counter.count));
    });
    assert_eq!(clicks, [(1, 100 / 8, 20 / 8, 1), (1, 700 / 8, 1260 / 8, 1)]);
    assert_eq!(index.elements().iter().collect::<Vec<_>>(), ["#buy", "#home"]);
    blob[0] += 1;
    assert_eq!(Index::decode(&blob), Err(BadIndex::Newer(blob[0])));
}
