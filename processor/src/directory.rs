//! Finds each partition's owner and asks it: in this process if it is here, else at the address in its checkpoint.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use futures_util::future::join_all;
use heatlog_model::{FOLD_VERSION, Partition};
use heatlog_store::{
    Catalog, Checkpoint, Generation, GenerationId, Health, Owners, Question, Report, Store, Versioned, Watched,
};
use parking_lot::Mutex;

use crate::{Channel, Tenures, reports};

/// How long a frozen owner can hold up an answer. Many pages are more work for one that is well.
const PATIENCE: Duration = Duration::from_secs(1);
const BROAD_PATIENCE: Duration = Duration::from_secs(4);
/// A partition that moves between owners that are well is back within this time, so a query waits for it.
const HANDOVER_PATIENCE: Duration = Duration::from_millis(2500);

type Checkpoints = Arc<BTreeMap<Partition, Versioned<Checkpoint>>>;

pub struct Directory {
    store: Arc<dyn Store>,
    catalog: Arc<Watched<Catalog>>,
    channel: Channel,
    local: Arc<Tenures>,
    grace_until: Instant,
    /// Read again whenever an owner fails to answer for a partition.
    checkpoints: Mutex<HashMap<GenerationId, Checkpoints>>,
}

/// What one question has found out so far.
#[derive(Default)]
struct Search {
    reports: BTreeMap<Partition, Report>,
    /// The addresses asked, each with the reason if it gave no answer.
    asked: HashMap<String, Option<String>>,
    /// Some partition's owner is well and no longer has it.
    has_handover: bool,
}

impl Directory {
    /// `local` is this process's tenures. For the time of `grace` from now, a question about deltas waits for every
    /// partition to be followed, in place of being answered in part.
    pub fn new(store: Arc<dyn Store>, catalog: Arc<Watched<Catalog>>, local: Arc<Tenures>, grace: Duration) -> Self {
        let channel = Channel::new(&catalog.current().secret);
        Directory { store, catalog, channel, local, grace_until: Instant::now() + grace, checkpoints: Mutex::default() }
    }

    async fn ask_once(&self, question: &Question) -> Search {
        let partitions = (0..self.catalog.current().partitions()).map(Partition);
        let mut search = Search::default();
        search.reports.extend(self.local.reports(question).await.into_iter().map(|report| (report.partition, report)));
        let is_complete = |search: &Search| partitions.clone().all(|partition| search.reports.contains_key(&partition));
        if is_complete(&search) {
            return search;
        }
        let mut checkpoints = self.checkpoints.lock().get(&question.generation).cloned().unwrap_or_default();
        self.ask_remote(question, &checkpoints, &mut search).await;
        if !is_complete(&search)
            && let Ok(fresh) = self.store.checkpoints(question.generation).await
        {
            checkpoints = Arc::new(fresh);
            self.checkpoints.lock().insert(question.generation, checkpoints.clone());
            self.ask_remote(question, &checkpoints, &mut search).await;
        }
        for partition in partitions {
            let checkpoint = checkpoints.get(&partition).map(|checkpoint| &checkpoint.value);
            let cause = checkpoint.and_then(|checkpoint| search.asked.get(&checkpoint.owner));
            search.reports.entry(partition).or_insert_with(|| {
                search.has_handover |= cause == Some(&None) && checkpoint.is_some_and(|it| it.halted.is_none());
                absent(partition, checkpoint, cause)
            });
        }
        search
    }

    async fn ask_remote(&self, question: &Question, checkpoints: &Checkpoints, search: &mut Search) {
        let unanswered = checkpoints.iter().filter(|(partition, _)| !search.reports.contains_key(partition));
        let addresses: BTreeSet<&String> = unanswered.map(|(_, checkpoint)| &checkpoint.value.owner).collect();
        let new = addresses.into_iter().filter(|address| !address.is_empty() && !search.asked.contains_key(*address));
        let calls: Vec<_> = new.map(|address| async move { (address, self.call(address, question).await) }).collect();
        for (address, reply) in join_all(calls).await {
            search.asked.insert(address.clone(), reply.as_ref().err().cloned());
            for report in reply.unwrap_or_default() {
                // Two processes may both believe that they own a partition. The one that has read further is right.
                if search.reports.get(&report.partition).is_none_or(|known| known.next < report.next) {
                    search.reports.insert(report.partition, report);
                }
            }
        }
    }

    async fn call(&self, address: &str, question: &Question) -> Result<Vec<Report>, String> {
        let patience = if question.is_broad() { BROAD_PATIENCE } else { PATIENCE };
        let body = serde_json::to_vec(question).map_err(|error| error.to_string())?;
        let reply = self.channel.call(address, reports::PATH, body, patience).await?;
        reports::decode(&reply).ok_or_else(|| "its answer cannot be read".to_owned())
    }
}

#[async_trait]
impl Owners for Directory {
    async fn ask(&self, question: &Question) -> Vec<Report> {
        let (began, mut wait_until) = (Instant::now(), self.grace_until);
        loop {
            let Search { reports, has_handover, .. } = self.ask_once(question).await;
            let reports: Vec<Report> = reports.into_values().collect();
            // Nobody will take up a generation of another fold.
            let is_ours = |generation: &Generation| generation.fold_version == FOLD_VERSION;
            if has_handover && self.catalog.current().generation(question.generation).is_some_and(is_ours) {
                wait_until = wait_until.max(began + HANDOVER_PATIENCE);
            }
            let is_starting = |report: &Report| matches!(report.health, Health::CatchingUp | Health::Absent(_));
            if question.selection.is_none() || Instant::now() >= wait_until || !reports.iter().any(is_starting) {
                return reports;
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }
}

fn absent(partition: Partition, checkpoint: Option<&Checkpoint>, cause: Option<&Option<String>>) -> Report {
    let health = match (checkpoint.and_then(|checkpoint| checkpoint.halted.as_ref()), cause) {
        (Some(halt), _) => Health::Halted(halt.cause.clone()),
        (None, Some(Some(cause))) => Health::Absent(format!("its processor gave no answer: {cause}")),
        (None, Some(None)) => Health::Absent("its processor is handing it over".to_owned()),
        (None, None) => Health::Absent("no processor has it".to_owned()),
    };
    let next = checkpoint.map(|checkpoint| checkpoint.done.offset).unwrap_or_default();
    let as_of = checkpoint.map(|checkpoint| checkpoint.written);
    Report { partition, health, next, end: next, as_of, activity: Default::default(), deltas: Vec::new() }
}
