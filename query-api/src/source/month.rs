//! Turns page-months into parts: their documents, and the deltas that those documents lack.

use heatlog_model::index::{Index, Layers};
use heatlog_model::{DaySet, Standing};
use heatlog_store::StoreError;

use super::cache::Stored;
use super::fetch::Read;
use super::{Headed, Part, Reading};

impl Reading<'_> {
    pub(super) async fn months(&mut self, months: Vec<Headed>) -> Result<(), StoreError> {
        let mut reads: Vec<Read> = Vec::with_capacity(months.len());
        for (key, head) in months {
            let month = key.page_month.month;
            let (wanted, wants_all_days) = match reads.last() {
                Some(last) if last.key.page_month.month == month => (last.wanted, last.wants_all_days),
                _ => {
                    let wanted = month.days_within(self.query.from, self.query.to);
                    (wanted, wanted == month.days())
                }
            };
            reads.push(Read { key, wanted, wants_all_days, month: head, days: Vec::new() });
        }
        if self.query.layers != Layers::TOTALS {
            self.source.fetch(&mut reads, self.sections).await?;
        }
        reads.iter().try_for_each(|read| self.add(read))
    }

    fn add(&mut self, read: &Read) -> Result<(), StoreError> {
        let Read { key, wanted, month, days, .. } = read;
        let layers = self.query.layers;
        let mut visit = |index: &Index, days: DaySet| {
            if !index.is_empty() && !days.is_empty() {
                (self.visit)(Part { page: &key.page_month.page, month: key.page_month.month, index, days });
            }
        };
        if !layers.within(Layers::TOTALS).is_empty() {
            visit(&Index::decode(&month.head.totals)?, *wanted);
        }
        visit(&month.grids, if read.takes_total() { wanted.with(DaySet::MONTH_TOTAL) } else { *wanted });
        days.iter().for_each(|(_, day)| visit(&day.grids, *wanted));

        for (span, delta) in self.pending.remove(&key.page_month).unwrap_or_default() {
            let standing = |stored: &Stored| span.standing(stored.head.marks.get(span.partition));
            if standing(month) == Standing::Holds {
                continue;
            }
            if standing(month) == Standing::Straddles
                || days.iter().any(|(_, day)| standing(day) == Standing::Straddles)
            {
                self.outdated.push(span.partition);
                continue;
            }
            // Days are flushed before their month, so a day may hold grids whose totals the month still lacks.
            let held: DaySet =
                days.iter().filter(|(_, day)| standing(day) == Standing::Holds).map(|&(day, _)| day).collect();
            visit(&delta, wanted.without(held));
            if !held.is_empty() {
                visit(&delta.only(Layers::TOTALS), held);
            }
        }
        self.outdated.sort_unstable();
        self.outdated.dedup();
        Ok(())
    }
}
