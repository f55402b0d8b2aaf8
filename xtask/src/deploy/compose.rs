//! Has Docker Compose resolve both files, which needs no engine, and checks what they expose.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use heatlog_testkit::{install, run};
use serde_json::Value;

use super::file;

pub fn check() -> Result<()> {
    let program = install::conda("docker-compose", &["docker-compose"])?.join("docker-compose");
    let resolve = |name: &str, password: &str| -> Result<Value> {
        let mut compose = Command::new(&program);
        compose.arg("--file").arg(file(name)).args(["config", "--format", "json"]).env("MONGO_PASSWORD", password);
        Ok(serde_json::from_str(&run(&mut compose)?)?)
    };
    let refusal = resolve("compose/cluster.yaml", "").err().context("the cluster has a default password")?;
    ensure!(refusal.to_string().contains("put a password"), refusal);
    for (name, password) in [("compose/embedded.yaml", ""), ("compose/cluster.yaml", "chosen")] {
        let project = resolve(name, password)?;
        for (service_name, service) in project["services"].as_object().context("it has no services")? {
            check_service(service).with_context(|| format!("{service_name} in {name}"))?;
        }
    }
    Ok(())
}

fn check_service(service: &Value) -> Result<()> {
    let ports = service["ports"].as_array().map_or(&[][..], Vec::as_slice);
    let Some((context, dockerfile)) = service["build"]["context"].as_str().zip(service["build"]["dockerfile"].as_str())
    else {
        ensure!(ports.is_empty(), "a database publishes a port");
        return Ok(());
    };
    ensure!(ports.iter().all(|port| port["host_ip"] == "127.0.0.1"), "plain HTTP is published beyond this machine");
    ensure!(Path::new(context).join(dockerfile).is_file(), "there is no {dockerfile} in {context}");
    Ok(())
}
