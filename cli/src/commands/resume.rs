//! `heatlog resume`: lets halted partitions go on, and says what that gives up.

use anyhow::{Result, ensure};
use heatlog_processor::{Resumed, resume};
use heatlog_store::{Health, Owners, Question};

use crate::Common;
use crate::installation::Installation;

pub async fn run(common: &Common) -> Result<()> {
    let installation = Installation::open_to_diagnose(common).await?;
    let Installation { store, journal, catalog, foreign_journal, .. } = &installation;
    if let Some(cause) = foreign_journal {
        let reports = installation.owners().ask(&Question::progress(catalog.current().served)).await;
        let is_still_read =
            reports.iter().all(|report| matches!(report.health, Health::Following | Health::CatchingUp));
        ensure!(
            !is_still_read,
            "{cause}, and processors are still folding that one: check --topic, --kafka and --data"
        );
    }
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
