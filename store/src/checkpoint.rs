//! How far one generation has folded one partition into the store, and who is doing it.

use std::collections::BTreeMap;

use heatlog_model::{Mark, Offset, Partition, Span, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{GenerationId, Result, Store, Versioned};

/// A point in a partition from which a fold can go on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    /// The first offset that is not folded yet.
    pub offset: Offset,
    /// Where the window of recent beacons began at that point. Recovery reads from here.
    pub recall_from: Offset,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkpoint {
    /// The identity of the journal that the offsets belong to. Empty until the partition is first claimed.
    pub journal: String,
    /// Added to an offset to give its mark. It is raised when the history moves on to another journal.
    pub base: u64,
    /// The offset at which `base` was last raised. The journal lacks records that were counted before it.
    pub base_from: Offset,
    /// Below this mark, beacons from before their site's seal came with the copied days. See [`crate::Origin`].
    pub carried_to: Mark,
    /// The generation is not switched to until `done` has reached this, so the owner flushes as soon as it is there.
    pub backlog_end: Offset,
    /// Every document holds all that comes before this.
    pub done: Progress,
    /// A flush up to here has begun, so each document may or may not hold the records since `done`.
    pub flushing: Option<Progress>,
    /// The address at which the partition's owner answers for its deltas. Empty if it answers only its own process.
    pub owner: String,
    /// When `done` last moved.
    pub written: Timestamp,
    /// While this is set, no owner reads the partition.
    pub halted: Option<Halt>,
    /// How far each earlier journal was counted, so that one that comes back is not counted again.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub former: BTreeMap<String, Offset>,
}

/// Why going on could lose or double counts, so that an operator must decide.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Halt {
    pub cause: String,
    /// Where the partition ended, if that was before the checkpoint. Records from here on are new ones.
    pub cut_at: Option<Offset>,
}

impl Checkpoint {
    pub const PREFIX: &str = "checkpoint/";

    pub fn key(generation: GenerationId, partition: Partition) -> String {
        format!("{}{partition}", Checkpoint::prefix(generation))
    }

    /// What the keys of a generation's checkpoints start with.
    pub fn prefix(generation: GenerationId) -> String {
        format!("{}{generation}/", Checkpoint::PREFIX)
    }

    /// The offsets that some documents may hold and others not. It is empty unless a flush has begun.
    pub fn reach(&self) -> std::ops::Range<Offset> {
        self.done.offset..self.flushing.unwrap_or(self.done).offset
    }

    pub fn mark(&self, offset: Offset) -> Mark {
        Mark(self.base + offset.0)
    }

    pub fn span(&self, partition: Partition, from: Offset, to: Offset) -> Span {
        Span { partition, from: self.mark(from), to: self.mark(to) }
    }
}

impl dyn Store + '_ {
    /// A partition that was never claimed has none.
    pub async fn checkpoints(&self, generation: GenerationId) -> Result<BTreeMap<Partition, Versioned<Checkpoint>>> {
        let prefix = Checkpoint::prefix(generation);
        let records = self.records(&prefix).await?;
        let numbered = records.iter().filter_map(|record| Some((record.key[prefix.len()..].parse().ok()?, record)));
        numbered.map(|(number, record)| Ok((Partition(number), record.parse()?))).collect()
    }
}
