//! Runs the fold's workers in this process: for good in a server, or for as long as a command needs them.

use std::convert::Infallible;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use heatlog_model::FOLD_VERSION;
use heatlog_processor::{Processor, ProcessorOptions};
use tokio_util::sync::CancellationToken;

use crate::http;
use crate::installation::{Company, Installation};

const CATALOG_INTERVAL: Duration = Duration::from_millis(500);
/// How long a command waits for somebody to take a partition.
const SERVER_PATIENCE: Duration = Duration::from_secs(30);

impl Installation {
    /// Returns once everything that the journal holds now can be queried, folding it here if nobody else does.
    pub async fn settle(&self) -> Result<()> {
        let (extent, history) = (self.journal.extent().await?, self.history());
        let patience = if self.company == Company::BesideServer { SERVER_PATIENCE } else { Duration::ZERO };
        while let Some(generation) = history.wait_until_folded(&extent, patience).await? {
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
            if self.lending_workers(options, history.wait_until_folded(&extent, SERVER_PATIENCE)).await?.is_none() {
                break;
            }
        }
        Ok(())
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
}
