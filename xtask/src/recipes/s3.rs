//! The archive and a backup on a real S3 server, which listens on loopback only and reports to nobody.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use heatlog_testkit::{Installation, PATIENCE, Process, Topic, free_port, install, kafka, wait_up_to};
use serde_json::json;

use super::{SITE, send_traffic};

const KEY: &str = "heatlog-test";
const SECRET: &str = "only-for-this-test";
const ARCHIVE: [&str; 2] = ["--archive", "s3://history/archive"];

pub fn run(installation: Installation, binary: &Path) -> Result<()> {
    let port = free_port();
    let mut seaweed = start_seaweed(installation.scratch(), port)?;
    let with_s3 = |installation: &Installation, arguments: &[&str]| {
        let mut command = installation.command(&[arguments, &ARCHIVE].concat());
        // With these given, the client asks nobody else for credentials.
        command.env_clear().envs([
            ("AWS_ACCESS_KEY_ID", KEY),
            ("AWS_SECRET_ACCESS_KEY", SECRET),
            ("AWS_ALLOW_HTTP", "true"),
        ]);
        command.env("AWS_ENDPOINT", format!("http://127.0.0.1:{port}"));
        command
    };
    let run = |arguments: &[&str]| heatlog_testkit::run(&mut with_s3(&installation, arguments));
    let mut server = installation.serve(&[]);
    let ledger = send_traffic(&server)?;
    server.terminate();

    wait_up_to(PATIENCE, "the S3 server to take a backup", || Ok(run(&["backup", "s3://history/first"]).ok()))?;
    let racing: Vec<_> = (0..3).map(|_| installation.spawn(with_s3(&installation, &["archive"]))).collect();
    for mut archiver in racing {
        ensure!(archiver.wait_for_exit()?.success(), "{}", archiver.output());
    }
    Topic::new(&kafka(), &installation.topic).expire()?;
    let replayed = run(&["replay"])?;
    ensure!(replayed == "Generation 2 is served.\n", "the replay did not read everything: {replayed}");
    print!("With Kafka empty: {}", run(&["verify"])?);
    ledger.confirm(&installation.serve(&[]))?;

    run(&["backup", "s3://history/second"])?;
    let embedded = Installation::embedded(binary);
    print!("{}", heatlog_testkit::run(&mut with_s3(&embedded, &["restore", "s3://history/second"]))?);
    ledger.confirm(&embedded.serve(&[]))?;

    seaweed.kill();
    let without_s3 = installation.serve_with(with_s3(&installation, &["serve", "--listen", "127.0.0.1:0"]));
    without_s3.accept(&heatlog_testkit::beacon(SITE, "/page/0", "without S3", 0));
    wait_up_to(PATIENCE, "the new view", || Ok((ledger.difference(&without_s3)?.doubled == 1).then_some(())))?;
    println!("{} beacons: 0 lost, 0 doubled. With S3 away, a server still starts and counts", ledger.beacons);
    Ok(())
}

fn start_seaweed(folder: &Path, port: u16) -> Result<Process> {
    let identity = json!({"name": KEY, "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]});
    fs::write(folder.join("s3.json"), json!({"identities": [identity]}).to_string())?;
    let mut weed = Command::new(install::conda("seaweedfs-4.18", &["seaweedfs=4.18"])?.join("weed"));
    weed.current_dir(folder).args([
        "-logtostderr",
        "server",
        "-dir=.",
        "-ip=127.0.0.1",
        "-ip.bind=127.0.0.1",
        "-master.telemetry=false",
    ]);
    weed.args(["-master.volumeSizeLimitMB=64", "-volume.max=32", "-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"]);
    weed.args(["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock", &format!("-s3.port={port}")]);
    for listener in [
        "master.port",
        "master.port.grpc",
        "volume.port",
        "volume.port.grpc",
        "filer.port",
        "filer.port.grpc",
        "s3.port.grpc",
    ] {
        weed.arg(format!("-{listener}={}", free_port()));
    }
    let mut process = Process::spawn(weed, &folder.join("seaweed.log"))?;
    process.wait_for_port(port)?;
    Ok(process)
}
