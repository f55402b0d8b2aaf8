//! Creates the journal's topic and its siblings with safe settings, and checks a topic that somebody else made.

use std::time::{Duration, Instant};

use rdkafka::admin::{AdminClient, AdminOptions, NewTopic, ResourceSpecifier, TopicReplication};
use rdkafka::error::RDKafkaErrorCode;

use super::producer::Producer;
use super::{KafkaOptions, Quiet, REQUEST_TIMEOUT, creation_failed};
use crate::{JournalError, Result, blocking};

const START_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) const JOURNAL: &[(&str, &str)] =
    &[("cleanup.policy", "delete"), ("retention.ms", "-1"), ("retention.bytes", "-1")];
pub(super) const TABLE: &[(&str, &str)] = &[("cleanup.policy", "compact")];

/// Returns the topic's number of partitions, once the leader of each answers.
pub(super) async fn ensure(
    options: &KafkaOptions,
    producer: &Producer,
    (topic, partitions): (&str, u32),
    settings: &[(&str, &str)],
) -> Result<u32> {
    let (asker, name) = (producer.clone(), topic.to_owned());
    let survey = blocking(move || asker.survey(&name)).await?;
    if survey.partitions.is_none() {
        create(options, (topic, partitions), survey.brokers.clamp(1, 3), settings).await?;
    }
    let began = Instant::now();
    loop {
        let (asker, name) = (producer.clone(), topic.to_owned());
        match blocking(move || asker.extent(&name)).await {
            Err(JournalError::Unavailable(_)) if began.elapsed() < START_TIMEOUT => {
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
            extent => return Ok(extent?.partitions.len() as u32),
        }
    }
}

async fn create(
    options: &KafkaOptions,
    (name, partitions): (&str, u32),
    replicas: usize,
    settings: &[(&str, &str)],
) -> Result<()> {
    let topic = NewTopic::new(name, partitions as i32, TopicReplication::Fixed(replicas as i32))
        .set("min.insync.replicas", if replicas >= 3 { "2" } else { "1" })
        .set("unclean.leader.election.enable", "false");
    let topic = settings.iter().fold(topic, |topic, (name, value)| topic.set(name, value));
    let failed = |cause: String| JournalError::Unavailable(format!("cannot create the topic {name}: {cause}"));
    let outcomes =
        admin(options)?.create_topics([&topic], &patient()).await.map_err(|error| failed(error.to_string()))?;
    for outcome in outcomes {
        match outcome {
            Ok(_) => tracing::info!(topic = name, partitions, replicas, "created a topic"),
            Err((_, RDKafkaErrorCode::TopicAlreadyExists)) => {}
            Err((_, code)) => return Err(failed(code.to_string())),
        }
    }
    Ok(())
}

/// Refuses a journal topic that would lose records for certain, and warns of one that may.
pub(super) async fn check_journal(options: &KafkaOptions, producer: &Producer) -> Result<()> {
    let topic = &options.topic;
    let failed = |cause: String| JournalError::Unavailable(format!("cannot read the settings of {topic}: {cause}"));
    let (admin, began) = (admin(options)?, Instant::now());
    let settings = loop {
        let described = admin.describe_configs([&ResourceSpecifier::Topic(topic)], &patient()).await;
        match described.map_err(|error| failed(error.to_string()))?.pop() {
            Some(Ok(settings)) if !settings.entries.is_empty() => break settings,
            // The broker that was asked may not have heard of a new topic yet.
            _ if began.elapsed() < REQUEST_TIMEOUT => tokio::time::sleep(Duration::from_millis(100)).await,
            _ => return Err(failed("the broker gives none; does this user have DescribeConfigs on it?".to_owned())),
        }
    };
    let value = |name: &str| settings.get(name).and_then(|entry| entry.value.as_deref()).unwrap_or_default();
    if value("cleanup.policy").contains("compact") {
        return Err(JournalError::Fatal(format!(
            "the topic {topic} is compacted, which would drop all but each page's last beacon: set cleanup.policy=delete"
        )));
    }
    for limit in ["retention.ms", "retention.bytes"].into_iter().filter(|limit| value(limit) != "-1") {
        let setting = format!("{limit}={}", value(limit));
        tracing::warn!(topic, setting, "Kafka will delete old beacons, so a replay will need an archive");
    }
    let (asker, name) = (producer.clone(), topic.clone());
    if value("min.insync.replicas") == "1" && blocking(move || asker.survey(&name)).await?.brokers >= 3 {
        tracing::warn!(
            topic,
            "min.insync.replicas is 1, so losing one broker may lose acknowledged beacons: set it to 2"
        );
    }
    if value("unclean.leader.election.enable") == "true" {
        tracing::warn!(topic, "unclean leader election is on, so Kafka may lose acknowledged beacons");
    }
    Ok(())
}

fn admin(options: &KafkaOptions) -> Result<AdminClient<Quiet>> {
    options.admin().create_with_context(Quiet).map_err(creation_failed)
}

fn patient() -> AdminOptions {
    AdminOptions::new().request_timeout(Some(START_TIMEOUT)).operation_timeout(Some(START_TIMEOUT))
}
