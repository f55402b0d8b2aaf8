//! The options of a Kafka journal, and the client settings that follow from them.
//!
//! A user's settings override the tuning, and can never change a setting that exact counts depend on.

use rdkafka::ClientConfig;
use rdkafka::error::KafkaError;

use crate::{JournalError, Result};

type Settings = &'static [(&'static str, &'static str)];

const COMMON: Settings = &[
    ("client.id", "heatlog"),
    ("socket.keepalive.enable", "true"),
    ("reconnect.backoff.max.ms", "1000"),
    // This is how added partitions are noticed.
    ("topic.metadata.refresh.interval.ms", "5000"),
];

const PRODUCER: Settings = &[
    // Nobody waits for a beacon, and a broker spends more on a request than on the records in it.
    ("linger.ms", "8"),
    ("compression.type", "lz4"),
    ("message.timeout.ms", "10000"),
    ("queue.buffering.max.messages", "50000"),
    ("queue.buffering.max.kbytes", "16384"),
    ("partitioner", "murmur2_random"),
];

const CONSUMER: Settings = &[
    ("session.timeout.ms", "10000"),
    ("heartbeat.interval.ms", "1000"),
    ("max.poll.interval.ms", "60000"),
    // Under load, records gather for at most this long, which spares the broker a fetch for each small batch.
    ("fetch.wait.max.ms", "50"),
    ("fetch.min.bytes", "65536"),
    // These count compressed bytes, and a fetch is held unpacked at many times that.
    ("fetch.max.bytes", "1048576"),
    ("max.partition.fetch.bytes", "131072"),
    ("fetch.queue.backoff.ms", "2"),
    ("fetch.error.backoff.ms", "100"),
    ("queued.max.messages.kbytes", "8192"),
    ("queued.min.messages", "20000"),
];

const FIXED_PRODUCER: Settings = &[("acks", "all"), ("enable.idempotence", "true")];

const FIXED_CONSUMER: Settings = &[
    ("enable.auto.commit", "false"),
    ("enable.auto.offset.store", "false"),
    ("check.crcs", "true"),
    ("isolation.level", "read_committed"),
    ("group.protocol", "classic"),
    ("partition.assignment.strategy", "cooperative-sticky"),
];

/// Other names of the fixed settings, and the settings that heatlog gives each client for itself.
const ALSO_FIXED: [&str; 13] = [
    "request.required.acks",
    "auto.commit.enable",
    "allow.auto.create.topics",
    "auto.offset.reset",
    "enable.partition.eof",
    "delivery.report.only.error",
    "transactional.id",
    "group.id",
    "group.instance.id",
    "bootstrap.servers",
    "metadata.broker.list",
    "test.mock.num.brokers",
    "default_topic_conf",
];

/// Prefixes of the user's settings that only a producer takes, and of those that only a consumer takes.
const FOR_PRODUCERS: [&str; 10] = [
    "message.max.",
    "linger.",
    "compression.",
    "message.timeout.",
    "delivery.",
    "queue.buffering.",
    "batch.",
    "request.timeout.",
    "partitioner",
    "enable.gapless.",
];
const FOR_CONSUMERS: [&str; 6] = ["session.", "heartbeat.", "max.poll.", "fetch.", "max.partition.", "queued."];

#[derive(Clone)]
pub struct KafkaOptions {
    pub brokers: String,
    /// It also begins the names of the sibling topics and of the consumer groups.
    pub topic: String,
    /// For a topic that does not exist yet.
    pub partitions: u32,
    /// librdkafka's settings, such as those for TLS and SASL.
    pub settings: Vec<(String, String)>,
    /// The URL of a Confluent Schema Registry, with a user and password in it if it needs them.
    pub schema_registry: Option<String>,
}

impl KafkaOptions {
    pub fn new(brokers: impl Into<String>, topic: impl Into<String>) -> KafkaOptions {
        let (brokers, topic) = (brokers.into(), topic.into());
        KafkaOptions { brokers, topic, partitions: 4, settings: Vec::new(), schema_registry: None }
    }

    pub(super) fn check(&self) -> Result<()> {
        let is_legal = |letter: char| letter.is_ascii_alphanumeric() || "._-".contains(letter);
        if !(1..=200).contains(&self.topic.len()) || !self.topic.chars().all(is_legal) {
            return Err(JournalError::Fatal(format!(
                "{:?} is no topic name: use up to 200 letters, digits, dots, dashes and underscores",
                self.topic
            )));
        }
        self.settings.iter().try_for_each(|(name, value)| check_setting(name, value))
    }

    /// The name of a sibling topic or a consumer group.
    pub(super) fn sibling(&self, name: &str) -> String {
        format!("{}.{name}", self.topic)
    }

    pub(super) fn admin(&self) -> ClientConfig {
        self.client(&[], &[&FOR_PRODUCERS[..], &FOR_CONSUMERS].concat(), &[])
    }

    pub(super) fn producer(&self) -> ClientConfig {
        self.client(PRODUCER, &FOR_CONSUMERS, FIXED_PRODUCER)
    }

    pub(super) fn consumer(&self, group: &str) -> ClientConfig {
        let mut config = self.client(CONSUMER, &FOR_PRODUCERS, FIXED_CONSUMER);
        config.set("group.id", self.sibling(group));
        config
    }

    fn client(&self, tuning: Settings, left_out: &[&str], fixed: Settings) -> ClientConfig {
        let own = self.settings.iter().map(|(name, value)| (tuned_name(name), value.as_str()));
        let own = own.filter(|(name, _)| !left_out.iter().any(|prefix| name.starts_with(prefix)));
        let mut config = ClientConfig::new();
        for (name, value) in COMMON.iter().chain(tuning).copied().chain(own).chain(fixed.iter().copied()) {
            config.set(name, value);
        }
        config.set("bootstrap.servers", &self.brokers).set("allow.auto.create.topics", "false");
        config
    }
}

/// rdkafka applies settings in no fixed order, so each must reach it under just one of its names.
fn tuned_name(name: &str) -> &str {
    match name {
        "compression.codec" => "compression.type",
        "queue.buffering.max.ms" => "linger.ms",
        "delivery.timeout.ms" => "message.timeout.ms",
        "fetch.message.max.bytes" => "max.partition.fetch.bytes",
        name => name,
    }
}

fn check_setting(name: &str, value: &str) -> Result<()> {
    let refuse = |why: &str| Err(JournalError::Fatal(format!("the Kafka setting {name} {why}")));
    // librdkafka also takes a topic's settings with this prefix.
    let bare_name = name.strip_prefix("topic.").unwrap_or(name);
    let fixed = FIXED_PRODUCER.iter().chain(FIXED_CONSUMER).find(|(fixed, _)| *fixed == bare_name);
    if ALSO_FIXED.contains(&bare_name) || fixed.is_some_and(|&(_, fixed)| fixed != value) {
        return refuse("cannot be changed: exact counts depend on it");
    }
    let needs_openssl = match name {
        "security.protocol" => value.to_lowercase().ends_with("ssl"),
        "sasl.mechanism" | "sasl.mechanisms" => value.starts_with("SCRAM"),
        _ => name.starts_with("ssl."),
    };
    if needs_openssl && !cfg!(feature = "tls") {
        return refuse("needs a heatlog that was built with `--features tls`");
    }
    Ok(())
}

/// rdkafka's own text for a bad setting repeats its value, which may be a password.
pub(super) fn creation_failed(error: KafkaError) -> JournalError {
    JournalError::Fatal(match error {
        KafkaError::ClientConfig(_, why, name, _) => format!("the Kafka setting {name} is refused: {why}"),
        error => format!("cannot create a Kafka client: {error}"),
    })
}
