//! Kafka Connect copies the changelog into a MongoDB collection, which then follows new traffic and a replay.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result};
use heatlog_testkit::{
    Installation, PATIENCE, Process, Server, free_port, install, kafka, mongo, run_command, wait_up_to,
};
use mongodb::bson::doc;
use serde_json::Value;

use super::{SITE, documented, send_traffic};

pub fn run(installation: &Installation) -> Result<()> {
    let server = installation.serve(&["--changelog", "--flush-interval", "1s"]);
    send_traffic(&server)?;
    let database = heatlog_testkit::mongo_database();
    let _connect = start_connect(installation, &database)?;
    println!("The collection equals the API in {} pages", wait_for_equal(&server, &database)?);

    installation.run(&["site", "set", SITE, "--group", "/page/1*"]);
    installation.run(&["replay"]);
    server.accept(&heatlog_testkit::beacon(SITE, "/page/2", "one more", 3));
    println!("After a replay that groups pages, it equals the API in {} pages", wait_for_equal(&server, &database)?);
    run_command(&database, doc! { "dropDatabase": 1 }).map(drop)
}

fn start_connect(installation: &Installation, database: &str) -> Result<Process> {
    let (folder, plugins) = (installation.scratch(), install::jars("mongo-sink", include_str!("mongo-sink.xml"))?);
    let worker = format!(
        "bootstrap.servers={}\nlisteners=http://127.0.0.1:{}\nplugin.path={}\noffset.storage.file.filename=offsets\n\
         key.converter=org.apache.kafka.connect.json.JsonConverter\n\
         value.converter=org.apache.kafka.connect.json.JsonConverter\n",
        kafka(),
        free_port(),
        plugins.display(),
    );
    let name =
        database.rsplit('/').next().and_then(|last| last.split('?').next()).context("the URI has no database")?;
    // The last of two equal keys holds.
    let here = format!(
        "name={0}-sink\ntopics={0}.changelog\nconnection.uri={1}\ndatabase={name}\n",
        installation.topic,
        mongo()
    );
    fs::write(folder.join("worker.properties"), worker)?;
    fs::write(folder.join("sink.properties"), documented("properties")? + &here)?;

    let mut java = std::process::Command::new(install::required("java", "default-jdk-headless")?);
    java.arg("-cp").arg(install::jars("connect", include_str!("connect.xml"))?.join("*")).current_dir(folder);
    java.args(["-Xmx512m", "org.apache.kafka.connect.cli.ConnectStandalone", "worker.properties", "sink.properties"]);
    Process::spawn(java, &folder.join("connect.log"))
}

/// Gives the number of pages.
fn wait_for_equal(server: &Server, database: &str) -> Result<usize> {
    wait_up_to(PATIENCE * 2, "the collection to equal the API", || {
        let served = by_page(&server.get_json(&format!("/api/v1/sites/{SITE}/pages?limit=1000"))["pages"])?;
        let found = run_command(database, doc! { "find": "page_days", "batchSize": 10_000 })?;
        let exported = by_page(&serde_json::to_value(found.get_document("cursor")?.get_array("firstBatch")?)?)?;
        Ok((exported == served && !served.is_empty()).then_some(served.len()))
    })
}

fn by_page(rows: &Value) -> Result<BTreeMap<String, [u64; 2]>> {
    let mut pages = BTreeMap::<String, [u64; 2]>::new();
    for row in rows.as_array().context("there are no rows")? {
        let sums = pages.entry(row["page"].as_str().context("a row has no page")?.to_owned()).or_default();
        for (sum, name) in sums.iter_mut().zip(["views", "clicks"]) {
            *sum += row[name].as_u64().context("a row lacks a count")?;
        }
    }
    Ok(pages)
}
