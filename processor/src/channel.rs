//! How heatlog's processes call each other: HTTP, with each body signed by the secret that the store holds.
//!
//! The secret itself never travels, so whoever takes over a dead owner's address cannot ask questions of their own.
//! Nothing is encrypted and replies are not signed, so the channel belongs on a private network.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::StatusCode;
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use hmac::{Hmac, Mac};
use sha2::Sha256;

const SIGNATURE: &str = "heatlog-signature";

#[derive(Clone)]
pub struct Channel {
    key: Hmac<Sha256>,
    client: Arc<std::sync::OnceLock<reqwest::Client>>,
}

impl Channel {
    pub fn new(secret: &str) -> Channel {
        Channel {
            key: Hmac::new_from_slice(secret.as_bytes()).expect("HMAC takes a key of any length"),
            client: Arc::default(),
        }
    }

    /// Posts to the process at `address`. An error is a sentence that names the cause.
    pub async fn call(&self, address: &str, path: &str, body: Vec<u8>, patience: Duration) -> Result<Bytes, String> {
        let client = self.client.get_or_init(|| {
            let builder = reqwest::Client::builder()
                .no_proxy()
                .redirect(reqwest::redirect::Policy::none())
                .tls_built_in_root_certs(false);
            builder.build().expect("a client without TLS roots needs nothing from the system")
        });
        let signature = hex::encode(self.signed(path, &body).finalize().into_bytes());
        let request =
            client.post(format!("http://{address}{path}")).header(SIGNATURE, signature).body(body).timeout(patience);
        let silent = |error: reqwest::Error| {
            if error.is_timeout() { "it did not answer in time" } else { "it cannot be reached" }
        };
        let response = request.send().await.map_err(silent)?;
        let (status, body) = (response.status(), response.bytes().await.map_err(silent)?);
        if status.is_success() {
            Ok(body)
        } else {
            Err(format!("it answered {status}: {}", String::from_utf8_lossy(&body)))
        }
    }

    /// Lets only signed requests of at most `max_bytes` through to `routes`.
    pub fn guard(&self, routes: Router, max_bytes: usize) -> Router {
        routes
            .layer(DefaultBodyLimit::disable())
            .layer(middleware::from_fn_with_state((self.clone(), max_bytes), check))
    }

    fn signed(&self, path: &str, body: &[u8]) -> Hmac<Sha256> {
        self.key.clone().chain_update(path).chain_update("\n").chain_update(body)
    }
}

async fn check(State((channel, max_bytes)): State<(Channel, usize)>, request: Request, next: Next) -> Response {
    let refusal = (StatusCode::UNAUTHORIZED, "the request is not signed by this installation");
    let (parts, body) = request.into_parts();
    let Some(Ok(signature)) = parts.headers.get(SIGNATURE).map(hex::decode) else { return refusal.into_response() };
    let Ok(body) = axum::body::to_bytes(body, max_bytes).await else {
        return StatusCode::PAYLOAD_TOO_LARGE.into_response();
    };
    if channel.signed(parts.uri.path(), &body).verify_slice(&signature).is_err() {
        return refusal.into_response();
    }
    next.run(Request::from_parts(parts, Body::from(body))).await
}
