//! The Kafka broker and the mongod that all tests share: the user's own, or the ones that `up` left running.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::install::cache;
use crate::mongo::with_database;
use crate::process::{is_listening, signal};
use crate::{Brokers, BrokersOptions, Mongo, PATIENCE, unique, wait_up_to};

pub const KAFKA_VARIABLE: &str = "HEATLOG_TEST_KAFKA";
pub const MONGO_VARIABLE: &str = "HEATLOG_TEST_MONGO";

/// The shared broker's address.
pub fn kafka() -> String {
    required_address(KAFKA_VARIABLE)
}

/// The shared MongoDB's URI, which names no database.
pub fn mongo() -> String {
    required_address(MONGO_VARIABLE)
}

/// The URI of a database that no other test uses.
pub fn mongo_database() -> String {
    with_database(&mongo(), &unique("test"))
}

/// Starts each service that neither runs nor is named by its variable. Returns whether it started any.
pub fn up() -> Result<bool> {
    let _lock = lock()?;
    let started_kafka = start_unless_there(KAFKA_VARIABLE, |folder| {
        let mut brokers = Brokers::start(folder, &BrokersOptions { apart: true, ..BrokersOptions::default() })?;
        Ok(Service { address: brokers.addresses(), port: brokers.ports[0], id: brokers.processes[0].release() })
    })?;
    let started_mongo = start_unless_there(MONGO_VARIABLE, |folder| {
        let mut mongo = Mongo::standalone_apart(folder)?;
        Ok(Service { address: mongo.uri.clone(), port: mongo.ports[0], id: mongo.processes[0].release() })
    })?;
    Ok(started_kafka || started_mongo)
}

/// Ends the services that `up` started, and deletes their data.
pub fn down() -> Result<()> {
    let _lock = lock()?;
    for variable in [KAFKA_VARIABLE, MONGO_VARIABLE] {
        if let Some(service) = Service::running(variable) {
            signal(service.id, "KILL")?;
            wait_up_to(PATIENCE, "a service to end", || Ok((!is_listening(service.port)).then_some(())))?;
        }
        remove_folder(variable)?;
    }
    Ok(())
}

#[derive(Serialize, Deserialize)]
struct Service {
    address: String,
    port: u16,
    id: u32,
}

impl Service {
    /// The open port shows that the process id is not left over from before a reboot.
    fn running(variable: &str) -> Option<Service> {
        let service: Service = serde_json::from_slice(&fs::read(folder(variable).join("service.json")).ok()?).ok()?;
        is_listening(service.port).then_some(service)
    }
}

fn address(variable: &str) -> Option<String> {
    env::var(variable).ok().or_else(|| Service::running(variable).map(|service| service.address))
}

fn required_address(variable: &str) -> String {
    address(variable).unwrap_or_else(|| panic!("run `cargo xtask services up` first, or set {variable}"))
}

fn start_unless_there(variable: &str, start: impl FnOnce(&Path) -> Result<Service>) -> Result<bool> {
    if address(variable).is_some() {
        return Ok(false);
    }
    remove_folder(variable)?;
    let service = start(&folder(variable))?;
    fs::write(folder(variable).join("service.json"), serde_json::to_vec(&service)?)?;
    Ok(true)
}

fn folder(variable: &str) -> PathBuf {
    cache().join("services").join(variable.to_lowercase())
}

fn remove_folder(variable: &str) -> Result<()> {
    if folder(variable).exists() {
        fs::remove_dir_all(folder(variable))?;
    }
    Ok(())
}

fn lock() -> Result<File> {
    fs::create_dir_all(cache())?;
    let file = File::create(cache().join("services.lock"))?;
    file.lock()?;
    Ok(file)
}
