//! An open store and journal, as every command that needs both sees them, with or without a server beside it.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use heatlog_journal::{FileJournal, Journal, JournalError};
use heatlog_processor::{Channel, Directory, Lag, Processor, ProcessorOptions, Tenures, now, survey};
use heatlog_replay::{Archive, ArchivedJournal, History, Shelf};
use heatlog_store::{Catalog, GenerationId, Health, Store, Watched};
use tokio_util::sync::CancellationToken;

use crate::relay::RelayedJournal;
use crate::{Common, http};

const CATALOG_INTERVAL: Duration = Duration::from_millis(500);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);
/// How long a command waits for the server beside it to take a partition.
const SERVER_PATIENCE: Duration = Duration::from_secs(30);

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
    /// The partitions that this process's own workers have, if it runs any.
    pub tenures: Arc<Tenures>,
    pub common: Common,
}

impl Installation {
    /// Takes an embedded folder's lock if it is free, and otherwise works through the server that has it.
    pub async fn open(common: &Common) -> Result<Installation> {
        let store = common.storage.store().await?;
        match common.storage.journal().await {
            Err(JournalError::Locked(_)) => Installation::beside_server(common, store).await,
            journal => Installation::with(common, store, journal?, Installation::own_company(common)).await,
        }
    }

    /// For a server: an embedded folder must be free.
    pub async fn open_exclusive(common: &Common) -> Result<Installation> {
        let store = common.storage.store().await?;
        Installation::with(common, store, common.storage.journal().await?, Installation::own_company(common)).await
    }

    /// For a command that only reads, and so must not keep a server from starting.
    pub async fn open_to_read(common: &Common) -> Result<Installation> {
        if common.storage.is_embedded() && common.storage.journal_folder().exists() {
            return Installation::beside_server(common, common.storage.store().await?).await;
        }
        Installation::open(common).await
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

    /// Returns once everything that the journal holds now can be queried, folding it here if nobody else does.
    pub async fn settle(&self) -> Result<()> {
        let served = self.catalog.refresh().await?.served;
        let lags = survey(&self.owners(), served, &self.journal.extent().await?, now()).await;
        if lags.iter().any(|lag| lag.records > 0 && matches!(lag.health, Health::Absent(_))) {
            let options = ProcessorOptions { only: Some(served), ..ProcessorOptions::default() };
            return self.lending_workers(options, self.catch_up(served, |_| ())).await;
        }
        self.catch_up(served, |_| ()).await
    }

    /// Waits until a generation has folded all that the journal holds now. Somebody must be running its workers.
    pub async fn catch_up(&self, generation: GenerationId, mut progress: impl FnMut(&[Lag])) -> Result<()> {
        let (owners, extent) = (self.owners(), self.journal.extent().await?);
        let mut attended = Instant::now();
        loop {
            let lags = survey(&owners, generation, &extent, now()).await;
            progress(&lags);
            if let Some(Lag { partition, health: Health::Halted(cause), .. }) =
                lags.iter().find(|lag| matches!(lag.health, Health::Halted(_)))
            {
                bail!("partition {partition} has stopped: {cause}. `heatlog resume` goes on and keeps the history");
            }
            if lags.iter().all(|lag| lag.records == 0) {
                return Ok(());
            }
            if self.company != Company::BesideServer || !lags.iter().any(|lag| matches!(lag.health, Health::Absent(_)))
            {
                attended = Instant::now();
            } else if attended.elapsed() > SERVER_PATIENCE {
                bail!("the process that held the data folder is not folding it: run this command again");
            }
            tokio::time::sleep(PROGRESS_INTERVAL).await;
        }
    }

    /// Runs workers in this process while `work` runs, and flushes them before returning.
    /// Beside an embedded server it only runs `work`, since the server's own workers do the folding.
    pub async fn lending_workers<T>(
        &self,
        options: ProcessorOptions,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        if self.company == Company::BesideServer {
            return work.await;
        }
        let finish = CancellationToken::new();
        let work = async {
            let _finish_afterwards = finish.drop_guard_ref();
            Ok(work.await)
        };
        tokio::select! {
            both = async { tokio::try_join!(work, self.run_workers(options, finish.clone())) } => both?.0,
            never = self.follow_catalog(|_| ()) => match never {},
        }
    }

    /// Folds, and answers other processes, until `finish` is cancelled and everything is flushed.
    pub async fn run_workers(&self, options: ProcessorOptions, finish: CancellationToken) -> Result<()> {
        let (listener, address) = self.common.peering.bind(self.common.storage.kafka.as_deref()).await?;
        let mut routes = self.tenures.router(&self.channel());
        if self.company == Company::Alone {
            routes = routes.merge(crate::relay::router(self.journal.clone(), &self.channel()));
        }
        let options = ProcessorOptions { address, ..options };
        let processor = Processor::new(
            self.store.clone(),
            self.journal.clone(),
            self.catalog.clone(),
            self.tenures.clone(),
            options,
        );
        tokio::select! {
            outcome = processor.run(finish) => Ok(outcome?),
            () = http::serve(listener, http::Routes::only(routes), CancellationToken::new()) => bail!("the internal listener ended"),
        }
    }

    /// Keeps this process's copy of the catalog fresh, and tells `reached` each time whether the store answered.
    pub async fn follow_catalog(&self, mut reached: impl FnMut(bool)) -> Infallible {
        loop {
            tokio::time::sleep(CATALOG_INTERVAL).await;
            reached(self.catalog.refresh().await.is_ok());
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
        let partitions = journal.extent().await?.partitions.len() as u32;
        let catalog = Catalog::open(store.clone(), Some(partitions), now()).await?;
        let archive = common.storage.archive.as_deref().map(Shelf::open).transpose()?.map(Archive::new).map(Arc::new);
        let journal = match &archive {
            Some(archive) => Arc::new(ArchivedJournal::new(journal, archive.clone())),
            None => journal,
        };
        Ok(Installation { store, journal, catalog, archive, company, tenures: Arc::default(), common: common.clone() })
    }
}
