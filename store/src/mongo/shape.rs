//! The BSON form of records and documents.
//!
//! A record is `{_id, v, value}`. A document is `{_id, page, v, marks, split, totals, g0}`, where `v` is the
//! version and `page` a hash of site and page, the shard key. Each section of the grids is a field, from `g0` to `g9`.

use heatlog_model::DaySet;
use heatlog_model::index::Sections;
use mongodb::bson::raw::{CStr, RawBinaryRef, cstr};
use mongodb::bson::spec::BinarySubtype;
use mongodb::bson::{self, RawDocument, RawDocumentBuf};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::document::{pack_marks, unpack_marks};
use crate::{Document, DocumentKey, Head, Record, Result, StoreError, Version};

#[rustfmt::skip]
const SECTION_FIELDS: [&CStr; Sections::COUNT as usize] = [
    cstr!("g0"), cstr!("g1"), cstr!("g2"), cstr!("g3"), cstr!("g4"), cstr!("g5"), cstr!("g6"), cstr!("g7"), cstr!("g8"),
    cstr!("g9"),
];

impl From<mongodb::bson::error::Error> for StoreError {
    fn from(error: mongodb::bson::error::Error) -> Self {
        StoreError::Damaged { what: "MongoDB document".to_owned(), cause: error.to_string() }
    }
}

pub(super) fn shard_key(key: &DocumentKey) -> i64 {
    xxh3_64_with_seed(key.page_month.page.as_str().as_bytes(), xxh3_64(key.page_month.site.as_str().as_bytes())) as i64
}

pub(super) fn record_bson(key: &str, version: Version, value: &[u8]) -> RawDocumentBuf {
    let mut bson = RawDocumentBuf::new();
    bson.append(cstr!("_id"), key);
    bson.append(cstr!("v"), version.0);
    bson.append(cstr!("value"), binary(value));
    bson
}

pub(super) fn document_bson(key: &DocumentKey, Document { head, grids }: &Document) -> RawDocumentBuf {
    let mut bson = RawDocumentBuf::new();
    bson.append(cstr!("_id"), key.text().as_str());
    bson.append(cstr!("page"), shard_key(key));
    bson.append(cstr!("v"), head.version.0);
    bson.append(cstr!("marks"), binary(&pack_marks(&head.marks)));
    if let Some(days) = head.split {
        bson.append(cstr!("split"), i64::from(days.0));
    }
    bson.append(cstr!("totals"), binary(&head.totals));
    for (number, section) in Sections::split(grids) {
        bson.append(SECTION_FIELDS[usize::from(number)], binary(section));
    }
    bson
}

/// The projection of a document's head and these sections.
pub(super) fn head_and(sections: Sections) -> bson::Document {
    let sections = sections.numbers().map(|number| SECTION_FIELDS[usize::from(number)].as_str());
    ["v", "marks", "split", "totals"].into_iter().chain(sections).map(|name| (name.to_owned(), 1.into())).collect()
}

pub(super) fn id_in(bson: &RawDocument) -> Result<&str> {
    Ok(bson.get_str("_id")?)
}

pub(super) fn version_in(bson: &RawDocument) -> Result<Version> {
    Ok(Version(bson.get_i64("v")?))
}

pub(super) fn record_in(bson: &RawDocument) -> Result<Record> {
    Ok(Record {
        key: id_in(bson)?.to_owned(),
        version: version_in(bson)?,
        value: bson.get_binary("value")?.bytes.to_vec(),
    })
}

pub(super) fn head_in(bson: &RawDocument) -> Result<Head> {
    Ok(Head {
        version: version_in(bson)?,
        marks: unpack_marks(bson.get_binary("marks")?.bytes),
        split: bson.get("split")?.and_then(|days| days.as_i64()).map(|days| DaySet(days as u32)),
        totals: bson.get_binary("totals")?.bytes.to_vec(),
    })
}

pub(super) fn document_in(bson: &RawDocument) -> Result<Document> {
    let mut grids = Vec::new();
    for field in bson {
        let (name, value) = field?;
        if let Some(section) = value.as_binary().filter(|_| SECTION_FIELDS.contains(&name)) {
            grids.extend_from_slice(section.bytes);
        }
    }
    Ok(Document { head: head_in(bson)?, grids })
}

fn binary(bytes: &[u8]) -> RawBinaryRef<'_> {
    RawBinaryRef { subtype: BinarySubtype::Generic, bytes }
}
