//! Bounds the memory of large answers that their clients have not read yet.

use axum::body::{Body, Bytes, HttpBody};
use axum::response::{IntoResponse, Response};
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::error::ApiError;

const LARGE_KIB: u64 = 64;
/// In KiB.
static ROOM: Semaphore = Semaphore::const_new(256 << 10);

struct Unsent {
    bytes: Bytes,
    _room: SemaphorePermit<'static>,
}

impl AsRef<[u8]> for Unsent {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// The same answer, holding its room until its last byte is sent, or a refusal if there is no room.
pub(super) async fn within_memory(response: Response) -> Response {
    within(&ROOM, response).await
}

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
