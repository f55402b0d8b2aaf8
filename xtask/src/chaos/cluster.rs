//! The cluster under test: 3 brokers, a replica set of 3, 2 servers that ingest and answer, and 3 processors.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use heatlog_testkit::{
    Brokers, BrokersOptions, Installation, Mongo, PATIENCE, Server, Topic, http, run_command, wait_up_to,
};
use mongodb::bson::doc;
use serde_json::Value;
use tempfile::TempDir;

use crate::shell::root;

pub const SITE: &str = "shop.example";
/// The shortest that Kafka allows.
pub const SESSION_SECONDS: u64 = 6;
const RECOVERY_LINE: &str = "finished a half-done flush";

/// The fields are dropped in order: processes first, then their folders.
pub struct Cluster {
    pub fronts: Vec<Server>,
    pub processors: Vec<Server>,
    pub brokers: Brokers,
    pub mongo: Mongo,
    pub topic: Topic,
    pub installation: Installation,
    _folder: TempDir,
}

impl Cluster {
    pub fn start(binary: &Path) -> Result<Cluster> {
        let folder = TempDir::with_prefix("heatlog-chaos-")?;
        // A restart must run the same build, whatever is compiled meanwhile.
        let own_binary = folder.path().join("heatlog");
        fs::copy(binary, &own_binary)?;
        let brokers = Brokers::start(folder.path(), &BrokersOptions { extra_brokers: 2, ..BrokersOptions::default() })?;
        let mongo = Mongo::replica_set(folder.path(), 3)?;
        let installation = Installation::on(own_binary, &brokers.addresses(), &mongo.database("chaos"));
        installation.run(&["site", "add", SITE]);
        let session = format!("session.timeout.ms={}", SESSION_SECONDS * 1000);
        let processor = ["--roles", "processor", "--flush-interval", "1s", "--kafka-setting", &session];
        let fronts = (0..2).map(|_| installation.serve_at_fixed_port(&["--roles", "ingest,query"])).collect();
        let processors = (0..3).map(|_| installation.serve_at_fixed_port(&processor)).collect();
        let topic = Topic::new(&brokers.addresses(), &installation.topic);
        ensure!(topic.replicas()?.iter().all(|&(replicas, _)| replicas == 3), "the topic does not have 3 replicas");
        Ok(Cluster { fronts, processors, brokers, mongo, topic, installation, _folder: folder })
    }

    /// Does what a supervisor would, for a server that could not start during an outage. No other exit is expected.
    pub fn revive(&mut self) -> Result<()> {
        for server in self.fronts.iter_mut().chain(&mut self.processors) {
            wait_up_to(PATIENCE, "a server to listen", || {
                if let Some(status) = server.process.exit_status() {
                    let output = server.output();
                    let last_line = output.lines().last().unwrap_or_default();
                    ensure!(last_line.contains("is unavailable"), "a server ended with {status}: {last_line}");
                    server.process.restart()?;
                }
                Ok(http().get(format!("{}/healthz", server.url)).send().ok())
            })?;
        }
        Ok(())
    }

    /// Kafka promises nothing once two of three brokers are behind.
    pub fn wait_for_replicas(&self) -> Result<()> {
        wait_up_to(PATIENCE, "every replica to be in sync", || {
            Ok(self.topic.replicas()?.iter().all(|(replicas, in_sync)| replicas == in_sync).then_some(()))
        })
    }

    /// The replica set's member that takes writes.
    pub fn primary(&self) -> Result<usize> {
        let is_primary = |&member: &usize| {
            let hello = run_command(&self.mongo.member_uri(member), doc! { "hello": 1 });
            hello.is_ok_and(|hello| matches!(hello.get_bool("isWritablePrimary"), Ok(true)))
        };
        wait_up_to(PATIENCE, "a primary", || Ok((0..self.mongo.ports.len()).find(is_primary)))
    }

    /// The site's views, if an answer can be had just now.
    pub fn views(&self) -> Option<u64> {
        self.fronts[0].get(&format!("/api/v1/sites/{SITE}/summary")).json::<Value>().ok()?["views"].as_u64()
    }

    /// Counted in the logs, which outlast restarts.
    pub fn recoveries(&self) -> usize {
        self.processors.iter().map(|processor| processor.output().matches(RECOVERY_LINE).count()).sum()
    }

    pub fn partitions_in_use(&self) -> Result<usize> {
        let status: Value = serde_json::from_str(&self.installation.run(&["status", "--json"]))?;
        let partitions = status["generations"][0]["partitions"].as_array().context("the status has no partitions")?;
        Ok(partitions.iter().filter(|partition| partition["end"] != 0).count())
    }

    pub fn keep_logs(&self) -> Result<()> {
        let folder = root().join("target/chaos");
        fs::create_dir_all(&folder)?;
        for (number, server) in self.fronts.iter().chain(&self.processors).enumerate() {
            fs::write(folder.join(format!("server-{number}.log")), server.output())?;
        }
        eprintln!("The servers' logs are in {}", folder.display());
        Ok(())
    }
}
