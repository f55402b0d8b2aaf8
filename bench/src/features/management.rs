//! Every route that reads no index. A route that the API describes and nothing times is an error.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use reqwest::RequestBuilder;
use reqwest::header::{COOKIE, SET_COOKIE};
use serde_json::{Value, json};

use super::queries;
use crate::Options;
use crate::client::{Answer, Client};
use crate::installation::Installation;
use crate::report::{Samples, Table};
use crate::workload::SITE;

const PASSWORD: &str = "a password for one benchmark";
const SNAPSHOT_BYTES: usize = 1 << 20;

struct Timer {
    client: Client,
    /// By method and path, as the API's description has them.
    millis: BTreeMap<String, Vec<f64>>,
}

pub fn run(options: &Options, installation: &Installation, table: &Table) -> Result<()> {
    let mut server = installation.serve(&[])?;
    let mut timer = Timer { client: Client::of(&server)?, millis: BTreeMap::new() };
    let output = server
        .process
        .wait_until("the set-up link", |process| Some(process.output()).filter(|text| text.contains("#setup=")))?;
    let token =
        output.lines().find_map(|line| line.split_once("#setup=")).map(|(_, token)| token.split_whitespace().next());
    let first_admin = json!({"token": token, "name": "admin", "password": PASSWORD});
    timer.anonymous("POST /api/v1/setup", |request| request.json(&first_admin))?;
    for _ in 0..options.runs {
        timer.sites()?;
        timer.page_links()?;
        timer.people()?;
        timer.session()?;
    }
    let description = timer.call("GET /api/v1/openapi.json", "")?.json()?;
    server.terminate();
    for (route, millis) in &timer.millis {
        table.row(&[&format!("`{route}`"), &Samples::of(millis, |millis| *millis).figure()]);
    }
    for (path, methods) in description["paths"].as_object().context("the description has no paths")? {
        for method in methods.as_object().into_iter().flat_map(|methods| methods.keys()) {
            let route = format!("{} {path}", method.to_uppercase());
            let is_query = queries::ROUTES.iter().any(|name| route == format!("GET /api/v1/sites/{{site}}/{name}"));
            ensure!(is_query || timer.millis.contains_key(&route), "nothing times {route}");
        }
    }
    Ok(())
}

impl Timer {
    fn sites(&mut self) -> Result<()> {
        self.submit("POST /api/v1/sites", "", json!({"name": "other.example"}))?;
        self.call("GET /api/v1/sites", "")?;
        self.call("GET /api/v1/sites/{site}", "")?;
        let rules = self.call("GET /api/v1/sites/{site}/rules", "")?.json()?;
        self.submit("PUT /api/v1/sites/{site}/rules", "", rules)?;
        let removal = self.client.request(reqwest::Method::DELETE, "/api/v1/sites/other.example");
        self.time("DELETE /api/v1/sites/{site}", removal).map(drop)
    }

    fn page_links(&mut self) -> Result<()> {
        self.call("POST /api/v1/sites/{site}/overlay", "")?;
        let share = self.submit("POST /api/v1/sites/{site}/shares", "", json!({"url": "/pricing"}))?;
        self.anonymous("GET /api/v1/share", |request| request.bearer_auth(text(&share["token"])))?;
        self.call("GET /api/v1/sites/{site}/shares", "")?;
        self.call("DELETE /api/v1/sites/{site}/shares/{id}", text(&share["id"]))?;

        let route = "POST /api/v1/sites/{site}/snapshots";
        let bytes: Vec<u8> = std::iter::repeat_with(|| fastrand::u8(..)).take(SNAPSHOT_BYTES).collect();
        let upload = self.request(route, "")?.query(&[("url", "/pricing"), ("width", "1440"), ("height", "900")]);
        let snapshot = self.time(route, upload.body(bytes))?.json()?;
        self.call("GET /api/v1/sites/{site}/snapshots", "")?;
        self.call("GET /api/v1/sites/{site}/snapshots/{id}", text(&snapshot["id"]))?;
        self.call("DELETE /api/v1/sites/{site}/snapshots/{id}", text(&snapshot["id"])).map(drop)
    }

    fn people(&mut self) -> Result<()> {
        let token = self.submit("POST /api/v1/tokens", "", json!({"name": "script", "admin": true}))?;
        self.call("GET /api/v1/tokens", "")?;
        self.call("DELETE /api/v1/tokens/{id}", text(&token["id"]))?;
        self.submit("POST /api/v1/accounts", "", json!({"name": "second", "password": PASSWORD, "admin": true}))?;
        self.call("GET /api/v1/accounts", "")?;
        self.submit("PUT /api/v1/accounts/{id}", "second", json!({"admin": false, "sites": [SITE]}))?;
        self.call("DELETE /api/v1/accounts/{id}", "second").map(drop)
    }

    fn session(&mut self) -> Result<()> {
        let credentials = json!({"name": "admin", "password": PASSWORD});
        let session = self.anonymous("POST /api/v1/session", |request| request.json(&credentials))?;
        let cookie = session.headers.get(SET_COOKIE).context("signing in set no cookie")?.to_str()?;
        let (cookie, session) = (cookie.split(';').next().unwrap_or_default(), session.json()?);
        let signed =
            |request: RequestBuilder| request.header(COOKIE, cookie).header("heatlog-csrf", text(&session["csrf"]));
        self.anonymous("GET /api/v1/session", signed)?;
        let change = json!({"current": PASSWORD, "password": PASSWORD});
        self.anonymous("PUT /api/v1/session/password", |request| signed(request).json(&change))?;
        self.anonymous("DELETE /api/v1/session", signed).map(drop)
    }

    fn call(&mut self, route: &str, id: &str) -> Result<Answer> {
        self.time(route, self.request(route, id)?)
    }

    fn submit(&mut self, route: &str, id: &str, body: Value) -> Result<Value> {
        self.time(route, self.request(route, id)?.json(&body))?.json()
    }

    fn anonymous(&mut self, route: &str, finish: impl FnOnce(RequestBuilder) -> RequestBuilder) -> Result<Answer> {
        let (method, path) = parts_of(route, "")?;
        self.time(route, finish(self.client.anonymous(method, &path)))
    }

    fn request(&self, route: &str, id: &str) -> Result<RequestBuilder> {
        parts_of(route, id).map(|(method, path)| self.client.request(method, &path))
    }

    fn time(&mut self, route: &str, request: RequestBuilder) -> Result<Answer> {
        let answer = self.client.send(request)?;
        self.millis.entry(route.to_owned()).or_default().push(answer.millis);
        Ok(answer)
    }
}

fn parts_of(route: &str, id: &str) -> Result<(reqwest::Method, String)> {
    let (method, path) = route.split_once(' ').context("a route is a method and a path")?;
    Ok((method.parse()?, path.replace("{site}", SITE).replace("{id}", id)))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
