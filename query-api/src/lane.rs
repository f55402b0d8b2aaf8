//! Runs work that takes CPU time off the async threads, which ingest shares, and bounds how much of it runs at once.

use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::sync::{Semaphore, oneshot};
use tokio::time::timeout;

use crate::error::{ApiError, Result};

const LONGEST_WAIT: Duration = Duration::from_secs(20);
const LONGEST_RUN: Duration = Duration::from_secs(120);

pub(crate) struct Lane(Arc<Semaphore>);

/// Each kind of work has its own lane, so that a flood of one kind leaves room for the others.
pub(crate) struct Lanes {
    pub one_page: Lane,
    pub many_pages: Lane,
    pub images: Lane,
    pub passwords: Lane,
    pub snapshots: Lane,
}

impl Lanes {
    pub fn new() -> Lanes {
        let lane = |width| Lane(Arc::new(Semaphore::new(width)));
        Lanes { one_page: lane(8), many_pages: lane(2), images: lane(1), passwords: lane(2), snapshots: lane(4) }
    }
}

impl Lane {
    /// If the caller goes away, the work stops at its next await.
    pub async fn run<T: Send + 'static>(&self, work: impl Future<Output = Result<T>> + Send + 'static) -> Result<T> {
        let Ok(Ok(permit)) = timeout(LONGEST_WAIT, self.0.clone().acquire_owned()).await else {
            return Err(ApiError::Busy);
        };
        let (_waiting, abandoned) = oneshot::channel::<()>();
        let runtime = Handle::current();
        let running = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            runtime.block_on(async {
                tokio::select! {
                    biased;
                    _ = abandoned => Err(ApiError::TimedOut),
                    result = work => result,
                }
            })
        });
        timeout(LONGEST_RUN, running).await.map_err(|_| ApiError::TimedOut)?.map_err(ApiError::internal)?
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn work_waits_for_a_place_and_an_abandoned_one_frees_it() {
        let lane = Lanes::new().images;
        let (started, has_started) = oneshot::channel();
        let mut endless = Box::pin(lane.run(async {
            started.send(()).unwrap();
            std::future::pending::<Result<()>>().await
        }));
        tokio::select! {
            _ = &mut endless => panic!("endless work ended"),
            _ = has_started => {}
        }
        assert!(timeout(Duration::from_millis(50), lane.run(async { Ok(1) })).await.is_err());
        drop(endless);
        assert_eq!(lane.run(async { Ok(2) }).await.unwrap(), 2);
    }
}
