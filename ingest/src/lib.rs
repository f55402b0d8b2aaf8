//! The beacon endpoint: HTTP in, checked and scrubbed, journal out.
//!
//! A request is taken whole or not at all. It gets 204 only once its beacons are durable, and every other outcome is
//! a [`Refusal`](refusal::Refusal), which is counted. Neither the client's address nor its User-Agent is kept or logged.

mod body;
mod bots;
mod budget;
mod clients;
mod endpoint;
mod json;
mod refusal;
mod sites;
mod tally;

pub use endpoint::{Ingest, IngestOptions};
