//! Watches the store, the journal and the lag, and tells what it sees at `/healthz`, `/readyz` and `/metrics`.
//!
//! Every role measures the lag, so an alert still fires when no processor is left to report it. These routes are
//! public: they answer from memory, and name no site, page or address.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use axum::Router;
use axum::http::{StatusCode, header};
use axum::routing::get;
use heatlog_journal::{Extent, JournalError};
use heatlog_processor::{Lag, survey};
use heatlog_store::{Catalog, Health, Owners, StoreError, now};
use metrics::{describe_counter, describe_gauge, gauge};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use parking_lot::Mutex;

use super::Role;
use crate::installation::Installation;

const INTERVAL: Duration = Duration::from_secs(2);
const START_UP_INTERVAL: Duration = Duration::from_millis(25);
/// A processor is ready once all partitions are followed, or after this long, since others may be the ones behind.
const START_UP_PATIENCE: Duration = Duration::from_secs(20);
const BUCKETS: [f64; 12] = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 2.5, 10.0, 60.0];

#[derive(Default)]
struct Sight {
    has_started: bool,
    is_store_down: bool,
    is_journal_down: bool,
    is_halted: bool,
}

pub(super) struct Monitor {
    roles: Vec<Role>,
    metrics: PrometheusHandle,
    sight: Mutex<Sight>,
}

impl Monitor {
    /// Must come before anything that looks up a metric.
    pub fn install(roles: &[Role]) -> Result<Arc<Monitor>> {
        let metrics = PrometheusBuilder::new().set_buckets(&BUCKETS)?.install_recorder()?;
        describe_gauge!("heatlog_store_up", "Whether the store answered when last asked.");
        describe_gauge!("heatlog_journal_up", "Whether the journal answered when last asked.");
        describe_gauge!("heatlog_lag_records", "Records in a partition that answers do not cover yet.");
        describe_gauge!("heatlog_lag_seconds", "For how long those records may have been waiting.");
        describe_gauge!("heatlog_partitions", "Partitions of the served generation, by their owner's state.");
        describe_counter!(
            "heatlog_connections_refused_total",
            "Connections closed at once because there were too many."
        );
        metrics::counter!("heatlog_connections_refused_total").increment(0);
        Ok(Arc::new(Monitor { roles: roles.to_vec(), metrics, sight: Mutex::default() }))
    }

    pub fn router(self: &Arc<Self>) -> Router {
        let (for_readiness, metrics) = (self.clone(), self.metrics.clone());
        let readiness = async move || match for_readiness.trouble() {
            None => (StatusCode::OK, "ready\n"),
            Some(trouble) => (StatusCode::SERVICE_UNAVAILABLE, trouble),
        };
        let metrics = async move || ([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], metrics.render());
        Router::new()
            .route("/healthz", get(async || "alive\n"))
            .route("/readyz", get(readiness))
            .route("/metrics", get(metrics))
    }

    /// Also keeps the catalog fresh. It returns only with an error that this process cannot outlive.
    pub async fn run(&self, installation: &Installation, owners: &dyn Owners) -> JournalError {
        let note_store = |is_up: bool| {
            gauge!("heatlog_store_up").set(u8::from(is_up));
            self.sight.lock().is_store_down = !is_up;
        };
        note_store(true);
        tokio::select! {
            never = installation.follow_catalog(note_store) => match never {},
            fatal = self.follow_journal(installation, owners) => fatal,
        }
    }

    async fn follow_journal(&self, installation: &Installation, owners: &dyn Owners) -> JournalError {
        let started = Instant::now();
        self.sight.lock().has_started = !self.roles.contains(&Role::Processor);
        loop {
            self.metrics.run_upkeep();
            let extent = installation.journal.extent().await;
            gauge!("heatlog_journal_up").set(u8::from(extent.is_ok()));
            self.sight.lock().is_journal_down = extent.is_err();
            match extent {
                Err(fatal @ JournalError::Fatal(_)) => return fatal,
                Err(error) => tracing::warn!(%error, "cannot reach the journal"),
                Ok(extent) => {
                    let lags = survey(owners, installation.catalog.current().served, &extent, now()).await;
                    publish(&lags);
                    // A process that was started on a foreign journal must not tell the others of its partitions.
                    if installation.foreign_journal.is_none()
                        || installation.tenures.all().iter().any(|tenure| tenure.next_to_read().is_some())
                    {
                        note_new_partitions(installation, &extent).await;
                    }
                    let mut sight = self.sight.lock();
                    sight.is_halted = installation.tenures.all().iter().any(|tenure| tenure.next_to_read().is_none());
                    let is_settled = |lag: &Lag| matches!(lag.health, Health::Following | Health::Halted(_));
                    sight.has_started |= lags.iter().all(is_settled) || started.elapsed() > START_UP_PATIENCE;
                }
            }
            let has_started = self.sight.lock().has_started;
            tokio::time::sleep(if has_started { INTERVAL } else { START_UP_INTERVAL }).await;
        }
    }

    fn trouble(&self) -> Option<&'static str> {
        let sight = self.sight.lock();
        let needs = |roles: [Role; 2]| roles.iter().any(|role| self.roles.contains(role));
        let troubles = [
            (sight.is_journal_down && needs([Role::Ingest, Role::Processor]), "the journal cannot be reached\n"),
            (sight.is_store_down && needs([Role::Processor, Role::Query]), "the store cannot be reached\n"),
            (sight.is_halted, "processing has stopped: `heatlog status` says why\n"),
            (!sight.has_started, "starting\n"),
        ];
        troubles.into_iter().find_map(|(applies, trouble)| applies.then_some(trouble))
    }
}

async fn note_new_partitions(installation: &Installation, extent: &Extent) {
    let count = extent.partitions.len() as u32;
    if count > installation.catalog.current().partitions() {
        let note = |catalog: &mut Catalog| {
            catalog.note_partitions(count, now());
            Ok::<_, StoreError>(())
        };
        if let Err(error) = installation.store.update(Catalog::KEY, note).await {
            tracing::warn!(%error, "cannot take new partitions into use yet");
        }
    }
}

fn publish(lags: &[Lag]) {
    for lag in lags {
        let partition = lag.partition.to_string();
        gauge!("heatlog_lag_records", "partition" => partition.clone()).set(lag.records as f64);
        gauge!("heatlog_lag_seconds", "partition" => partition).set(lag.time);
    }
    for state in Health::NAMES {
        gauge!("heatlog_partitions", "state" => state)
            .set(lags.iter().filter(|lag| lag.health.name() == state).count() as f64);
    }
}
