//! Counts what became of every beacon: in metrics, which name no site, and per site in the store, for the dashboard.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use foldhash::HashMap;
use heatlog_model::SiteKey;
use heatlog_store::{Refusals, Store, StoreError};
use metrics::{Counter, Unit, counter, describe_counter, describe_gauge, gauge};
use parking_lot::Mutex;

use crate::refusal::Refusal;
use crate::sites::{Site, Table};

/// Past this many waiting entries, further hosts are counted without their names.
const MAX_NAMED_HOSTS: usize = 500;
const MAX_HOST_BYTES: usize = 253;
/// Some 40 GB of requests a day.
const NOISY_SITE_BYTES_PER_SECOND: f64 = 500_000.0;

/// Where a request came from, as far as it was understood.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Origin {
    pub site: Option<SiteKey>,
    pub host: String,
}

pub(crate) struct Tally {
    accepted: Counter,
    accepted_bytes: Counter,
    refused: HashMap<&'static str, Counter>,
    unsaved: Mutex<HashMap<(Origin, &'static str), u64>>,
}

impl Tally {
    pub(crate) fn new() -> Tally {
        describe_counter!("heatlog_ingest_accepted_total", "Beacons that were made durable and acknowledged");
        describe_counter!("heatlog_ingest_accepted_bytes_total", Unit::Bytes, "The size of their requests");
        describe_counter!("heatlog_ingest_refused_total", "Beacons that were refused or ignored, by reason");
        describe_gauge!("heatlog_ingest_in_flight_bytes", Unit::Bytes, "Memory of requests that wait for the journal");
        describe_gauge!(
            "heatlog_ingest_busiest_site_bytes_per_second",
            "What the busiest site sent in the last minute"
        );
        gauge!("heatlog_ingest_in_flight_bytes").set(0);
        gauge!("heatlog_ingest_busiest_site_bytes_per_second").set(0);
        let refused = |reason| (reason, counter!("heatlog_ingest_refused_total", "reason" => reason));
        Tally {
            accepted: counter!("heatlog_ingest_accepted_total"),
            accepted_bytes: counter!("heatlog_ingest_accepted_bytes_total"),
            refused: Refusal::REASONS.into_iter().map(refused).collect(),
            unsaved: Mutex::default(),
        }
    }

    pub(crate) fn accept(&self, site: &Site, beacons: usize, bytes: usize) {
        self.accepted.increment(beacons as u64);
        self.accepted_bytes.increment(bytes as u64);
        site.accepted_bytes.fetch_add(bytes as u64, Relaxed);
    }

    pub(crate) fn refuse(&self, refusal: &Refusal, origin: Origin) {
        self.refused[refusal.reason()].increment(1);
        if !matches!(refusal, Refusal::WrongMethod) {
            self.hold(origin, refusal.reason(), 1);
        }
    }

    fn hold(&self, origin: Origin, reason: &'static str, count: u64) {
        let mut unsaved = self.unsaved.lock();
        let mut key = (origin, reason);
        if key.0.host.len() > MAX_HOST_BYTES || (unsaved.len() >= MAX_NAMED_HOSTS && !unsaved.contains_key(&key)) {
            key.0.host = String::new();
        }
        *unsaved.entry(key).or_default() += count;
    }

    /// Adds the refusals since the last call to the store's. One that names no known site goes to the site that owns
    /// its host, which is how a misspelt site name shows up where its owner looks.
    pub(crate) async fn save(&self, store: &dyn Store, table: &Table) {
        let mut by_site = HashMap::<_, Vec<_>>::default();
        let last = heatlog_store::now();
        let unsaved = std::mem::take(&mut *self.unsaved.lock());
        for ((Origin { site, host }, reason), count) in unsaved {
            let owner = || table.all().find(|site| site.scrubber.accepts_host(&host)).map(|site| site.key.clone());
            let site = site.filter(|site| !table.catalog.removed.contains(site)).or_else(owner);
            if let Some(site) = site {
                by_site.entry(site).or_default().push((host, reason, count));
            }
        }
        let mut is_store_away = false;
        for (site, entries) in by_site {
            let add = |stored: &mut Refusals| {
                for (host, reason, count) in entries.iter().cloned() {
                    stored.add(heatlog_store::Refusal { reason: reason.to_owned(), host, count, last });
                }
                Ok::<_, StoreError>(())
            };
            is_store_away = is_store_away || store.update(&Refusals::key(&site), add).await.is_err();
            for (host, reason, count) in entries.into_iter().filter(|_| is_store_away) {
                self.hold(Origin { site: Some(site.clone()), host }, reason, count);
            }
        }
    }
}

/// Makes a site that is filling the disk show: by name in the log, and by its rate in a metric to alert on.
pub(crate) fn report_volume(table: &Table, period: Duration) {
    let mut busiest = 0.0_f64;
    for site in table.all() {
        let rate = site.accepted_bytes.swap(0, Relaxed) as f64 / period.as_secs_f64();
        if rate > NOISY_SITE_BYTES_PER_SECOND {
            tracing::warn!(
                site = site.key.name(),
                bytes_per_second = rate as u64,
                "one site is filling the journal fast"
            );
        }
        busiest = busiest.max(rate);
    }
    gauge!("heatlog_ingest_busiest_site_bytes_per_second").set(busiest);
}
