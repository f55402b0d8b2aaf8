//! The steps that a request goes through, in order, and the chores beside them.

use std::net::IpAddr;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::{Body, HttpBody};
use axum::http::header::{self, HeaderMap, HeaderValue};
use axum::http::{Method, Request, Response, StatusCode};
use bytes::Bytes;
use heatlog_journal::{Journal, JournalError};
use heatlog_model::wire::{self, BadBeacon};
use heatlog_model::{Beacon, Network, Timestamp};
use heatlog_store::{Catalog, Store, Watched, now};
use parking_lot::Mutex;

use crate::budget::{Budget, Shares};
use crate::clients::Clients;
use crate::refusal::Refusal;
use crate::sites::{Site, Sites, Table};
use crate::tally::{self, Origin, Tally};
use crate::{body, bots, json};

/// What a waiting request holds besides its body.
const REQUEST_OVERHEAD_BYTES: usize = 2048;
const UNFINISHED_BODY_BYTES: usize = 32 << 20;
const CHORE_PAUSE: Duration = Duration::from_secs(2);
const VOLUME_PERIOD: Duration = Duration::from_secs(60);

#[derive(Clone, Debug)]
pub struct IngestOptions {
    /// Beacons a second that one public address may send, where each KiB counts as one more. 0 means no limit.
    pub client_rate: u32,
    /// Memory for requests that wait for the journal. One site gets at most half of it.
    pub in_flight_bytes: usize,
    /// How long a body may take to arrive.
    pub body_deadline: Duration,
}

impl Default for IngestOptions {
    fn default() -> Self {
        IngestOptions { client_rate: 200, in_flight_bytes: 32 << 20, body_deadline: Duration::from_secs(10) }
    }
}

pub struct Ingest {
    journal: Arc<dyn Journal>,
    store: Arc<dyn Store>,
    sites: Sites,
    clients: Option<Clients>,
    body_deadline: Duration,
    unfinished: Budget,
    senders: Shares,
    in_flight: Budget,
    tally: Tally,
    /// The latest since the chores last logged one, so that an outage does not log once per beacon.
    journal_error: Mutex<Option<JournalError>>,
}

impl Ingest {
    /// The metrics recorder must be installed before this is called.
    pub fn new(
        journal: Arc<dyn Journal>,
        catalog: Arc<Watched<Catalog>>,
        store: Arc<dyn Store>,
        options: IngestOptions,
    ) -> Arc<Ingest> {
        Arc::new(Ingest {
            journal,
            store,
            sites: Sites::new(catalog),
            clients: NonZeroU32::new(options.client_rate).map(Clients::new),
            body_deadline: options.body_deadline,
            unfinished: Budget::new(UNFINISHED_BODY_BYTES),
            senders: Shares::new(),
            in_flight: Budget::new(options.in_flight_bytes),
            tally: Tally::new(),
            journal_error: Mutex::default(),
        })
    }

    /// Answers a request for the beacon path, whatever its method. Any page may call it.
    pub async fn respond(&self, request: Request<impl HttpBody<Data = Bytes>>, peer: IpAddr) -> Response<Body> {
        let (head, body) = request.into_parts();
        let outcome = match head.method {
            Method::POST => self.take(&head.headers, body, peer).await.map(|()| no_content()),
            Method::OPTIONS => Ok(preflight()),
            _ => Err(self.count(Refusal::WrongMethod, &head.headers, &[])),
        };
        let mut response = outcome.unwrap_or_else(|refusal| refusal.response());
        response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
        response
    }

    /// Saves the refusals for the dashboard, reports trouble and forgets idle clients. It never returns.
    pub async fn run(self: Arc<Self>) {
        let mut volume_since = Instant::now();
        loop {
            tokio::time::sleep(CHORE_PAUSE).await;
            if let Some(error) = self.journal_error.lock().take() {
                tracing::warn!(%error, "beacons are being answered with 503");
            }
            metrics::gauge!("heatlog_ingest_in_flight_bytes").set(self.in_flight.taken() as f64);
            if volume_since.elapsed() >= VOLUME_PERIOD {
                tally::report_volume(&self.sites.table(), volume_since.elapsed());
                volume_since = Instant::now();
                self.clients.iter().for_each(Clients::tidy);
            }
            self.tally.save(&*self.store, &self.sites.table()).await;
        }
    }

    async fn take(&self, headers: &HeaderMap, body: impl HttpBody<Data = Bytes>, peer: IpAddr) -> Result<(), Refusal> {
        let count_unread = |refusal| self.count(refusal, headers, &[]);
        let unfinished = (&self.unfinished, self.senders.of(Network::of(peer)));
        let body = body::read(body, self.body_deadline, unfinished).await.map_err(count_unread)?;
        let sent = json::parse(&body);
        let cost = sent.as_ref().map_or(1, Vec::len) + body.len() / 1024;
        if self.clients.as_ref().is_some_and(|clients| !clients.admit(peer, headers, cost)) {
            return Err(self.count(Refusal::RateLimited, headers, sent.as_deref().unwrap_or_default()));
        }
        let sent = sent.map_err(count_unread)?;
        let received = now();
        let mut outcome = self.admit(&self.sites.table(), headers, &sent, body.len(), received).await;
        if let Err(Refusal::UnknownSite(_) | Refusal::Bad(BadBeacon::WrongHost(_))) = outcome {
            // Boxed, so that the rare path does not enlarge every request's future.
            outcome = Box::pin(async {
                let table = self.sites.look_up().await.ok_or(Refusal::Unavailable)?;
                self.admit(&table, headers, &sent, body.len(), received).await
            })
            .await;
        }
        outcome.map_err(|refusal| self.count(refusal, headers, &sent))
    }

    async fn admit(
        &self,
        table: &Table,
        headers: &HeaderMap,
        sent: &[wire::Beacon<'_>],
        bytes: usize,
        received: Timestamp,
    ) -> Result<(), Refusal> {
        let site_of = |beacon: &wire::Beacon<'_>| -> Result<&Site, Refusal> {
            table.named(&beacon.site.0).ok_or_else(|| Refusal::UnknownSite(beacon.site.0.to_string()))
        };
        // An array may mix sites. Its first one stands for it while it waits.
        let Some(site) = sent.first().map(site_of).transpose()? else { return Ok(()) };
        let mut beacons = Vec::with_capacity(sent.len());
        for beacon in sent {
            let Site { key, scrubber, .. } = site_of(beacon)?;
            beacons.push(beacon.checked(key, scrubber, received)?);
        }
        if headers.get(header::USER_AGENT).is_some_and(|user_agent| bots::is_bot(user_agent.as_bytes())) {
            return Err(Refusal::Bot);
        }
        let _claim = self.in_flight.claim(&site.share, bytes + REQUEST_OVERHEAD_BYTES).ok_or(Refusal::Overloaded)?;
        let partitions = |beacon: &Beacon<'_>| table.catalog.partitions_at(beacon.started);
        for alike in beacons.chunk_by(|one, next| partitions(one) == partitions(next)) {
            if let Err(error) = self.journal.append(alike, partitions(&alike[0])).await {
                *self.journal_error.lock() = Some(error);
                return Err(Refusal::Unavailable);
            }
        }
        for of_one_site in sent.chunk_by(|one, next| one.site.0 == next.site.0) {
            self.tally.accept(site_of(&of_one_site[0])?, of_one_site.len(), bytes * of_one_site.len() / sent.len());
        }
        Ok(())
    }

    /// A request whose beacons could not be read counts as one, from the page that its `Origin` header names.
    fn count(&self, refusal: Refusal, headers: &HeaderMap, sent: &[wire::Beacon<'_>]) -> Refusal {
        let host_in =
            |url: &str| url::Url::parse(url).ok().and_then(|url| Some(url.host_str()?.to_owned())).unwrap_or_default();
        let table = self.sites.table();
        for beacon in sent {
            let site = table.named(&beacon.site.0).map(|site| site.key.clone());
            self.tally.refuse(&refusal, Origin { site, host: host_in(&beacon.url.0) });
        }
        if sent.is_empty() {
            let page = headers.get(header::ORIGIN).and_then(|origin| origin.to_str().ok());
            self.tally.refuse(&refusal, Origin { site: None, host: page.map(host_in).unwrap_or_default() });
        }
        refusal
    }
}

fn no_content() -> Response<Body> {
    let mut response = Response::new(Body::empty());
    *response.status_mut() = StatusCode::NO_CONTENT;
    response
}

fn preflight() -> Response<Body> {
    let mut response = no_content();
    let headers = response.headers_mut();
    headers.insert(header::ACCESS_CONTROL_ALLOW_METHODS, HeaderValue::from_static("POST"));
    headers.insert(header::ACCESS_CONTROL_ALLOW_HEADERS, HeaderValue::from_static("*"));
    headers.insert(header::ACCESS_CONTROL_MAX_AGE, HeaderValue::from_static("86400"));
    response
}
