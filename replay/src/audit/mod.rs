//! Compares the served indexes with a fresh fold of the journal, and writes nothing. It runs beside live traffic.
//!
//! With the served generation's own rules that is `verify`, and with the sites' present rules a replay's dry run.

mod ledger;
mod refold;
mod stored;
mod tally;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use heatlog_model::{FOLD_VERSION, Mark, Offset, Partition, Plan, SiteKey};
use heatlog_store::{Generation, GenerationId, Seal, now};
use parking_lot::Mutex;

use crate::history::{History, partitions};
use crate::origin::{Succession, seals, with_remedy};
use crate::progress::progress_bar;
pub use ledger::Difference;
use ledger::Ledger;
use refold::{Pass, Refold};
pub use tally::Totals;

/// About 200 MB.
pub const PAGE_MONTHS_PER_PASS: usize = 500_000;
const MOST_THREADS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Against {
    ServedRules,
    PresentRules,
}

#[derive(Clone, Debug, Default)]
pub struct Audit {
    pub generation: GenerationId,
    pub page_months: usize,
    pub differing_pages: usize,
    /// The days that the journal no longer holds whole, and that were therefore not compared.
    pub seals: BTreeMap<SiteKey, Seal>,
}

impl History {
    /// Tells `found` of each page that differs. More page-months than `per_pass` take several readings of the journal.
    pub async fn audit(&self, against: Against, per_pass: usize, mut found: impl FnMut(Difference)) -> Result<Audit> {
        let mut succession = self.succession().await?;
        let Generation { id, fold_version, .. } = succession.served;
        if against == Against::ServedRules {
            ensure!(
                fold_version == FOLD_VERSION,
                "the indexes have fold version {fold_version}, and this heatlog has {FOLD_VERSION}"
            );
            // Copied days keep the rules of their time, even if an archive has since brought their beacons back.
            if succession.origin.seals.is_empty() {
                succession.origin.seals = seals(&succession.served, None);
            }
        }
        let mut audit = Audit { generation: id, seals: succession.origin.seals.clone(), ..Audit::default() };
        let mut first_hash = Some(0);
        while let Some(hash) = first_hash {
            let pass = self.run_pass(&succession, against, Ledger::new(hash, per_pass)).await.map_err(with_remedy)?;
            let catalog = self.catalog.refresh().await?;
            ensure!(catalog.generation(id).is_some(), "generation {id} was pruned while it was being read");
            let ledger = pass.ledger.lock();
            for difference in
                ledger.differences().into_iter().filter(|difference| !catalog.removed.contains(&difference.site))
            {
                audit.differing_pages += 1;
                found(difference);
            }
            audit.page_months += ledger.len();
            first_hash = ledger.next_hash();
        }
        Ok(audit)
    }

    async fn run_pass(&self, succession: &Succession, against: Against, mut ledger: Ledger) -> Result<Arc<Pass>> {
        let later_marks = stored::tally_store(&*self.store, succession, &mut ledger).await?;
        let refolds = self.refolds(succession, &later_marks).await?;
        let records =
            |refold: &Refold| refold.stops.last().map_or(0, |end| end.0.saturating_sub(refold.start.done.offset.0));
        let pass = Arc::new(Pass {
            journal: self.journal.clone(),
            served_plan: self.plan(succession, Against::ServedRules)?,
            fresh_plan: self.plan(succession, against)?,
            ledger: Mutex::new(ledger),
            bar: progress_bar("Folding", refolds.iter().map(records).sum()),
        });
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
        let run = async |refold: Refold| {
            let pass = pass.clone();
            tokio::task::spawn_blocking(move || refold.run(&pass)).await?
        };
        stream::iter(refolds).map(run).buffer_unordered(threads).try_collect::<()>().await?;
        pass.bar.finish_and_clear();
        Ok(pass)
    }

    async fn refolds(&self, succession: &Succession, later_marks: &BTreeSet<(Partition, Mark)>) -> Result<Vec<Refold>> {
        let refold = |(partition, held): (Partition, std::ops::Range<Offset>)| {
            let start = succession.origin.starts.get(&partition).cloned().unwrap_or_default();
            let stored = succession.checkpoints.get(&partition).map_or(start.done, |checkpoint| checkpoint.done);
            let marks = later_marks.iter().filter(|(marked, _)| *marked == partition);
            let stops = marks
                .map(|(_, mark)| Offset(mark.0.saturating_sub(start.base)).min(held.end))
                .chain([held.end])
                .collect();
            Refold { partition, start, stored, stops }
        };
        Ok(partitions(&self.journal.extent().await?).map(refold).collect())
    }

    fn plan(&self, succession: &Succession, against: Against) -> Result<Plan> {
        let mut catalog = (*self.catalog.current()).clone();
        let mut generation = succession.served.clone();
        if against == Against::PresentRules {
            catalog.park_all_but_served();
            catalog.rebuild(now())?;
            generation = catalog.generations.pop().context("a rebuild adds a generation")?;
        }
        Ok(catalog.plan(&Generation { origin: Some(succession.origin.clone()), ..generation }))
    }
}
