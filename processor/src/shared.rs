//! What all lanes and keepers of a process share: the back ends, the tenures, and one budget of memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use heatlog_journal::Journal;
use heatlog_model::Partition;
use heatlog_store::{Catalog, GenerationId, Store, Watched};
use parking_lot::RwLock;

use crate::meters::Meters;
use crate::tenure::{Held, Tenure};
use crate::{FlushError, Flushed, ProcessorOptions, now};

pub(crate) struct Shared {
    pub store: Arc<dyn Store>,
    pub journal: Arc<dyn Journal>,
    pub catalog: Arc<Watched<Catalog>>,
    pub options: ProcessorOptions,
    pub tenures: Arc<Tenures>,
    pub meters: Meters,
}

/// The partitions that this process owns.
#[derive(Default)]
pub struct Tenures(RwLock<BTreeMap<(GenerationId, Partition), Arc<Tenure>>>);

impl Tenures {
    pub fn get(&self, generation: GenerationId, partition: Partition) -> Option<Arc<Tenure>> {
        self.0.read().get(&(generation, partition)).cloned()
    }

    pub fn all(&self) -> Vec<Arc<Tenure>> {
        self.0.read().values().cloned().collect()
    }

    pub(crate) fn insert(&self, tenure: &Arc<Tenure>) {
        self.0.write().insert((tenure.generation, tenure.partition), tenure.clone());
    }

    /// Another lane of this process may have the partition by now, and keeps it.
    pub(crate) fn remove(&self, tenure: &Arc<Tenure>) {
        self.0.write().retain(|_, held| !Arc::ptr_eq(held, tenure));
    }
}

/// The memory in deltas, against the budget.
pub(crate) struct Pressure {
    pub held: Held,
    tenures: usize,
    budget: usize,
}

impl Shared {
    pub async fn flush(&self, tenure: &Tenure) -> Result<Option<Flushed>, FlushError> {
        tenure.flush(&*self.store, |letters| self.journal.bury(letters), self.options.split_bytes, now()).await
    }

    pub fn pressure(&self) -> Pressure {
        let tenures = self.tenures.all();
        let mut pressure = Pressure { held: Held::default(), tenures: tenures.len(), budget: self.options.memory };
        for held in tenures.iter().map(|tenure| tenure.held()) {
            pressure.held.live += held.live;
            pressure.held.frozen += held.frozen;
            pressure.held.is_in_backlog |= held.is_in_backlog;
        }
        if pressure.held.is_in_backlog {
            pressure.budget = self.options.backlog_memory;
        }
        pressure
    }
}

impl Pressure {
    /// Flushing starts at seven eighths of the budget, so that folding can go on meanwhile. The larger deltas go
    /// first: they free the most for each document written. Frozen ones do not count, since they are on their way out.
    pub fn must_flush(&self, own: Held) -> bool {
        let is_large = own.live * self.tenures >= self.held.live.max(self.budget / 4);
        is_large && self.held.live >= self.budget / 8 * 7
    }

    pub fn must_pause(&self) -> bool {
        self.held.live + self.held.frozen >= self.budget
    }
}
