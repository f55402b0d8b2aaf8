//! A stand-in for Confluent's Schema Registry, which no package registry offers. It follows the REST reference for
//! the calls that serializers make, error codes included, and checks no compatibility.

use std::sync::{Arc, Mutex};

use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::sync::oneshot;

#[derive(Default)]
struct Contents {
    /// A schema's id is its place here, from 1.
    schemas: Vec<String>,
    versions: Vec<(String, u32)>,
    is_down: bool,
}

type Shared = Arc<Mutex<Contents>>;

/// It serves until it is dropped.
pub struct SchemaRegistry {
    pub url: String,
    contents: Shared,
    _running: oneshot::Sender<()>,
}

impl SchemaRegistry {
    pub fn start() -> SchemaRegistry {
        let contents = Shared::default();
        let router = Router::new()
            .route("/subjects/{subject}/versions", post(register))
            .route("/schemas/ids/{id}", get(schema_by_id))
            .fallback(async || failure(StatusCode::NOT_FOUND, 404, "HTTP 404 Not Found"))
            .layer(middleware::from_fn_with_state(contents.clone(), unless_down))
            .with_state(contents.clone());
        let listener = std::net::TcpListener::bind("127.0.0.1:0").expect("a free port");
        let url = format!("http://{}", listener.local_addr().expect("it is bound"));
        let (running, dropped) = oneshot::channel();
        std::thread::spawn(move || -> std::io::Result<()> {
            listener.set_nonblocking(true)?;
            tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
                let serving = axum::serve(tokio::net::TcpListener::from_std(listener)?, router);
                serving.with_graceful_shutdown(async { dropped.await.unwrap_or_default() }).await
            })
        });
        SchemaRegistry { url, contents, _running: running }
    }

    /// Registers a schema as another program would, and returns its id.
    pub fn add(&self, subject: &str, schema: &str) -> u32 {
        self.contents.lock().unwrap().add(subject, schema)
    }

    /// While it is down, every call fails as when the registry has lost its Kafka.
    pub fn set_down(&self, is_down: bool) {
        self.contents.lock().unwrap().is_down = is_down;
    }

    /// The subjects that have a schema.
    pub fn subjects(&self) -> Vec<String> {
        self.contents.lock().unwrap().versions.iter().map(|(subject, _)| subject.clone()).collect()
    }
}

impl Contents {
    fn add(&mut self, subject: &str, schema: &str) -> u32 {
        let place = self.schemas.iter().position(|known| known == schema).unwrap_or_else(|| {
            self.schemas.push(schema.to_owned());
            self.schemas.len() - 1
        });
        let version = (subject.to_owned(), place as u32 + 1);
        if !self.versions.contains(&version) {
            self.versions.push(version);
        }
        place as u32 + 1
    }
}

async fn register(State(contents): State<Shared>, Path(subject): Path<String>, Json(body): Json<Value>) -> Response {
    match body["schema"].as_str().filter(|schema| serde_json::from_str::<Value>(schema).is_ok()) {
        Some(schema) => Json(json!({ "id": contents.lock().unwrap().add(&subject, schema) })).into_response(),
        None => failure(StatusCode::UNPROCESSABLE_ENTITY, 42201, "Invalid schema"),
    }
}

async fn schema_by_id(State(contents): State<Shared>, Path(id): Path<usize>) -> Response {
    match contents.lock().unwrap().schemas.get(id.wrapping_sub(1)) {
        Some(schema) => Json(json!({ "schema": schema })).into_response(),
        None => failure(StatusCode::NOT_FOUND, 40403, "Schema not found"),
    }
}

async fn unless_down(State(contents): State<Shared>, request: Request, next: Next) -> Response {
    if contents.lock().unwrap().is_down {
        return failure(StatusCode::INTERNAL_SERVER_ERROR, 50001, "Error in the backend data store");
    }
    next.run(request).await
}

fn failure(status: StatusCode, code: u32, message: &str) -> Response {
    (status, Json(json!({ "error_code": code, "message": message }))).into_response()
}
