//! Bytes on disk for each event, which is a view or a click.

use anyhow::Result;

use crate::data::Loaded;
use crate::installation::BackEnd;
use crate::report::Scores;
use crate::report::Target::AtMost;
use crate::usage::MEGABYTE;
use crate::{Options, answers};

pub fn run(options: &Options) -> Result<()> {
    for back_end in options.back_ends() {
        let loaded = Loaded::indexed(options, &options.workload(), back_end)?;
        answers::check_all(&loaded, options.band)?;
        let events = loaded.truth.events() as f64;
        let (store, journal) = (loaded.installation.store_bytes()? as f64, loaded.installation.journal_bytes()? as f64);
        let scores = Scores::start(&format!("Disk, {}", back_end.name()));
        scores.note("events", events);
        scores.note("indexes, MB", store / MEGABYTE);
        scores.judge("indexes, bytes an event", store / events, AtMost(13.0));
        scores.note("journal, MB", journal / MEGABYTE);
        match back_end {
            BackEnd::Embedded => scores.judge("sealed journal, bytes an event", journal / events, AtMost(20.0)),
            BackEnd::Cluster => scores.note("topic, bytes an event and replica", journal / events),
        }
    }
    Ok(())
}
