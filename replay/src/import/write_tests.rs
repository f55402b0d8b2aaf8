//! Appends that end at the worst moments, over a real file journal.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use heatlog_journal::{Extent, FileJournal, Journal, JournalError, Reader, Row};
use heatlog_model::{Beacon, Day, Intake, Rules, Timestamp};
use heatlog_store::{Catalog, MemoryStore, Site, Store};
use parking_lot::Mutex;

use super::{Importer, Mapping, Written};

type Outcome<T> = Result<T, JournalError>;

/// Fails one append after writing half of its beacons. It can hold the other half back, to arrive with a later append.
struct Faulty {
    journal: FileJournal,
    appends_until_fault: Mutex<Option<u32>>,
    delivers_late: bool,
    held_back: Mutex<Vec<Beacon<'static>>>,
}

#[async_trait]
impl Journal for Faulty {
    async fn append(&self, beacons: &[Beacon<'_>], partitions: u32) -> Outcome<()> {
        let late = std::mem::take(&mut *self.held_back.lock());
        self.journal.append(&late, partitions).await?;
        let left = self.appends_until_fault.lock().take();
        *self.appends_until_fault.lock() = left.and_then(|left| left.checked_sub(1));
        if left != Some(0) {
            return self.journal.append(beacons, partitions).await;
        }
        let (written, lost) = beacons.split_at(beacons.len() / 2);
        self.journal.append(written, partitions).await?;
        self.held_back.lock().extend(lost.iter().filter(|_| self.delivers_late).map(Beacon::to_static));
        Err(JournalError::Unavailable("the connection broke".to_owned()))
    }

    async fn extent(&self) -> Outcome<Extent> {
        self.journal.extent().await
    }

    fn join(&self, group: &str, readers: usize) -> Outcome<Vec<Box<dyn Reader>>> {
        self.journal.join(group, readers)
    }

    fn reader(&self) -> Outcome<Box<dyn Reader>> {
        self.journal.reader()
    }

    async fn publish(&self, table: &str, rows: Vec<Row>) -> Outcome<()> {
        self.journal.publish(table, rows).await
    }

    async fn rows(&self, table: &str) -> Outcome<BTreeMap<String, String>> {
        self.journal.rows(table).await
    }
}

/// Imports 1,000 clicks, each at an `x` of its own, with a fault in the third append and then again without.
/// Gives the second run's outcome and every `x` in the journal.
async fn import_with_a_fault(delivers_late: bool) -> (anyhow::Result<Written>, Vec<u64>) {
    let (folder, now) = (tempfile::tempdir().unwrap(), Timestamp(1_800_000_000_000));
    let (appends_until_fault, held_back) = (Mutex::new(Some(2)), Mutex::default());
    let journal = FileJournal::open(folder.path()).unwrap();
    let journal: Arc<dyn Journal> = Arc::new(Faulty { journal, appends_until_fault, delivers_late, held_back });
    let store: Arc<dyn Store> = Arc::new(MemoryStore::default());
    Catalog::open(store.clone(), Some(journal.extent().await.unwrap().partitions.len() as u32), now).await.unwrap();
    let add = |catalog: &mut Catalog| catalog.add_site("shop.example", Intake::default(), Rules::default());
    let site = Site {
        key: store.update(Catalog::KEY, add).await.unwrap(),
        intake: Intake::default(),
        rules: Rules::default(),
    };

    let rows: String = (0..1000).map(|x| format!("1794578820,/{},{x},1,1440,900\n", x % 97)).collect();
    let file = format!("time,url,x,y,viewport_width,viewport_height\n{rows}");
    let importer = Arc::new(Importer::new(&site, Mapping::default(), now).unwrap());
    let import =
        async || importer.write(importer.read("file", file.as_bytes()).unwrap(), &*store, &journal, |_| ()).await;
    assert!(import().await.is_err_and(|error| error.to_string().contains("run the same command again")));
    let outcome = import().await;

    let (mut export, day) = (Vec::new(), "2026-11-13".parse::<Day>().unwrap());
    crate::export::export(&*journal, &journal.extent().await.unwrap(), &site, day..=day, &mut export).unwrap();
    let lines = serde_json::Deserializer::from_slice(&export).into_iter::<serde_json::Value>();
    let mut clicks: Vec<u64> = lines.map(|line| line.unwrap()["clicks"][0]["x"].as_u64().unwrap()).collect();
    clicks.sort_unstable();
    (outcome, clicks)
}

#[tokio::test]
async fn half_an_append_is_completed_and_not_repeated() {
    let (outcome, clicks) = import_with_a_fault(false).await;
    assert!(matches!(outcome.unwrap(), Written::Now(entry) if entry.clicks == 1000));
    assert_eq!(clicks, (0..1000).collect::<Vec<_>>());
}

#[tokio::test]
async fn beacons_that_land_after_the_takeover_are_reported() {
    let (outcome, clicks) = import_with_a_fault(true).await;
    let expected = format!("wrote {} beacons late", clicks.len() - 1000);
    assert!(outcome.is_err_and(|error| error.to_string().contains(&expected)));
}
