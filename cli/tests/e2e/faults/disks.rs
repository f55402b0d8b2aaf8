//! What can happen to the embedded back end's folder.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use heatlog_testkit::{Installation, beacon, run};

use super::*;

fn live_log(installation: &Installation) -> PathBuf {
    installation.data().join("journal/live/0000000001.avro")
}

#[test]
fn a_torn_tail_is_cut_off() {
    let installation = with_site(Installation::embedded(BINARY));
    let mut server = installation.serve(&[]);
    send_views(&server, 0..20);
    server.kill();
    let mut log = fs::read(live_log(&installation)).unwrap();
    log.extend_from_within(log.len() - 150..log.len() - 40);
    fs::write(live_log(&installation), log).unwrap();

    server.restart();
    assert!(server.output().contains("torn tail"));
    send_views(&server, 20..30);
    server.wait_for_totals(SITE, 30, 30);
}

/// Sends 50 views, lets `then` act, kills the server and flips a bit in the block of the twentieth view.
fn corrupt_one_view(installation: &Installation, arguments: &[&str], then: impl FnOnce()) {
    let mut server = installation.serve(arguments);
    send_views(&server, 0..20);
    let end_of_block = fs::metadata(live_log(installation)).unwrap().len() as usize;
    send_views(&server, 20..50);
    then();
    server.kill();
    let mut log = fs::read(live_log(installation)).unwrap();
    log[end_of_block - 50] ^= 1;
    fs::write(live_log(installation), log).unwrap();
}

#[test]
fn a_corrupt_block_is_named_and_costs_only_its_own_records() {
    let installation = with_site(Installation::embedded(BINARY));
    corrupt_one_view(&installation, &["--flush-interval", "1h"], || ());
    let server = installation.serve_unready(&[]);
    expect_loud_stop(&installation, &server, "0000000001.avro: corrupt at byte");
    assert!(installation.run(&["resume"]).contains("1 records are skipped"));
    send_views(&server, 50..70);
    server.wait_for_totals(SITE, 69, 69);
}

/// Recovery reads the last minutes again only to recognise repeats, so it can do without some of them.
#[test]
fn a_corrupt_block_that_is_already_flushed_costs_nothing() {
    let installation = with_site(Installation::embedded(BINARY));
    corrupt_one_view(&installation, &BUSY, || wait_for_flush(&installation));
    let server = installation.serve(&[]);
    send_views(&server, 40..70);
    server.wait_for_totals(SITE, 70, 70);
    assert!(server.output().contains("corrupt at byte"));
    assert!(installation.refused(&["verify"]).contains("corrupt at byte"));
}

/// A limit on the size of files fails writes as a full disk does, and needs no rights to set and lift.
#[test]
fn a_full_disk_gives_503_and_then_passes() {
    let installation = with_site(Installation::embedded(BINARY));
    let serve = installation.command(&["serve", "--listen", "127.0.0.1:0", "--flush-interval", "200ms"]);
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"trap '' XFSZ; exec "$@""#, "sh"]).arg(serve.get_program()).args(serve.get_args());
    let server = installation.serve_with(shell);
    let limit_files = |bytes: &str| {
        run(Command::new("prlimit").args(["--pid", &server.process.id().to_string(), &format!("--fsize={bytes}:")]))
    };
    send_views(&server, 0..20);
    let length = fs::metadata(live_log(&installation)).unwrap().len();

    limit_files(&(length + 100).to_string()).unwrap();
    for _ in 0..3 {
        expect_unavailable(&server, &beacon(SITE, "/0", "20", 1));
    }
    assert_eq!(fs::metadata(live_log(&installation)).unwrap().len(), length);
    server.wait_for_totals(SITE, 20, 20);

    limit_files("unlimited").unwrap();
    send_views(&server, 20..40);
    server.wait_for_totals(SITE, 40, 40);
    wait_for_flush(&installation);
    server.wait_for_totals(SITE, 40, 40);
}

#[test]
fn a_second_server_is_refused_and_disturbs_nothing() {
    let installation = with_site(Installation::embedded(BINARY));
    let server = installation.serve(&[]);
    send_views(&server, 0..10);
    let refusal = installation.refused(&["serve", "--listen", "127.0.0.1:0"]);
    assert!(refusal.contains("another heatlog process is using"), "{refusal}");
    send_views(&server, 10..20);
    server.wait_for_totals(SITE, 20, 20);
}
