//! Every version of the schema can read, and be read by, every other.

use apache_avro::Schema;
use apache_avro::schema_compatibility::SchemaCompatibility;
use heatlog_journal::SCHEMAS;
use serde_json::{Value, json};

/// A schema that has been used never changes: add the next version, and the fingerprint that `apache-avro` gives it here.
const FINGERPRINTS: [&str; 1] = ["7240765b49a5afba"];

fn are_all_compatible(texts: &[&str]) -> bool {
    let schemas: Vec<Schema> = texts.iter().map(|text| Schema::parse_str(text).unwrap()).collect();
    schemas.iter().all(|writer| schemas.iter().all(|reader| SchemaCompatibility::can_read(writer, reader).is_ok()))
}

#[test]
fn all_versions_are_backward_and_forward_compatible() {
    assert!(are_all_compatible(&SCHEMAS));
}

#[test]
fn the_check_tells_a_safe_change_from_a_breaking_one() {
    let is_safe = |change: &dyn Fn(&mut Vec<Value>)| {
        let mut schema: Value = serde_json::from_str(SCHEMAS[0]).unwrap();
        change(schema["fields"].as_array_mut().unwrap());
        are_all_compatible(&[SCHEMAS[0], &schema.to_string()])
    };
    assert!(is_safe(&|fields| fields.push(json!({"name": "zoom", "type": "int", "default": 100}))));
    assert!(!is_safe(&|fields| fields.push(json!({"name": "zoom", "type": "int"}))));
    assert!(!is_safe(&|fields| fields.retain(|field| field["name"] != "url")));
    assert!(!is_safe(&|fields| fields[1]["type"] = json!("string")));
}

#[test]
fn every_schema_file_is_listed_and_unchanged() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/schemas");
    assert_eq!(std::fs::read_dir(folder).unwrap().count(), SCHEMAS.len());
    let fingerprint = |text| Schema::parse_str(text).unwrap().fingerprint::<apache_avro::rabin::Rabin>().to_string();
    assert_eq!(SCHEMAS.map(fingerprint), FINGERPRINTS);
}
