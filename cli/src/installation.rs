//! An open store and journal, as every command that needs both sees them, with or without a server beside it.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use heatlog_journal::{Extent, FileJournal, Journal, JournalError};
use heatlog_processor::{Channel, Directory, Tenures};
use heatlog_replay::{Archive, ArchivedJournal, History, Shelf};
use heatlog_store::{Catalog, Store, Watched, now};

use crate::Common;
use crate::relay::RelayedJournal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Company {
    /// Embedded, and this process holds the folder's lock.
    Alone,
    /// Embedded, and another process holds the lock. Appends go through it, and it does the folding.
    BesideServer,
    Cluster,
}

pub struct Installation {
    pub store: Arc<dyn Store>,
    pub journal: Arc<dyn Journal>,
    pub catalog: Arc<Watched<Catalog>>,
    pub archive: Option<Arc<Archive>>,
    pub company: Company,
    /// Says so if the journal is not the one that the store was folded from.
    pub foreign_journal: Option<String>,
    /// The partitions that this process's own workers have, if it runs any.
    pub tenures: Arc<Tenures>,
    pub common: Common,
}

impl Installation {
    /// Takes an embedded folder's lock if it is free, and otherwise works through the server that has it.
    pub async fn open(common: &Common) -> Result<Installation> {
        Installation::open_with_any_journal(common).await?.with_own_journal()
    }

    /// For a server: an embedded folder must be free. With a foreign journal its partitions halt, and say why.
    pub async fn open_exclusive(common: &Common) -> Result<Installation> {
        let store = common.storage.store().await?;
        Installation::with(common, store, common.storage.journal().await?, Installation::own_company(common)).await
    }

    /// For a command that only reads, and so must not keep a server from starting.
    pub async fn open_to_read(common: &Common) -> Result<Installation> {
        let data = &common.storage.data;
        ensure!(
            !common.storage.is_embedded() || common.storage.store_file().exists(),
            "{} holds no installation",
            data.display()
        );
        Installation::open_to_diagnose(common).await?.with_own_journal()
    }

    /// As [`Installation::open_to_read`], for the commands that deal with a foreign journal.
    pub async fn open_to_diagnose(common: &Common) -> Result<Installation> {
        if common.storage.is_embedded() && common.storage.journal_folder().exists() {
            return Installation::beside_server(common, common.storage.store().await?).await;
        }
        Installation::open_with_any_journal(common).await
    }

    pub fn channel(&self) -> Channel {
        Channel::new(&self.catalog.current().secret)
    }

    /// The way to the partitions' owners, for a process that runs no lasting workers of its own.
    pub fn owners(&self) -> Directory {
        Directory::new(self.store.clone(), self.catalog.clone(), self.tenures.clone(), Duration::ZERO)
    }

    pub fn history(&self) -> History {
        let Installation { store, journal, catalog, .. } = self;
        History {
            store: store.clone(),
            journal: journal.clone(),
            catalog: catalog.clone(),
            owners: Arc::new(self.owners()),
        }
    }

    async fn open_with_any_journal(common: &Common) -> Result<Installation> {
        let store = common.storage.store().await?;
        match common.storage.journal().await {
            Err(JournalError::Locked(_)) => Installation::beside_server(common, store).await,
            journal => Installation::with(common, store, journal?, Installation::own_company(common)).await,
        }
    }

    /// With a mistyped flag, a command would otherwise write to a topic that nobody folds, or trust an empty one.
    fn with_own_journal(self) -> Result<Installation> {
        match &self.foreign_journal {
            Some(cause) => {
                bail!("{cause}: check --topic, --kafka and --data. If it was replaced, run `heatlog resume` first")
            }
            None => Ok(self),
        }
    }

    fn own_company(common: &Common) -> Company {
        if common.storage.is_embedded() { Company::Alone } else { Company::Cluster }
    }

    async fn beside_server(common: &Common, store: Arc<dyn Store>) -> Result<Installation> {
        let files = FileJournal::open_read_only(&common.storage.journal_folder())?;
        let journal = Arc::new(RelayedJournal::new(files, store.clone()));
        Installation::with(common, store, journal, Company::BesideServer).await
    }

    async fn with(
        common: &Common,
        store: Arc<dyn Store>,
        journal: Arc<dyn Journal>,
        company: Company,
    ) -> Result<Installation> {
        let Extent { identity, partitions } = journal.extent().await?;
        let checkpoints = store.checkpoints(store.load::<Catalog>(Catalog::KEY).await?.value.served).await?;
        let folded_from =
            checkpoints.into_values().map(|checkpoint| checkpoint.value.journal).find(|it| *it != identity);
        let foreign_journal =
            folded_from.map(|other| format!("this journal is {identity}, but the store was folded from {other}"));
        let partitions = foreign_journal.is_none().then_some(partitions.len() as u32);
        let catalog = Catalog::open(store.clone(), partitions, now()).await?;
        let archive = common.storage.archive.as_deref().map(Shelf::open).transpose()?.map(Archive::new).map(Arc::new);
        let journal = match &archive {
            Some(archive) => Arc::new(ArchivedJournal::new(journal, archive.clone())),
            None => journal,
        };
        Ok(Installation {
            store,
            journal,
            catalog,
            archive,
            company,
            foreign_journal,
            tenures: Arc::default(),
            common: common.clone(),
        })
    }
}
