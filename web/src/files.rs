//! The built files as HTTP answers: typed, tagged for revalidation, and compressed once each.

use std::collections::HashMap;
use std::io::Write;
use std::sync::LazyLock;

use axum::body::Bytes;
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum::response::{AppendHeaders, IntoResponse, Response};
use flate2::Compression;
use flate2::write::GzEncoder;
use parking_lot::Mutex;
use rust_embed::{Embed, EmbeddedFile};

use crate::policy;

/// A release build holds the files. A debug build reads them from the source tree at each request.
#[derive(Embed)]
#[folder = "dist"]
pub(crate) struct Dist;

/// Compressed content by the hash of the original.
static COMPRESSED: LazyLock<Mutex<HashMap<[u8; 32], Bytes>>> = LazyLock::new(Mutex::default);

pub(crate) fn respond(path: &str, request: &HeaderMap) -> Response {
    let Some(file) = Dist::get(path) else { return StatusCode::NOT_FOUND.into_response() };
    // Weak, because the plain and the compressed answer share it.
    let tag = format!("\"{}\"", hex::encode(&file.metadata.sha256_hash()[..12]));
    let validators = [(header::ETAG, format!("W/{tag}")), (header::VARY, "accept-encoding".to_owned())];
    let common = (AppendHeaders(policy::headers(path)), validators);
    if listed(request, header::IF_NONE_MATCH).any(|known| known.trim_start_matches("W/") == tag) {
        return (StatusCode::NOT_MODIFIED, common, ()).into_response();
    }

    let media_type = file.metadata.mimetype();
    let is_text = media_type.starts_with("text/") || media_type.ends_with("+xml");
    let content_type =
        [(header::CONTENT_TYPE, format!("{media_type}{}", if is_text { "; charset=utf-8" } else { "" }))];
    if is_text && accepts_gzip(request) {
        return (common, content_type, [(header::CONTENT_ENCODING, "gzip")], compressed(&file)).into_response();
    }
    (common, content_type, file.data).into_response()
}

fn listed(request: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &str> {
    let lines = request.get_all(name).into_iter().filter_map(|line| line.to_str().ok());
    lines.flat_map(|line| line.split(',')).map(str::trim)
}

fn accepts_gzip(request: &HeaderMap) -> bool {
    listed(request, header::ACCEPT_ENCODING).any(|offer| {
        let (coding, weight) = offer.split_once(';').unwrap_or((offer, ""));
        let is_refused = weight.trim().strip_prefix("q=").is_some_and(|weight| weight.parse() == Ok(0.0));
        coding.trim().eq_ignore_ascii_case("gzip") && !is_refused
    })
}

fn compressed(file: &EmbeddedFile) -> Bytes {
    let compress = || {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
        encoder.write_all(&file.data).and_then(|()| encoder.finish()).expect("writing to memory cannot fail").into()
    };
    COMPRESSED.lock().entry(file.metadata.sha256_hash()).or_insert_with(compress).clone()
}
