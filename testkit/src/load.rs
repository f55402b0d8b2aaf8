//! Steady traffic that behaves as the tracker does, and an independent ledger of what was acknowledged.
//!
//! A beacon is sent until it is acknowledged, and some are sent once more after that. So in the end the answers
//! must equal the ledger exactly: less is a loss, and more is a double count.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use reqwest::StatusCode;
use serde_json::{Value, json};

use crate::{PATIENCE, Server, beacon, http, wait_for, wait_up_to};

const SENDERS: usize = 4;
const BEACONS_PER_REQUEST: usize = 8;
const PAUSE: Duration = Duration::from_millis(50);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(4);
const PAGES: u32 = 400;
/// The busiest pages, whose maps are compared cell by cell.
const MAPPED_PAGES: u32 = 3;

/// What is counted, by a name such as `views of page 7`.
type Counts = BTreeMap<String, u64>;

#[derive(Clone, Debug, Default)]
pub struct Ledger {
    pub beacons: u64,
    /// Requests that were sent again, for want of an acknowledgement or on purpose.
    pub resent: u64,
    site: String,
    counts: Counts,
}

/// How far answers are from the ledger, summed over each page's views and clicks and over the cells of some maps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Difference {
    pub lost: u64,
    pub doubled: u64,
    pub is_partial: bool,
}

struct Shared {
    ledger: Mutex<Ledger>,
    is_ending: AtomicBool,
    is_abandoned: AtomicBool,
}

pub struct Load {
    shared: Arc<Shared>,
    senders: Vec<JoinHandle<Result<()>>>,
}

impl Load {
    /// Sends to these servers, which must keep their addresses when they restart.
    pub fn start(site: &str, servers: &[&Server]) -> Load {
        let ledger = Mutex::new(Ledger { site: site.to_owned(), ..Ledger::default() });
        let shared = Arc::new(Shared { ledger, is_ending: false.into(), is_abandoned: false.into() });
        let urls: Vec<String> = servers.iter().map(|server| format!("{}/b", server.url)).collect();
        let senders = (0..SENDERS as u64).map(|seed| {
            let sender =
                Sender { shared: shared.clone(), site: site.to_owned(), urls: urls.clone(), rng: Rng::with_seed(seed) };
            thread::spawn(move || sender.run())
        });
        Load { senders: senders.collect(), shared }
    }

    pub fn acknowledged(&self) -> u64 {
        self.shared.ledger.lock().unwrap().beacons
    }

    /// The beacons that are acknowledged or on their way.
    pub fn sent_at_most(&self) -> u64 {
        self.acknowledged() + (SENDERS * BEACONS_PER_REQUEST) as u64
    }

    /// Returns once this many more beacons are acknowledged.
    #[track_caller]
    pub fn wait_for_more(&self, beacons: u64) {
        let goal = self.acknowledged() + beacons;
        wait_for("more beacons to be acknowledged", || (self.acknowledged() >= goal).then_some(()));
    }

    /// Returns once every beacon that was ever sent is acknowledged.
    pub fn finish(mut self) -> Result<Ledger> {
        self.shared.is_ending.store(true, Ordering::Relaxed);
        self.senders.drain(..).try_for_each(|sender| sender.join().expect("a sender does not panic"))?;
        Ok(self.shared.ledger.lock().unwrap().clone())
    }
}

impl Drop for Load {
    fn drop(&mut self) {
        self.shared.is_abandoned.store(true, Ordering::Relaxed);
    }
}

struct Sender {
    shared: Arc<Shared>,
    site: String,
    urls: Vec<String>,
    rng: Rng,
}

impl Sender {
    fn run(mut self) -> Result<()> {
        while !self.shared.is_ending.load(Ordering::Relaxed) {
            let (mut facts, began) = (Vec::new(), Instant::now());
            let mut beacons: Vec<Value> = (0..BEACONS_PER_REQUEST).map(|_| self.new_view(&mut facts)).collect();
            let mut attempts = self.deliver(&mut beacons, began)?;
            if self.rng.u8(..10) == 0 {
                attempts += self.deliver(&mut beacons, began)?;
            }
            let mut ledger = self.shared.ledger.lock().unwrap();
            ledger.beacons += beacons.len() as u64;
            ledger.resent += attempts - 1;
            facts.into_iter().for_each(|fact| *ledger.counts.entry(fact).or_default() += 1);
            drop(ledger);
            thread::sleep(PAUSE);
        }
        Ok(())
    }

    fn new_view(&mut self, facts: &mut Vec<String>) -> Value {
        let page = f64::from(PAGES).powf(self.rng.f64()) as u32 - 1;
        let view = format!("{:016x}", self.rng.u64(..));
        let mut beacon = beacon(&self.site, &format!("/page/{page}"), &view, self.rng.u32(..4));
        facts.push(format!("views of page {page}"));
        for click in beacon["clicks"].as_array_mut().expect("a beacon has clicks") {
            // These are the centres of cells.
            let (x, y) = (4 + 8 * self.rng.u32(..100), 4 + 8 * self.rng.u32(..20));
            (click["x"], click["y"]) = (json!(x), json!(y));
            facts.push(format!("clicks of page {page}"));
            facts.extend((page < MAPPED_PAGES).then(|| format!("cell {x},{y} of page {page}")));
        }
        beacon
    }

    /// Returns the number of attempts.
    fn deliver(&mut self, beacons: &mut [Value], began: Instant) -> Result<u64> {
        for attempt in 1.. {
            ensure!(!self.shared.is_abandoned.load(Ordering::Relaxed), "the load was dropped");
            ensure!(began.elapsed() < 2 * PATIENCE, "no server acknowledges beacons any more");
            beacons.iter_mut().for_each(|beacon| beacon["age"] = json!(6000 + began.elapsed().as_millis() as u64));
            let url = &self.urls[self.rng.usize(..self.urls.len())];
            if let Ok(response) = http().post(url).timeout(REQUEST_TIMEOUT).json(&beacons).send() {
                let status = response.status();
                if status == StatusCode::NO_CONTENT {
                    return Ok(attempt);
                }
                ensure!(status == StatusCode::SERVICE_UNAVAILABLE, "ingest answered {status}: {:?}", response.text());
            }
            thread::sleep(2 * PAUSE);
        }
        unreachable!("the attempts are not counted out")
    }
}

impl Ledger {
    /// Waits until the server's answers are whole and equal the ledger.
    pub fn confirm(&self, server: &Server) -> Result<()> {
        ensure!(self.beacons > 0, "no beacon was acknowledged");
        let mut last = Ok(Difference::default());
        let outcome = wait_up_to(PATIENCE, "the answers to equal the ledger", || {
            last = self.difference(server);
            Ok(matches!(last, Ok(Difference { lost: 0, doubled: 0, is_partial: false })).then_some(()))
        });
        outcome
            .with_context(|| format!("{} beacons were acknowledged, and the answers are off: {last:?}", self.beacons))
    }

    pub fn difference(&self, server: &Server) -> Result<Difference> {
        let mut difference = Difference::default();
        let mut ask = |question: String| -> Result<Value> {
            let answer: Value =
                server.get(&format!("/api/v1/sites/{}/{question}", self.site)).error_for_status()?.json()?;
            difference.is_partial |= answer["meta"]["partial"] != false;
            Ok(answer)
        };
        let (mut answered, number) = (Counts::new(), |value: &Value| value.as_u64().context("a count is missing"));
        for row in ask(format!("pages?limit={PAGES}"))?["pages"].as_array().context("the pages are missing")? {
            let page = row["url"].as_str().and_then(|url| url.rsplit('/').next()).context("a URL is missing")?;
            for kind in ["views", "clicks"] {
                answered.insert(format!("{kind} of page {page}"), number(&row[kind])?);
            }
        }
        for page in 0..MAPPED_PAGES {
            for cell in ask(format!("clicks?url=/page/{page}&width=1440"))?["cells"].as_array().context("no cells")? {
                answered.insert(format!("cell {},{} of page {page}", cell[0], cell[1]), number(&cell[2])?);
            }
        }
        for name in self.counts.keys().chain(answered.keys()).collect::<BTreeSet<_>>() {
            let [sent, counted] = [&self.counts, &answered].map(|counts| counts.get(name).copied().unwrap_or(0));
            difference.lost += sent.saturating_sub(counted);
            difference.doubled += counted.saturating_sub(sent);
        }
        Ok(difference)
    }
}
