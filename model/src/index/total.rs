//! Adds a month's days together, a stretch of slots at a time, so that little is ever unpacked.

use super::{Entry, Index, Key, Reader, Writer};

/// Only a damaged index has more in one segment.
const MOST_DAYS: usize = 32;
const SLOTS_AT_ONCE: u64 = 1 << 14;

impl Index {
    /// The same counters with their days added together, as day 0.
    pub fn month_total(&self) -> Index {
        let mut writer = Writer::with_capacity(self.counters.len() / 2);
        for (number, bytes) in self.runs() {
            let (mut reader, mut days) = (Reader::new(number, bytes).peekable(), Vec::new());
            while let Some(&(first, _)) = reader.peek() {
                let is_of_day = move |entry: &Entry| entry.0.with_slot(0) == first.with_slot(0);
                days.push(reader.clone().take_while(is_of_day));
                while reader.next_if(is_of_day).is_some() {}
                let is_last = reader.peek().is_none_or(|&(next, _)| segment_of(next) != segment_of(first));
                if is_last || days.len() == MOST_DAYS {
                    add_days(days.drain(..), &mut writer);
                }
            }
        }
        let (runs, counters) = writer.finish();
        Index { runs, counters, ..self.with_runs(Vec::new(), self.elements.clone()) }
    }
}

fn segment_of(key: Key) -> Key {
    key.in_month_total().with_slot(0)
}

fn add_days(days: impl Iterator<Item = impl Iterator<Item = Entry>>, writer: &mut Writer) {
    let (mut days, mut loose): (Vec<_>, _) = (days.map(Iterator::peekable).collect(), Vec::new());
    while let Some(lowest) = days.iter_mut().filter_map(|day| Some(day.peek()?.0.slot())).min() {
        for day in &mut days {
            while let Some((key, count)) = day.next_if(|(key, _)| key.slot() < lowest + SLOTS_AT_ONCE) {
                loose.push((key.in_month_total(), count));
            }
        }
        writer.push_loose(&mut loose);
        loose.clear();
    }
}
