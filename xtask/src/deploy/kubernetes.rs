//! Applies the manifests to a real API server of its own, with strict fields and the `restricted` Pod Security
//! Standard. There is no node, so no pod starts.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use heatlog_testkit::install::{conda, required};
use heatlog_testkit::{Process, free_port, run, unique};
use tempfile::TempDir;

use super::file;

pub fn check() -> Result<()> {
    let programs = conda("kubernetes-1.34", &["kubernetes-server=1.34", "kubernetes-client=1.34", "etcd"])?;
    let (scratch, port, token) = (TempDir::new()?, free_port(), unique("token"));
    let [_etcd, mut api_server] = start_control_plane(&programs, scratch.path(), port, &token)?;
    let kubectl = |arguments: &[&str]| {
        let mut kubectl = Command::new(programs.join("kubectl"));
        // Never the user's own cluster.
        kubectl.args(["--kubeconfig=/dev/null", "--cache-dir=cache", "--certificate-authority=tls/apiserver.crt"]);
        kubectl.args([&format!("--server=https://127.0.0.1:{port}"), "--token", &token, "--namespace=heatlog"]);
        run(kubectl.args(arguments).current_dir(scratch.path()))
    };
    api_server.wait_for_port(port)?;
    api_server.wait_until("the API server to be ready", |_| kubectl(&["get", "--raw=/readyz"]).ok())?;
    kubectl(&["create", "namespace", "heatlog"])?;
    kubectl(&["label", "namespace", "heatlog", "pod-security.kubernetes.io/warn=restricted"])?;
    let manifests = file("kubernetes");
    kubectl(&["apply", "--validate=strict", "--warnings-as-errors", "--kustomize", &manifests.to_string_lossy()])?;

    let guards = "{range .items[*].spec.template.spec.containers[*]}\
                  {.readinessProbe.httpGet.path}{.livenessProbe.httpGet.path}{.resources.limits.memory} {end}";
    let guards =
        kubectl(&["get", "deployments", "--allow-missing-template-keys=false", &format!("-ojsonpath={guards}")])?;
    ensure!(guards.matches("/readyz/healthz").count() == 3, "a role has no probes or no limit: {guards}");
    Ok(())
}

fn start_control_plane(programs: &Path, folder: &Path, port: u16, token: &str) -> Result<[Process; 2]> {
    run(Command::new(required("openssl", "openssl")?).args(["genrsa", "-out", "accounts.key"]).current_dir(folder))?;
    fs::write(folder.join("tokens.csv"), format!("{token},admin,admin,system:masters\n"))?;
    let start = |program: &str, flags: String| {
        let mut command = Command::new(programs.join(program));
        command.args(flags.split_whitespace()).current_dir(folder);
        Process::spawn(command, &folder.join(format!("{program}.log")))
    };
    let [clients, peers] = [(); 2].map(|()| format!("http://127.0.0.1:{}", free_port()));
    let etcd = format!("--listen-client-urls={clients} --advertise-client-urls={clients} --listen-peer-urls={peers}");
    let api_server = format!(
        "--etcd-servers={clients} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port={port} \
         --endpoint-reconciler-type=none --service-cluster-ip-range=10.0.0.0/24 --cert-dir=tls \
         --token-auth-file=tokens.csv --service-account-issuer=check --service-account-key-file=accounts.key \
         --service-account-signing-key-file=accounts.key"
    );
    Ok([start("etcd", etcd)?, start("kube-apiserver", api_server)?])
}
