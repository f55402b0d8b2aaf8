//! Moves a tenure's deltas into the store exactly once, without transactions.
//!
//! 1. Freeze the deltas of a range, and swap the checkpoint to `flushing` that range.
//! 2. Merge them into each document whose mark is below the range's end (see [`crate::merge`]).
//! 3. Swap the checkpoint to `done`.
//!
//! Whoever finds `flushing` folds that same range again and repeats step 2, so every writer of a range writes the same
//! deltas, and the marks let each document take them once. A flush that fails or is dropped is simply called again.

use std::sync::Arc;

use heatlog_journal::{DeadLetter, JournalError};
use heatlog_model::Timestamp;
use heatlog_store::{Checkpoint, Store, StoreError, Versioned};

use crate::merge::Merge;
use crate::tenure::{Frozen, Tenure};

#[derive(Debug, thiserror::Error)]
pub enum FlushError {
    /// Somebody else wrote the checkpoint. The tenure is over, and its deltas are to be dropped.
    #[error("another owner has the partition")]
    Deposed,
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Journal(#[from] JournalError),
}

/// What a flush did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flushed {
    pub documents: usize,
    /// It finished a flush that an earlier owner had begun.
    pub was_recovery: bool,
}

impl Tenure {
    /// Flushes the range that is frozen, or else all that is folded. Gives `None` if there is nothing to flush yet.
    /// A month document is split once it would pass `split_bytes`. Only one call may run at a time.
    pub async fn flush<Buried: Future<Output = Result<(), JournalError>>>(
        &self,
        store: &dyn Store,
        bury: impl FnOnce(Vec<DeadLetter>) -> Buried,
        split_bytes: usize,
        now: Timestamp,
    ) -> Result<Option<Flushed>, FlushError> {
        let Some(frozen) = self.frozen_or_freeze() else { return Ok(None) };
        self.change_checkpoint(store, |checkpoint| checkpoint.flushing = Some(frozen.to)).await?;
        let documents = Merge::new(store, self.generation, &frozen, split_bytes).run().await?;
        self.bury(bury).await?;
        let finish = |checkpoint: &mut Checkpoint| {
            (checkpoint.done, checkpoint.flushing, checkpoint.written) = (frozen.to, None, now)
        };
        self.change_checkpoint(store, finish).await?;
        self.state.lock().frozen = None;
        Ok(Some(Flushed { documents, was_recovery: frozen.is_recovery }))
    }

    /// Sends the records that could not be folded to the dead letters.
    pub async fn bury<Buried: Future<Output = Result<(), JournalError>>>(
        &self,
        bury: impl FnOnce(Vec<DeadLetter>) -> Buried,
    ) -> Result<(), JournalError> {
        let letters = self.state.lock().letters.clone();
        let Some(last) = letters.last().map(|letter| letter.offset) else { return Ok(()) };
        bury(letters).await?;
        self.state.lock().letters.retain(|letter| letter.offset > last);
        Ok(())
    }

    /// Stores the reason for a halt, so that it holds for every later owner.
    pub async fn store_halt(&self, store: &dyn Store) -> Result<(), FlushError> {
        let halt = self.state.lock().halt.clone();
        self.change_checkpoint(store, |checkpoint| checkpoint.halted = halt).await
    }

    /// Fails with [`FlushError::Deposed`] if somebody else has written the checkpoint.
    pub async fn confirm(&self, store: &dyn Store) -> Result<(), FlushError> {
        let stored = store.record_versions(&[&Checkpoint::key(self.generation, self.partition)]).await?;
        if stored[0] == self.state.lock().checkpoint.version { Ok(()) } else { Err(FlushError::Deposed) }
    }

    fn frozen_or_freeze(&self) -> Option<Arc<Frozen>> {
        let mut state = self.state.lock();
        state.freeze_what_is_folded(self.partition);
        state.frozen.clone()
    }

    /// If an earlier call's swap landed unheard, this one's misses, and the partition is claimed afresh.
    async fn change_checkpoint(
        &self,
        store: &dyn Store,
        change: impl FnOnce(&mut Checkpoint),
    ) -> Result<(), FlushError> {
        let before = self.state.lock().checkpoint.clone();
        let mut after = before.value.clone();
        change(&mut after);
        if after == before.value {
            return Ok(());
        }
        if !store.swap(&Checkpoint::key(self.generation, self.partition), before.version, &after).await? {
            return Err(FlushError::Deposed);
        }
        self.state.lock().checkpoint = Versioned { version: before.version.next(), value: after };
        Ok(())
    }
}
