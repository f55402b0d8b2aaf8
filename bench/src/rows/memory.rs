//! The resident memory of `heatlog serve`: idle, and at full load with queries. Kafka and MongoDB are not in it.

use std::thread::sleep;
use std::time::Duration;

use anyhow::Result;

use crate::data::Scratch;
use crate::load::Load;
use crate::report::Scores;
use crate::report::Target::AtMost;
use crate::usage::Usage;
use crate::{Options, soak};

/// Long enough for each of the server's periodic chores to have run.
const IDLE: Duration = Duration::from_secs(5);

pub fn run(options: &Options) -> Result<()> {
    let load = Load::prepare(options)?;
    for back_end in options.back_ends() {
        let installation = Scratch::new(options, back_end)?;
        let server = installation.serve(&[])?;
        sleep(IDLE);
        let idle = Usage::of(&server.process)?;
        let burst = soak::hold(options, &server, &load, options.seconds.unwrap_or(60), |_| ())?;
        let scores = Scores::start(&format!("Memory, {}", back_end.name()));
        scores.judge("idle, MB", idle.resident_megabytes, AtMost(40.0));
        scores.note("load, beacons/s", burst.rate());
        scores.judge("peak at that load, MB", Usage::of(&server.process)?.peak_megabytes, AtMost(256.0));
    }
    Ok(())
}
