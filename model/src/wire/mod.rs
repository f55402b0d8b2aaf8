//! Beacons as senders write them, read without copying their text. Unknown fields are ignored.
//!
//! Ingest and import both go from here to the journal, so both hold to the limits in [`values`].

mod check;
mod scalars;
pub mod values;

use serde::Deserialize;

use self::scalars::{Flag, Text};

#[derive(Clone, Debug, thiserror::Error)]
pub enum BadBeacon {
    #[error("{field} must be {expected}")]
    Invalid { field: &'static str, expected: &'static str },
    #[error("{what} may have at most {limit} {unit}")]
    TooLarge { what: &'static str, limit: usize, unit: &'static str },
    #[error("{0} is not among the site's hosts: allow it with `heatlog site set NAME --host {0}`")]
    WrongHost(String),
}

#[derive(Deserialize)]
#[serde(expecting = "a beacon")]
pub struct Beacon<'a> {
    #[serde(borrow)]
    pub site: Text<'a>,
    pub url: Text<'a>,
    name: Option<Text<'a>>,
    view: Text<'a>,
    seq: f64,
    age: Option<f64>,
    viewport: [f64; 2],
    page: Option<[f64; 2]>,
    depth: Option<f64>,
    prev: Option<f64>,
    variant: Option<Text<'a>>,
    source: Option<crate::Source>,
    clicks: Option<Vec<Click<'a>>>,
    rests: Option<Vec<Spot<'a>>>,
    attention: Option<Vec<[f64; 3]>>,
}

#[derive(Deserialize)]
#[serde(expecting = "a click")]
struct Click<'a> {
    t: Option<f64>,
    x: f64,
    y: f64,
    #[serde(borrow)]
    el: Option<Text<'a>>,
    at: Option<[f64; 2]>,
    fixed: Option<Flag>,
    first: Option<Flag>,
    again: Option<f64>,
    by: Option<u8>,
    react: Option<f64>,
    text: Option<Flag>,
    error: Option<f64>,
    late: Option<Flag>,
}

#[derive(Deserialize)]
#[serde(expecting = "a place")]
struct Spot<'a> {
    x: f64,
    y: f64,
    #[serde(borrow)]
    el: Option<Text<'a>>,
    at: Option<[f64; 2]>,
    fixed: Option<Flag>,
}
