//! The work folder. It keeps each workload's journal, indexes and peers' tables from one run to the next.
//!
//! A step writes its receipt last, so one that was interrupted is done again.

use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Instant;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::Options;
use crate::installation::{BackEnd, Installation};
use crate::usage::{Finished, measure};
use crate::workload::{Truth, Workload};

const BEACONS_PER_APPEND: usize = 4096;
const JOURNAL_RECEIPT: &str = "truth.json";
const INDEX_RECEIPT: &str = "indexed";

/// An installation whose journal holds a workload, and nothing else.
pub struct Loaded {
    pub installation: Installation,
    pub truth: Truth,
}

impl Loaded {
    /// Generates the journal unless it is there.
    pub fn open(options: &Options, workload: &Workload, back_end: BackEnd) -> Result<Loaded> {
        let folder = folder_of(options, workload).join(format!("{back_end:?}").to_lowercase());
        let receipt = folder.join(JOURNAL_RECEIPT);
        if !receipt.exists() {
            remove_folder(&folder)?;
        }
        let installation = Installation::open(&options.binary, back_end, &folder)?;
        if !receipt.exists() {
            fs::write(&receipt, serde_json::to_vec(&generate(workload, &installation)?)?)?;
        }
        Ok(Loaded { installation, truth: serde_json::from_slice(&fs::read(receipt)?)? })
    }

    /// Like [`Loaded::open`], and builds the indexes unless they are there.
    pub fn indexed(options: &Options, workload: &Workload, back_end: BackEnd) -> Result<Loaded> {
        let loaded = Loaded::open(options, workload, back_end)?;
        if !loaded.installation.folder.join(INDEX_RECEIPT).exists() {
            eprintln!("Built the indexes in {:.1} s", loaded.replay()?.seconds);
        }
        Ok(loaded)
    }

    pub fn drop_indexes(&self) -> Result<()> {
        forget_indexes(&self.installation.folder)?;
        self.installation.reset_store()
    }

    /// Times `heatlog replay` into an empty store.
    pub fn replay(&self) -> Result<Finished> {
        self.drop_indexes()?;
        let finished = measure(self.installation.command(&["replay"]))?;
        self.installation.ensure_flushed()?;
        fs::write(self.installation.folder.join(INDEX_RECEIPT), "")?;
        Ok(finished)
    }
}

/// An installation with the site and no beacons, which is deleted with this value.
pub struct Scratch {
    installation: Installation,
    _folder: TempDir,
}

impl Scratch {
    pub fn new(options: &Options, back_end: BackEnd) -> Result<Scratch> {
        let folder = scratch_folder(options)?;
        let installation = Installation::open(&options.binary, back_end, folder.path())?;
        installation.reset_store()?;
        Ok(Scratch { installation, _folder: folder })
    }
}

impl Deref for Scratch {
    type Target = Installation;

    fn deref(&self) -> &Installation {
        &self.installation
    }
}

/// In the work folder, because the system's temporary one may be in memory, where an fsync costs nothing.
pub fn scratch_folder(options: &Options) -> Result<TempDir> {
    fs::create_dir_all(options.work_folder())?;
    Ok(TempDir::with_prefix_in("scratch-", options.work_folder())?)
}

pub fn folder_of(options: &Options, workload: &Workload) -> PathBuf {
    options.work_folder().join(workload.name())
}

/// Has the workload's indexes built again when they are next needed.
pub fn forget_all_indexes(options: &Options, workload: &Workload) -> Result<()> {
    let Ok(folders) = fs::read_dir(folder_of(options, workload)) else { return Ok(()) };
    folders.into_iter().try_for_each(|folder| forget_indexes(&folder?.path()))
}

pub fn remove_folder(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder).with_context(|| format!("cannot delete {}", folder.display()))?;
    }
    Ok(())
}

fn forget_indexes(folder: &Path) -> Result<()> {
    if folder.join(INDEX_RECEIPT).exists() {
        fs::remove_file(folder.join(INDEX_RECEIPT))?;
    }
    Ok(())
}

/// One thread generates while this one appends.
fn generate(workload: &Workload, installation: &Installation) -> Result<Truth> {
    eprintln!("Generating {} in {}", workload.name(), installation.folder.display());
    let (began, site, runtime) = (Instant::now(), workload.site(), tokio::runtime::Runtime::new()?);
    let (journal, files) = runtime.block_on(installation.journal())?;
    let partitions = runtime.block_on(journal.extent())?.partitions.len() as u32;
    let mut truth = Truth::new(&site);
    std::thread::scope(|scope| {
        let (sender, batches) = mpsc::sync_channel(2);
        let site = &site;
        scope.spawn(move || {
            let mut batch = Vec::new();
            workload.generate(site, |beacon| {
                batch.push(beacon);
                if batch.len() < BEACONS_PER_APPEND { Ok(()) } else { sender.send(std::mem::take(&mut batch)) }
            })?;
            sender.send(batch)
        });
        batches.into_iter().try_for_each(|batch| {
            batch.iter().for_each(|beacon| truth.count(beacon));
            runtime.block_on(journal.append(&batch, partitions))
        })
    })?;
    if let Some(files) = files {
        runtime.block_on(files.seal())?;
    }
    eprintln!("Generated {} beacons in {:.1} s", truth.beacons, began.elapsed().as_secs_f64());
    Ok(truth)
}
