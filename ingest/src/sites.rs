//! This process's table of sites, ready for use. It follows the catalog, and goes on serving while the store is away.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use foldhash::HashMap;
use heatlog_model::{Intake, Scrubber, SiteKey};
use heatlog_store::{Catalog, Watched};
use parking_lot::RwLock;
use tokio::time::{Instant, sleep_until, timeout};

use crate::budget::Share;

/// However many beacons name unknown sites, the store is asked no more often than this.
const LOOKUP_PAUSE: Duration = Duration::from_millis(20);
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(1);

pub(crate) struct Site {
    pub key: SiteKey,
    pub scrubber: Scrubber,
    pub share: Share,
    /// Since the chores last looked.
    pub accepted_bytes: AtomicU64,
    intake: Intake,
}

/// The sites of one version of the catalog.
#[derive(Default)]
pub(crate) struct Table {
    pub catalog: Arc<Catalog>,
    by_name: HashMap<String, Arc<Site>>,
}

impl Table {
    pub(crate) fn named(&self, name: &str) -> Option<&Site> {
        self.by_name.get(name).or_else(|| self.by_name.get(&name.trim().to_lowercase())).map(|site| &**site)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Site> {
        self.by_name.values().map(|site| &**site)
    }

    /// Sites that did not change carry over, with their compiled patterns and their shares.
    fn following(&self, catalog: Arc<Catalog>) -> Table {
        let mut by_name = HashMap::default();
        for (name, heatlog_store::Site { key, intake, .. }) in &catalog.sites {
            if let Some(known) = self.by_name.get(name).filter(|known| known.key == *key && known.intake == *intake) {
                by_name.insert(name.clone(), known.clone());
                continue;
            }
            match Scrubber::new(name, intake) {
                Ok(scrubber) => {
                    let (share, accepted_bytes) = Default::default();
                    let site = Site { key: key.clone(), scrubber, share, accepted_bytes, intake: intake.clone() };
                    by_name.insert(name.clone(), Arc::new(site));
                }
                Err(error) => {
                    tracing::error!(site = name, %error, "refusing the site's beacons until this is put right")
                }
            }
        }
        Table { catalog, by_name }
    }
}

#[derive(Clone, Copy)]
struct Lookup {
    began: Instant,
    succeeded: bool,
}

pub(crate) struct Sites {
    catalog: Arc<Watched<Catalog>>,
    table: RwLock<Arc<Table>>,
    last_lookup: tokio::sync::Mutex<Option<Lookup>>,
}

impl Sites {
    pub(crate) fn new(catalog: Arc<Watched<Catalog>>) -> Sites {
        Sites { catalog, table: RwLock::default(), last_lookup: Default::default() }
    }

    pub(crate) fn table(&self) -> Arc<Table> {
        let table = self.table.read().clone();
        if Arc::ptr_eq(&table.catalog, &self.catalog.current()) {
            return table;
        }
        let mut table = self.table.write();
        let catalog = self.catalog.current();
        if !Arc::ptr_eq(&table.catalog, &catalog) {
            *table = Arc::new(table.following(catalog));
        }
        table.clone()
    }

    /// The table as the store has it now, or `None` if the store does not answer.
    /// All who ask while one look-up is under way share the next.
    pub(crate) async fn look_up(&self) -> Option<Arc<Table>> {
        let asked = Instant::now();
        let mut last = self.last_lookup.lock().await;
        if last.is_none_or(|last| last.began <= asked) {
            sleep_until(last.map_or(asked, |last| last.began + LOOKUP_PAUSE)).await;
            let began = Instant::now();
            let succeeded = matches!(timeout(LOOKUP_TIMEOUT, self.catalog.refresh()).await, Ok(Ok(_)));
            *last = Some(Lookup { began, succeeded });
        }
        last.is_some_and(|last| last.succeeded).then(|| self.table())
    }
}
