//! The direct codec against `apache-avro`, and against bytes that are no beacon.

use apache_avro::types::Value;
use apache_avro::{Schema, from_avro_datum, to_avro_datum};
use fastrand::Rng;
use heatlog_journal::*;
use heatlog_model::{Beacon, Partition, Reaction, Spot};
use serde_json::json;

use crate::support::beacons;

const FRAMING_BYTES: usize = 10;

fn schema() -> Schema {
    Schema::parse_str(SCHEMAS[SCHEMAS.len() - 1]).unwrap()
}

/// What the schema's fields mean, written without the codec.
fn meaning(beacon: &Beacon<'_>) -> serde_json::Value {
    let spot = |spot: &Spot<'_>| json!({"x": spot.x, "y": spot.y, "at_x": spot.at[0], "at_y": spot.at[1], "fixed": spot.fixed, "element": spot.element});
    let clicks = beacon.clicks.iter().map(|click| {
        let mut fields = json!({
            "t": click.t, "first": click.first, "again": click.again, "text": click.text, "late": click.late,
            "error_after": click.error_after, "input": format!("{:?}", click.input).to_lowercase(),
            "reaction_after": match click.reaction {
                Reaction::Unknown => json!(-2),
                Reaction::Never => json!(-1),
                Reaction::AfterMillis(millis) => json!(millis),
            },
        });
        fields.as_object_mut().unwrap().append(spot(&click.spot).as_object_mut().unwrap());
        fields
    });
    let attention = beacon.attention.iter().map(|s| json!({"top": s.top, "bottom": s.bottom, "millis": s.millis}));
    json!({
        "site": beacon.site, "url": beacon.url, "name": beacon.name, "view": beacon.view, "seq": beacon.seq,
        "age": beacon.received.0.wrapping_sub(beacon.started.0), "started": beacon.started.0, "variant": beacon.variant,
        "viewport_width": beacon.viewport.width, "viewport_height": beacon.viewport.height,
        "page_width": beacon.page.width, "page_height": beacon.page.height,
        "depth": beacon.depth, "previous_depth": beacon.previous_depth, "source": beacon.source.name(),
        "import_id": beacon.import, "clicks": clicks.collect::<Vec<_>>(),
        "rests": beacon.rests.iter().map(spot).collect::<Vec<_>>(), "attention": attention.collect::<Vec<_>>(),
    })
}

#[test]
fn records_are_what_apache_avro_reads_and_writes() {
    let schema = schema();
    for beacon in beacons(1, 500) {
        let record = encode_record(&beacon);
        let value: Value = from_avro_datum(&schema, &mut &record[FRAMING_BYTES..], None).unwrap();
        assert_eq!(serde_json::Value::try_from(value.clone()).unwrap(), meaning(&beacon));
        assert_eq!(to_avro_datum(&schema, value).unwrap(), record[FRAMING_BYTES..]);
        assert_eq!(decode_record(&record).unwrap(), beacon);
    }
}

#[test]
fn a_beacon_passes_through_json_unchanged() {
    for beacon in beacons(2, 200) {
        assert_eq!(beacon_from_json(beacon_to_json(&beacon)).unwrap(), encode_record(&beacon));
    }
    assert!(beacon_from_json(json!({"view": "a"})).unwrap_err().contains("depth"));
}

#[test]
fn lists_may_come_in_blocks_with_their_size() {
    let mut record = encode_record(&Beacon::default());
    record.pop();
    // Attention as a block of -1 items in 3 bytes, then a block of 1 item, then the end.
    record.extend([1, 6, 2, 4, 6, 2, 8, 10, 12, 0]);
    let spans: Vec<_> = decode_record(&record).unwrap().attention.iter().map(|s| (s.top, s.bottom, s.millis)).collect();
    assert_eq!(spans, [(1, 2, 3), (4, 5, 6)]);
}

#[test]
fn a_cut_or_lengthened_record_is_garbage() {
    for beacon in beacons(3, 50) {
        let record = encode_record(&beacon);
        (0..record.len()).for_each(|length| assert!(decode_record(&record[..length]).is_err()));
        assert_eq!(decode_record(&[&record[..], &[0]].concat()).unwrap_err().reason, "bytes follow its last field");
    }
}

#[test]
fn a_list_that_claims_to_be_huge_allocates_nothing() {
    let mut record = encode_record(&Beacon::default());
    record.truncate(record.len() - 3);
    record.extend([0xfe, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f]);
    assert_eq!(decode_record(&record).unwrap_err().reason, "it ends too early");
}

#[test]
fn a_mutated_record_is_garbage_or_a_beacon_that_encodes_again() {
    let (mut rng, mut decoded) = (Rng::with_seed(4), 0);
    for beacon in beacons(4, 20_000) {
        let mut record = encode_record(&beacon);
        for _ in 0..rng.usize(1..4) {
            let place = rng.usize(FRAMING_BYTES..record.len());
            record[place] = rng.u8(..);
        }
        if let Ok(mutant) = decode_record(&record) {
            assert_eq!(decode_record(&encode_record(&mutant)).unwrap(), mutant);
            decoded += 1;
        }
    }
    assert!((500..19_000).contains(&decoded), "{decoded}");
}

#[test]
fn the_urls_of_one_page_share_a_partition() {
    let partition = |url: &str| -> Partition {
        partition_of(&Beacon { site: "shop".into(), url: url.into(), ..Beacon::default() }, 1 << 20)
    };
    for url in ["http://www.shop/a/b/", "https://shop/a/b?x=/y", "https://shop:8443/a/b#/route"] {
        assert_eq!(partition(url), partition("https://shop/a/b"), "{url}");
    }
    assert_eq!(partition("https://shop?x=/y"), partition("https://shop/"));
    assert_ne!(partition("https://shop/a/c"), partition("https://shop/a/b"));
}
