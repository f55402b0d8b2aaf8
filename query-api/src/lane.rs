//! Runs work that takes CPU time off the async threads, which ingest shares, and bounds how much of it runs at once.

use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::{Handle, RuntimeFlavor};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use tokio::time::timeout;

use crate::error::{ApiError, Result};

const LONGEST_WAIT: Duration = Duration::from_secs(20);
const LONGEST_RUN: Duration = Duration::from_secs(120);

pub(crate) struct Lane(Arc<Semaphore>);

/// Each kind of work has its own lane, so that a flood of one kind leaves room for the others.
pub(crate) struct Lanes {
    /// A share link may be public, so all of them together get one lane.
    pub shared: Lane,
    pub one_page: Lane,
    pub many_pages: Lane,
    pub images: Lane,
    pub passwords: Lane,
    pub snapshots: Lane,
}

impl Lanes {
    pub fn new() -> Lanes {
        let lane = |width| Lane(Arc::new(Semaphore::new(width)));
        Lanes {
            shared: lane(2),
            one_page: lane(8),
            many_pages: lane(2),
            images: lane(1),
            passwords: lane(2),
            snapshots: lane(4),
        }
    }

    pub fn pick<'a>(&'a self, is_shared: bool, usual: &'a Lane) -> &'a Lane {
        if is_shared { &self.shared } else { usual }
    }
}

impl Lane {
    /// If the caller goes away, the work stops at its next await.
    pub async fn run<T: Send + 'static>(&self, work: impl Future<Output = Result<T>> + Send + 'static) -> Result<T> {
        let permit = self.place().await?;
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

    /// For work that often takes less time than handing it to another thread and back. It stays on this thread, whose
    /// other tasks move on instead, and it goes on if the caller goes away.
    pub async fn run_here<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let (_permit, runtime, work) = (self.place().await?, Handle::current(), timeout(LONGEST_RUN, work));
        let outcome = match runtime.runtime_flavor() {
            RuntimeFlavor::MultiThread => tokio::task::block_in_place(|| runtime.block_on(work)),
            _ => work.await,
        };
        outcome.map_err(|_| ApiError::TimedOut)?
    }

    async fn place(&self) -> Result<OwnedSemaphorePermit> {
        timeout(LONGEST_WAIT, self.0.clone().acquire_owned())
            .await
            .ok()
            .and_then(|place| place.ok())
            .ok_or(ApiError::Busy)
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
