//! An open store and journal, as every command that needs both sees them, with or without a server beside it.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use heatlog_journal::{Extent, FileJournal, Journal, JournalError};
use heatlog_model::FOLD_VERSION;
use heatlog_processor::{Channel, Directory, Lag, Processor, ProcessorOptions, Tenures, now, survey};
use heatlog_replay::{Archive, ArchivedJournal, History, Shelf};
use heatlog_store::{Catalog, GenerationId, Health, Store, Watched};
use tokio_util::sync::CancellationToken;

use crate::relay::RelayedJournal;
use crate::{Common, http};

const CATALOG_INTERVAL: Duration = Duration::from_millis(500);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);
/// How long a command waits for somebody to take a partition.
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

    /// Returns once everything that the journal holds now can be queried, folding it here if nobody else does.
    pub async fn settle(&self) -> Result<()> {
        let extent = self.journal.extent().await?;
        let patience = if self.company == Company::BesideServer { SERVER_PATIENCE } else { Duration::ZERO };
        while let Some(generation) = self.catch_up(&extent, patience).await? {
            ensure!(
                self.company != Company::BesideServer,
                "the process that held the data folder is not folding it: run this command again"
            );
            let is_foldable =
                self.catalog.current().generation(generation).is_none_or(|it| it.fold_version == FOLD_VERSION);
            ensure!(
                is_foldable,
                "the served indexes are of another fold version: `heatlog replay` makes the new rows visible"
            );
            let options = ProcessorOptions { only: Some(generation), ..ProcessorOptions::default() };
            if self.lending_workers(options, self.catch_up(&extent, SERVER_PATIENCE)).await?.is_none() {
                break;
            }
        }
        Ok(())
    }

    /// Waits until the served generation, whichever that is by then, has folded all of `extent`.
    /// If a partition with records left has had no owner for `patience`, it gives that generation instead.
    pub async fn catch_up(&self, extent: &Extent, patience: Duration) -> Result<Option<GenerationId>> {
        let (owners, mut attended) = (self.owners(), Instant::now());
        loop {
            let served = self.catalog.refresh().await?.served;
            let mut lags = survey(&owners, served, extent, now()).await;
            if let Some(Lag { partition, health: Health::Halted(cause), .. }) =
                lags.iter().find(|lag| matches!(lag.health, Health::Halted(_)))
            {
                bail!("partition {partition} has stopped: {cause}. `heatlog resume` goes on and keeps the history");
            }
            lags.retain(|lag| lag.records > 0);
            if lags.is_empty() {
                return Ok(None);
            }
            if !lags.iter().any(|lag| matches!(lag.health, Health::Absent(_))) {
                attended = Instant::now();
            } else if attended.elapsed() >= patience {
                return Ok(Some(served));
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
