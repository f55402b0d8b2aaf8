//! Remembers a partition's recent beacons, so that a retried one counts once.
//!
//! The window is two halves. The newer one is closed when it is old or full, and the older one is then forgotten.
//! Closing depends on the records alone, so reading again from [`Window::start`] rebuilds the same window.

use std::collections::{HashMap, HashSet};

use foldhash::fast::RandomState;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Beacon, Offset, Timestamp};

const HALF_MILLIS: i64 = 600_000;
const HALF_BEACONS: usize = 400_000;
/// Imported beacons pass the window by. This bounds how many of them a recovery reads again.
const HALF_OFFSETS: u64 = 4_000_000;

#[derive(Default)]
struct Half {
    opened: Option<(Offset, Timestamp)>,
    seen: HashSet<u64, RandomState>,
    /// The depth so far, for senders that do not repeat their previous one.
    depths: HashMap<u64, u32, RandomState>,
}

impl Half {
    fn is_due(&self, offset: Offset, received: Timestamp) -> bool {
        self.opened.is_some_and(|(first, at)| {
            self.seen.len() >= HALF_BEACONS
                || received.0.saturating_sub(at.0) >= HALF_MILLIS
                || offset.0 - first.0 >= HALF_OFFSETS
        })
    }
}

#[derive(Default)]
pub struct Window {
    older: Half,
    newer: Half,
}

impl Window {
    /// The oldest offset that the window depends on.
    pub fn start(&self) -> Option<Offset> {
        self.older.opened.or(self.newer.opened).map(|(offset, _)| offset)
    }

    /// Notes a beacon. Gives the depth that its view had reached before, or `None` if the beacon is a repeat.
    pub fn admit(&mut self, offset: Offset, beacon: &Beacon<'_>) -> Option<u32> {
        self.admit_at(beacon.address(), offset, beacon)
    }

    /// For a caller that has worked out the beacon's [address](Beacon::address) already.
    #[inline]
    pub(crate) fn admit_at(&mut self, address: u128, offset: Offset, beacon: &Beacon<'_>) -> Option<u32> {
        if self.newer.is_due(offset, beacon.received) {
            std::mem::swap(&mut self.older, &mut self.newer);
            self.newer.opened = None;
            self.newer.seen.clear();
            self.newer.depths.clear();
        }
        self.newer.opened.get_or_insert((offset, beacon.received));
        if beacon.import.is_some() {
            return Some(beacon.previous_depth.unwrap_or(0));
        }
        let view = xxh3_64_with_seed(beacon.view.as_bytes(), address as u64);
        let id = view.wrapping_add(beacon.seq.into());
        if !self.newer.seen.insert(id) || self.older.seen.contains(&id) {
            return None;
        }
        beacon.previous_depth.or_else(|| Some(self.swap_depth(view, beacon.depth)))
    }

    fn swap_depth(&mut self, view: u64, depth: u32) -> u32 {
        let before = self.newer.depths.get(&view).or_else(|| self.older.depths.get(&view)).copied().unwrap_or(0);
        self.newer.depths.insert(view, before.max(depth));
        before
    }
}
