//! A running `heatlog serve`, as a client sees it. The calls block, and panic where a test could not go on.

use std::process::ExitStatus;
use std::sync::LazyLock;

use reqwest::StatusCode;
use reqwest::blocking::{Client, Response};
use serde_json::{Value, json};

use crate::{PATIENCE, Process, wait_up_to};

/// The HTTP client that all tests share.
pub fn http() -> &'static Client {
    static CLIENT: LazyLock<Client> = LazyLock::new(|| {
        Client::builder().no_proxy().tls_built_in_root_certs(false).timeout(PATIENCE).build().expect("a plain client")
    });
    &CLIENT
}

/// The first beacon of a view of `https://SITE/PATH`, with this many clicks on one button.
pub fn beacon(site: &str, path: &str, view: &str, clicks: u32) -> Value {
    let click = |number| json!({"t": 2000 * number, "x": 702, "y": 1260, "el": "#plans>a.buy", "at": [0.42, 0.55]});
    json!({
        "site": site, "url": format!("https://{site}{path}"), "view": view, "seq": 0, "age": 2000 * clicks,
        "viewport": [1440, 900], "page": [1440, 4200], "depth": 2100,
        "clicks": (0..clicks).map(click).collect::<Vec<_>>(),
    })
}

pub struct Server {
    /// Such as `http://127.0.0.1:41234`.
    pub url: String,
    /// An admin API token.
    pub token: String,
    pub process: Process,
}

impl Server {
    pub(crate) fn once_answering(process: Process, token: String, probe: &str) -> Server {
        let mut server = Server { url: String::new(), token, process };
        server.wait_until_answering(0, probe);
        server
    }

    /// Sends one beacon, or an array of them.
    pub fn post_beacon(&self, beacon: &Value) -> Response {
        http().post(format!("{}/b", self.url)).json(beacon).send().expect("the server answers")
    }

    /// Sends beacons that must be acknowledged as durable.
    #[track_caller]
    pub fn accept(&self, beacon: &Value) {
        let response = self.post_beacon(beacon);
        assert_eq!(response.status(), StatusCode::NO_CONTENT, "{:?}", response.text());
    }

    /// Gets a path with its query, such as `/api/v1/sites`, as an admin.
    pub fn get(&self, path: &str) -> Response {
        http().get(format!("{}{path}", self.url)).bearer_auth(&self.token).send().expect("the server answers")
    }

    /// Like [`Server::get`], for an answer that must be a success.
    #[track_caller]
    pub fn get_json(&self, path: &str) -> Value {
        let response = self.get(path);
        assert!(response.status().is_success(), "{path} answered {}: {:?}", response.status(), response.text());
        response.json().expect("the answer is JSON")
    }

    /// Waits until a whole answer for the site's last 30 days has exactly these totals.
    #[track_caller]
    pub fn wait_for_totals(&self, site: &str, views: u64, clicks: u64) {
        let mut last = Value::Null;
        let outcome = wait_up_to(PATIENCE, &format!("{views} views and {clicks} clicks"), || {
            last = self.get(&format!("/api/v1/sites/{site}/summary")).json()?;
            let whole = matches!(last["meta"]["partial"], Value::Null | Value::Bool(false));
            Ok((whole && last["views"] == views && last["clicks"] == clicks).then_some(()))
        });
        if let Err(error) = outcome {
            panic!("{error}; the last answer was {last}");
        }
    }

    /// The sum of the series whose name, with its labels, starts with this text.
    pub fn metric(&self, prefix: &str) -> f64 {
        let text = self.get("/metrics").text().expect("the metrics are text");
        let values = text.lines().filter(|line| line.starts_with(prefix)).filter_map(|line| line.rsplit(' ').next());
        values.map(|value| value.parse::<f64>().expect("a metric's value is a number")).sum()
    }

    /// All that it has printed, on both streams.
    pub fn output(&self) -> String {
        self.process.output()
    }

    /// SIGKILL.
    pub fn kill(&mut self) {
        self.process.kill();
    }

    /// SIGTERM. Returns once the process has exited.
    pub fn terminate(&mut self) -> ExitStatus {
        let exited = self.process.signal("TERM").and_then(|()| self.process.wait_for_exit());
        exited.unwrap_or_else(|error| panic!("{error:#}"))
    }

    /// Kills it if it still runs, starts it with the same arguments and returns once it is ready.
    pub fn restart(&mut self) {
        self.kill();
        let earlier_runs = addresses(&self.output()).count();
        self.process.restart().expect("the binary starts");
        self.wait_until_answering(earlier_runs, "readyz");
    }

    fn wait_until_answering(&mut self, earlier_runs: usize, probe: &str) {
        let ready = self.process.wait_until(&format!("heatlog's /{probe}"), |process| {
            let url = addresses(&process.output()).nth(earlier_runs)?.to_owned();
            http().get(format!("{url}/{probe}")).send().ok()?.status().is_success().then_some(url)
        });
        self.url = ready.unwrap_or_else(|error| panic!("{error:#}"));
    }
}

fn addresses(output: &str) -> impl Iterator<Item = &str> {
    output.lines().filter_map(|line| line.strip_prefix("Listening on "))
}
