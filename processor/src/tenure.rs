//! One owner's hold on one partition of one generation, from claiming its checkpoint until it lets go.
//!
//! A tenure has no thread, timer or retry of its own. A lane feeds it batches, a keeper flushes it and queries ask it,
//! and a test can do each of those one step at a time.

use std::ops::{Deref, Range};
use std::sync::Arc;

use heatlog_journal::{Batch, DeadLetter, Extent, encode_record};
use heatlog_model::{
    Deltas, Fold, Indexer, Offset, Outcome, Pages, Partition, Plan, Planned, Selection, SiteKey, Span, Timestamp,
};
use heatlog_store::{Checkpoint, GenerationId, Halt, Health, Progress, Question, Report, Store, StoreError};
use heatlog_store::{Unflushed, Versioned};
use parking_lot::{Mutex, RwLock};

use crate::activity::{Activities, Place};

/// Less than this is not worth a flush of its own at a month's end.
const FEWEST_BYTES_OF_A_MONTH: usize = 4 << 20;

pub struct Tenure {
    pub generation: GenerationId,
    pub partition: Partition,
    pub(crate) state: Mutex<State>,
    last_held: Mutex<Held>,
}

pub(crate) struct State {
    /// The checkpoint as this owner last wrote it.
    pub checkpoint: Versioned<Checkpoint>,
    pub fold: Fold,
    /// The first offset of the fold's deltas. Records before it are only recalled.
    pub live_from: Offset,
    /// The first offset not read yet.
    pub next: Offset,
    /// The end of a flush that an earlier owner left half done, until the same range has been folded again.
    pub refold_to: Option<Progress>,
    pub frozen: Option<Arc<Frozen>>,
    /// Records that could not be folded and are not in the dead letters yet.
    pub letters: Vec<DeadLetter>,
    pub halt: Option<Halt>,
    start: Offset,
    end_at_claim: Offset,
    end: Offset,
    last_received: Option<Timestamp>,
    activities: Activities,
}

/// The deltas of a range that is being flushed. They gain nothing more, and each is cleared once it is stored.
pub(crate) struct Frozen {
    pub span: Span,
    pub to: Progress,
    pub deltas: RwLock<Deltas>,
    pub is_recovery: bool,
}

/// How many records of a batch had each [`Outcome`], and how many were no beacons.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Absorbed {
    pub outcomes: [u64; Outcome::ALL.len()],
    pub garbage: u64,
    /// A site is not in the plan. The batch must be given again, with a plan read since the batch was.
    pub needs_fresh_plan: bool,
}

/// The memory that a tenure holds.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Held {
    pub live: usize,
    pub frozen: usize,
    pub is_in_backlog: bool,
}

impl Tenure {
    /// Writes this owner into the checkpoint, which makes any earlier owner's next swap fail.
    /// Gives `None` if somebody else wrote it meanwhile.
    pub async fn claim(
        store: &dyn Store,
        extent: &Extent,
        (generation, partition): (GenerationId, Partition),
        owner: &str,
        now: Timestamp,
    ) -> Result<Option<Tenure>, StoreError> {
        let key = Checkpoint::key(generation, partition);
        let Versioned { version, value: mut checkpoint } = store.load::<Checkpoint>(&key).await?;
        let held = held_by(extent, partition);
        if checkpoint.journal.is_empty() {
            checkpoint.journal.clone_from(&extent.identity);
            checkpoint.written = now;
            checkpoint.done = Progress { offset: held.start, recall_from: held.start };
        }
        checkpoint.halted =
            checkpoint.halted.take().or_else(|| mismatch(&checkpoint, checkpoint.reach(), extent, partition));
        checkpoint.owner = owner.to_owned();
        if !store.swap(&key, version, &checkpoint).await? {
            return Ok(None);
        }
        let live_from = checkpoint.done.offset;
        let state = State {
            fold: Fold::default(),
            live_from,
            next: checkpoint.done.recall_from.max(held.start).min(live_from),
            refold_to: checkpoint.flushing,
            frozen: None,
            letters: Vec::new(),
            halt: checkpoint.halted.clone(),
            start: held.start,
            end_at_claim: held.end,
            end: held.end,
            last_received: None,
            activities: Activities::new(now),
            checkpoint: Versioned { version: version.next(), value: checkpoint },
        };
        Ok(Some(Tenure { generation, partition, state: Mutex::new(state), last_held: Mutex::default() }))
    }

    /// The offset to read from, or `None` if the tenure is halted.
    pub fn next_to_read(&self) -> Option<Offset> {
        let state = self.state.lock();
        state.halt.is_none().then_some(state.next)
    }

    /// Folds the batch's records that were not read before.
    pub fn absorb(&self, batch: &dyn Batch, plan: &Plan, plan_is_fresh: bool, now: Timestamp) -> Absorbed {
        let mut absorbed = Absorbed::default();
        let state = &mut *self.state.lock();
        if state.halt.is_some() {
            return absorbed;
        }
        state.activities.advance(now);
        let carried_to = Offset(state.checkpoint.value.carried_to.0.saturating_sub(state.checkpoint.value.base));
        // Beacons mostly come in runs of one site.
        let mut last_site: Option<(Planned<'_>, Place)> = None;
        batch.read(&mut |offset, record| {
            if offset < state.next || absorbed.needs_fresh_plan {
                return;
            }
            state.move_to(self.partition, offset);
            let month_before = state.fold.latest_month();
            if let Ok(beacon) = record
                && last_site.is_none_or(|((key, _), _)| key.as_str() != beacon.site)
            {
                last_site = plan.of(beacon).map(|planned| (planned, state.activities.place_of(planned.0)));
            }
            let (planned, place) = last_site.unzip();
            match record {
                Ok(beacon) if offset < state.live_from || offset < carried_to && plan.is_sealed(beacon) => {
                    if let (true, Some(place)) = (state.fold.recall(offset, beacon), place) {
                        state.activities.note(place, beacon);
                    }
                }
                Err(_) if offset < state.live_from => {}
                Ok(_) if planned.is_none() && !plan_is_fresh => {
                    absorbed.needs_fresh_plan = true;
                    return;
                }
                Ok(beacon) => {
                    let outcome = state.fold.apply(planned, offset, beacon);
                    absorbed.outcomes[outcome as usize] += 1;
                    state.last_received = Some(beacon.received);
                    if let (Outcome::Counted | Outcome::Excluded, Some(place)) = (outcome, place) {
                        state.activities.note(place, beacon);
                    } else if outcome.is_fault() {
                        state.reject(self.partition, offset, outcome.name(), encode_record(beacon), now);
                    }
                }
                Err(garbage) => {
                    absorbed.garbage += 1;
                    state.reject(self.partition, offset, &garbage.reason, garbage.record.to_vec(), now);
                }
            }
            state.next = offset.next();
            // In a backlog a month's documents are complete when the next month begins, so this writes each just once.
            if state.fold.latest_month() != month_before
                && state.is_catching_up()
                && state.fold.size() >= FEWEST_BYTES_OF_A_MONTH
            {
                state.freeze_what_is_folded(self.partition);
            }
        });
        if !absorbed.needs_fresh_plan {
            state.move_to(self.partition, batch.next_offset());
        }
        absorbed
    }

    /// Takes note of where the journal ends, and halts if it is no longer the one that was being read.
    /// `read_before` is how far this tenure had read before the extent was asked for.
    pub fn observe(&self, extent: &Extent, read_before: Offset) {
        let state = &mut *self.state.lock();
        Range { start: state.start, end: state.end } = held_by(extent, self.partition);
        if state.halt.is_none() {
            let needs = state.next.max(state.live_from);
            state.halt = mismatch(&state.checkpoint.value, needs..read_before, extent, self.partition);
        }
    }

    /// Whether this is the journal that the tenure reads.
    pub(crate) fn reads(&self, extent: &Extent) -> bool {
        self.state.lock().checkpoint.value.journal == extent.identity
    }

    /// Moves on towards `offset`, but no further than what is flushed. Says whether it moved.
    pub(crate) fn skip_recall_to(&self, offset: Offset) -> bool {
        let mut state = self.state.lock();
        let before = state.next;
        state.next = before.max(offset.min(state.live_from));
        state.next > before
    }

    /// Stops reading. What is folded so far is still answered for and flushed.
    pub fn halt(&self, cause: String) {
        self.state.lock().halt.get_or_insert(Halt { cause, cut_at: None });
    }

    pub fn report(&self, question: &Question, now: Timestamp) -> Report {
        let mut state = self.state.lock();
        let next = state.next.max(state.live_from);
        let health = match &state.halt {
            Some(halt) => Health::Halted(halt.cause.clone()),
            None if state.is_catching_up() => Health::CatchingUp,
            None => Health::Following,
        };
        let is_behind = next < state.end || state.halt.is_some();
        let as_of = is_behind.then(|| state.last_received.unwrap_or(state.checkpoint.value.written));
        let activity = question.activity_of.as_ref().map(|site| state.activities.of(site, now)).unwrap_or_default();
        let mut report = Report {
            partition: self.partition,
            health,
            next,
            end: state.end.max(next),
            as_of,
            activity,
            deltas: Vec::new(),
        };
        let Some(selection) = &question.selection else { return report };

        let span = state.checkpoint.value.span(self.partition, state.live_from, next);
        let live = state.fold.deltas();
        if matches!(selection.pages, Pages::Named(_)) {
            live.selected(selection).into_iter().for_each(|(_, id)| live.prepare(id));
        }
        let live = unflushed(span, || &*live, selection);
        let frozen = state.frozen.clone();
        drop(state);
        report.deltas.extend(frozen.map(|frozen| unflushed(frozen.span, || frozen.deltas.read(), selection)));
        report.deltas.push(live);
        report
    }

    /// It waits for no batch that is being folded or cleared. The tenure's own lane asks between batches.
    pub(crate) fn held(&self) -> Held {
        let Some(state) = self.state.try_lock() else { return *self.last_held.lock() };
        let letters: usize = state.letters.iter().map(|letter| size_of::<DeadLetter>() + letter.record.len()).sum();
        let size = |frozen: &Arc<Frozen>| frozen.deltas.try_read().map(|deltas| deltas.size());
        let frozen = state.frozen.as_ref().map_or(Some(0), size).unwrap_or_else(|| self.last_held.lock().frozen);
        let held = match state.halt {
            // It grows no more, and may never be able to flush, so it must not hold the others up.
            Some(_) => Held::default(),
            None => Held { live: state.fold.size() + letters, frozen, is_in_backlog: state.is_catching_up() },
        };
        *self.last_held.lock() = held;
        held
    }

    /// A report without deltas.
    pub fn progress(&self) -> Report {
        self.report(&Question::progress(self.generation), Timestamp::default())
    }

    pub(crate) fn unflushed_sites(&self) -> Vec<SiteKey> {
        let mut state = self.state.lock();
        let mut sites = state.frozen.as_ref().map(|frozen| frozen.deltas.read().sites()).unwrap_or_default();
        sites.extend(state.fold.deltas().sites());
        sites
    }
}

impl State {
    fn is_catching_up(&self) -> bool {
        self.next < self.end_at_claim
    }

    /// Whether a switch of generations waits for a flush, or retention has left the deltas the only copy of something.
    pub fn is_flush_awaited(&self) -> bool {
        let Checkpoint { done, backlog_end, .. } = self.checkpoint.value;
        [backlog_end, self.start].into_iter().any(|awaited| done.offset < awaited && awaited <= self.next)
    }

    /// Does nothing while an earlier range has yet to be flushed.
    pub fn freeze_what_is_folded(&mut self, partition: Partition) {
        if self.frozen.is_none() && self.refold_to.is_none() && self.next > self.live_from {
            let to = Progress { offset: self.next, recall_from: self.fold.recall_from().unwrap_or(self.next) };
            self.freeze(partition, to, false);
        }
    }

    /// Moves the fold's deltas aside for flushing. There must be none aside already.
    fn freeze(&mut self, partition: Partition, to: Progress, is_recovery: bool) {
        let span = self.checkpoint.value.span(partition, self.live_from, to.offset);
        self.frozen = Some(Arc::new(Frozen { span, to, deltas: self.fold.take_deltas().into(), is_recovery }));
        self.live_from = to.offset;
    }

    /// Notes that nothing lies before `offset` any more. A half-done flush is cut exactly where it was cut before.
    #[inline]
    fn move_to(&mut self, partition: Partition, offset: Offset) {
        self.next = self.next.max(offset);
        if let Some(to) = self.refold_to.take_if(|to| to.offset <= offset) {
            self.freeze(partition, to, true);
        }
    }

    fn reject(&mut self, partition: Partition, offset: Offset, reason: &str, record: Vec<u8>, at: Timestamp) {
        let journal = self.checkpoint.value.journal.clone();
        self.letters.push(DeadLetter { journal, partition, offset, reason: reason.to_owned(), at, record });
    }
}

/// `deltas` is called for each page, so that a long list holds up neither a flush nor the queries that wait behind it.
fn unflushed<Lent: Deref<Target = Deltas>>(span: Span, deltas: impl Fn() -> Lent, selection: &Selection) -> Unflushed {
    let (mut indexer, mut indexes) = (Indexer::new(selection.layers), Vec::new());
    let selected = deltas().selected(selection);
    for (key, id) in selected {
        let of_page = deltas().indexes(id, &mut indexer).into_iter();
        indexes.extend(of_page.map(|index| (key.clone(), index)));
    }
    Unflushed { span, indexes }
}

pub(crate) fn held_by(extent: &Extent, partition: Partition) -> Range<Offset> {
    extent.partitions.get(partition.0 as usize).cloned().unwrap_or_default()
}

/// Why a fold that needs the records from `reach.start` on, and has seen those up to `reach.end`, cannot go on.
pub(crate) fn mismatch(
    checkpoint: &Checkpoint,
    reach: Range<Offset>,
    extent: &Extent,
    partition: Partition,
) -> Option<Halt> {
    let held = held_by(extent, partition);
    let halt = |cause: String, cut_at| Some(Halt { cause, cut_at });
    if checkpoint.journal != extent.identity {
        let (then, now) = (&checkpoint.journal, &extent.identity);
        halt(format!("the journal was replaced: the indexes were folded from {then}, and this is {now}"), None)
    } else if reach.start < held.start {
        halt(
            format!("retention passed the checkpoint: offsets {} to {} are gone unread", reach.start, held.start),
            None,
        )
    } else if reach.end > held.end {
        halt(
            format!("the journal was cut short: it ends at offset {}, and was read to {}", held.end, reach.end),
            Some(held.end),
        )
    } else {
        None
    }
}
