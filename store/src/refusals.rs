//! Why beacons were lately refused or ignored, so that an empty map can say so whichever process took them.
//!
//! These counts are a hint: a process adds its own every few seconds, and loses the last ones if it dies.

use std::cmp::Reverse;
use std::time::Duration;

use heatlog_model::{SiteKey, Timestamp};
use serde::{Deserialize, Serialize};

use crate::Site;

const MAX_ENTRIES: usize = 50;
const KEPT_FOR: Duration = Duration::from_secs(7 * 86_400);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusals(Vec<Refusal>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusal {
    /// The `error` code of ingest's answer, or `bot`.
    pub reason: String,
    /// The host of the page that sent the beacons. Anyone can put any host name here. Empty if unknown.
    pub host: String,
    pub count: u64,
    pub last: Timestamp,
}

impl Refusals {
    pub fn key(site: &SiteKey) -> String {
        Site::record_prefix(site) + "refusals"
    }

    /// Those that last happened within a week, the most frequent first.
    pub fn recent(mut self, now: Timestamp) -> Vec<Refusal> {
        self.0.retain(|refusal| now.since(refusal.last) < KEPT_FOR);
        self.0.sort_by_key(|refusal| Reverse(refusal.count));
        self.0
    }

    /// When the list is full, the rarest entry makes room, so a flood of made-up hosts cannot hide a real problem.
    pub fn add(&mut self, new: Refusal) {
        self.0 = std::mem::take(self).recent(new.last);
        if let Some(known) = self.0.iter_mut().find(|known| known.reason == new.reason && known.host == new.host) {
            known.count = known.count.saturating_add(new.count);
            known.last = known.last.max(new.last);
            return;
        }
        self.0.truncate(MAX_ENTRIES - 1);
        self.0.push(new);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(host: &str, count: u64, day: i64) -> Refusal {
        Refusal { reason: "wrong_host".to_owned(), host: host.to_owned(), count, last: Timestamp(day * 86_400_000) }
    }

    #[test]
    fn frequent_refusals_outlast_a_flood_but_not_a_quiet_week() {
        let mut refusals = Refusals::default();
        refusals.add(refusal("staging.example", 2, 0));
        refusals.add(refusal("staging.example", 3, 1));
        (0..500).for_each(|number| refusals.add(refusal(&format!("{number}.example"), 1, 2)));
        let recent = refusals.clone().recent(Timestamp(0));
        assert_eq!((recent.len(), &recent[0]), (MAX_ENTRIES, &refusal("staging.example", 5, 1)));
        assert_eq!(refusals.recent(refusal("", 0, 9).last), []);
    }
}
