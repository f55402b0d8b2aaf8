//! The `heatlog` binary on one back end's storage, driven through its command line as a user drives it.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::ValueEnum;
use heatlog_journal::{FileJournal, Journal, KafkaJournal, KafkaOptions};
use heatlog_testkit::{PATIENCE, Process, Server, free_port, http, run, run_command};
use mongodb::bson::doc;
use serde_json::Value;

use crate::services::Services;
use crate::usage::bytes_in;
use crate::workload::SITE;

/// The topic, and the database.
pub const NAME: &str = "heatlog";
const START_UP_POLL: Duration = Duration::from_millis(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum BackEnd {
    /// Files and SQLite
    Embedded,
    /// Kafka and MongoDB
    Cluster,
}

impl BackEnd {
    pub fn name(self) -> &'static str {
        match self {
            BackEnd::Embedded => "embedded",
            BackEnd::Cluster => "Kafka + MongoDB",
        }
    }
}

pub struct Installation {
    binary: PathBuf,
    pub folder: PathBuf,
    /// Absent when embedded.
    pub services: Option<Services>,
}

impl Installation {
    /// Takes up what the folder holds.
    pub fn open(binary: &Path, back_end: BackEnd, folder: &Path) -> Result<Installation> {
        fs::create_dir_all(folder)?;
        let services = (back_end == BackEnd::Cluster).then(|| Services::start(folder)).transpose()?;
        Ok(Installation { binary: binary.to_owned(), folder: folder.to_owned(), services })
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let storage: Vec<OsString> = match &self.services {
            None => vec!["--data".into(), self.data().into()],
            Some(Services { brokers, mongo }) => {
                vec!["--kafka".into(), brokers.addresses().into(), "--mongo".into(), mongo.database(NAME).into()]
            }
        };
        let mut command = Command::new(&self.binary);
        command.args(arguments).args(storage).env("NO_COLOR", "1");
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        run(&mut self.command(arguments))
    }

    /// Replaces the store by one that has the site and no indexes. The journal stays.
    pub fn reset_store(&self) -> Result<()> {
        match &self.services {
            Some(services) => drop(run_command(&services.mongo.database(NAME), doc! { "dropDatabase": 1 })?),
            None => self.store_files().into_iter().try_for_each(fs::remove_file)?,
        }
        self.run(&["site", "add", SITE]).map(drop)
    }

    /// Starts `heatlog serve`, and returns once it listens, with the instant at which it was started.
    pub fn launch(&self, arguments: &[&str]) -> Result<(Server, Instant)> {
        let token = self.run(&["token", "create"])?.trim().to_owned();
        let (address, log) = (format!("127.0.0.1:{}", free_port()), self.folder.join("serve.log"));
        fs::write(&log, "")?;
        let began = Instant::now();
        let process = Process::spawn(self.command(&[&["serve", "--listen", &address], arguments].concat()), &log)?;
        let mut server = Server { url: format!("http://{address}"), token, process };
        wait_for_success(&mut server, "/healthz")?;
        Ok((server, began))
    }

    /// Starts `heatlog serve`, and returns once it is ready.
    pub fn serve(&self, arguments: &[&str]) -> Result<Server> {
        let (mut server, _) = self.launch(arguments)?;
        wait_for_success(&mut server, "/readyz")?;
        Ok(server)
    }

    /// Fails unless the store holds all of the journal.
    pub fn ensure_flushed(&self) -> Result<()> {
        let status = self.status()?;
        let generations = status["generations"].as_array().into_iter().flatten();
        let served = generations.filter(|generation| generation["served"] == true);
        let partitions: Vec<&Value> = served.filter_map(|served| served["partitions"].as_array()).flatten().collect();
        let is_flushed = |partition: &&Value| partition["end"].is_u64() && partition["flushed"] == partition["end"];
        ensure!(!partitions.is_empty() && partitions.iter().all(is_flushed), "not everything is stored: {status:#}");
        Ok(())
    }

    pub fn status(&self) -> Result<Value> {
        Ok(serde_json::from_str(&self.run(&["status", "--json"])?)?)
    }

    /// The bytes on disk of the store, with the database's own indexes and free pages.
    pub fn store_bytes(&self) -> Result<u64> {
        let Some(Services { mongo, .. }) = &self.services else {
            return self.store_files().iter().map(|file| bytes_in(file)).sum();
        };
        run_command(&mongo.uri, doc! { "fsync": 1 })?;
        let statistics = serde_json::to_value(run_command(&mongo.database(NAME), doc! { "dbStats": 1 })?)?;
        Ok(serde_json::from_value::<f64>(statistics["totalSize"].clone())? as u64)
    }

    pub fn journal_bytes(&self) -> Result<u64> {
        if self.services.is_none() {
            return bytes_in(&self.journal_folder());
        }
        let topic = |partition| self.folder.join(format!("broker-0/data/{NAME}-{partition}"));
        let mut bytes = 0;
        for partition in (0..).map(topic).take_while(|partition| partition.exists()) {
            for file in fs::read_dir(partition)? {
                // An open segment's indexes are sparse files of a fixed length.
                let file = file?.path();
                bytes += if file.extension().is_some_and(|kind| kind == "log") { bytes_in(&file)? } else { 0 };
            }
        }
        Ok(bytes)
    }

    /// The embedded journal's.
    pub fn journal_folder(&self) -> PathBuf {
        self.data().join("journal")
    }

    /// The journal itself, with the file journal once more if it is one.
    pub async fn journal(&self) -> Result<(Arc<dyn Journal>, Option<Arc<FileJournal>>)> {
        let Some(Services { brokers, .. }) = &self.services else {
            let files = Arc::new(FileJournal::open(&self.journal_folder())?);
            return Ok((files.clone(), Some(files)));
        };
        Ok((Arc::new(KafkaJournal::connect(KafkaOptions::new(brokers.addresses(), NAME)).await?), None))
    }

    fn data(&self) -> PathBuf {
        self.folder.join("data")
    }

    fn store_files(&self) -> Vec<PathBuf> {
        let files = ["store.sqlite", "store.sqlite-wal", "store.sqlite-shm"].map(|name| self.data().join(name));
        files.into_iter().filter(|file| file.exists()).collect()
    }
}

/// Polls closely, because start-up is timed with this.
pub fn wait_for_success(server: &mut Server, path: &str) -> Result<()> {
    let began = Instant::now();
    while !http().get(format!("{}{path}", server.url)).send().is_ok_and(|answer| answer.status().is_success()) {
        let is_hopeful = server.process.exit_status().is_none() && began.elapsed() < PATIENCE;
        ensure!(is_hopeful, "heatlog does not answer {path}:\n{}", server.output());
        sleep(START_UP_POLL);
    }
    Ok(())
}
