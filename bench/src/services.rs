//! A Kafka broker and a mongod of the benchmark's own, at full speed, whose data can be used again in a later run.

use std::path::Path;

use anyhow::Result;
use heatlog_testkit::{Brokers, BrokersOptions, Mongo};

/// The same in every run, so that the broker takes up the data that it finds.
const CLUSTER_ID: &str = "aGVhdGxvZy1iZW5jaG1hcg";

pub struct Services {
    pub brokers: Brokers,
    pub mongo: Mongo,
}

impl Services {
    pub fn start(folder: &Path) -> Result<Services> {
        eprintln!("Starting Kafka and MongoDB");
        let format_arguments = ["--cluster-id", CLUSTER_ID, "--ignore-formatted"].map(String::from).into();
        let options = BrokersOptions { full_speed: true, format_arguments, ..BrokersOptions::default() };
        Ok(Services { brokers: Brokers::start(folder, &options)?, mongo: Mongo::standalone(folder)? })
    }
}

/// A clean shutdown saves the next start a recovery.
impl Drop for Services {
    fn drop(&mut self) {
        let processes = self.brokers.processes.iter_mut().chain(&mut self.mongo.processes);
        let signalled: Vec<_> = processes.map(|process| process.signal("TERM").map(|()| process)).collect();
        for process in signalled {
            if let Err(error) = process.and_then(|process| process.wait_for_exit()) {
                eprintln!("A service did not end cleanly: {error:#}");
            }
        }
    }
}
