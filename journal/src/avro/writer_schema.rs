//! Records of any other schema, and beacons as JSON. Both go through Avro's schema resolution in `apache-avro`.

use std::io::{self, Read};

use apache_avro::rabin::Rabin;
use apache_avro::schema::Name;
use apache_avro::types::Value;
use apache_avro::{Schema, from_avro_datum, to_avro_datum};
use heatlog_model::Beacon;

use super::{Fingerprint, Framing, newest, put_beacon};

/// The longest string or list that a foreign record may claim to have.
const MAX_CLAIMED_LENGTH: usize = 1 << 21;

pub(crate) struct WriterSchema(Schema);

impl WriterSchema {
    pub fn parse(text: &str) -> Result<WriterSchema, String> {
        apache_avro::util::max_allocation_bytes(MAX_CLAIMED_LENGTH);
        let schema = Schema::parse_str(text).map_err(|error| format!("its schema is not valid Avro: {error}"))?;
        check_bounded(&schema, &mut Vec::new())?;
        Ok(WriterSchema(schema))
    }

    /// The same record's fields in the newest schema.
    pub fn rewrite(&self, fields: &[u8]) -> Result<Vec<u8>, String> {
        let mut input = fields.chain(NoMore);
        let value = from_avro_datum(&self.0, &mut input, None).map_err(describe)?;
        if !input.get_ref().0.is_empty() {
            return Err("bytes follow its last field".to_owned());
        }
        in_newest_schema(value)
    }
}

/// The fingerprint of a valid schema, as Java computes it.
pub(super) fn fingerprint(text: &str) -> Fingerprint {
    // `apache-avro` keeps the braces of a logical type in the canonical form, which the specification does not.
    fn strip_logical_types(json: &mut serde_json::Value) {
        match json {
            serde_json::Value::Object(entries) if entries.contains_key("logicalType") && entries["type"] != "fixed" => {
                *json = entries["type"].take();
            }
            serde_json::Value::Object(entries) => entries.values_mut().for_each(strip_logical_types),
            serde_json::Value::Array(items) => items.iter_mut().for_each(strip_logical_types),
            _ => {}
        }
    }
    let mut json = serde_json::from_str(text).expect("the schema is valid");
    strip_logical_types(&mut json);
    let fingerprint = Schema::parse(&json).expect("the schema is valid").fingerprint::<Rabin>();
    fingerprint.bytes.try_into().expect("a Rabin fingerprint has 8 bytes")
}

/// A beacon with the schema's field names.
pub fn beacon_to_json(beacon: &Beacon<'_>) -> serde_json::Value {
    let mut fields = Vec::new();
    put_beacon(&mut fields, beacon);
    let value = from_avro_datum(&newest().schema.0, &mut &*fields, None).and_then(serde_json::Value::try_from);
    value.expect("the codec follows the schema")
}

/// The journal record for JSON such as [`beacon_to_json`] gives. Fields that have a default may be left out.
pub fn beacon_from_json(json: serde_json::Value) -> Result<Vec<u8>, String> {
    let mut record = Vec::new();
    Framing::SingleObject(newest().fingerprint).put(&mut record);
    record.extend(in_newest_schema(json.into())?);
    Ok(record)
}

fn in_newest_schema(value: Value) -> Result<Vec<u8>, String> {
    let schema = &newest().schema.0;
    value.resolve(schema).and_then(|value| to_avro_datum(schema, value)).map_err(describe)
}

fn describe(error: apache_avro::Error) -> String {
    format!("it does not resolve to a beacon: {error:.300}")
}

/// Refuses the schemas under which a few bytes stand for a value of any size: those that hold themselves,
/// and those with a list or record of nothing.
fn check_bounded<'a>(schema: &'a Schema, enclosing: &mut Vec<&'a Name>) -> Result<(), String> {
    let is_nothing = |schema: &Schema| matches!(schema, Schema::Null);
    match schema {
        Schema::Ref { name } if enclosing.iter().any(|outer| outer.name == name.name) => {
            Err(format!("its schema's type {name} holds itself"))
        }
        Schema::Array(list) if is_nothing(&list.items) => Err("its schema has a list of nulls".to_owned()),
        Schema::Fixed(fixed) if !(1..=MAX_CLAIMED_LENGTH).contains(&fixed.size) => {
            Err(format!("its schema's type {} is empty or too large", fixed.name))
        }
        Schema::Record(record) if record.fields.iter().all(|field| is_nothing(&field.schema)) => {
            Err(format!("its schema's type {} is empty", record.name))
        }
        Schema::Record(record) => {
            enclosing.push(&record.name);
            record.fields.iter().try_for_each(|field| check_bounded(&field.schema, enclosing))?;
            enclosing.pop();
            Ok(())
        }
        Schema::Array(list) => check_bounded(&list.items, enclosing),
        Schema::Map(map) => check_bounded(&map.types, enclosing),
        Schema::Union(union) => union.variants().iter().try_for_each(|variant| check_bounded(variant, enclosing)),
        _ => Ok(()),
    }
}

/// `apache-avro` reads a plain end of input as null, which would let a cut record pass.
struct NoMore;

impl Read for NoMore {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::other("it ends too early"))
    }
}
