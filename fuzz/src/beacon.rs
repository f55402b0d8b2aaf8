//! The body of `POST /b`: it is refused as the sender's fault, or its beacons can be stored and folded.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::sync::{Arc, LazyLock};

use async_trait::async_trait;
use axum::body::Body;
use axum::http::Request;
use futures_util::FutureExt;
use heatlog_ingest::{Ingest, IngestOptions};
use heatlog_journal::{Extent, Journal, Reader, Result, Row};
use heatlog_model::{Beacon, Intake, Rules};
use heatlog_store::{Catalog, MemoryStore, Store};

use crate::Decoder;
use crate::sample::{BEACON, NOW, RUNTIME, SITE, carry_through};

pub const DECODER: Decoder = Decoder { seeds: || vec![BEACON.into(), format!("[{BEACON},{BEACON}]").into()], check };

static INGEST: LazyLock<Arc<Ingest>> = LazyLock::new(|| {
    RUNTIME.block_on(async {
        let store: Arc<dyn Store> = Arc::new(MemoryStore::default());
        let catalog = Catalog::open(store.clone(), Some(1), NOW).await.unwrap();
        let add = |catalog: &mut Catalog| catalog.add_site(SITE, Intake::default(), Rules::default());
        store.update(Catalog::KEY, add).await.unwrap();
        catalog.refresh().await.unwrap();
        Ingest::new(Arc::new(Checking), catalog, store, IngestOptions::default())
    })
});

fn check(body: &[u8]) {
    let ingest = &*INGEST;
    let _timers = RUNTIME.enter();
    let request = Request::post("/b").body(Body::from(body.to_vec())).unwrap();
    // Only a beacon of an unknown site or host waits, for a pause between look-ups, and it has been parsed by then.
    let Some(response) = ingest.respond(request, Ipv4Addr::LOCALHOST.into()).now_or_never() else { return };
    let status = response.status();
    assert!(status == 204 || status.is_client_error(), "{status}");
    assert!(status == 204 || body != BEACON.as_bytes(), "the seed is refused with {status}");
}

/// A journal that checks what it is given, and keeps nothing.
struct Checking;

#[async_trait]
impl Journal for Checking {
    async fn append(&self, beacons: &[Beacon<'_>], _: u32) -> Result<()> {
        beacons.iter().for_each(|beacon| assert!(!carry_through(beacon).is_empty(), "the fold drops {beacon:?}"));
        Ok(())
    }

    async fn extent(&self) -> Result<Extent> {
        unreachable!("ingest only appends")
    }

    fn join(&self, _: &str, _: usize) -> Result<Vec<Box<dyn Reader>>> {
        unreachable!("ingest only appends")
    }

    fn reader(&self) -> Result<Box<dyn Reader>> {
        unreachable!("ingest only appends")
    }

    async fn publish(&self, _: &str, _: Vec<Row>) -> Result<()> {
        unreachable!("ingest only appends")
    }

    async fn rows(&self, _: &str) -> Result<BTreeMap<String, String>> {
        unreachable!("ingest only appends")
    }
}
