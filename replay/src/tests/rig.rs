//! One installation in this process, and the list of every view that was sent to it.

use std::collections::BTreeMap;
use std::ops::{Deref, Range};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures_util::FutureExt;
use heatlog_journal::{FileJournal, Journal};
use heatlog_model::index::{Filter, Index, Kind, Layer, Measure};
use heatlog_model::*;
use heatlog_processor::{Directory, Processor, ProcessorOptions, Tenures, survey};
use heatlog_store::{Catalog, Document, DocumentKey, Generation, GenerationId, Health, MemoryStore, now};
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

use super::expiring::Expiring;
use crate::history::partitions;
use crate::walk::{Walk, day_document};
use crate::{Against, Archive, ArchivedJournal, Difference, History, PAGE_MONTHS_PER_PASS, Shelf, Workers};

pub const SITE: &str = "shop.example";
const HOUR: i64 = 3_600_000;
/// 2024-02-10T00:00Z, so that the days after it have a leap day, month ends and a change to summer time.
const FIRST_DAY: i64 = 1_707_523_200_000;

/// Views and clicks by page and day.
pub type Counts = BTreeMap<(String, Day), (u64, u64)>;

pub struct Rig {
    history: History,
    pub files: Arc<Expiring>,
    pub folder: TempDir,
    pub sent: Vec<Beacon<'static>>,
    tenures: Arc<Tenures>,
    rng: fastrand::Rng,
}

impl Deref for Rig {
    type Target = History;

    fn deref(&self) -> &History {
        &self.history
    }
}

impl Workers for Rig {
    async fn lend<T>(&self, generation: GenerationId, work: impl Future<Output = Result<T>>) -> Result<T> {
        let finish = CancellationToken::new();
        let work = async {
            let _finish_afterwards = finish.drop_guard_ref();
            work.await
        };
        let (outcome, folded) = tokio::join!(work, self.processor(Some(generation)).run(finish.clone()));
        folded?;
        outcome
    }
}

pub fn hour(day: i64, hour: i64) -> Timestamp {
    Timestamp(FIRST_DAY + (24 * day + hour) * HOUR)
}

impl Rig {
    pub async fn empty(seed: u64) -> Rig {
        let (folder, store, tenures) =
            (TempDir::new().unwrap(), Arc::new(MemoryStore::default()), Arc::<Tenures>::default());
        let files = Arc::new(Expiring {
            files: FileJournal::open(&folder.path().join("journal")).unwrap(),
            starts: Arc::default(),
        });
        let count = files.extent().await.unwrap().partitions.len() as u32;
        let catalog = Catalog::open(store.clone(), Some(count), now()).await.unwrap();
        let owners = Arc::new(Directory::new(store.clone(), catalog.clone(), tenures.clone(), Duration::ZERO));
        let history = History { store, journal: files.clone(), catalog, owners };
        Rig { history, files, folder, sent: Vec::new(), tenures, rng: fastrand::Rng::with_seed(seed) }
    }

    /// With the site, in UTC, and these days folded.
    pub async fn with_days(seed: u64, days: Range<i64>) -> Rig {
        let mut rig = Rig::empty(seed).await;
        rig.change_catalog(|catalog| Ok(catalog.add_site(SITE, Intake::default(), Rules::default())?)).await.unwrap();
        rig.send(hour(days.start, 0)..hour(days.end, 0)).await;
        rig.fold().await;
        rig
    }

    /// So small a size splits the busy pages' months, and leaves the others whole.
    pub fn processor(&self, only: Option<GenerationId>) -> Processor {
        let options = ProcessorOptions { only, split_bytes: 2500, ..ProcessorOptions::default() };
        Processor::new(self.store.clone(), self.journal.clone(), self.catalog.clone(), self.tenures.clone(), options)
    }

    pub fn replace_journal(&mut self) {
        let files = FileJournal::open(&self.folder.path().join(format!("journal-{}", self.sent.len()))).unwrap();
        self.files = Arc::new(Expiring { files, starts: Arc::default() });
        self.history.journal = self.files.clone();
    }

    /// Reads through the archive from now on, as a process that has just started does.
    pub fn attach_archive(&mut self) {
        let archive = Arc::new(Archive::new(self.shelf("archive")));
        self.history.journal = Arc::new(ArchivedJournal::new(self.files.clone(), archive));
    }

    pub fn shelf(&self, name: &str) -> Shelf {
        Shelf::open(self.folder.path().join(name).to_str().unwrap()).unwrap()
    }

    /// Two views an hour, some of which began up to a day before they were received.
    pub async fn send(&mut self, time: Range<Timestamp>) {
        let beacons = (time.start.0..time.end.0).step_by(HOUR as usize / 2).map(|received| {
            let age = if self.rng.u8(..4) == 0 { self.rng.i64(0..24 * HOUR) } else { 1000 };
            self.view(Timestamp(received - age), Timestamp(received))
        });
        let beacons = beacons.collect();
        self.append(beacons).await;
    }

    /// Views from all over `time`, which reach the journal only at `received`.
    pub async fn import(&mut self, time: Range<Timestamp>, received: Timestamp) {
        let views = (time.start.0..time.end.0)
            .step_by(5 * HOUR as usize)
            .map(|started| self.view(Timestamp(started), received));
        let beacons = views.map(|view| Beacon { import: Some(ImportId(7)), ..view }).collect();
        self.append(beacons).await;
    }

    /// Takes from the journal all that it holds now.
    pub async fn expire(&self) {
        let extent = self.files.extent().await.unwrap();
        *self.files.starts.lock() = partitions(&extent).map(|(partition, held)| (partition, held.end)).collect();
    }

    /// Folds and flushes the served generation.
    pub async fn fold(&self) {
        let served = self.catalog.refresh().await.unwrap().served;
        self.lend(served, self.caught_up(served).map(Ok)).await.unwrap();
    }

    pub async fn caught_up(&self, generation: GenerationId) {
        let extent = self.journal.extent().await.unwrap();
        let is_done = async || {
            let lags = survey(&*self.owners, generation, &extent, now()).await;
            lags.iter().all(|lag| lag.records == 0 && lag.health == Health::Following)
        };
        until("the workers to catch up", is_done).await;
    }

    pub async fn set_rules(&self, rules: Rules) {
        self.change_catalog(|catalog| Ok(catalog.set_site(SITE, Intake::default(), rules.clone())?)).await.unwrap();
    }

    pub async fn replay_in(&self, zone: &str) -> Generation {
        self.set_rules(Rules { timezone: zone.to_owned(), ..Rules::default() }).await;
        self.replay(self).await.unwrap()
    }

    pub async fn differences(&self, against: Against) -> Vec<Difference> {
        let mut found = Vec::new();
        self.audit(against, PAGE_MONTHS_PER_PASS, |difference| found.push(difference)).await.unwrap();
        found
    }

    pub fn expected(&self, zone: &str) -> Counts {
        let mut counts = Counts::new();
        for beacon in &self.sent {
            let day = Day(jiff::Timestamp::from_millisecond(beacon.started.0).unwrap().in_tz(zone).unwrap().date());
            let (views, clicks) = counts.entry((beacon.url.rsplit_once(SITE).unwrap().1.to_owned(), day)).or_default();
            (*views, *clicks) = (*views + 1, *clicks + beacon.clicks.len() as u64);
        }
        counts
    }

    pub async fn documents(&self, generation: GenerationId) -> Vec<(DocumentKey, Document)> {
        let (site, mut all) = (SiteKey::new(SITE), Vec::new());
        for month in self.store.months(generation, &site).await.unwrap() {
            let mut walk = Walk::new(&*self.store, generation, &site, month);
            while let Some(documents) = walk.next_documents().await.unwrap() {
                all.extend(documents);
            }
        }
        all
    }

    /// The served views from the totals, and the served clicks from the grids. Every month total must fit its days.
    pub async fn stored(&self) -> Counts {
        let mut counts = Counts::new();
        let documents = self.documents(self.catalog.refresh().await.unwrap().served).await;
        for (key, month) in documents.into_iter().filter(|(key, _)| !key.page_month.page.is_whole_site()) {
            let (mut by_day, mut in_day_documents) = ([(0, 0); 32], 0);
            scan(&month.head.totals, Layer::Totals, |day, slot, count| {
                by_day[day].0 += count * u64::from(slot == Measure::Views as u64)
            });
            scan(&month.grids, Layer::Page(Kind::Click), |day, _, count| by_day[day].1 += count);
            for day in month.head.split.unwrap_or_default().iter() {
                scan(
                    &day_document(&*self.store, &key, day).await.unwrap().grids,
                    Layer::Page(Kind::Click),
                    |day, _, count| {
                        by_day[day].1 += count;
                        in_day_documents += count;
                    },
                );
            }
            assert_eq!(by_day[0], (0, in_day_documents), "{key:?}");
            let days = (0..).zip(by_day).skip(1).filter(|(_, count)| *count != (0, 0));
            let PageMonth { page, month, .. } = &key.page_month;
            counts.extend(days.map(|(day, count)| ((page.to_string(), month.day(day).unwrap()), count)));
        }
        counts
    }

    fn view(&mut self, started: Timestamp, received: Timestamp) -> Beacon<'static> {
        let page = self.rng.u32(..12).min(self.rng.u32(..12));
        let clicks = (0..self.rng.u32(..4)).map(|number| {
            let (x, y, element) =
                (self.rng.i32(0..1400), self.rng.i32(0..4000), format!("#button-{}", self.rng.u8(..5)).into());
            Click { t: 5000 * number, spot: Spot { x, y, element, at: Spot::CENTRE, fixed: false }, ..Click::default() }
        });
        let clicks = clicks.collect();
        Beacon {
            site: SITE.into(),
            url: format!("https://{SITE}/page/{page}").into(),
            view: self.rng.u64(..).to_string().into(),
            started,
            received,
            viewport: Size { width: 1440, height: 900 },
            depth: self.rng.u32(900..4000),
            clicks,
            ..Beacon::default()
        }
    }

    /// Every seventh beacon is retried.
    async fn append(&mut self, beacons: Vec<Beacon<'static>>) {
        let copies = |(place, beacon): (usize, &Beacon<'static>)| {
            vec![beacon.clone(); 1 + usize::from(place % 7 == 0 && beacon.import.is_none())]
        };
        let records: Vec<_> = beacons.iter().enumerate().flat_map(copies).collect();
        self.journal.append(&records, self.catalog.current().partitions()).await.unwrap();
        self.sent.extend(beacons);
    }
}

fn scan(encoded: &[u8], layer: Layer, mut visit: impl FnMut(usize, u64, u64)) {
    let index = Index::decode(encoded).unwrap();
    index.scan(layer, &Filter::default(), DaySet::ALL, |counter| {
        visit(counter.group.day.into(), counter.slot, counter.count)
    });
}

/// The counts of each page, whatever their days.
pub fn by_page(counts: Counts) -> BTreeMap<String, (u64, u64)> {
    counts.into_iter().fold(BTreeMap::new(), |mut pages, ((page, _), (views, clicks))| {
        let sum: &mut (u64, u64) = pages.entry(page).or_default();
        *sum = (sum.0 + views, sum.1 + clicks);
        pages
    })
}

pub fn within(mut counts: Counts, days: impl std::ops::RangeBounds<Day>) -> Counts {
    counts.retain(|(_, day), _| days.contains(day));
    assert!(!counts.is_empty(), "nothing would be compared");
    counts
}

pub async fn until(what: &str, mut is_so: impl AsyncFnMut() -> bool) {
    let wait = async {
        while !is_so().await {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(120), wait).await.unwrap_or_else(|_| panic!("waited in vain for {what}"));
}
