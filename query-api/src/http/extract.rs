//! Reads a request's parameters and body within their limits, and fails with the API's own errors.

use std::time::Duration;

use axum::Json;
use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{FromRequest, FromRequestParts, Query, RawPathParams, Request};
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use serde::de::DeserializeOwned;

use crate::error::{ApiError, Result};

const USUAL_BODY_BYTES: usize = 64 << 10;
/// A body gets this long, and a second more for each [`SLOWEST_BYTES_A_SECOND`] of its limit.
const BODY_TIME: Duration = Duration::from_secs(10);
const SLOWEST_BYTES_A_SECOND: usize = 128 << 10;

/// Parameters of the query string. A handler may take several groups of them.
pub(crate) struct Params<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Params<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let Query(params) =
            Query::try_from_uri(&parts.uri).map_err(|rejection| without_preamble(rejection.body_text()))?;
        Ok(Params(params))
    }
}

/// The `{id}` of the path.
pub(crate) struct Id(pub String);

impl<S: Sync> FromRequestParts<S> for Id {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        path_value(parts, "id").await.map(Id)
    }
}

pub(crate) async fn path_value(parts: &mut Parts, name: &str) -> Result<String> {
    let values = RawPathParams::from_request_parts(parts, &()).await.map_err(ApiError::invalid)?;
    let value = values.iter().find_map(|(found, value)| (found == name).then(|| value.to_owned()));
    value.ok_or_else(|| ApiError::Internal(format!("the route has no {{{name}}}")))
}

/// A JSON body. Insisting on its content type keeps other sites' forms from sending one.
pub(crate) struct JsonBody<T, const MAX_BYTES: usize = USUAL_BODY_BYTES>(pub T);

impl<T: DeserializeOwned, S: Sync, const MAX_BYTES: usize> FromRequest<S> for JsonBody<T, MAX_BYTES> {
    type Rejection = ApiError;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let content_type = request.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let essence = content_type.and_then(|text| text.split(';').next()).unwrap_or_default();
        if !essence.trim().eq_ignore_ascii_case("application/json") {
            return Err(ApiError::NotJson);
        }
        let bytes = read_body(request.into_body(), MAX_BYTES).await?;
        let Json(value) = Json::from_bytes(&bytes).map_err(|rejection| without_preamble(rejection.body_text()))?;
        Ok(JsonBody(value))
    }
}

pub(crate) async fn read_body(body: Body, max_bytes: usize) -> Result<Bytes> {
    if body.size_hint().lower() > max_bytes as u64 {
        return Err(ApiError::BodyTooLarge(max_bytes));
    }
    let time = BODY_TIME + Duration::from_secs((max_bytes / SLOWEST_BYTES_A_SECOND) as u64);
    match tokio::time::timeout(time, Limited::new(body, max_bytes).collect()).await {
        Ok(Ok(collected)) => Ok(collected.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(ApiError::BodyTooLarge(max_bytes)),
        Ok(Err(_)) => Err(ApiError::invalid("the body broke off")),
        Err(_) => Err(ApiError::SlowBody),
    }
}

/// axum starts each message with "Failed to deserialize ...: ". The field and its fault follow.
fn without_preamble(message: String) -> ApiError {
    ApiError::invalid(message.split_once(": ").map_or(&*message, |(_, fault)| fault))
}
