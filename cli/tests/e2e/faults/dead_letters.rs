//! Garbage among good records, and the commands that deal with it.

use std::fs;

use heatlog_journal::{FileJournal, Journal, encode_record};
use heatlog_model::{Beacon, Size};
use heatlog_store::now;
use heatlog_testkit::{Installation, SchemaRegistry, Topic, kafka};

use super::*;

fn of_a_misspelt_site() -> Beacon<'static> {
    let (site, url, view) = ("shop.exampel".into(), "https://shop.example/".into(), "stray".into());
    let viewport = Size { width: 1440, height: 900 };
    Beacon { site, url, view, viewport, started: now(), received: now(), ..Beacon::default() }
}

fn letters(installation: &Installation) -> Vec<Value> {
    let lines = installation.run(&["dead-letters", "list", "--json"]);
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Afterwards the site has one view more, also in a replay.
fn correct_the_site(installation: &Installation, mut letter: Value) {
    let file = installation.scratch().join("corrected.jsonl");
    let resubmit = ["dead-letters", "resubmit", file.to_str().unwrap()];
    fs::write(&file, letter.to_string()).unwrap();
    assert!(installation.refused(&resubmit).contains("shop.exampel"));
    letter["beacon"]["site"] = SITE.into();
    fs::write(&file, letter.to_string()).unwrap();
    assert!(installation.run(&resubmit).contains("Resubmitted: 1."));
    assert!(installation.refused(&resubmit).contains("is resubmitted already"));
    installation.run(&["replay"]);
}

#[test]
fn garbage_on_kafka_is_listed_once_and_the_rest_is_counted() {
    let installation = with_site(Installation::cluster(BINARY));
    let mut server = installation.serve(&["--kafka-setting", "session.timeout.ms=6000"]);
    send_views(&server, 0..20);
    let stray = encode_record(&of_a_misspelt_site());
    Topic::new(&kafka(), &installation.topic).produce(&[b"hello".to_vec(), stray[..30].to_vec(), stray]).unwrap();
    send_views(&server, 20..40);
    wait_for("the dead letters", || (letters(&installation).len() == 3).then_some(()));
    server.restart();
    server.wait_for_totals(SITE, 40, 40);

    let listed = letters(&installation);
    let reasons: Vec<_> = listed.iter().map(|letter| letter["reason"].as_str().unwrap()).collect();
    assert_eq!(
        reasons,
        ["it has neither Avro's single-object framing nor Confluent's", "it ends too early", "unknown_site"]
    );
    assert_eq!(listed[0]["record"], "aGVsbG8=");
    correct_the_site(&installation, listed[2].clone());
    server.wait_for_totals(SITE, 41, 40);
    assert_eq!(installation.run(&["dead-letters", "list"]).lines().count(), 2);
}

fn embedded_with_a_stray_beacon() -> (Installation, Server) {
    let installation = with_site(Installation::embedded(BINARY));
    let journal = FileJournal::open(&installation.data().join("journal")).unwrap();
    tokio::runtime::Runtime::new().unwrap().block_on(journal.append(&[of_a_misspelt_site()], 4)).unwrap();
    drop(journal);
    let server = installation.serve(&[]);
    (installation, server)
}

#[test]
fn an_embedded_dead_letter_can_be_corrected_beside_the_server() {
    let (installation, server) = embedded_with_a_stray_beacon();
    correct_the_site(&installation, wait_for("the dead letter", || letters(&installation).pop()));
    server.wait_for_totals(SITE, 1, 0);
    assert_eq!(installation.run(&["dead-letters", "list"]), "There are no dead letters.\n");
}

#[test]
fn a_record_that_a_replay_would_count_takes_no_correction() {
    let (installation, _server) = embedded_with_a_stray_beacon();
    let letter = wait_for("the dead letter", || letters(&installation).pop());
    let file = installation.scratch().join("unchanged.jsonl");
    fs::write(&file, letter.to_string()).unwrap();
    installation.run(&["site", "add", "shop.exampel"]);
    assert!(installation.refused(&["dead-letters", "resubmit", file.to_str().unwrap()]).contains("`heatlog replay`"));
}

#[test]
fn a_registry_outage_dead_letters_nothing() {
    let registry = SchemaRegistry::start();
    let installation = with_site(Installation::cluster(BINARY).with_flags(&["--schema-registry", &registry.url]));
    let mut server = installation.serve(&[]);
    send_views(&server, 0..20);
    assert_eq!(registry.subjects(), [format!("{}-value", installation.topic)]);
    registry.set_down(true);
    send_views(&server, 20..40);
    server.wait_for_totals(SITE, 40, 40);
    assert!(server.terminate().success());
    installation.run(&["verify"]);
    assert_eq!(letters(&installation), Vec::<Value>::new());
}
