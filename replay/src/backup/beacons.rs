//! The journal's part of a backup: all partitions as one run of Avro segments, in the order of receiving.
//!
//! In that order a retried beacon stays close behind its first copy, however many partitions it is restored to.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, VecDeque};
use std::sync::Arc;

use anyhow::Result;
use heatlog_journal::{Journal, SegmentWriter};
use heatlog_model::{Beacon, Offset, Partition, Plan, Timestamp};
use heatlog_store::Checkpoint;
use tokio::runtime::Handle;

use crate::cursor::Cursor;
use crate::progress::progress_bar;
use crate::shelf::{FILE_BYTES, Listed, Shelf};

#[derive(Default)]
pub(super) struct Written {
    pub files: Vec<Listed>,
    pub beacons: u64,
}

/// Gives the beacons that sealed days have counted, and then the others. Those of removed sites are left out.
pub(super) async fn write(
    journal: Arc<dyn Journal>,
    shelf: Arc<Shelf>,
    starts: BTreeMap<Partition, Checkpoint>,
    plan: Plan,
) -> Result<(Written, Written)> {
    let write = move || {
        let bar = progress_bar(
            "Backing up",
            starts.values().map(|start| start.backlog_end.0.saturating_sub(start.done.offset.0)).sum(),
        );
        let (mut sealed, mut open) = (Files::new(&shelf, "sealed-beacons"), Files::new(&shelf, "beacons"));
        let (mut sources, mut order) = (Vec::new(), BinaryHeap::new());
        for (place, (partition, start)) in starts.into_iter().enumerate() {
            let cursor = Cursor::new(&*journal, partition, start.done.offset..start.backlog_end)?;
            let mut source = Source { start, cursor, read: VecDeque::new() };
            order.extend(source.next_received()?.map(|received| Reverse((received, place))));
            sources.push(source);
        }
        while let Some(Reverse((_, place))) = order.pop() {
            let source = &mut sources[place];
            let (offset, beacon) = source.read.pop_front().expect("a source is in line only while it has a beacon");
            if plan.is_sealed(&beacon) && source.start.mark(offset) < source.start.carried_to {
                sealed.push(&beacon)?;
            } else if plan.0.get(&*beacon.site).is_some_and(Option::is_some) {
                open.push(&beacon)?;
            }
            order.extend(source.next_received()?.map(|received| Reverse((received, place))));
            bar.inc(1);
        }
        Ok((sealed.finish()?, open.finish()?))
    };
    tokio::task::spawn_blocking(write).await?
}

struct Source {
    start: Checkpoint,
    cursor: Cursor,
    read: VecDeque<(Offset, Beacon<'static>)>,
}

impl Source {
    fn next_received(&mut self) -> Result<Option<Timestamp>> {
        while self.read.is_empty()
            && self.cursor.read(|offset, beacon| self.read.push_back((offset, beacon.to_static())))?
        {}
        Ok(self.read.front().map(|(_, beacon)| beacon.received))
    }
}

struct Files<'a> {
    shelf: &'a Shelf,
    folder: &'static str,
    segment: Option<SegmentWriter<Vec<u8>>>,
    written: Written,
}

impl<'a> Files<'a> {
    fn new(shelf: &'a Shelf, folder: &'static str) -> Files<'a> {
        Files { shelf, folder, segment: None, written: Written::default() }
    }

    fn push(&mut self, beacon: &Beacon<'_>) -> Result<()> {
        let segment = match &mut self.segment {
            Some(segment) => segment,
            closed => closed.insert(SegmentWriter::new(Vec::new(), Partition(0))?),
        };
        segment.push(Offset(self.written.beacons), beacon)?;
        self.written.beacons += 1;
        if segment.output().len() >= FILE_BYTES { self.close_file() } else { Ok(()) }
    }

    fn finish(mut self) -> Result<Written> {
        self.close_file()?;
        Ok(self.written)
    }

    fn close_file(&mut self) -> Result<()> {
        let Some(segment) = self.segment.take() else { return Ok(()) };
        let name = format!("{}/{:08}.avro", self.folder, self.written.files.len() + 1);
        self.written.files.push(Handle::current().block_on(self.shelf.put(name, segment.finish()?))?);
        Ok(())
    }
}
