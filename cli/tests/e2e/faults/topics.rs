//! What operators and retention do to the topic.

use heatlog_testkit::{Installation, Topic, kafka};

use super::*;

fn topic_of(installation: &Installation) -> Topic {
    Topic::new(&kafka(), &installation.topic)
}

#[test]
fn a_recreated_topic_stops_loudly_and_resume_keeps_the_history() {
    let installation = with_site(Installation::cluster(BINARY));
    let server = installation.serve(&[]);
    send_views(&server, 0..40);
    server.wait_for_totals(SITE, 40, 40);

    let topic = topic_of(&installation);
    topic.delete().unwrap();
    wait_for("the log to say so", || server.output().contains("is gone").then_some(()));
    // Nothing has been flushed so far.
    wait_for("Kafka to take the partitions away", || (server.metric("heatlog_partitions_owned") == 0.0).then_some(()));
    topic.create(4, &[("retention.ms", "-1")]).unwrap();
    // These pass the old offsets, so that only the topic's id tells the two apart.
    for view in 40..140 {
        let beacon = beacon(SITE, &format!("/{}", view % 20), &view.to_string(), 1);
        wait_for("the new topic to take a beacon", || (server.post_beacon(&beacon).status() == 204).then_some(()));
    }
    expect_loud_stop(&installation, &server, "the journal was replaced");
    wait_for("every partition to stop", || {
        partitions(&installation).iter().all(|p| p["state"] == "halted").then_some(())
    });
    assert_eq!(server.get_json(&format!("/api/v1/sites/{SITE}/summary"))["views"], 40);

    installation.run(&["resume"]);
    server.wait_for_totals(SITE, 140, 140);
}

#[test]
fn retention_past_the_checkpoint_stops_loudly_and_resume_keeps_the_history() {
    let installation = with_site(Installation::cluster(BINARY));
    let front = installation.serve(&["--roles", "ingest"]);
    let mut server = installation.serve(&BUSY);
    send_views(&front, 0..40);
    wait_for_flush(&installation);
    assert!(server.terminate().success());
    send_views(&front, 40..60);
    topic_of(&installation).expire().unwrap();
    send_views(&front, 60..90);

    let server = installation.serve_unready(&[]);
    expect_loud_stop(&installation, &server, "retention passed the checkpoint");
    assert!(installation.run(&["resume"]).contains("records are skipped"));
    server.wait_for_totals(SITE, 70, 70);
}

#[test]
fn a_rewound_group_and_added_partitions_change_no_count() {
    let installation = with_site(Installation::cluster(BINARY));
    let (mut server, topic) = (installation.serve(&[]), topic_of(&installation));
    send_views(&server, 0..40);
    server.wait_for_totals(SITE, 40, 40);
    let group = format!("{}.fold-1", installation.topic);
    wait_for("offsets in the group", || topic.has_offsets(&group).unwrap().then_some(()));
    assert!(server.terminate().success());
    topic.rewind(&group).unwrap();
    server.restart();
    server.wait_for_totals(SITE, 40, 40);

    topic.grow_to(7).unwrap();
    wait_for("the new partitions to be owned", || (server.metric("heatlog_partitions_owned") == 7.0).then_some(()));
    // The first forty are retries, which must still meet their originals.
    send_views(&server, 0..80);
    server.wait_for_totals(SITE, 80, 80);
}

#[test]
fn a_mistyped_topic_loses_and_doubles_nothing() {
    let installation = with_site(Installation::cluster(BINARY));
    let mut server = installation.serve(&[]);
    send_views(&server, 0..20);
    server.wait_for_totals(SITE, 20, 20);
    let mistyped = |name: &str| {
        let right = installation.command(&[name]);
        let word = |word: &std::ffi::OsStr| {
            word.to_string_lossy().replace(&installation.topic, &format!("{}x", installation.topic))
        };
        let output = std::process::Command::new(BINARY).args(right.get_args().map(word)).output().unwrap();
        (output.status.success(), String::from_utf8(output.stderr).unwrap())
    };
    for name in ["replay", "verify", "resume"] {
        let (succeeded, message) = mistyped(name);
        assert!(!succeeded && message.contains("check --topic"), "{name}: {message}");
    }

    // With no processor running, nothing tells a mistyped topic from a replaced one.
    assert!(server.terminate().success());
    assert!(mistyped("resume").0);
    installation.run(&["resume"]);
    server.restart();
    send_views(&server, 20..25);
    server.wait_for_totals(SITE, 25, 25);
}
