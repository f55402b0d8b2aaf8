//! An ingest with one site, `shop.example`, and the means to post to it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use async_trait::async_trait;
use axum::body::Body;
use axum::http::{HeaderMap, Request};
use heatlog_ingest::{Ingest, IngestOptions};
use heatlog_journal::{Extent, Journal, JournalError, Reader, Result, Row};
use heatlog_model::{Beacon, Intake, Rules, Timestamp};
use heatlog_store::{Catalog, MemoryStore, Store};
use http_body_util::BodyExt;
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use parking_lot::Mutex;
use serde_json::{Value, json};

#[derive(Default)]
pub struct TestJournal {
    /// Each beacon's debug form, with the number of partitions that it was spread over.
    pub appended: Mutex<Vec<(String, u32)>>,
    pub is_down: AtomicBool,
    /// Appends wait while a test holds this for writing.
    pub gate: tokio::sync::RwLock<()>,
    pub arrived: AtomicUsize,
}

#[async_trait]
impl Journal for TestJournal {
    async fn append(&self, beacons: &[Beacon<'_>], partitions: u32) -> Result<()> {
        self.arrived.fetch_add(1, Ordering::SeqCst);
        let _open = self.gate.read().await;
        if self.is_down.load(Ordering::SeqCst) {
            return Err(JournalError::Unavailable("broker.internal is gone".to_owned()));
        }
        for beacon in beacons {
            let age = Timestamp(beacon.received.0 - beacon.started.0);
            let timeless = Beacon { received: age, started: Timestamp(0), ..beacon.clone() };
            self.appended.lock().push((format!("{timeless:?}"), partitions));
        }
        Ok(())
    }

    async fn extent(&self) -> Result<Extent> {
        unreachable!("ingest only appends")
    }

    fn join(&self, _: &str, _: usize) -> Result<Vec<Box<dyn Reader>>> {
        unreachable!("ingest only appends")
    }

    async fn publish(&self, _: &str, _: Vec<Row>) -> Result<()> {
        unreachable!("ingest only appends")
    }

    async fn rows(&self, _: &str) -> Result<BTreeMap<String, String>> {
        unreachable!("ingest only appends")
    }

    fn reader(&self) -> Result<Box<dyn Reader>> {
        unreachable!("ingest only appends")
    }
}

pub struct Rig {
    pub ingest: Arc<Ingest>,
    pub journal: Arc<TestJournal>,
    pub store: Arc<dyn Store>,
    pub metrics: PrometheusHandle,
}

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Value,
}

impl Rig {
    pub async fn new() -> Rig {
        Rig::with(IngestOptions::default()).await
    }

    pub async fn with(options: IngestOptions) -> Rig {
        let store: Arc<dyn Store> = Arc::new(MemoryStore::default());
        let catalog = Catalog::open(store.clone(), Some(4), Timestamp(0)).await.unwrap();
        let journal = Arc::new(TestJournal::default());
        let recorder = PrometheusBuilder::new().build_recorder();
        let ingest = metrics::with_local_recorder(&recorder, || {
            Ingest::new(journal.clone(), catalog.clone(), store.clone(), options)
        });
        let rig = Rig { ingest, journal, store, metrics: recorder.handle() };
        rig.add_site("shop.example").await;
        catalog.refresh().await.unwrap();
        rig
    }

    /// Changes the store alone, as a command in another process does.
    pub async fn change_catalog(&self, change: impl Fn(&mut Catalog)) {
        let change = |catalog: &mut Catalog| {
            change(catalog);
            Ok::<_, heatlog_store::StoreError>(())
        };
        self.store.update(Catalog::KEY, change).await.unwrap();
    }

    pub async fn add_site(&self, name: &str) {
        self.change_catalog(|catalog| drop(catalog.add_site(name, Intake::default(), Rules::default()).unwrap())).await;
    }

    pub async fn post(&self, body: impl ToString) -> Answer {
        self.send("127.0.0.1", &[], body.to_string()).await
    }

    pub async fn send(&self, peer: &str, headers: &[(&str, &str)], body: impl Into<Body>) -> Answer {
        let request = headers.iter().fold(Request::post("/b"), |request, &(name, value)| request.header(name, value));
        let (head, body) =
            self.ingest.respond(request.body(body.into()).unwrap(), peer.parse().unwrap()).await.into_parts();
        let body = serde_json::from_slice(&body.collect().await.unwrap().to_bytes()).unwrap_or_default();
        Answer { status: head.status.as_u16(), headers: head.headers, body }
    }

    pub fn appended(&self) -> Vec<String> {
        self.journal.appended.lock().iter().map(|(beacon, _)| beacon.clone()).collect()
    }
}

/// A plain beacon, with some fields replaced.
pub fn beacon(changes: Value) -> Value {
    let mut beacon = json!({
        "site": "shop.example", "url": "https://shop.example/pricing", "view": "9f3c1a7e5b2d4c60", "seq": 0, "age": 5200,
        "viewport": [1440, 900], "page": [1440, 4200], "depth": 2100,
        "clicks": [{"t": 3100, "x": 702, "y": 1260, "el": "#plans>a.buy", "at": [0.42, 0.55]}],
    });
    beacon.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    beacon
}
