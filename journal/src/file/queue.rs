//! The appends that wait for the next fsync. They share it, and its outcome.

use std::sync::Arc;

use heatlog_model::Beacon;
use parking_lot::{Condvar, Mutex};
use tokio::sync::SetOnce;

use super::PARTITIONS;
use crate::routing::{partition_of_key, put_key};
use crate::segment::Run;
use crate::{JournalError, Result};

/// An append of any size is taken while less than this waits.
const MAX_WAITING_BYTES: usize = 16 << 20;

pub(super) type Outcome = Arc<SetOnce<Result<()>>>;

/// Each partition's records, in pieces that fit a block.
#[derive(Default)]
pub(super) struct Runs(pub [Vec<Run>; PARTITIONS]);

impl Runs {
    pub fn of(beacons: &[Beacon<'_>], partitions: u32) -> Result<Runs> {
        let (mut runs, mut key) = (Runs::default(), Vec::with_capacity(128));
        for beacon in beacons {
            put_key(&mut key, beacon);
            let pieces = &mut runs.0[partition_of_key(&key, partitions.min(PARTITIONS as u32)).0 as usize];
            let mut run = pieces.pop_if(|run| !run.is_full()).unwrap_or_else(Run::for_a_few);
            run.push(beacon).map_err(|error| JournalError::Unavailable(error.to_string()))?;
            pieces.push(run);
        }
        Ok(runs)
    }
}

#[derive(Default)]
pub(super) struct Group {
    pub runs: Runs,
    pub appends: u32,
    /// The live log is to be closed after this group.
    pub closes_log: bool,
    pub outcome: Outcome,
    bytes: usize,
}

#[derive(Default)]
struct State {
    group: Group,
    /// Why no more appends are taken.
    end: Option<JournalError>,
}

#[derive(Default)]
pub(super) struct Queue {
    state: Mutex<State>,
    changed: Condvar,
}

impl Queue {
    pub fn push(&self, runs: Runs, closes_log: bool) -> Result<Outcome> {
        let mut state = self.state.lock();
        if let Some(end) = &state.end {
            return Err(end.clone());
        }
        let group = &mut state.group;
        if group.bytes >= MAX_WAITING_BYTES {
            return Err(JournalError::Unavailable("the disk is not keeping up".to_owned()));
        }
        for (waiting, added) in group.runs.0.iter_mut().zip(runs.0) {
            for run in added {
                group.bytes += run.size();
                match waiting.last_mut() {
                    Some(last) if last.has_room_for(&run) => last.append(&run),
                    _ => waiting.push(run),
                }
            }
        }
        group.appends += 1;
        group.closes_log |= closes_log;
        self.changed.notify_one();
        Ok(group.outcome.clone())
    }

    /// Waits for an append. Gives `None` once the queue has ended and is empty.
    pub fn take(&self) -> Option<Group> {
        let mut state = self.state.lock();
        self.changed.wait_while(&mut state, |state| state.group.appends == 0 && state.end.is_none());
        (state.group.appends > 0).then(|| std::mem::take(&mut state.group))
    }

    pub fn end(&self, reason: JournalError) {
        self.state.lock().end.get_or_insert(reason);
        self.changed.notify_one();
    }

    pub fn check_open(&self) -> Result<()> {
        self.state.lock().end.clone().map_or(Ok(()), Err)
    }
}
