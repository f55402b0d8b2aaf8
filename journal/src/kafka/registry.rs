//! A client of Confluent's Schema Registry. Only a clear answer that an id is unknown, or that its schema is of no
//! use, counts against a record. Anything else is an outage.

use std::collections::HashMap;
use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use reqwest::blocking::{Client, RequestBuilder};
use reqwest::{StatusCode, Url};
use serde_json::{Value, json};

use crate::avro::{NEWEST_SCHEMA, WriterSchema};
use crate::{JournalError, Result};

pub(super) const TIMEOUT: Duration = Duration::from_secs(5);
const MEDIA_TYPE: &str = "application/vnd.schemaregistry.v1+json";
const SCHEMA_NOT_FOUND: u64 = 40403;
const MAX_REMEMBERED: usize = 256;

/// A schema, or why no record that names it can be a beacon.
pub(super) type Lookup = std::result::Result<Arc<WriterSchema>, String>;

/// Its calls block.
pub(super) struct Registry {
    url: Url,
    client: Client,
    by_id: Mutex<HashMap<u32, Lookup>>,
}

impl Registry {
    pub fn new(url: &str) -> Result<Registry> {
        let url = Url::parse(url).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        let url =
            url.ok_or_else(|| JournalError::Fatal("the schema registry needs an http or https URL".to_owned()))?;
        let client = Client::builder().timeout(TIMEOUT).build().map_err(unreachable)?;
        Ok(Registry { url, client, by_id: Mutex::default() })
    }

    /// Registers the newest schema for the topic's values, and returns its id.
    pub fn register(&self, topic: &str) -> Result<u32> {
        let request = self.client.post(self.address(&["subjects", &format!("{topic}-value"), "versions"]));
        let body = json!({ "schema": NEWEST_SCHEMA }).to_string();
        let (status, answer) = send(request.header("Content-Type", MEDIA_TYPE).body(body))?;
        let id = answer["id"].as_u64().filter(|_| status.is_success()).and_then(|id| id.try_into().ok());
        id.ok_or_else(|| refused(status, &answer))
    }

    pub fn look_up(&self, id: u32) -> Result<Lookup> {
        if let Some(known) = self.by_id.lock().get(&id) {
            return Ok(known.clone());
        }
        let (status, answer) = send(self.client.get(self.address(&["schemas", "ids", &id.to_string()])))?;
        if answer["error_code"] == SCHEMA_NOT_FOUND {
            return Ok(Err(format!("the schema registry has no schema {id}")));
        }
        let text = answer["schema"].as_str().filter(|_| status.is_success()).ok_or_else(|| refused(status, &answer))?;
        let lookup = match answer["schemaType"].as_str() {
            None | Some("AVRO") => WriterSchema::parse(text).map(Arc::new),
            Some(other) => Err(format!("its schema, {id}, is {other} and not Avro")),
        };
        let mut by_id = self.by_id.lock();
        if by_id.len() >= MAX_REMEMBERED {
            by_id.clear();
        }
        Ok(by_id.entry(id).or_insert(lookup).clone())
    }

    /// reqwest turns the URL's user and password into basic authentication.
    fn address(&self, path: &[&str]) -> Url {
        let mut url = self.url.clone();
        url.path_segments_mut().expect("an http URL has a path").pop_if_empty().extend(path);
        url
    }
}

fn send(request: RequestBuilder) -> Result<(StatusCode, Value)> {
    let response = request.header("Accept", MEDIA_TYPE).send().map_err(unreachable)?;
    Ok((response.status(), response.json().unwrap_or_default()))
}

fn refused(status: StatusCode, answer: &Value) -> JournalError {
    let message = answer["message"].as_str().unwrap_or("no reason given");
    JournalError::Unavailable(format!("the schema registry answered {status}: {message}"))
}

fn unreachable(error: reqwest::Error) -> JournalError {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    let cause = causes.last().map(ToString::to_string).unwrap_or_default();
    JournalError::Unavailable(format!("cannot reach the schema registry: {cause}"))
}
