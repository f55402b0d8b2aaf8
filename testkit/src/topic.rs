//! What an operator or another program can do to a topic behind heatlog's back. The calls block.

use anyhow::{Result, anyhow};
use rdkafka::admin::{AdminClient, AdminOptions, NewPartitions, NewTopic, TopicReplication, TopicResult};
use rdkafka::client::DefaultClientContext;
use rdkafka::consumer::{BaseConsumer, CommitMode, Consumer};
use rdkafka::producer::{BaseProducer, BaseRecord, Producer};
use rdkafka::{ClientConfig, Offset, TopicPartitionList};

use crate::wait::block_on;
use crate::{PATIENCE, wait_up_to};

pub struct Topic {
    config: ClientConfig,
    name: String,
}

impl Topic {
    pub fn new(brokers: &str, name: &str) -> Topic {
        Topic { config: ClientConfig::new().set("bootstrap.servers", brokers).clone(), name: name.to_owned() }
    }

    pub fn create(&self, partitions: i32, settings: &[(&str, &str)]) -> Result<()> {
        let topic = NewTopic::new(&self.name, partitions, TopicReplication::Fixed(1));
        let topic = settings.iter().fold(topic, |topic, (name, value)| topic.set(name, value));
        check(block_on(self.admin()?.create_topics([&topic], &options()))?)
    }

    pub fn delete(&self) -> Result<()> {
        check(block_on(self.admin()?.delete_topics(&[&self.name], &options()))?)
    }

    pub fn grow_to(&self, partitions: usize) -> Result<()> {
        check(block_on(self.admin()?.create_partitions([&NewPartitions::new(&self.name, partitions)], &options()))?)
    }

    /// Deletes every record so far, as retention does in time.
    pub fn expire(&self) -> Result<()> {
        let deleted = block_on(self.admin()?.delete_records(&self.everywhere(Offset::End)?, &options()))?;
        Ok(deleted.elements().iter().try_for_each(|partition| partition.error())?)
    }

    /// Whether a consumer group has committed an offset above 0.
    pub fn has_offsets(&self, group: &str) -> Result<bool> {
        let committed = self.consumer(group)?.committed_offsets(self.everywhere(Offset::Invalid)?, PATIENCE)?;
        Ok(committed.elements().iter().any(|place| matches!(place.offset(), Offset::Offset(1..))))
    }

    /// Sets a consumer group's offsets to 0, once it has no members.
    pub fn rewind(&self, group: &str) -> Result<()> {
        let (consumer, starts) = (self.consumer(group)?, self.everywhere(Offset::Offset(0))?);
        wait_up_to(PATIENCE, "the group to be empty", || Ok(consumer.commit(&starts, CommitMode::Sync).ok()))
    }

    /// Writes records to the first partition.
    pub fn produce(&self, records: &[Vec<u8>]) -> Result<()> {
        let producer: BaseProducer = self.config.clone().set("enable.idempotence", "true").create()?;
        for record in records {
            producer
                .send(BaseRecord::<(), _>::to(&self.name).partition(0).payload(record))
                .map_err(|(error, _)| error)?;
        }
        Ok(producer.flush(PATIENCE)?)
    }

    /// Each partition's number of replicas, and how many of them are in sync.
    pub fn replicas(&self) -> Result<Vec<(usize, usize)>> {
        let metadata = self.admin()?.inner().fetch_metadata(Some(&self.name), PATIENCE)?;
        let partitions = metadata.topics().iter().flat_map(|topic| topic.partitions());
        Ok(partitions.map(|partition| (partition.replicas().len(), partition.isr().len())).collect())
    }

    fn everywhere(&self, offset: Offset) -> Result<TopicPartitionList> {
        let mut list = TopicPartitionList::new();
        (0..self.replicas()?.len())
            .try_for_each(|number| list.add_partition_offset(&self.name, number as i32, offset))?;
        Ok(list)
    }

    fn consumer(&self, group: &str) -> Result<BaseConsumer> {
        Ok(self.config.clone().set("group.id", group).create()?)
    }

    fn admin(&self) -> Result<AdminClient<DefaultClientContext>> {
        Ok(self.config.create()?)
    }
}

fn options() -> AdminOptions {
    AdminOptions::new().operation_timeout(Some(PATIENCE / 4))
}

fn check(outcomes: Vec<TopicResult>) -> Result<()> {
    outcomes.into_iter().try_for_each(|outcome| outcome.map(drop).map_err(|(name, code)| anyhow!("{name}: {code}")))
}
