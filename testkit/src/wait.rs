//! Waiting for a condition, so that no test depends on how fast the machine is.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};

/// Long enough for anything that works at all, on a small machine under load.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// Returns the probe's first answer. Panics if there is none within [`PATIENCE`].
#[track_caller]
pub fn wait_for<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    match wait_up_to(PATIENCE, what, || Ok(probe())) {
        Ok(answer) => answer,
        Err(error) => panic!("{error}"),
    }
}

/// Returns the probe's first answer or error.
pub fn wait_up_to<T>(limit: Duration, what: &str, mut probe: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    let began = Instant::now();
    loop {
        if let Some(answer) = probe()? {
            return Ok(answer);
        }
        if began.elapsed() > limit {
            bail!("waited {limit:?} in vain for {what}");
        }
        std::thread::sleep((began.elapsed() / 8).clamp(Duration::from_millis(10), Duration::from_millis(250)));
    }
}

/// Runs a future to its end on a thread of its own, so that this also works inside an async test.
pub(crate) fn block_on<T: Send>(future: impl Future<Output = T> + Send) -> T {
    let run =
        || tokio::runtime::Builder::new_current_thread().enable_all().build().expect("a runtime").block_on(future);
    std::thread::scope(|scope| scope.spawn(run).join().expect("the future does not panic"))
}
