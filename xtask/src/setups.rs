//! `cargo xtask setup`: heatlog under load on the set-ups that are too slow to build for every test run.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use heatlog_testkit::install::required;
use heatlog_testkit::{
    Brokers, BrokersOptions, Installation, Load, Mongo, free_port, kafka, mongo_database, run_command,
};
use mongodb::bson::doc;
use tempfile::TempDir;

use crate::services;
use crate::shell::{cargo, debug_binary, root, show};

const SITE: &str = "shop.example";

#[derive(Clone, Copy, clap::Subcommand)]
pub enum Setup {
    /// Through mongos, with two shards
    Sharded,
    /// Through a broker that asks for TLS and SCRAM. This builds heatlog with that feature, in target/tls
    Tls,
}

pub fn run(setup: Setup) -> Result<()> {
    let folder = TempDir::with_prefix("heatlog-setup-")?;
    services::around(|| match setup {
        Setup::Sharded => sharded(folder.path()),
        Setup::Tls => tls(folder.path()),
    })
}

fn count_through_a_crash(installation: &Installation) -> Result<()> {
    installation.run(&["site", "add", SITE]);
    let mut server = installation.serve_at_fixed_port(&["--flush-interval", "500ms"]);
    let load = Load::start(SITE, &[&server]);
    load.wait_for_more(2000);
    server.restart();
    load.wait_for_more(2000);
    let ledger = load.finish()?;
    ledger.confirm(&server)?;
    installation.run(&["replay"]);
    ledger.confirm(&server)?;
    installation.run(&["verify"]);
    println!("{} beacons acknowledged, through a crash and a replay: 0 lost, 0 doubled", ledger.beacons);
    Ok(())
}

fn sharded(folder: &Path) -> Result<()> {
    let binary = debug_binary()?;
    let mongo = Mongo::sharded(folder)?;
    let database = mongo.database("sharded");
    count_through_a_crash(&Installation::on(binary, &kafka(), &database))?;

    let statistics = run_command(&database, doc! { "collStats": "indexes" })?;
    let shards = statistics.get_document("shards")?.values();
    let counts: Vec<i32> = shards.filter_map(|shard| shard.as_document()?.get_i32("count").ok()).collect();
    println!("Documents on each shard: {counts:?}");
    ensure!(counts.len() == 2 && counts[0].min(counts[1]) * 2 > counts[0].max(counts[1]), "they are not spread evenly");

    let found = run_command(&database, doc! { "find": "indexes", "limit": 1 })?;
    let first = found.get_document("cursor")?.get_array("firstBatch")?.first().and_then(|first| first.as_document());
    let page = first.and_then(|first| first.get("page")).context("a document has no shard key")?;
    let plan =
        run_command(&database, doc! { "explain": { "find": "indexes", "filter": { "page": { "$in": [page] } } } })?;
    let stage = plan.get_document("queryPlanner")?.get_document("winningPlan")?.get_str("stage")?;
    ensure!(stage == "SINGLE_SHARD", "a page's documents are read with {stage}");
    Ok(())
}

fn tls(folder: &Path) -> Result<()> {
    let target = root().join("target/tls");
    show(
        cargo().args(["build", "--locked", "--package", "heatlog", "--features", "tls", "--target-dir"]).arg(&target),
    )?;
    let [own, stranger] = ["broker", "stranger"].map(|name| certificate(folder, name));
    let (own, stranger, port) = (own?, stranger?, free_port());
    let keystore = folder.join("keystore.pem");
    fs::write(&keystore, [fs::read(folder.join("broker.key"))?, fs::read(&own)?].concat())?;
    let options = BrokersOptions {
        extra_listener: Some(format!("SASL_SSL://127.0.0.1:{port}")),
        properties: format!(
            "sasl.enabled.mechanisms=SCRAM-SHA-512
listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
ssl.keystore.type=PEM
ssl.keystore.location={}",
            keystore.display()
        ),
        format_arguments: vec![
            "--add-scram".to_owned(),
            "SCRAM-SHA-512=[name=heatlog,password=right-horse]".to_owned(),
        ],
        ..BrokersOptions::default()
    };
    let _brokers = Brokers::start(folder, &options)?;
    let installation = |host: &str, authority: &str, password: &str| {
        let settings = format!(
            "security.protocol=SASL_SSL\nsasl.mechanism=SCRAM-SHA-512\nsasl.username=heatlog\n\
             sasl.password={password}\nssl.ca.location={authority}"
        );
        Installation::on(target.join("debug/heatlog"), &format!("{host}:{port}"), &mongo_database())
            .with_flags(&["--kafka-setting", &settings])
    };

    count_through_a_crash(&installation("127.0.0.1", &own, "right-horse"))?;
    let mistakes = [
        ("a wrong password", installation("127.0.0.1", &own, "wrong-horse"), "uthentication"),
        ("another authority", installation("127.0.0.1", &stranger, "right-horse"), "certificate verify failed"),
        ("another host name", installation("localhost", &own, "right-horse"), "certificate verify failed"),
    ];
    for (mistake, installation, cause) in mistakes {
        let refusal = installation.refused(&["status"]);
        ensure!(refusal.contains(cause) && !refusal.contains("horse"), "{mistake} gave: {refusal}");
        println!("With {mistake}: {}", refusal.lines().last().unwrap_or_default());
    }
    Ok(())
}

/// Makes a key and a self-signed certificate for 127.0.0.1, and returns the certificate's path.
fn certificate(folder: &Path, name: &str) -> Result<String> {
    let mut openssl = Command::new(required("openssl", "openssl")?);
    openssl.current_dir(folder).args(["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "1"]);
    openssl.args(["-subj", &format!("/CN={name}"), "-addext", "subjectAltName=IP:127.0.0.1"]);
    heatlog_testkit::run(openssl.args(["-keyout", &format!("{name}.key"), "-out", &format!("{name}.crt")]))?;
    Ok(folder.join(format!("{name}.crt")).display().to_string())
}
