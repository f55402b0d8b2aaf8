//! Bounds the memory of large answers that their clients have not read yet.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::Request;
use axum::http::Method;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::error::ApiError;

const LARGE_KIB: u64 = 64;
/// In KiB. A share link may be public, so all of them together have a room of their own.
static ROOM: Semaphore = Semaphore::const_new(192 << 10);
static ROOM_FOR_SHARES: Semaphore = Semaphore::const_new(64 << 10);

/// In a request's extensions, for whoever identifies its caller.
#[derive(Clone, Default)]
pub(crate) struct Audience(Arc<AtomicBool>);

impl Audience {
    pub fn note_share(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

struct Unsent {
    bytes: Bytes,
    _room: SemaphorePermit<'static>,
}

impl AsRef<[u8]> for Unsent {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// A change is always confirmed, since it has happened.
pub(super) async fn within_memory(mut request: Request, next: Next) -> Response {
    if request.method() != Method::GET {
        return next.run(request).await;
    }
    let audience = request.extensions_mut().get_or_insert_default::<Audience>().clone();
    let response = next.run(request).await;
    within(if audience.0.load(Ordering::Relaxed) { &ROOM_FOR_SHARES } else { &ROOM }, response).await
}

/// The same answer, holding its room until its last byte is sent, or a refusal if there is no room.
async fn within(room: &'static Semaphore, response: Response) -> Response {
    let kib = response.body().size_hint().lower() >> 10;
    if kib < LARGE_KIB {
        return response;
    }
    let Ok(_room) = room.try_acquire_many(kib as u32) else { return ApiError::Busy.into_response() };
    let (head, body) = response.into_parts();
    match axum::body::to_bytes(body, usize::MAX).await {
        Ok(bytes) => Response::from_parts(head, Body::from(Bytes::from_owner(Unsent { bytes, _room }))),
        Err(error) => ApiError::internal(error).into_response(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn an_unread_answer_holds_its_room_and_small_ones_need_none() {
        static ROOM: Semaphore = Semaphore::const_new(150);
        let answer = async |kib: usize| within(&ROOM, vec![0_u8; kib << 10].into_response()).await;
        let unread = answer(100).await;
        assert_eq!([unread.status(), answer(100).await.status(), answer(60).await.status()], [200, 429, 200]);
        drop(unread);
        assert_eq!(answer(100).await.status(), 200);
    }
}
