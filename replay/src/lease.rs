//! A note in the store that some process is at a job, which lapses soon after that process dies.
//!
//! It only keeps others from doing the same work. No count depends on it.

use std::time::Duration;

use anyhow::Result;
use heatlog_model::Timestamp;
use heatlog_store::{Store, StoreError, now};

use crate::history::UPKEEP_PREFIX;

const TERM_MILLIS: i64 = 6000;
const RENEWAL_INTERVAL: Duration = Duration::from_secs(1);

pub(crate) struct Lease<'a> {
    store: &'a dyn Store,
    key: String,
}

impl<'a> Lease<'a> {
    pub fn new(store: &'a dyn Store, job: &str) -> Lease<'a> {
        Lease { store, key: format!("{UPKEEP_PREFIX}lease/{job}") }
    }

    pub async fn is_held(&self) -> Result<bool> {
        Ok(self.store.load::<Timestamp>(&self.key).await?.value > now())
    }

    /// Does the work unless another process is at it.
    pub async fn if_free(&self, work: impl Future<Output = Result<()>>) -> Result<()> {
        let until = self.store.load::<Timestamp>(&self.key).await?;
        if until.value > now() || !self.store.swap(&self.key, until.version, &end_of_term()).await? {
            return Ok(());
        }
        self.holding(work).await
    }

    /// Does the work under the lease, whoever else has it.
    pub async fn holding<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.set(end_of_term()).await?;
        let renew = async {
            loop {
                tokio::time::sleep(RENEWAL_INTERVAL).await;
                // If the store is away, the work finds that out itself.
                drop(self.set(end_of_term()).await);
            }
        };
        let outcome = tokio::select! { outcome = work => outcome, never = renew => never };
        drop(self.set(Timestamp::default()).await);
        outcome
    }

    async fn set(&self, until: Timestamp) -> Result<(), StoreError> {
        let change = |stored: &mut Timestamp| {
            *stored = until;
            Ok(())
        };
        self.store.update(&self.key, change).await
    }
}

fn end_of_term() -> Timestamp {
    Timestamp(now().0 + TERM_MILLIS)
}
