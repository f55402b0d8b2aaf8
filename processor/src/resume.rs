//! The way on after a halt: moves a checkpoint past what the journal has lost, and keeps the indexes.
//!
//! Marks must never fall, so where offsets start again, the checkpoint's base rises to carry them on.

use heatlog_journal::{Extent, Journal};
use heatlog_model::{Offset, Partition};
use heatlog_store::{Catalog, Checkpoint, GenerationId, Progress, Store, StoreError};

use crate::ProcessorError;
use crate::tenure::{held_by, mismatch};

/// One partition that goes on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resumed {
    pub generation: GenerationId,
    pub partition: Partition,
    pub cause: String,
    pub from: Offset,
    /// How many offsets were passed over unread, where that is known.
    pub skipped: Option<u64>,
}

/// Lets every halted partition of the served generation go on. Their owners notice within seconds.
/// A generation that is being built must skip nothing, so the steward starts that one again instead.
pub async fn resume(
    store: &dyn Store,
    journal: &dyn Journal,
    catalog: &Catalog,
) -> Result<Vec<Resumed>, ProcessorError> {
    let mut resumed = Vec::new();
    for partition in store.checkpoints(catalog.served).await?.into_keys() {
        resumed.extend(resume_partition(store, journal, catalog.served, partition).await?);
    }
    let count = journal.extent().await?.partitions.len() as u32;
    let forget_lost_partitions = |catalog: &mut Catalog| {
        catalog.spread.iter_mut().for_each(|(_, spread)| *spread = count.min(*spread));
        Ok::<_, StoreError>(())
    };
    store.update(Catalog::KEY, forget_lost_partitions).await?;
    Ok(resumed)
}

async fn resume_partition(
    store: &dyn Store,
    journal: &dyn Journal,
    generation: GenerationId,
    partition: Partition,
) -> Result<Option<Resumed>, ProcessorError> {
    let key = Checkpoint::key(generation, partition);
    loop {
        let stored = store.load::<Checkpoint>(&key).await?;
        let (mut checkpoint, extent) = (stored.value, journal.extent().await?);
        let Some(halt) =
            checkpoint.halted.take().or_else(|| mismatch(&checkpoint, checkpoint.reach(), &extent, partition))
        else {
            return Ok(None);
        };
        let (reach, held) = (checkpoint.reach(), held_by(&extent, partition));
        let starts_again = checkpoint.journal != extent.identity || halt.cut_at.is_some_and(|cut| cut < reach.end);
        let from = match halt.cut_at {
            _ if checkpoint.journal != extent.identity => {
                checkpoint.former.get(&extent.identity).map_or(held.start, |&counted| counted.max(held.start))
            }
            Some(cut) if starts_again => cut,
            _ => match journal.next_readable(partition, reach.start).await? {
                // Part of a half-done flush is gone, so none of it can be folded again without doubling some.
                readable if readable > reach.start => readable.max(reach.end),
                readable => readable,
            },
        };
        if starts_again || from > reach.start {
            move_on(&mut checkpoint, &extent, from);
        }
        if store.swap(&key, stored.version, &checkpoint).await? {
            let skipped = (!starts_again).then(|| from.0 - reach.start.0);
            return Ok(Some(Resumed { generation, partition, cause: halt.cause, from, skipped }));
        }
    }
}

fn move_on(checkpoint: &mut Checkpoint, extent: &Extent, from: Offset) {
    if checkpoint.journal != extent.identity {
        checkpoint.former.insert(checkpoint.journal.clone(), checkpoint.reach().end);
    }
    if checkpoint.journal != extent.identity || from < checkpoint.reach().end {
        checkpoint.base_from = from;
    }
    (checkpoint.carried_to, checkpoint.backlog_end) =
        (checkpoint.carried_to.min(checkpoint.mark(checkpoint.reach().end)), from);
    checkpoint.base += checkpoint.reach().end.0.saturating_sub(from.0);
    checkpoint.journal.clone_from(&extent.identity);
    (checkpoint.done, checkpoint.flushing) = (Progress { offset: from, recall_from: from }, None);
}
