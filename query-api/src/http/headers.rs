//! What every answer passes through: security headers, CORS for the overlay, and metrics.

use std::time::Instant;

use axum::extract::{MatchedPath, Request};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::unsent::within_memory;

/// No answer is a document, so none may run anything, be framed, or be kept by a cache.
const SECURITY: [(&str, &str); 4] = [
    ("cache-control", "no-store"),
    ("content-security-policy", "default-src 'none'; frame-ancestors 'none'"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
];

/// The overlay calls from the tracked site's origin. With `*`, a browser lets no page use the session cookie.
const CROSS_ORIGIN: [(&str, &str); 2] = [("access-control-allow-origin", "*"), ("access-control-expose-headers", "*")];

const PREFLIGHT: [(&str, &str); 3] = [
    ("access-control-allow-methods", "GET, POST"),
    ("access-control-allow-headers", "Authorization, Content-Type"),
    ("access-control-max-age", "7200"),
];

pub(super) async fn finish(route: MatchedPath, request: Request, next: Next) -> Response {
    let started = Instant::now();
    let is_open_to_origins = route.as_str().starts_with("/api/v1/sites/");
    let mut response = if is_open_to_origins && request.method() == Method::OPTIONS {
        (StatusCode::NO_CONTENT, PREFLIGHT).into_response()
    } else {
        within_memory(request, next).await
    };
    set(response.headers_mut(), &SECURITY);
    if is_open_to_origins {
        set(response.headers_mut(), &CROSS_ORIGIN);
    }
    // The route's template, so that metrics name no site.
    let (route, status) = (route.as_str().to_owned(), response.status().as_str().to_owned());
    metrics::histogram!("heatlog_api_request_seconds", "route" => route.clone()).record(started.elapsed());
    metrics::counter!("heatlog_api_requests_total", "route" => route, "status" => status).increment(1);
    response
}

fn set(headers: &mut HeaderMap, pairs: &[(&'static str, &'static str)]) {
    for &(name, value) in pairs {
        headers.insert(name, HeaderValue::from_static(value));
    }
}
