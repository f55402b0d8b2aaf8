//! The flags that say where the data is, and the opening of what they name.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use heatlog_journal::{FileJournal, Journal, JournalError, KafkaJournal, KafkaOptions};
use heatlog_store::{Catalog, MongoStore, SqliteStore, Store, Watched, now};

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Storage")]
pub struct Storage {
    /// The folder for the journal and the SQLite store, when there is no --kafka
    #[arg(long, global = true, env = "HEATLOG_DATA", value_name = "DIR", default_value = "heatlog-data")]
    pub data: PathBuf,
    /// Kafka's bootstrap brokers, separated by commas
    #[arg(long, global = true, env = "HEATLOG_KAFKA", value_name = "BROKERS")]
    pub kafka: Option<String>,
    /// MongoDB's URI, whose path names the database
    #[arg(long, global = true, env = "HEATLOG_MONGO", hide_env_values = true, value_name = "URI")]
    pub mongo: Option<String>,
    /// The Kafka topic, and the prefix of its sibling topics and groups
    #[arg(long, global = true, env = "HEATLOG_TOPIC", value_name = "NAME", default_value = "heatlog")]
    pub topic: String,
    /// The number of partitions, if the topic has to be created
    #[arg(long, global = true, env = "HEATLOG_PARTITIONS", value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u32).range(1..=1024))]
    pub partitions: u32,
    /// A librdkafka setting, such as security.protocol=SASL_SSL. Repeat it, or put one on each line of the variable
    #[arg(
        long,
        global = true,
        env = "HEATLOG_KAFKA_SETTING",
        hide_env_values = true,
        value_name = "KEY=VALUE",
        value_delimiter = '\n'
    )]
    pub kafka_setting: Vec<String>,
    /// A Confluent-compatible schema registry, with which records are framed by schema id
    #[arg(long, global = true, env = "HEATLOG_SCHEMA_REGISTRY", hide_env_values = true, value_name = "URL")]
    pub schema_registry: Option<String>,
    /// A folder or s3://BUCKET/PREFIX that keeps the journal past its retention. Give it to every processor and command
    #[arg(long, global = true, env = "HEATLOG_ARCHIVE", value_name = "LOCATION")]
    pub archive: Option<String>,
    /// How many generations from before the served one are kept to roll back to
    #[arg(long, global = true, env = "HEATLOG_KEEP_GENERATIONS", value_name = "N", default_value_t = 1)]
    pub keep_generations: usize,
}

impl Storage {
    pub fn is_embedded(&self) -> bool {
        self.kafka.is_none()
    }

    pub async fn store(&self) -> Result<Arc<dyn Store>> {
        anyhow::ensure!(
            self.kafka.is_some() == self.mongo.is_some(),
            "--kafka and --mongo go together: give both, or neither"
        );
        if let Some(uri) = &self.mongo {
            return Ok(Arc::new(MongoStore::connect(uri).await?));
        }
        if !self.store_file().exists() {
            tracing::info!(folder = %self.data.display(), "creating a new installation");
        }
        let created = DirBuilder::new().recursive(true).mode(0o700).create(&self.data);
        created.with_context(|| format!("cannot create the data folder {}", self.data.display()))?;
        Ok(Arc::new(SqliteStore::open(&self.store_file())?))
    }

    /// For commands that need no journal. They work beside a server, and while Kafka is down.
    pub async fn catalog(&self) -> Result<(Arc<dyn Store>, Arc<Watched<Catalog>>)> {
        let store = self.store().await?;
        Ok((store.clone(), Catalog::open(store, None, now()).await?))
    }

    /// An embedded journal is locked for this process, or refused as [`JournalError::Locked`].
    pub async fn journal(&self) -> Result<Arc<dyn Journal>, JournalError> {
        let Some(brokers) = &self.kafka else { return Ok(Arc::new(FileJournal::open(&self.journal_folder())?)) };
        let setting = |text: &String| {
            let (key, value) = text
                .split_once('=')
                .ok_or_else(|| JournalError::Fatal("--kafka-setting takes KEY=VALUE".to_owned()))?;
            Ok((key.trim().to_owned(), value.trim().to_owned()))
        };
        let options = KafkaOptions {
            partitions: self.partitions,
            settings: self
                .kafka_setting
                .iter()
                .filter(|text| !text.trim().is_empty())
                .map(setting)
                .collect::<Result<_, _>>()?,
            schema_registry: self.schema_registry.clone(),
            ..KafkaOptions::new(brokers, &self.topic)
        };
        Ok(Arc::new(KafkaJournal::connect(options).await?))
    }

    pub fn store_file(&self) -> PathBuf {
        self.data.join("store.sqlite")
    }

    pub fn journal_folder(&self) -> PathBuf {
        self.data.join("journal")
    }
}
