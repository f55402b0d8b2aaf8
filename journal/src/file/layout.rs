//! Where each durable record is. The writer keeps this up to date, and another process follows it through `head`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use heatlog_model::{Offset, Partition};

use super::folder::{Folder, open_if_there};
use super::head::Head;
use super::log::{LiveBlock, Log, Scan, scan};
use super::{PARTITIONS, partitions};
use crate::Result;

#[derive(Default)]
pub(super) struct Layout {
    pub head: Head,
    pub logs: Vec<Arc<Log>>,
    /// What is wrong with a live log, by its number. Such a log is never sealed or deleted.
    pub damage: BTreeMap<u64, String>,
    /// Each in the order of offsets.
    sealed: [Vec<Range<Offset>>; PARTITIONS],
    live: [Vec<LiveBlock>; PARTITIONS],
}

pub(super) enum Place {
    Sealed(Range<Offset>),
    Live(LiveBlock),
    /// Nothing is there yet.
    End,
    /// No file has the records from there up to this offset.
    Missing(Offset),
}

impl Layout {
    /// All that the folder holds up to `head`.
    pub fn load(folder: &Folder, head: Head) -> Result<Layout> {
        let mut layout = Layout { head, ..Layout::default() };
        // Logs come first: one that is gone by now was sealed before it went.
        for number in folder.logs()?.into_iter().filter(|&number| number <= head.log) {
            let path = folder.log(number);
            let Some(file) = open_if_there(&path)? else { continue };
            let log = Arc::new(Log { number, path, file });
            layout.take_in(&log, scan(&log, 0..if number == head.log { head.length } else { u64::MAX })?);
            layout.logs.push(log);
        }
        for partition in partitions() {
            folder.segments(partition)?.into_iter().for_each(|offsets| layout.add_sealed(partition, offsets));
        }
        Ok(layout)
    }

    /// Catches up with another process's writes.
    pub fn follow(&mut self, folder: &Folder, head: Head) -> Result<()> {
        match self.logs.last().filter(|log| log.number == head.log && log.number == self.head.log).cloned() {
            Some(_) if head.length <= self.head.length => {}
            Some(log) => {
                self.take_in(&log, scan(&log, self.head.length..head.length)?);
                self.head = head;
            }
            None => *self = Layout::load(folder, head)?,
        }
        Ok(())
    }

    pub fn take_in(&mut self, log: &Log, scan: Scan) {
        scan.blocks.into_iter().for_each(|block| self.add_live(block));
        if let Some((_, cause)) = scan.damage.into_iter().next() {
            self.damage.entry(log.number).or_insert(cause);
        }
    }

    pub fn add_live(&mut self, block: LiveBlock) {
        let index = block.partition.0 as usize;
        self.head.next[index] = self.head.next[index].max(block.offsets.end);
        self.live[index].push(block);
    }

    pub fn add_sealed(&mut self, partition: Partition, offsets: Range<Offset>) {
        let index = partition.0 as usize;
        self.head.next[index] = self.head.next[index].max(offsets.end);
        if let Err(place) = self.sealed[index].binary_search_by_key(&offsets.start, |sealed| sealed.start) {
            self.sealed[index].insert(place, offsets);
        }
    }

    pub fn blocks_of(&self, log: &Log, partition: Partition) -> Vec<LiveBlock> {
        self.live[partition.0 as usize].iter().filter(|block| block.log.number == log.number).cloned().collect()
    }

    pub fn remove_log(&mut self, number: u64) {
        self.logs.retain(|log| log.number != number);
        self.live.iter_mut().for_each(|blocks| blocks.retain(|block| block.log.number != number));
    }

    pub fn next(&self, partition: Partition) -> Offset {
        self.head.next[partition.0 as usize]
    }

    /// Whole segments may have been deleted from the start to free space. Damage is never taken for that.
    pub fn held(&self, partition: Partition) -> Range<Offset> {
        let start = match self.locate(partition, Offset(0)) {
            Place::Missing(first) if self.damage.is_empty() && first < self.next(partition) => first,
            _ => Offset(0),
        };
        start..self.next(partition)
    }

    pub fn locate(&self, partition: Partition, offset: Offset) -> Place {
        if offset >= self.next(partition) {
            return Place::End;
        }
        let (sealed, live) = (&self.sealed[partition.0 as usize], &self.live[partition.0 as usize]);
        let segment = sealed.get(sealed.partition_point(|offsets| offsets.end <= offset));
        let block = live.get(live.partition_point(|block| block.offsets.end <= offset));
        match (segment, block) {
            (_, Some(block)) if block.offsets.start <= offset => Place::Live(block.clone()),
            (Some(offsets), _) if offsets.start <= offset => Place::Sealed(offsets.clone()),
            _ => {
                let later = segment.into_iter().chain(block.map(|block| &block.offsets));
                Place::Missing(later.map(|offsets| offsets.start).min().unwrap_or(self.next(partition)))
            }
        }
    }
}
