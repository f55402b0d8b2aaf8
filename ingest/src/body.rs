//! Reads a request's body within limits on size, time and memory.

use std::pin::pin;
use std::time::Duration;

use axum::body::HttpBody;
use bytes::Bytes;
use heatlog_model::wire::BadBeacon;
use http_body_util::BodyExt;

use crate::budget::{Budget, Share};
use crate::refusal::Refusal;

/// A browser sends no more in a request that outlives its page.
const MAX_BODY_BYTES: usize = 64 << 10;
const TOO_LARGE: Refusal = Refusal::Bad(BadBeacon::TooLarge { what: "the body", limit: MAX_BODY_BYTES, unit: "bytes" });

/// Only a body that comes in pieces is copied and draws on its sender's share of `unfinished`, so slow senders
/// crowd out nobody but those who come through the same proxy.
pub(crate) async fn read(
    body: impl HttpBody<Data = Bytes>,
    deadline: Duration,
    unfinished: (&Budget, &Share),
) -> Result<Bytes, Refusal> {
    if body.size_hint().lower() > MAX_BODY_BYTES as u64 {
        return Err(TOO_LARGE);
    }
    tokio::time::timeout(deadline, collect(body, unfinished)).await.unwrap_or(Err(Refusal::TooSlow))
}

async fn collect(body: impl HttpBody<Data = Bytes>, (budget, share): (&Budget, &Share)) -> Result<Bytes, Refusal> {
    let mut body = pin!(body);
    let (mut pieces, mut _claim) = (Vec::new(), None);
    loop {
        let Some(frame) = body.frame().await.map(Result::ok) else { return Ok(pieces.into()) };
        let frame = frame.ok_or_else(|| Refusal::Malformed("it was cut short".to_owned()))?;
        let Ok(piece) = frame.into_data() else { continue };
        if pieces.len() + piece.len() > MAX_BODY_BYTES {
            return Err(TOO_LARGE);
        }
        if pieces.is_empty() && body.is_end_stream() {
            return Ok(piece);
        }
        pieces.extend_from_slice(&piece);
        _claim = Some(budget.claim(share, pieces.capacity()).ok_or(Refusal::Overloaded)?);
    }
}
