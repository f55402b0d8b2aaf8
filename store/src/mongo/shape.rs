//! The BSON form of records and documents.
//!
//! A record is `{_id, v, value}`. A document is `{_id, page, v, marks, split, totals, grids}`, where `v` is the
//! version and `page` a hash of site and page, the shard key.

use heatlog_model::DaySet;
use mongodb::bson::raw::{RawBinaryRef, cstr};
use mongodb::bson::spec::BinarySubtype;
use mongodb::bson::{RawDocument, RawDocumentBuf};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::document::{pack_marks, unpack_marks};
use crate::{Document, DocumentKey, Head, Record, Result, StoreError, Version};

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
    bson.append(cstr!("grids"), binary(grids));
    bson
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
    Ok(Document { head: head_in(bson)?, grids: bson.get_binary("grids")?.bytes.to_vec() })
}

fn binary(bytes: &[u8]) -> RawBinaryRef<'_> {
    RawBinaryRef { subtype: BinarySubtype::Generic, bytes }
}
