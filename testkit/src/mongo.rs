//! Real MongoDB on loopback: one server, a replica set, or two shards behind `mongos`.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use mongodb::Client;
use mongodb::bson::{Document, doc};

use crate::install::mongo_program;
use crate::wait::block_on;
use crate::{PATIENCE, Process, free_port, wait_up_to};

#[derive(Default)]
pub struct Mongo {
    /// It names no database.
    pub uri: String,
    pub processes: Vec<Process>,
    pub ports: Vec<u16>,
    apart: bool,
}

impl Mongo {
    pub fn standalone(folder: &Path) -> Result<Mongo> {
        Mongo::default().into_standalone(folder)
    }

    /// A server that Ctrl-C does not reach.
    pub(crate) fn standalone_apart(folder: &Path) -> Result<Mongo> {
        Mongo { apart: true, ..Mongo::default() }.into_standalone(folder)
    }

    pub fn replica_set(folder: &Path, members: usize) -> Result<Mongo> {
        let mut mongo = Mongo::default();
        let hosts = mongo.add_replica_set(folder, "heatlog", members, &[])?;
        mongo.uri = format!("mongodb://{hosts}/?replicaSet=heatlog");
        Ok(mongo)
    }

    pub fn sharded(folder: &Path) -> Result<Mongo> {
        let mut mongo = Mongo::default();
        let config = mongo.add_replica_set(folder, "config", 1, &["--configsvr"])?;
        let mut mongos = Command::new(mongo_program("mongos")?);
        mongos.args(["--configdb", &format!("config/{config}")]);
        mongo.uri = format!("mongodb://{}", mongo.add(folder, mongos)?);
        for name in ["left", "right"] {
            let shard = mongo.add_replica_set(folder, name, 1, &["--shardsvr"])?;
            run_command(&mongo.uri, doc! { "addShard": format!("{name}/{shard}") })?;
        }
        Ok(mongo)
    }

    /// The URI with a database in it.
    pub fn database(&self, name: &str) -> String {
        with_database(&self.uri, name)
    }

    /// The URI of one server alone, whatever its role.
    pub fn member_uri(&self, member: usize) -> String {
        direct(&format!("127.0.0.1:{}", self.ports[member]))
    }

    pub fn restart(&mut self, member: usize) -> Result<()> {
        self.processes[member].restart()?;
        self.processes[member].wait_for_port(self.ports[member])
    }

    fn into_standalone(mut self, folder: &Path) -> Result<Mongo> {
        self.uri = format!("mongodb://{}", self.add_mongod(folder, &[])?);
        Ok(self)
    }

    /// Returns the members' addresses, once one of them is the primary.
    fn add_replica_set(&mut self, folder: &Path, name: &str, count: usize, role: &[&str]) -> Result<String> {
        let arguments = [&["--replSet", name, "--oplogSize", "256"], role].concat();
        let hosts = (0..count).map(|_| self.add_mongod(folder, &arguments)).collect::<Result<Vec<_>>>()?;
        let members: Vec<Document> = (0..).zip(&hosts).map(|(id, host)| doc! { "_id": id, "host": host }).collect();
        let settings = doc! { "electionTimeoutMillis": 4000, "heartbeatIntervalMillis": 1000 };
        let set = doc! { "_id": name, "members": members, "settings": settings };
        run_command(&direct(&hosts[0]), doc! { "replSetInitiate": set })?;
        wait_up_to(PATIENCE, "a primary", || {
            let answers = hosts.iter().map(|host| run_command(&direct(host), doc! { "hello": 1 }));
            let answers = answers.collect::<Result<Vec<_>>>()?;
            Ok(answers.iter().any(|hello| matches!(hello.get_bool("isWritablePrimary"), Ok(true))).then_some(()))
        })?;
        Ok(hosts.join(","))
    }

    fn add_mongod(&mut self, folder: &Path, arguments: &[&str]) -> Result<String> {
        let data = folder.join(format!("mongo-{}", self.processes.len()));
        fs::create_dir_all(&data)?;
        let mut mongod = Command::new(mongo_program("mongod")?);
        mongod.args(["--wiredTigerCacheSizeGB", "1"]).args(arguments).arg("--dbpath").arg(data);
        self.add(folder, mongod)
    }

    fn add(&mut self, folder: &Path, mut command: Command) -> Result<String> {
        let port = free_port();
        command.args(["--bind_ip", "127.0.0.1", "--port", &port.to_string(), "--nounixsocket", "--quiet"]);
        command.args(["--setParameter", "diagnosticDataCollectionEnabled=false"]);
        let log = folder.join(format!("mongo-{}.log", self.processes.len()));
        let mut process = Process::spawn_apart(command, &log, self.apart)?;
        process.wait_for_port(port)?;
        self.processes.push(process);
        self.ports.push(port);
        Ok(format!("127.0.0.1:{port}"))
    }
}

/// Runs a command on the URI's database, or on `admin` if it names none.
pub fn run_command(uri: &str, command: Document) -> Result<Document> {
    block_on(async {
        let client = Client::with_uri_str(uri).await?;
        let database = client.default_database().unwrap_or_else(|| client.database("admin"));
        Ok(database.run_command(command).await?)
    })
}

fn direct(host: &str) -> String {
    format!("mongodb://{host}/?directConnection=true")
}

pub(crate) fn with_database(uri: &str, name: &str) -> String {
    let (servers, options) = uri.split_at(uri.find('?').unwrap_or(uri.len()));
    format!("{}/{name}{options}", servers.trim_end_matches('/'))
}
