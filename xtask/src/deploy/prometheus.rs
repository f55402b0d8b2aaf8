//! Tests the alerts with promtool. Then a real Prometheus scrapes a real heatlog, and each query of the Grafana
//! dashboard must find data there.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use heatlog_testkit::install::required;
use heatlog_testkit::{Installation, Process, beacon, free_port, http, run};
use serde_json::Value;

use super::{file, localize};

pub fn check(binary: &Path) -> Result<()> {
    let promtool = required("promtool", "prometheus")?;
    run(Command::new(&promtool).args(["check", "config"]).arg(file("prometheus/prometheus.yaml")))?;
    run(Command::new(&promtool).args(["test", "rules"]).arg(file("prometheus/alerts.test.yaml")))?;

    let installation = Installation::embedded(binary);
    installation.run(&["site", "add", "shop.example"]);
    let server = installation.serve(&[]);
    server.accept(&beacon("shop.example", "/", "a", 1));
    server.wait_for_totals("shop.example", 1, 1);

    let (folder, address) = (installation.scratch(), format!("127.0.0.1:{}", free_port()));
    localize("prometheus/alerts.yaml", folder, &[])?;
    let target = ("127.0.0.1:8080", server.url.trim_start_matches("http://"));
    localize("prometheus/prometheus.yaml", folder, &[target, ("15s", "1s")])?;
    let mut prometheus = Command::new(required("prometheus", "prometheus")?);
    prometheus.args(["--config.file=prometheus.yaml", "--storage.tsdb.path=series", "--web.listen-address", &address]);
    prometheus.current_dir(folder);
    let mut prometheus = Process::spawn(prometheus, &folder.join("prometheus.log"))?;
    for query in dashboard_queries()? {
        let request = || http().get(format!("http://{address}/api/v1/query")).query(&[("query", &query)]).send();
        let first_series = |_: &Process| request().ok()?.json::<Value>().ok()?["data"]["result"].get(0).cloned();
        prometheus.wait_until(&format!("data for {query}"), first_series)?;
    }
    Ok(())
}

/// With Grafana's variables filled in.
fn dashboard_queries() -> Result<Vec<String>> {
    let dashboard: Value = serde_json::from_slice(&fs::read(file("grafana/heatlog.json"))?)?;
    let mut queries = Vec::new();
    for panel in dashboard["panels"].as_array().context("the dashboard has no panels")? {
        for target in panel["targets"].as_array().context("a panel has no targets")? {
            let query = target["expr"].as_str().context("a target has no query")?;
            queries.push(query.replace("$job", "heatlog").replace("$__rate_interval", "1m"));
        }
    }
    ensure!(!queries.is_empty(), "the dashboard has no queries");
    Ok(queries)
}
