//! Runs a crew of lanes for every live generation of this binary's fold, and ends them when it is parked.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use heatlog_journal::{Journal, JournalError};
use heatlog_model::FOLD_VERSION;
use heatlog_store::{Catalog, Generation, GenerationId, Stage, Store, Watched};
use tokio_util::sync::CancellationToken;

use crate::lane::Lane;
use crate::meters::{self, Meters};
use crate::shared::{Shared, Tenures};
use crate::{ProcessorError, ProcessorOptions};

const TICK: Duration = Duration::from_millis(25);
const OBSERVE_INTERVAL: Duration = Duration::from_secs(1);
/// A parked generation is answered for this much longer, so that a query that began before the switch is whole.
const LINGER: Duration = Duration::from_secs(2);

pub struct Processor(Arc<Shared>);

/// One generation's lanes. Dropping it abandons their deltas, which the journal still holds.
struct Crew {
    lanes: Vec<thread::JoinHandle<Result<(), ProcessorError>>>,
    abandon: CancellationToken,
    last_live: Instant,
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.abandon.cancel();
    }
}

impl Processor {
    /// It follows `catalog`, which the caller keeps fresh, and enters what it owns in `tenures`.
    pub fn new(
        store: Arc<dyn Store>,
        journal: Arc<dyn Journal>,
        catalog: Arc<Watched<Catalog>>,
        tenures: Arc<Tenures>,
        options: ProcessorOptions,
    ) -> Processor {
        Processor(Arc::new(Shared { store, journal, catalog, options, tenures, meters: Meters::register() }))
    }

    /// Folds until `finish` is cancelled, then flushes everything and returns. Dropping the future stops it unflushed.
    /// Flushes run on threads of their own, so that they never hold up the caller's runtime.
    pub async fn run(self, finish: CancellationToken) -> Result<(), ProcessorError> {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(self.0.options.threads)
            .thread_name("flush")
            .enable_all()
            .build();
        let runtime = Background(Some(runtime.map_err(ProcessorError::Threads)?));
        tokio::select! {
            outcome = self.supervise(&runtime, &finish) => outcome,
            fatal = self.observe() => Err(fatal.into()),
        }
    }

    async fn supervise(&self, runtime: &Background, finish: &CancellationToken) -> Result<(), ProcessorError> {
        let mut crews: BTreeMap<GenerationId, Crew> = BTreeMap::new();
        loop {
            let catalog = self.0.catalog.current();
            crews.retain(|&id, crew| {
                let Some(generation) = catalog.generation(id) else { return false };
                if self.is_ours(generation) {
                    crew.last_live = Instant::now();
                    return true;
                }
                generation.was_served() && crew.last_live.elapsed() < LINGER && !finish.is_cancelled()
            });
            for crew in crews.values_mut() {
                for lane in crew.lanes.extract_if(.., |lane| lane.is_finished()) {
                    lane.join().map_err(|_| ProcessorError::Panicked)??;
                }
            }
            if finish.is_cancelled() {
                if crews.values().all(|crew| crew.lanes.is_empty()) {
                    return Ok(());
                }
            } else {
                for generation in catalog.generations.iter().filter(|generation| self.is_ours(generation)) {
                    if let Entry::Vacant(place) = crews.entry(generation.id) {
                        place.insert(self.start_crew(generation.id, catalog.partitions(), runtime, finish)?);
                    }
                }
            }
            tokio::time::sleep(TICK).await;
        }
    }

    fn is_ours(&self, generation: &Generation) -> bool {
        let is_chosen = self.0.options.only.is_none_or(|only| only == generation.id);
        is_chosen && generation.stage == Stage::Live && generation.fold_version == FOLD_VERSION
    }

    fn start_crew(
        &self,
        generation: GenerationId,
        partitions: u32,
        runtime: &Background,
        finish: &CancellationToken,
    ) -> Result<Crew, ProcessorError> {
        let _entered = runtime.0.as_ref().map(|runtime| runtime.enter());
        let mut crew = Crew { lanes: Vec::new(), abandon: CancellationToken::new(), last_live: Instant::now() };
        let lanes = self.0.options.threads.min(partitions as usize);
        for reader in self.0.journal.join(&format!("fold-{generation}"), lanes)? {
            let (lane, abandon) = (Lane::new(self.0.clone(), generation, reader, finish.clone()), crew.abandon.clone());
            let spawned = thread::Builder::new().name(format!("fold-{generation}")).spawn(move || lane.run(&abandon));
            crew.lanes.push(spawned.map_err(ProcessorError::Threads)?);
        }
        Ok(crew)
    }

    /// Keeps each tenure told of the journal's extent.
    async fn observe(&self) -> JournalError {
        loop {
            tokio::time::sleep(OBSERVE_INTERVAL).await;
            let tenures = self.0.tenures.all();
            let held = self.0.pressure().held;
            meters::holding(tenures.len(), held.live + held.frozen);
            let read_before: Vec<_> = tenures.iter().map(|tenure| tenure.progress().next).collect();
            match self.0.journal.extent().await {
                Ok(extent) => tenures.iter().zip(read_before).for_each(|(tenure, read)| tenure.observe(&extent, read)),
                Err(fatal @ JournalError::Fatal(_)) => return fatal,
                Err(error) => tracing::debug!(%error, "cannot see the journal's extent"),
            }
        }
    }
}

/// A runtime that may be dropped from async code.
struct Background(Option<tokio::runtime::Runtime>);

impl Drop for Background {
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}
