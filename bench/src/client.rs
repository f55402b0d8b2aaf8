//! The HTTP client that times requests. It runs on the caller's thread, so that no hand-over is timed with them.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use heatlog_testkit::{PATIENCE, Server};
use reqwest::header::HeaderMap;
use reqwest::{Method, RequestBuilder};
use serde_json::Value;
use tokio::runtime::Runtime;

use crate::workload::SITE;

pub struct Client {
    runtime: Runtime,
    http: reqwest::Client,
    url: String,
    token: String,
}

/// A successful answer.
pub struct Answer {
    /// Up to the body's last byte.
    pub millis: f64,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Answer {
    pub fn json(&self) -> Result<Value> {
        serde_json::from_slice(&self.body).context("the answer is not JSON")
    }
}

impl Client {
    pub fn of(server: &Server) -> Result<Client> {
        Ok(Client {
            runtime: tokio::runtime::Builder::new_current_thread().enable_all().build()?,
            http: reqwest::Client::builder().no_proxy().tls_built_in_root_certs(false).timeout(PATIENCE).build()?,
            url: server.url.clone(),
            token: server.token.clone(),
        })
    }

    /// A request with no credentials. A path that does not start with `/` is under the workload's site in the API.
    pub fn anonymous(&self, method: Method, path: &str) -> RequestBuilder {
        let base = if path.starts_with('/') { String::new() } else { format!("/api/v1/sites/{SITE}/") };
        self.http.request(method, format!("{}{base}{path}", self.url))
    }

    /// An admin's request.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.anonymous(method, path).bearer_auth(&self.token)
    }

    pub fn get(&self, path: &str) -> Result<Answer> {
        self.send(self.request(Method::GET, path))
    }

    pub fn send(&self, request: RequestBuilder) -> Result<Answer> {
        let request = request.build()?;
        let what = format!("{} {}", request.method(), request.url());
        self.runtime.block_on(async {
            let began = Instant::now();
            let mut response = self.http.execute(request).await?;
            let (status, headers) = (response.status(), std::mem::take(response.headers_mut()));
            let mut chunks = Vec::new();
            while let Some(chunk) = response.chunk().await? {
                chunks.push(chunk);
            }
            let millis = began.elapsed().as_secs_f64() * 1000.0;
            let body = chunks.concat();
            ensure!(status.is_success(), "{what} answered {status}: {}", String::from_utf8_lossy(&body));
            Ok(Answer { millis, headers, body })
        })
    }
}
