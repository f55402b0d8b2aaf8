//! Runs tasks on one thread, in an order that a seed decides. A task gives way at each [`pause`].

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use parking_lot::Mutex;

pub type Task = Pin<Box<dyn Future<Output = ()> + Send>>;

#[derive(Clone)]
pub struct Dice(Arc<Mutex<fastrand::Rng>>);

impl Dice {
    pub fn new(seed: u64) -> Dice {
        Dice(Arc::new(Mutex::new(fastrand::Rng::with_seed(seed))))
    }

    pub fn below(&self, bound: usize) -> usize {
        self.0.lock().usize(..bound)
    }

    pub fn one_in(&self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Clone>(&self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }
}

pub async fn pause() {
    let mut has_paused = false;
    std::future::poll_fn(|context| {
        context.waker().wake_by_ref();
        if std::mem::replace(&mut has_paused, true) { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
}

struct Running {
    task: Task,
    is_mortal: bool,
    frozen_until: usize,
}

#[derive(Default)]
pub struct Scheduler {
    running: Vec<Running>,
    steps: usize,
}

impl Scheduler {
    pub fn spawn(&mut self, task: Task, is_mortal: bool) {
        self.running.push(Running { task, is_mortal, frozen_until: 0 });
    }

    /// Runs one task up to its next pause. Says whether any task is left.
    pub fn step(&mut self, dice: &Dice) -> bool {
        self.steps += 1;
        let awake: Vec<usize> =
            (0..self.running.len()).filter(|&at| self.running[at].frozen_until <= self.steps).collect();
        if !awake.is_empty() {
            let chosen = dice.pick(&awake);
            if self.running[chosen].task.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready() {
                self.running.remove(chosen);
            }
        }
        !self.running.is_empty()
    }

    /// Ends a mortal task wherever it stands.
    pub fn crash(&mut self, dice: &Dice) {
        if let Some(chosen) = self.any(dice).filter(|&at| self.running[at].is_mortal) {
            self.running.remove(chosen);
        }
    }

    pub fn freeze(&mut self, dice: &Dice) {
        if let Some(chosen) = self.any(dice) {
            self.running[chosen].frozen_until = self.steps + dice.below(150);
        }
    }

    fn any(&self, dice: &Dice) -> Option<usize> {
        (!self.running.is_empty()).then(|| dice.below(self.running.len()))
    }
}
