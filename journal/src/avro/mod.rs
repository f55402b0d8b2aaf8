//! Beacons as Avro records, and the two framings that say which schema wrote one.
//!
//! The newest schema has a direct codec that borrows its strings. A record of any other schema is first rewritten
//! in the newest one by [`WriterSchema`]. No input makes decoding panic.

mod beacon;
pub(crate) mod wire;
mod writer_schema;

use std::sync::LazyLock;

use heatlog_model::Beacon;

pub(crate) use self::beacon::{put_beacon, read_beacon};
use self::wire::{Flaw, Wire};
pub(crate) use self::writer_schema::WriterSchema;
pub use self::writer_schema::{beacon_from_json, beacon_to_json};
use crate::Garbage;

/// Every version of the beacon's schema, oldest first.
pub const SCHEMAS: [&str; 1] = [include_str!("../../schemas/beacon.v1.avsc")];
pub(crate) const NEWEST_SCHEMA: &str = SCHEMAS[SCHEMAS.len() - 1];

const SINGLE_OBJECT_MAGIC: [u8; 2] = [0xc3, 0x01];
const CONFLUENT_MAGIC: u8 = 0;

/// A schema's 64-bit Rabin fingerprint, as Avro's single-object encoding writes it.
pub(crate) type Fingerprint = [u8; 8];

/// One of heatlog's own schemas.
pub(crate) struct Known {
    pub fingerprint: Fingerprint,
    schema: WriterSchema,
}

static KNOWN: LazyLock<[Known; SCHEMAS.len()]> = LazyLock::new(|| {
    SCHEMAS.map(|text| Known {
        fingerprint: writer_schema::fingerprint(text),
        schema: WriterSchema::parse(text).expect("the tests parse every schema"),
    })
});

pub(crate) fn newest() -> &'static Known {
    &KNOWN[SCHEMAS.len() - 1]
}

pub(crate) fn known(fingerprint: Fingerprint) -> Result<&'static WriterSchema, String> {
    let unknown =
        || format!("no schema has the fingerprint {}: a newer heatlog may have written it", hex::encode(fingerprint));
    KNOWN.iter().find(|known| known.fingerprint == fingerprint).map(|known| &known.schema).ok_or_else(unknown)
}

/// The bytes before a record's fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Framing {
    SingleObject(Fingerprint),
    Confluent { schema_id: u32 },
}

impl Framing {
    pub fn put(self, out: &mut Vec<u8>) {
        match self {
            Framing::SingleObject(fingerprint) => out.extend(SINGLE_OBJECT_MAGIC.into_iter().chain(fingerprint)),
            Framing::Confluent { schema_id } => {
                out.extend([CONFLUENT_MAGIC].into_iter().chain(schema_id.to_be_bytes()))
            }
        }
    }

    /// A record's framing and the bytes after it.
    #[inline]
    pub fn split(record: &[u8]) -> Result<(Framing, &[u8]), Flaw> {
        if let Some((fingerprint, fields)) =
            record.strip_prefix(&SINGLE_OBJECT_MAGIC).and_then(<[u8]>::split_first_chunk)
        {
            return Ok((Framing::SingleObject(*fingerprint), fields));
        }
        if let Some((id, fields)) = record.strip_prefix(&[CONFLUENT_MAGIC]).and_then(<[u8]>::split_first_chunk) {
            return Ok((Framing::Confluent { schema_id: u32::from_be_bytes(*id) }, fields));
        }
        Err("it has neither Avro's single-object framing nor Confluent's")
    }
}

/// Reads fields that make up exactly one beacon of the newest schema.
#[inline]
pub(crate) fn read_whole<'a>(fields: &'a [u8], beacon: &mut Beacon<'a>) -> Result<(), Flaw> {
    let mut wire = Wire(fields);
    read_beacon(&mut wire, beacon)?;
    if wire.0.is_empty() { Ok(()) } else { Err("bytes follow its last field") }
}

/// A beacon as a journal record, framing included.
pub fn encode_record(beacon: &Beacon<'_>) -> Vec<u8> {
    let mut record = Vec::with_capacity(256);
    Framing::SingleObject(newest().fingerprint).put(&mut record);
    put_beacon(&mut record, beacon);
    record
}

/// The beacon that [`encode_record`] was given.
pub fn decode_record(record: &[u8]) -> Result<Beacon<'_>, Garbage<'_>> {
    let garbage = |flaw: Flaw| Garbage { reason: flaw.into(), record };
    let (framing, fields) = Framing::split(record).map_err(garbage)?;
    if framing != Framing::SingleObject(newest().fingerprint) {
        return Err(garbage("it was written with another schema"));
    }
    let mut beacon = Beacon::default();
    read_whole(fields, &mut beacon).map_err(garbage)?;
    Ok(beacon)
}
