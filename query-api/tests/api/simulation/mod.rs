//! The real worker and query code under seeded schedules of crashes, frozen owners, lost replies and late writes.
//!
//! Every answer, at any moment, must hold no beacon twice, and each beacon that its owners had reported as folded.

mod log;
mod scheduler;
mod store;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use async_trait::async_trait;
use heatlog_journal::{Batch, DeadLetter};
use heatlog_model::index::{Filter, Kind, Layer, Layers, PageCell};
use heatlog_model::*;
use heatlog_processor::{FlushError, Tenure};
use heatlog_query_api::source::{Part, Query, Source};
use heatlog_store::{GenerationId, Health, Owners, Question, Report, Store};
use parking_lot::Mutex;

use log::{DAYS, Log, PAGES, SITE};
use scheduler::{Dice, Scheduler, pause};
use store::{FaultyStore, Sabotage};

const GENERATION: GenerationId = GenerationId(1);
const NOW: Timestamp = Timestamp(0);

/// What the schedules ran into, to show that they test what they claim to.
#[derive(Debug, Default)]
struct Seen {
    recoveries: usize,
    deposed: usize,
    answers: usize,
    answers_from_days: usize,
    wrong: Vec<String>,
}

struct World {
    dice: Dice,
    logs: [Log; 2],
    plan: Plan,
    split_bytes: usize,
    store: Arc<FaultyStore>,
    /// Every tenure there ever was. A query may reach a former owner that has not noticed yet.
    tenures: Mutex<Vec<Arc<Tenure>>>,
    buried: Mutex<BTreeSet<(Partition, Offset)>>,
    seen: Arc<Mutex<Seen>>,
}

impl World {
    /// Claims a partition, then reads and flushes it side by side.
    async fn own(self: Arc<Self>, partition: usize, to_the_end: bool) {
        let (log, extent) = (&self.logs[partition], Log::extent(&self.logs));
        let Ok(Some(tenure)) = Tenure::claim(&*self.store, &extent, (GENERATION, log.partition), "", NOW).await else {
            return;
        };
        let tenure = Arc::new(tenure);
        self.tenures.lock().push(tenure.clone());
        let is_read = || tenure.next_to_read() == Some(log.next_offset());
        let read = async {
            while !is_read() {
                if to_the_end || self.dice.one_in(6) {
                    tenure.absorb(
                        &log.batch(tenure.next_to_read().unwrap(), 1 + self.dice.below(3)),
                        &self.plan,
                        true,
                        NOW,
                    );
                }
                pause().await;
            }
        };
        let flush = async {
            loop {
                let was_read = is_read();
                let bury = |letters: Vec<DeadLetter>| async {
                    pause().await;
                    self.buried.lock().extend(letters.into_iter().map(|letter| (letter.partition, letter.offset)));
                    Ok(())
                };
                match tenure.flush(&*self.store, bury, self.split_bytes, NOW).await {
                    Ok(None) if was_read => return,
                    Ok(Some(flushed)) => self.seen.lock().recoveries += usize::from(flushed.was_recovery),
                    Err(FlushError::Deposed) => return self.seen.lock().deposed += 1,
                    Ok(None) | Err(_) => pause().await,
                }
            }
        };
        futures_util::join!(read, flush);
    }

    async fn check(self: Arc<Self>, source: Arc<Source>, asked: Arc<Asked>, pages: &'static str, [from, to]: [Day; 2]) {
        let layers = self.dice.pick(&[Layers::TOTALS, Layers::of(&[Layer::Totals, Layer::Page(Kind::Click)])]);
        let query = Query {
            generation: GENERATION,
            site: SiteKey::new(SITE),
            pages: if pages == "*" {
                Pages::Matching(Pattern(pages.into()))
            } else {
                Pages::Named(vec![PageKey::new(pages)])
            },
            from,
            to,
            layers,
            band: None,
        };
        let add = |[totals, grid]: &mut [Vec<usize>; 2], part: Part<'_>| {
            let (variants, all) = (part.index.variants(), Filter::default());
            part.index.scan(Layer::Totals, &all, part.days, |counter| {
                totals.extend(std::iter::repeat_n(
                    variants.get(counter.group.variant.into()).parse::<usize>().unwrap(),
                    counter.count as usize,
                ));
            });
            part.index.scan(Layer::Page(Kind::Click), &all, part.days, |counter| {
                grid.extend(std::iter::repeat_n(
                    PageCell::from_slot(counter.slot).row as usize,
                    counter.count as usize,
                ));
            });
        };
        let Ok((found, coverage)) = source.gather(&query, Default::default, add).await else { return };

        let (mut allowed, mut required) = (BTreeSet::new(), BTreeSet::new());
        for (log, folded) in self.logs.iter().zip(*asked.folded.lock()) {
            let is_whole = coverage.gaps.iter().all(|(partition, _)| *partition != log.partition);
            for (offset, sent) in log.records.iter().filter_map(|&(offset, sent)| Some((offset, sent?))) {
                if (from..=to).contains(&sent.day) && (!pages.starts_with('/') || pages == sent.page) {
                    allowed.insert(sent.number);
                    required.extend((is_whole && offset < folded).then_some(sent.number));
                }
            }
        }
        let has_grid = layers != Layers::TOTALS && !pages.is_empty();
        let mut seen = self.seen.lock();
        for numbers in &found[..1 + usize::from(has_grid)] {
            let distinct: BTreeSet<usize> = numbers.iter().copied().collect();
            if distinct.len() != numbers.len() || !distinct.is_subset(&allowed) || !distinct.is_superset(&required) {
                seen.wrong.push(format!("{query:?} gave {numbers:?}, and had to hold {required:?}"));
            }
        }
        seen.answers += 1;
        seen.answers_from_days += usize::from(has_grid && self.split_bytes == 0 && from == to && !found[1].is_empty());
    }
}

/// The owners as one client reaches them, and how far they last told it that they had folded.
struct Asked {
    world: Arc<World>,
    folded: Mutex<[Offset; 2]>,
}

#[async_trait]
impl Owners for Asked {
    async fn ask(&self, question: &Question) -> Vec<Report> {
        let (world, mut reports) = (&self.world, Vec::new());
        for (place, log) in world.logs.iter().enumerate() {
            pause().await;
            let mut tenures = world.tenures.lock().clone();
            tenures.retain(|tenure| tenure.partition == log.partition);
            let is_stale = !world.store.is_calm.load(Ordering::Relaxed) && world.dice.one_in(4);
            let reached = if is_stale { tenures.get(world.dice.below(tenures.len() + 1)) } else { tenures.last() };
            let report = reached.map(|tenure| Report { health: Health::Following, ..tenure.report(question, NOW) });
            self.folded.lock()[place] = report.as_ref().map_or(Offset(0), |report| report.next);
            reports.extend(report);
        }
        reports
    }
}

fn simulate(seed: u64, sabotage: Option<Sabotage>, seen: &Arc<Mutex<Seen>>) {
    let dice = Dice::new(seed);
    let store = Arc::new(FaultyStore {
        inner: Arc::default(),
        dice: dice.clone(),
        sabotage,
        is_calm: false.into(),
        late_writes: Mutex::default(),
    });
    let site_plan = SitePlan { rules: Rules::default(), zone: Zone::named("UTC").unwrap(), sealed: None };
    let world = Arc::new(World {
        logs: Log::pair(&dice),
        plan: Plan([(SiteKey::new(SITE), Some(site_plan))].into_iter().collect()),
        split_bytes: dice.pick(&[0, 50, 90, usize::MAX]),
        store: store.clone(),
        tenures: Mutex::default(),
        buried: Mutex::default(),
        seen: seen.clone(),
        dice: dice.clone(),
    });
    // Each client keeps its cache from one query to the next.
    let clients = [(); 2].map(|()| {
        let asked = Arc::new(Asked { world: world.clone(), folded: Mutex::default() });
        (Arc::new(Source::new(store.clone() as Arc<dyn Store>, asked.clone(), 1 << 20)), asked)
    });
    let day = |place: usize| DAYS[place].parse::<Day>().unwrap();
    let mut scheduler = Scheduler::default();
    for (source, asked) in clients.clone() {
        let (world, dice) = (world.clone(), dice.clone());
        let ask_on = async move {
            for _ in 0..7 {
                let first = dice.below(DAYS.len());
                let days = [day(first), day(first + dice.below(DAYS.len() - first))];
                world
                    .clone()
                    .check(source.clone(), asked.clone(), dice.pick(&[PAGES[0], PAGES[0], PAGES[1], "*", ""]), days)
                    .await;
                for _ in 0..dice.below(10) {
                    pause().await;
                }
            }
        };
        scheduler.spawn(Box::pin(ask_on), false);
    }
    for step in 0..500 {
        match dice.below(100) {
            _ if step < 2 => scheduler.spawn(Box::pin(world.clone().own(step, false)), true),
            0 => scheduler.spawn(Box::pin(world.clone().own(dice.below(2), false)), true),
            1 => scheduler.crash(&dice),
            2 | 3 => scheduler.freeze(&dice),
            _ => drop(scheduler.step(&dice)),
        }
        store.late_writes.lock().drain(..).for_each(|write| scheduler.spawn(write, false));
    }

    // The faults end, the frozen wake up, and last owners finish the journal.
    store.is_calm.store(true, Ordering::Relaxed);
    for _ in 0..2 {
        (0..2).for_each(|partition| scheduler.spawn(Box::pin(world.clone().own(partition, true)), false));
        while scheduler.step(&dice) {}
    }
    let (source, asked) = &clients[0];
    for (pages, days) in [("*", [0, 3]), (PAGES[0], [1, 1]), ("", [0, 3])] {
        scheduler.spawn(Box::pin(world.clone().check(source.clone(), asked.clone(), pages, days.map(day))), false);
        while scheduler.step(&dice) {}
    }
    assert_eq!(*asked.folded.lock(), world.logs.each_ref().map(Log::next_offset), "seed {seed}");
    let garbage = world
        .logs
        .iter()
        .flat_map(|log| log.records.iter().filter(|record| record.1.is_none()).map(|record| (log.partition, record.0)));
    assert_eq!(*world.buried.lock(), garbage.collect(), "seed {seed}");
}

#[test]
fn every_beacon_counts_once_under_any_schedule() {
    let schedules = std::env::var("HEATLOG_TEST_SCHEDULES").map_or(2000, |count| count.parse().unwrap());
    let seen = Arc::default();
    for seed in 0..schedules {
        simulate(seed, None, &seen);
        assert_eq!(seen.lock().wrong.first(), None, "seed {seed}");
    }
    let seen = seen.lock();
    println!("{seen:?}");
    assert!(
        [seen.recoveries, seen.deposed, seen.answers_from_days].iter().all(|&count| count as u64 > schedules / 4),
        "{seen:?}"
    );
}

#[test]
fn each_part_of_the_protocol_is_needed() {
    for sabotage in [Sabotage::Marks, Sabotage::Swap, Sabotage::Flushing] {
        let seen: Arc<Mutex<Seen>> = Arc::default();
        let goes_wrong = |seed| {
            simulate(seed, Some(sabotage), &seen);
            !seen.lock().wrong.is_empty()
        };
        assert!((0..200).any(goes_wrong), "no schedule needs {sabotage:?}");
    }
}
