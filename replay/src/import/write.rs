//! Appends a checked file's beacons to the journal, each of them once.
//!
//! The fold does not look for repeats among imported beacons, so it is done here. A file always gives the same beacons
//! in the same order, and its ledger entry moves on after each batch. Whoever takes over an abandoned import reads the
//! journal since that point, leaves out what is already there, and at the end counts the whole import again.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use heatlog_journal::Journal;
use heatlog_model::{Beacon, ImportId};
use heatlog_store::{Catalog, Store};
use tokio::sync::mpsc;
use tokio::task::spawn_blocking;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::ledger::{Bookmark, Claim, Entry, HeldEntry};
use super::{Checked, Importer};
use crate::cursor::Cursor;

/// A batch is well within a journal's queue, which live beacons share. Tests use tiny ones, to have many.
const BATCH_BYTES: usize = if cfg!(test) { 32 << 10 } else { 2 << 20 };
const INTERRUPTED: &str = "the import stopped part of the way: run the same command again to go on";

pub enum Written {
    Now(Entry),
    Before(Entry),
}

impl Importer {
    /// Returns once all of the file's beacons are durable. `progress` is told how many are so far.
    pub async fn write(
        self: &Arc<Self>,
        file: Checked,
        store: &dyn Store,
        journal: &Arc<dyn Journal>,
        progress: impl FnMut(u64),
    ) -> Result<Written> {
        let catalog = store.load::<Catalog>(Catalog::KEY).await?.value;
        let id = file.content.import_id(&catalog.site(self.site.name())?.rules.undone_imports);
        let start = bookmark(&**journal).await?;
        let entry = Entry {
            id,
            file: file.name.clone(),
            began: self.now,
            is_complete: false,
            beacons: 0,
            views: 0,
            clicks: 0,
            earliest: None,
            options: xxh3_64(&serde_json::to_vec(&self.mapping)?),
            digest: file.digest,
            progress: start.clone(),
            start,
        };
        let (mut lease, is_resumed) = match HeldEntry::claim(store, &self.site, entry).await? {
            Claim::Complete(entry) => return Ok(Written::Before(entry)),
            Claim::New(lease) => (lease, false),
            Claim::Abandoned(lease) => (lease, true),
        };
        let mut in_doubt = HashMap::<u64, u32>::new();
        if is_resumed {
            let note = |in_doubt: &mut HashMap<_, u32>, beacon: &Beacon<'_>| {
                *in_doubt.entry(identity(beacon)).or_default() += 1
            };
            in_doubt = lease.during(self.scan(journal, id, lease.entry.progress.clone(), note)).await??;
        }
        self.append_rest(file, &mut lease, &**journal, catalog.partitions(), in_doubt, progress)
            .await
            .context(INTERRUPTED)?;
        if is_resumed {
            let count = self.scan(journal, id, lease.entry.start.clone(), |count: &mut u64, _| *count += 1);
            let surplus = lease.during(count).await??.saturating_sub(lease.entry.beacons);
            ensure!(
                surplus == 0,
                "the interrupted run wrote {surplus} beacons late, which count twice: undo {id} and import again"
            );
        }
        lease.entry.is_complete = true;
        lease.save().await?;
        Ok(Written::Now(lease.entry))
    }

    async fn append_rest(
        self: &Arc<Self>,
        file: Checked,
        lease: &mut HeldEntry<'_>,
        journal: &dyn Journal,
        partitions: u32,
        mut in_doubt: HashMap<u64, u32>,
        mut progress: impl FnMut(u64),
    ) -> Result<()> {
        let (sender, mut batches) = mpsc::channel(1);
        let (importer, id, done) = (self.clone(), lease.entry.id, lease.entry.beacons);
        let assembling = spawn_blocking(move || importer.send_batches(&file, id, done, &sender));
        while let Some(mut batch) = lease.during(batches.recv()).await? {
            let mut after = lease.entry.clone();
            after.beacons += batch.len() as u64;
            after.earliest = batch.iter().map(|beacon| beacon.started).chain(after.earliest).min();
            after.views += batch.iter().filter(|beacon| beacon.seq == 0).count() as u64;
            after.clicks += batch.iter().flat_map(|beacon| &beacon.clicks).filter(|click| !click.late).count() as u64;
            batch.retain(|beacon| in_doubt.is_empty() || !strike_off(&mut in_doubt, beacon));
            if !batch.is_empty() {
                // A process that was frozen learns here that it lost its lease, before it appends anything.
                lease.save().await?;
                lease.during(journal.append(&batch, partitions)).await??;
            }
            // The bookmark must not pass beacons of the earlier run whose turn is still to come.
            if in_doubt.is_empty() {
                after.progress = lease.during(bookmark(journal)).await??;
            }
            lease.entry = after;
            progress(lease.entry.beacons);
        }
        assembling.await?
    }

    fn send_batches(
        &self,
        file: &Checked,
        id: ImportId,
        mut done: u64,
        sender: &mpsc::Sender<Vec<Beacon<'static>>>,
    ) -> Result<()> {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        self.beacons(file, |beacon| {
            if done > 0 {
                done -= 1;
                return Ok(());
            }
            bytes += weight(&beacon);
            batch.push(Beacon { import: Some(id), ..beacon });
            if bytes >= BATCH_BYTES {
                bytes = 0;
                sender.blocking_send(std::mem::take(&mut batch))?;
            }
            Ok(())
        })?;
        Ok(sender.blocking_send(batch)?)
    }

    /// Visits the import's beacons since a bookmark.
    async fn scan<T: Default + Send + 'static>(
        &self,
        journal: &Arc<dyn Journal>,
        id: ImportId,
        since: Bookmark,
        visit: fn(&mut T, &Beacon<'_>),
    ) -> Result<T> {
        let (journal, site, extent) = (journal.clone(), self.site.clone(), journal.extent().await?);
        let scan = move || {
            let mut found = T::default();
            let mut visit_own = |_, beacon: &Beacon<'_>| {
                if beacon.import == Some(id) && beacon.site == site.as_str() {
                    visit(&mut found, beacon);
                }
            };
            for (partition, range) in crate::history::partitions(&extent) {
                let marked = since.offsets.get(partition.0 as usize).filter(|_| since.journal == extent.identity);
                let from = marked.map_or(range.start, |&marked| marked.clamp(range.start, range.end));
                let mut cursor = Cursor::new(&*journal, partition, from..range.end)?;
                while cursor.read(&mut visit_own)? {}
            }
            Ok(found)
        };
        spawn_blocking(scan).await?
    }
}

async fn bookmark(journal: &dyn Journal) -> Result<Bookmark> {
    let extent = journal.extent().await?;
    Ok(Bookmark { journal: extent.identity, offsets: extent.partitions.iter().map(|range| range.end).collect() })
}

/// Beacons that share this go to one partition in order, so those that arrived are the first of them.
fn identity(beacon: &Beacon<'_>) -> u64 {
    let seed = (beacon.started.0 as u64) << 16 ^ u64::from(beacon.seq);
    [&beacon.url, &beacon.view].iter().fold(seed, |seed, text| xxh3_64_with_seed(text.as_bytes(), seed))
}

/// Says whether the beacon was among those that the earlier run wrote.
fn strike_off(in_doubt: &mut HashMap<u64, u32>, beacon: &Beacon<'_>) -> bool {
    let identity = identity(beacon);
    let Some(copies) = in_doubt.remove(&identity) else { return false };
    in_doubt.extend((copies > 1).then_some((identity, copies - 1)));
    true
}

/// Roughly its bytes in memory.
fn weight(beacon: &Beacon<'_>) -> usize {
    let spots = beacon.clicks.iter().map(|click| &click.spot).chain(&beacon.rests);
    size_of_val(beacon)
        + beacon.url.len()
        + size_of_val(&beacon.attention[..])
        + spots.map(|spot| 64 + spot.element.len()).sum::<usize>()
}
