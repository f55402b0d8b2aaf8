//! A journal of two partitions that share pages, with sparse offsets, retried beacons and garbage.
//!
//! Each beacon is known by its number, which is both its variant and the row of its one click, so an answer shows
//! exactly which beacons it holds: in its totals, and in its grid.

use heatlog_journal::{Batch, Extent, Garbage};
use heatlog_model::*;

use super::scheduler::Dice;

pub const SITE: &str = "shop.example";
pub const PAGES: [&str; 2] = ["/a", "/b"];
pub const DAYS: [&str; 4] = ["2028-02-27", "2028-02-28", "2028-02-29", "2028-03-01"];
const BEACONS: usize = 24;

#[derive(Clone, Copy, Debug)]
pub struct Sent {
    pub number: usize,
    pub page: &'static str,
    pub day: Day,
}

#[derive(Clone)]
pub struct Log {
    pub partition: Partition,
    /// `None` is garbage.
    pub records: Vec<(Offset, Option<Sent>)>,
}

impl Log {
    pub fn pair(dice: &Dice) -> [Log; 2] {
        let mut logs = [0, 1].map(|number| Log { partition: Partition(number), records: Vec::new() });
        for number in 0..BEACONS {
            let log = &mut logs[dice.below(2)];
            let sent = Sent { number, page: PAGES[dice.below(4) / 3], day: dice.pick(&DAYS).parse().unwrap() };
            log.push(dice, Some(sent));
            match dice.below(8) {
                0 => log.push(dice, None),
                1 => log.push(dice, dice.pick(&log.records).1),
                _ => {}
            }
        }
        logs
    }

    pub fn extent(logs: &[Log]) -> Extent {
        Extent { identity: "log".into(), partitions: logs.iter().map(|log| Offset(0)..log.next_offset()).collect() }
    }

    pub fn batch(&self, from: Offset, most: usize) -> Log {
        let records = self.records.iter().filter(|(offset, _)| *offset >= from).take(most).copied().collect();
        Log { partition: self.partition, records }
    }

    fn push(&mut self, dice: &Dice, record: Option<Sent>) {
        self.records.push((Offset(self.next_offset().0 + dice.below(3) as u64), record));
    }
}

impl Batch for Log {
    fn partition(&self) -> Partition {
        self.partition
    }

    fn next_offset(&self) -> Offset {
        self.records.last().map_or(Offset(0), |(offset, _)| offset.next())
    }

    fn read(&self, visit: &mut dyn FnMut(Offset, Result<&Beacon<'_>, Garbage<'_>>)) {
        for &(offset, record) in &self.records {
            match record {
                Some(sent) => visit(offset, Ok(&beacon(sent))),
                None => visit(offset, Err(Garbage { reason: "garbage".into(), record: b"?" })),
            }
        }
    }
}

fn beacon(Sent { number, page, day }: Sent) -> Beacon<'static> {
    Beacon {
        site: SITE.into(),
        url: format!("https://{SITE}{page}").into(),
        view: number.to_string().into(),
        variant: number.to_string().into(),
        seq: 1,
        started: Timestamp(day.days_since("1970-01-01".parse().unwrap()) * 86_400_000),
        viewport: Size { width: 1440, height: 900 },
        clicks: vec![Click { spot: Spot { y: number as i32 * 8, ..Spot::default() }, ..Click::default() }],
        ..Beacon::default()
    }
}
