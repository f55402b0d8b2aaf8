//! The Kafka journal with a schema registry.

use std::process::Command;

use apache_avro::types::Value as Avro;
use apache_avro::{Schema, to_avro_datum};
use heatlog_journal::*;
use heatlog_model::{Beacon, Offset, Size, Timestamp};
use heatlog_testkit::install::python;
use heatlog_testkit::{SchemaRegistry, kafka, run};
use serde_json::{Value, json};

use crate::support::*;

fn with_registry(registry: &SchemaRegistry) -> KafkaOptions {
    KafkaOptions { schema_registry: Some(registry.url.clone()), ..kafka_options() }
}

/// Another producer's schema: its own order, narrower types, a field of its own, and only what has no default.
fn foreign_schema() -> String {
    let strings = ["url", "site", "campaign", "view"].map(|name| json!({"name": name, "type": "string"}));
    let numbers =
        ["seq", "depth", "viewport_height", "viewport_width"].map(|name| json!({"name": name, "type": "int"}));
    let times = ["started", "age"].map(|name| json!({"name": name, "type": "long"}));
    let fields = [&strings[..], &numbers, &times].concat();
    json!({"type": "record", "name": "Beacon", "namespace": "heatlog", "fields": fields}).to_string()
}

fn foreign_fields() -> Value {
    json!({
        "url": "https://shop.example/", "site": "shop", "campaign": "spring", "view": "v1", "seq": 1, "depth": 2,
        "viewport_height": 900, "viewport_width": 1440, "started": 5, "age": 1,
    })
}

fn foreign_beacon() -> Beacon<'static> {
    Beacon {
        url: "https://shop.example/".into(),
        site: "shop".into(),
        view: "v1".into(),
        seq: 1,
        depth: 2,
        viewport: Size { width: 1440, height: 900 },
        started: Timestamp(5),
        received: Timestamp(6),
        ..Beacon::default()
    }
}

fn framed(id: u32, fields: &[u8]) -> Vec<u8> {
    [&[0][..], &id.to_be_bytes(), fields].concat()
}

fn foreign_record(registry: &SchemaRegistry) -> Vec<u8> {
    let schema = Schema::parse_str(&foreign_schema()).unwrap();
    let fields = to_avro_datum(&schema, Avro::from(foreign_fields()).resolve(&schema).unwrap()).unwrap();
    framed(registry.add("other-value", &foreign_schema()), &fields)
}

#[tokio::test(flavor = "multi_thread")]
async fn an_outage_holds_a_record_back_and_never_makes_it_garbage() {
    let registry = SchemaRegistry::start();
    let options = with_registry(&registry);
    let journal = connect(&options).await;
    produce(&client_config().create().unwrap(), &options.topic, &[foreign_record(&registry)]);
    registry.set_down(true);
    let mut reader = journal.reader().unwrap();
    reader.start(FIRST, Offset(0)).unwrap();
    for _ in 0..3 {
        assert!(
            matches!(next_event(&mut *reader), Err(JournalError::Unavailable(cause)) if cause.contains("registry"))
        );
    }
    assert!(matches!(journal.append(&beacons(1, 1), 1).await, Err(JournalError::Unavailable(_))));
    registry.set_down(false);
    assert_eq!(read_to(&mut *reader, FIRST, 1).0, expected(0, &[foreign_beacon()]));
    journal.append(&beacons(1, 1), 1).await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn own_records_are_read_without_the_registry() {
    let (registry, beacons) = (SchemaRegistry::start(), beacons(2, 5));
    let options = with_registry(&registry);
    connect(&options).await.append(&beacons, 1).await.unwrap();
    let without = connect(&KafkaOptions { schema_registry: None, ..options }).await;
    assert_eq!(read(&without, FIRST, 0, 5), expected(0, &beacons));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_record_that_no_schema_makes_a_beacon_is_garbage() {
    let registry = SchemaRegistry::start();
    let options = with_registry(&registry);
    let journal = connect(&options).await;
    let good = foreign_record(&registry);
    let of = |schema: Value, fields: &[u8]| framed(registry.add("other-value", &schema.to_string()), fields);
    let chain = json!({"type": "record", "name": "Link", "fields": [{"name": "next", "type": ["null", "Link"]}]});
    let cases = [
        (framed(999, &[]), "no schema 999"),
        (good[..good.len() - 1].to_vec(), "does not resolve"),
        ([&good[..], &[0]].concat(), "bytes follow"),
        (of(json!("long"), &[2]), "does not resolve"),
        (of(chain, &[2; 100_000]), "holds itself"),
        (of(json!({"type": "array", "items": "null"}), &[0xfe, 0xff, 0x7f]), "list of nulls"),
        (of(json!({"type": "array", "items": "long"}), &[0xfe, 0xff, 0xff, 0xff, 0x7f]), "does not resolve"),
    ];
    produce(&client_config().create().unwrap(), &options.topic, &cases.clone().map(|(record, _)| record));
    for ((_, record), (_, reason)) in read(&journal, FIRST, 0, cases.len() as u64).into_iter().zip(cases) {
        assert!(record.clone().unwrap_err().contains(reason), "{reason}: {record:?}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn confluents_client_reads_our_records_and_writes_its_own() {
    let registry = SchemaRegistry::start();
    let options = with_registry(&registry);
    let journal = connect(&options).await;
    let now = Timestamp(1_793_714_841_000);
    let beacons: Vec<_> = beacons(3, 20).into_iter().map(|b| Beacon { started: now, received: now, ..b }).collect();
    journal.append(&beacons, 1).await.unwrap();

    let client = |arguments: &[&str]| {
        let mut command = Command::new(python("confluent", &["confluent-kafka[avro,schemaregistry]==2.16.2"]).unwrap());
        command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/confluent_client.py"));
        run(command.args([&kafka(), &options.topic, &registry.url]).args(arguments)).unwrap()
    };
    let decoded = client(&["read"]);
    let decoded = decoded.lines().map(|line| beacon_from_json(serde_json::from_str(line).unwrap()).unwrap());
    assert_eq!(decoded.collect::<Vec<_>>(), beacons.iter().map(encode_record).collect::<Vec<_>>());

    client(&["write", &foreign_schema(), &foreign_fields().to_string()]);
    let partition = partition_of(&foreign_beacon(), 4);
    let end = ends(&journal).await[partition.0 as usize];
    assert_eq!(read(&journal, partition, end - 1, end), expected(end - 1, &[foreign_beacon()]));
}
