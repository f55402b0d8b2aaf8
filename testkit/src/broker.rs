//! Real Apache Kafka brokers on loopback. Each is also a voter of the controller quorum.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use crate::install::kafka_java;
use crate::{Process, free_port, run};

/// A test's broker is short-lived, so the optimising compiler would cost more than it saves.
const QUICK_START: [&str; 2] = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];

#[derive(Clone, Default)]
pub struct BrokersOptions {
    /// Brokers besides the first.
    pub extra_brokers: usize,
    /// Leaves the JVM and the broker's threads at their defaults, as a benchmark must.
    pub full_speed: bool,
    /// A second listener, as `PROTOCOL://HOST:PORT`. For a single broker only.
    pub extra_listener: Option<String>,
    /// More lines for each broker's properties.
    pub properties: String,
    /// More arguments for the tool that formats a broker's storage.
    pub format_arguments: Vec<String>,
    /// Ctrl-C does not reach the brokers.
    pub apart: bool,
}

pub struct Brokers {
    pub processes: Vec<Process>,
    pub ports: Vec<u16>,
}

impl Brokers {
    /// Returns once every broker serves.
    pub fn start(folder: &Path, options: &BrokersOptions) -> Result<Brokers> {
        let count = 1 + options.extra_brokers;
        let ports: Vec<u16> = (0..count).map(|_| free_port()).collect();
        let controller_ports: Vec<u16> = (0..count).map(|_| free_port()).collect();
        // A leading dash would read as a flag.
        let cluster_id = URL_SAFE_NO_PAD.encode((fastrand::u128(..) >> 8).to_be_bytes());
        let mut processes = Vec::new();
        for (node, &port) in ports.iter().enumerate() {
            let home = folder.join(format!("broker-{node}"));
            fs::create_dir_all(&home)?;
            let file = home.join("broker.properties");
            fs::write(&file, properties(&home, node, port, &controller_ports, options))?;
            let format = ["format", "-t", &cluster_id, "-c"];
            run(Brokers::tool("kafka.tools.StorageTool")?.args(format).arg(&file).args(&options.format_arguments))?;
            let mut java = kafka_java()?;
            if !options.full_speed {
                java.args(QUICK_START);
            }
            java.args(["-Xmx512m", "kafka.Kafka"]).arg(&file);
            processes.push(Process::spawn_apart(java, &home.join("output.log"), options.apart)?);
        }
        for (process, &port) in processes.iter_mut().zip(&ports) {
            process.wait_for_port(port)?;
        }
        Ok(Brokers { processes, ports })
    }

    /// The value for `--kafka`.
    pub fn addresses(&self) -> String {
        self.ports.iter().map(|port| format!("127.0.0.1:{port}")).collect::<Vec<_>>().join(",")
    }

    pub fn restart(&mut self, node: usize) -> Result<()> {
        self.processes[node].restart()?;
        self.processes[node].wait_for_port(self.ports[node])
    }

    /// One of Kafka's own tools by its class, or a Java source file.
    pub fn tool(class: &str) -> Result<Command> {
        let mut java = kafka_java()?;
        java.args(QUICK_START).arg(class);
        Ok(java)
    }
}

fn properties(home: &Path, node: usize, port: u16, controller_ports: &[u16], options: &BrokersOptions) -> String {
    let voters = controller_ports.iter().enumerate().map(|(node, port)| format!("{node}@127.0.0.1:{port}"));
    let voters = voters.collect::<Vec<_>>().join(",");
    let controller_port = controller_ports[node];
    let replicas = controller_ports.len().min(3);
    let extra_listener = options.extra_listener.as_ref().map(|listener| format!(",{listener}")).unwrap_or_default();
    let few_threads = "num.network.threads=2\nnum.io.threads=3\nbackground.threads=2";
    let threads = if options.full_speed { "" } else { few_threads };
    format!(
        "process.roles=broker,controller
node.id={node}
controller.quorum.voters={voters}
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://127.0.0.1:{port},CONTROLLER://127.0.0.1:{controller_port}{extra_listener}
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL
log.dirs={}
auto.create.topics.enable=false
group.initial.rebalance.delay.ms=0
log.cleaner.dedupe.buffer.size=8388608
offsets.topic.num.partitions=1
offsets.topic.replication.factor={replicas}
transaction.state.log.num.partitions=1
transaction.state.log.replication.factor={replicas}
transaction.state.log.min.isr=1
{threads}
{}
",
        home.join("data").display(),
        options.properties,
    )
}
