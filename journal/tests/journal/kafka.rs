//! What only the Kafka journal has: its topic, its settings, and other programs on the same topic.

use std::collections::BTreeMap;

use heatlog_journal::*;
use heatlog_model::Offset;
use heatlog_testkit::{Brokers, PATIENCE, kafka, run, wait_for};
use rdkafka::TopicPartitionList;
use rdkafka::admin::{AdminClient, AdminOptions, NewTopic, ResourceSpecifier, TopicReplication};
use rdkafka::client::DefaultClientContext;
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::producer::{BaseProducer, Producer};

use crate::support::*;

fn admin() -> AdminClient<DefaultClientContext> {
    client_config().create().unwrap()
}

async fn settings(topic: &str) -> BTreeMap<String, String> {
    let mut described =
        admin().describe_configs([&ResourceSpecifier::Topic(topic)], &AdminOptions::new()).await.unwrap();
    described
        .remove(0)
        .unwrap()
        .entries
        .into_iter()
        .map(|entry| (entry.name, entry.value.unwrap_or_default()))
        .collect()
}

#[tokio::test]
async fn topics_are_created_with_safe_settings() {
    let options = KafkaOptions { partitions: 3, ..kafka_options() };
    let journal = connect(&options).await;
    assert_eq!(ends(&journal).await, [0; 3]);
    let own = settings(&options.topic).await;
    assert_eq!([&own["retention.ms"], &own["retention.bytes"], &own["cleanup.policy"]], ["-1", "-1", "delete"]);
    journal.publish("changelog", Vec::new()).await.unwrap();
    assert_eq!(settings(&format!("{}.changelog", options.topic)).await["cleanup.policy"], "compact");
}

#[tokio::test]
async fn a_compacted_topic_is_refused() {
    let options = kafka_options();
    let topic = NewTopic::new(&options.topic, 1, TopicReplication::Fixed(1)).set("cleanup.policy", "compact");
    admin().create_topics([&topic], &AdminOptions::new()).await.unwrap().remove(0).unwrap();
    let error = KafkaJournal::connect(options).await.err().unwrap();
    assert!(matches!(&error, JournalError::Fatal(cause) if cause.contains("cleanup.policy=delete")), "{error}");
}

#[tokio::test]
async fn settings_cannot_weaken_durability_and_errors_keep_secrets() {
    let refusal = async |name: &str, value: &str| {
        let options = KafkaOptions { settings: vec![(name.to_owned(), value.to_owned())], ..kafka_options() };
        KafkaJournal::connect(options).await.err().map(|error| error.to_string())
    };
    for (name, value) in [("acks", "1"), ("topic.request.required.acks", "0"), ("enable.idempotence", "false")] {
        assert!(refusal(name, value).await.unwrap().contains("cannot be changed"), "{name}");
    }
    let misspelt = refusal("sasl.pasword", "hunter2").await.unwrap();
    assert!(misspelt.contains("sasl.pasword") && !misspelt.contains("hunter2"), "{misspelt}");
    assert_eq!(refusal("linger.ms", "20").await, None);
}

#[tokio::test]
async fn a_topic_that_is_created_again_has_another_identity_and_stops_a_reader() {
    let options = kafka_options();
    let journal = connect(&options).await;
    let before = journal.extent().await.unwrap().identity;
    assert_eq!(connect(&options).await.extent().await.unwrap().identity, before);
    journal.append(&beacons(5, 10), 1).await.unwrap();
    let mut reader = journal.reader().unwrap();
    reader.start(FIRST, Offset(0)).unwrap();
    assert_eq!(read_to(&mut *reader, FIRST, 10).0.len(), 10);
    reader.pause(FIRST, true).unwrap();

    admin().delete_topics(&[&options.topic], &AdminOptions::new()).await.unwrap().remove(0).unwrap();
    while journal.extent().await.is_ok() {}
    let again = connect(&options).await;
    assert_ne!(again.extent().await.unwrap().identity, before);
    again.append(&beacons(6, 30), 1).await.unwrap();
    reader.pause(FIRST, false).unwrap();
    assert!(unreadable(next_event(&mut *reader).err()).contains("deleted and created again"));
}

#[tokio::test]
async fn records_that_retention_took_are_unreadable() {
    let (options, beacons) = (kafka_options(), beacons(1, 30));
    let journal = connect(&options).await;
    journal.append(&beacons, 1).await.unwrap();
    let mut up_to = TopicPartitionList::new();
    up_to.add_partition_offset(&options.topic, 0, rdkafka::Offset::Offset(20)).unwrap();
    admin().delete_records(&up_to, &AdminOptions::new()).await.unwrap();
    assert_eq!(unreadable(try_read(&journal, FIRST, 5, 30).1), "offset 5 is out of range: Kafka holds 20 to 30");
    assert_eq!(journal.next_readable(FIRST, Offset(5)).await.unwrap(), Offset(20));
}

#[tokio::test]
async fn garbage_has_a_reason_and_does_not_hide_its_neighbours() {
    let (options, beacon) = (kafka_options(), encode_record(&beacons(2, 1)[0]));
    let journal = connect(&options).await;
    let of_the_future = [&beacon[..2], &[9; 8], &beacon[10..]].concat();
    let records =
        [b"{}".to_vec(), Vec::new(), beacon[..20].to_vec(), of_the_future, vec![0, 0, 0, 0, 7], beacon.clone()];
    produce(&client_config().create().unwrap(), &options.topic, &records);
    let mut seen = read(&journal, FIRST, 0, 6);
    assert_eq!(seen.pop(), Some((Offset(5), Ok(beacon))));
    let reasons = ["neither", "neither", "ends too early", "fingerprint 0909", "--schema-registry"];
    for ((_, record), reason) in seen.into_iter().zip(reasons) {
        assert!(record.clone().unwrap_err().contains(reason), "{record:?}");
    }
}

#[tokio::test]
async fn a_reader_passes_transaction_markers_and_aborted_records() {
    let (options, beacons) = (kafka_options(), beacons(3, 3));
    let journal = connect(&options).await;
    let records: Vec<_> = beacons.iter().map(encode_record).collect();
    let producer: BaseProducer = client_config().set("transactional.id", &options.topic).create().unwrap();
    producer.init_transactions(PATIENCE).unwrap();
    producer.begin_transaction().unwrap();
    produce(&producer, &options.topic, &records[..2]);
    producer.commit_transaction(PATIENCE).unwrap();
    producer.begin_transaction().unwrap();
    produce(&producer, &options.topic, &records[2..]);
    producer.abort_transaction(PATIENCE).unwrap();
    // Two records, a marker, an aborted record and a marker.
    assert_eq!(read(&journal, FIRST, 0, 5), expected(0, &beacons[..2]));
    assert_eq!(read(&journal, FIRST, 2, 5), []);
    assert_eq!(ends(&journal).await[0], 5);
}

#[tokio::test]
async fn lag_tools_see_the_mirrored_offset() {
    let options = kafka_options();
    let journal = connect(&options).await;
    let mut member = journal.join("fold", 1).unwrap().remove(0);
    assert!(matches!(next_event(&mut *member), Ok(Event::Assigned(_))));
    member.mirror(FIRST, Offset(42));
    let tool: BaseConsumer = client_config().set("group.id", format!("{}.fold", options.topic)).create().unwrap();
    wait_for("the committed offset", || {
        let mut asked = TopicPartitionList::new();
        asked.add_partition(&options.topic, 0);
        let committed = tool.committed_offsets(asked, PATIENCE).ok()?.elements()[0].offset();
        (committed == rdkafka::Offset::Offset(42)).then_some(())
    });
}

#[tokio::test]
async fn java_decodes_the_topic_and_agrees_on_the_partitions() {
    let (options, beacons) = (kafka_options(), beacons(4, 60));
    connect(&options).await.append(&beacons, 4).await.unwrap();
    let root = env!("CARGO_MANIFEST_DIR");
    let mut java = Brokers::tool(&format!("{root}/examples/ReadTopic.java")).unwrap();
    let printed = run(java.args([&kafka(), &options.topic, &format!("{root}/schemas/beacon.v1.avsc")])).unwrap();
    let lines = printed.split('\n').filter(|line| line.starts_with('{'));
    let mut decoded: Vec<Vec<u8>> = Vec::new();
    for line in lines.map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()) {
        assert_eq!(line["partition"], line["partition_of_key"]);
        decoded.push(beacon_from_json(line["beacon"].clone()).unwrap());
    }
    let mut written: Vec<_> = beacons.iter().map(encode_record).collect();
    decoded.sort();
    written.sort();
    assert_eq!(decoded, written);
}
