//! `heatlog resume`: lets halted partitions go on, and says what that gives up.

use anyhow::Result;
use heatlog_processor::{Resumed, resume};

use crate::Common;
use crate::installation::Installation;

pub async fn run(common: &Common) -> Result<()> {
    let Installation { store, journal, catalog, .. } = Installation::open_to_read(common).await?;
    let resumed = resume(&*store, &*journal, &catalog.current()).await?;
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
