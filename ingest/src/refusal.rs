//! Every way in which a request can end without its beacons in the journal, with its status and its name.

use axum::body::Body;
use axum::http::header::{ALLOW, CONTENT_TYPE, RETRY_AFTER};
use axum::http::{HeaderValue, Response, StatusCode};
use heatlog_model::wire::BadBeacon;

/// The parser's messages quote the request.
const MAX_MESSAGE_CHARACTERS: usize = 300;

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("send beacons with POST")]
    WrongMethod,
    #[error("the body is not a beacon in JSON: {0}")]
    Malformed(String),
    #[error(transparent)]
    Bad(#[from] BadBeacon),
    #[error("the body did not arrive in time")]
    TooSlow,
    #[error("there is no site {0:?}: add it with `heatlog site add`")]
    UnknownSite(String),
    #[error("bots are not counted")]
    Bot,
    #[error("this client sends too many beacons: try again soon")]
    RateLimited,
    #[error("too many beacons are waiting: try again soon")]
    Overloaded,
    /// The cause goes to the log only, since it may name the installation's hosts.
    #[error("the beacons cannot be stored just now: try again soon")]
    Unavailable,
}

impl Refusal {
    /// Every [`Refusal::reason`], so that each counter exists before it first moves.
    pub(crate) const REASONS: [&str; 11] = [
        "wrong_method",
        "malformed",
        "invalid",
        "too_large",
        "too_slow",
        "unknown_site",
        "wrong_host",
        "bot",
        "rate_limited",
        "overloaded",
        "unavailable",
    ];

    /// The answer's error code, the metric's label, and the reason that the dashboard shows.
    pub(crate) fn reason(&self) -> &'static str {
        self.status_and_reason().1
    }

    fn status_and_reason(&self) -> (StatusCode, &'static str) {
        match self {
            Refusal::WrongMethod => (StatusCode::METHOD_NOT_ALLOWED, "wrong_method"),
            Refusal::Malformed(_) => (StatusCode::BAD_REQUEST, "malformed"),
            Refusal::Bad(BadBeacon::Invalid { .. }) => (StatusCode::BAD_REQUEST, "invalid"),
            Refusal::Bad(BadBeacon::TooLarge { .. }) => (StatusCode::PAYLOAD_TOO_LARGE, "too_large"),
            Refusal::TooSlow => (StatusCode::REQUEST_TIMEOUT, "too_slow"),
            Refusal::UnknownSite(_) => (StatusCode::NOT_FOUND, "unknown_site"),
            Refusal::Bad(BadBeacon::WrongHost(_)) => (StatusCode::FORBIDDEN, "wrong_host"),
            Refusal::Bot => (StatusCode::ACCEPTED, "bot"),
            Refusal::RateLimited => (StatusCode::TOO_MANY_REQUESTS, "rate_limited"),
            Refusal::Overloaded => (StatusCode::SERVICE_UNAVAILABLE, "overloaded"),
            Refusal::Unavailable => (StatusCode::SERVICE_UNAVAILABLE, "unavailable"),
        }
    }

    pub(crate) fn response(&self) -> Response<Body> {
        let (status, reason) = self.status_and_reason();
        let message: String = self.to_string().chars().take(MAX_MESSAGE_CHARACTERS).collect();
        let mut response = Response::new(serde_json::json!({"error": reason, "message": message}).to_string().into());
        *response.status_mut() = status;
        let headers = response.headers_mut();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        headers.insert("x-content-type-options", HeaderValue::from_static("nosniff"));
        headers.insert("access-control-expose-headers", HeaderValue::from_static("retry-after, heatlog-ignored"));
        match status {
            StatusCode::ACCEPTED => headers.insert("heatlog-ignored", HeaderValue::from_static(reason)),
            StatusCode::METHOD_NOT_ALLOWED => headers.insert(ALLOW, HeaderValue::from_static("POST, OPTIONS")),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                headers.insert(RETRY_AFTER, HeaderValue::from_static("2"))
            }
            _ => None,
        };
        response
    }
}
