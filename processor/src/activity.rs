//! Each site's traffic of the last five minutes in one partition, for the dashboard's live counter.

use foldhash::HashMap;
use heatlog_model::{Beacon, SiteKey, Timestamp};
use heatlog_store::Activity;

const STEP_MILLIS: i64 = 10_000;
const STEPS: i64 = 30;

#[derive(Default)]
struct Recent {
    beacons: u64,
    last_received: Option<Timestamp>,
    /// The views of each step, in a ring.
    views: [(i64, u64); STEPS as usize],
}

#[derive(Clone, Copy)]
pub(crate) struct Place(usize);

pub(crate) struct Activities {
    places: HashMap<SiteKey, usize>,
    recents: Vec<Recent>,
    oldest_step: i64,
}

impl Activities {
    pub fn new(now: Timestamp) -> Activities {
        Activities { places: HashMap::default(), recents: Vec::new(), oldest_step: oldest_step(now) }
    }

    pub fn advance(&mut self, now: Timestamp) {
        self.oldest_step = oldest_step(now);
    }

    pub fn place_of(&mut self, site: &SiteKey) -> Place {
        Place(*self.places.entry(site.clone()).or_insert_with(|| {
            self.recents.push(Recent::default());
            self.recents.len() - 1
        }))
    }

    #[inline]
    pub fn note(&mut self, place: Place, beacon: &Beacon<'_>) {
        let recent = &mut self.recents[place.0];
        recent.beacons += 1;
        if beacon.import.is_some() {
            return;
        }
        recent.last_received = recent.last_received.max(Some(beacon.received));
        let step = beacon.received.0 / STEP_MILLIS;
        if beacon.seq == 0 && step >= self.oldest_step {
            let slot = &mut recent.views[step.rem_euclid(STEPS) as usize];
            *slot = (step, if slot.0 == step { slot.1 + 1 } else { 1 });
        }
    }

    pub fn of(&self, site: &SiteKey, now: Timestamp) -> Activity {
        let Some(recent) = self.places.get(site).map(|&place| &self.recents[place]) else { return Activity::default() };
        let views = recent.views.iter().filter(|(step, _)| *step >= oldest_step(now)).map(|(_, views)| views);
        Activity { beacons: recent.beacons, last_received: recent.last_received, views_in_five_minutes: views.sum() }
    }
}

fn oldest_step(now: Timestamp) -> i64 {
    now.0 / STEP_MILLIS - STEPS + 1
}
