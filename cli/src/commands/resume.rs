//! `heatlog resume`: lets halted partitions go on, and says what that gives up.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use heatlog_processor::{Resumed, resume};
use heatlog_store::{Health, Owners, Question, Report};

use crate::Common;
use crate::installation::Installation;

const OWNER_PATIENCE: Duration = Duration::from_secs(30);

pub async fn run(common: &Common) -> Result<()> {
    let installation = Installation::open_to_diagnose(common).await?;
    let_owners_stop(&installation).await?;
    let Installation { store, journal, catalog, .. } = &installation;
    let resumed = resume(&**store, &**journal, &catalog.current()).await?;
    for Resumed { generation, partition, cause, from, skipped } in &resumed {
        let loss = match skipped {
            Some(count) => format!("{count} records are skipped"),
            None => "whatever was not folded before is lost".to_owned(),
        };
        println!(
            "Generation {generation}, partition {partition}: {cause}.\n  It goes on from offset {from}, and {loss}."
        );
    }
    if resumed.is_empty() {
        println!("No partition is halted.");
    }
    Ok(())
}

/// An owner that halts first flushes what it has folded and then stores the halt. Moving its checkpoint before that
/// would throw those counts away.
async fn let_owners_stop(installation: &Installation) -> Result<()> {
    let (served, began) = (installation.catalog.current().served, Instant::now());
    loop {
        let reports = installation.owners().ask(&Question::progress(served)).await;
        let is_reading = |report: &Report| matches!(report.health, Health::Following | Health::CatchingUp);
        let is_halted = |report: &Report| matches!(report.health, Health::Halted(_));
        if let Some(cause) = &installation.foreign_journal {
            ensure!(
                reports.iter().any(is_halted) || !reports.iter().any(is_reading),
                "{cause}, and processors are still folding that one: check --topic, --kafka and --data"
            );
        }
        let checkpoints = installation.store.checkpoints(served).await?;
        let is_stopping = |report: &Report| {
            let is_stored = checkpoints.get(&report.partition).is_some_and(|stored| stored.value.halted.is_some());
            !is_stored && (is_halted(report) || is_reading(report) && installation.foreign_journal.is_some())
        };
        if !reports.iter().any(is_stopping) || began.elapsed() > OWNER_PATIENCE {
            return Ok(());
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}
