//! Every way in which a request fails, each with its status and its stable code.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use heatlog_model::{BadIntake, BadUrl};
use heatlog_store::{CatalogError, StoreError};
use serde::Serialize;
use utoipa::ToSchema;

use crate::source::SourceError;

pub type Result<T> = std::result::Result<T, ApiError>;

#[derive(Debug, thiserror::Error)]
pub enum ApiError {
    #[error("{0}")]
    Invalid(String),
    #[error("sign in, or send a valid token as `Authorization: Bearer TOKEN`")]
    Unauthenticated,
    #[error("no admin exists yet: open the set-up link that `heatlog serve` printed")]
    SetupNeeded,
    #[error("the name or the password is wrong")]
    WrongPassword,
    #[error("this link was used already or has expired: restart `heatlog serve` for a new one")]
    DeadLink,
    #[error("{0}")]
    Forbidden(&'static str),
    #[error("the Heatlog-CSRF header is missing or wrong: send the value that GET /api/v1/session gives")]
    Csrf,
    #[error("there is no {0}")]
    NotFound(String),
    #[error("this route does not take that method")]
    WrongMethod,
    #[error("the body did not arrive in time")]
    SlowBody,
    #[error("{0}")]
    Conflict(String),
    #[error("the body is larger than {0} bytes")]
    BodyTooLarge(usize),
    #[error("send the body as application/json")]
    NotJson,
    #[error("{0}")]
    Limit(String),
    #[error("too many wrong passwords: try again in {} minutes", .seconds / 60)]
    TooManyAttempts { seconds: u64 },
    #[error("too many requests of this kind are running: try again")]
    Busy,
    #[error("the answer took too long: try again, or narrow the query")]
    TimedOut,
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("{0}")]
    Internal(String),
}

/// The body of every failure.
#[derive(Serialize, ToSchema)]
pub(crate) struct Problem {
    /// A stable code, such as `invalid`, `unauthenticated`, `setup_needed` or `forbidden`.
    error: &'static str,
    message: String,
}

impl ApiError {
    pub(crate) fn invalid(cause: impl ToString) -> ApiError {
        ApiError::Invalid(cause.to_string())
    }

    pub(crate) fn internal(cause: impl ToString) -> ApiError {
        ApiError::Internal(cause.to_string())
    }

    fn status_and_code(&self) -> (StatusCode, &'static str) {
        match self {
            ApiError::Invalid(_) => (StatusCode::BAD_REQUEST, "invalid"),
            ApiError::Unauthenticated => (StatusCode::UNAUTHORIZED, "unauthenticated"),
            ApiError::SetupNeeded => (StatusCode::UNAUTHORIZED, "setup_needed"),
            ApiError::WrongPassword => (StatusCode::UNAUTHORIZED, "wrong_password"),
            ApiError::DeadLink => (StatusCode::UNAUTHORIZED, "dead_link"),
            ApiError::Forbidden(_) => (StatusCode::FORBIDDEN, "forbidden"),
            ApiError::Csrf => (StatusCode::FORBIDDEN, "csrf"),
            ApiError::NotFound(_) => (StatusCode::NOT_FOUND, "not_found"),
            ApiError::WrongMethod => (StatusCode::METHOD_NOT_ALLOWED, "wrong_method"),
            ApiError::SlowBody => (StatusCode::REQUEST_TIMEOUT, "slow_body"),
            ApiError::Conflict(_) => (StatusCode::CONFLICT, "conflict"),
            ApiError::BodyTooLarge(_) => (StatusCode::PAYLOAD_TOO_LARGE, "too_large"),
            ApiError::NotJson => (StatusCode::UNSUPPORTED_MEDIA_TYPE, "not_json"),
            ApiError::Limit(_) => (StatusCode::UNPROCESSABLE_ENTITY, "limit"),
            ApiError::TooManyAttempts { .. } => (StatusCode::TOO_MANY_REQUESTS, "too_many_attempts"),
            ApiError::Busy => (StatusCode::TOO_MANY_REQUESTS, "busy"),
            ApiError::TimedOut => (StatusCode::SERVICE_UNAVAILABLE, "timed_out"),
            ApiError::Store(StoreError::Unavailable(_)) => (StatusCode::SERVICE_UNAVAILABLE, "unavailable"),
            ApiError::Store(_) | ApiError::Internal(_) => (StatusCode::INTERNAL_SERVER_ERROR, "internal"),
        }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let (status, error) = self.status_and_code();
        // A store's error names hosts and files, and the caller may be anyone.
        let message = match &self {
            ApiError::Store(_) | ApiError::Internal(_) => {
                tracing::error!("a request failed: {self}");
                "the server could not answer: its log has the cause".to_owned()
            }
            _ => self.to_string(),
        };
        let mut response = (status, Json(Problem { error, message })).into_response();
        let headers = response.headers_mut();
        match (self, status) {
            (ApiError::TooManyAttempts { seconds }, _) => headers.insert(header::RETRY_AFTER, seconds.into()),
            (_, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE) => {
                headers.insert(header::RETRY_AFTER, 2.into())
            }
            (_, StatusCode::UNAUTHORIZED) => {
                headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))
            }
            _ => None,
        };
        response
    }
}

impl From<CatalogError> for ApiError {
    fn from(error: CatalogError) -> Self {
        match error {
            CatalogError::Store(error) => error.into(),
            CatalogError::NoSuchSite(name) => ApiError::NotFound(format!("site {name}")),
            CatalogError::SiteExists(_) | CatalogError::NewerFold(_) => ApiError::Conflict(error.to_string()),
            CatalogError::TooManySites => ApiError::Limit(error.to_string()),
            _ => ApiError::invalid(error),
        }
    }
}

impl From<SourceError> for ApiError {
    fn from(error: SourceError) -> Self {
        match error {
            SourceError::TooManyPages => ApiError::Limit(error.to_string()),
            SourceError::Store(error) => error.into(),
        }
    }
}

impl From<BadIntake> for ApiError {
    fn from(error: BadIntake) -> Self {
        ApiError::invalid(error)
    }
}

impl From<BadUrl> for ApiError {
    fn from(_: BadUrl) -> Self {
        ApiError::invalid("url: give an http or https URL, or a path such as /pricing")
    }
}
