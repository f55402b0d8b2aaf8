//! The store's part of a backup: zstd-compressed files with one JSON object on each line.

use anyhow::Result;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use heatlog_model::{DaySet, PageMonth};
use heatlog_store::{Document, DocumentKey, Record};
use serde::{Deserialize, Serialize};

use crate::shelf::{FILE_BYTES, Listed, Shelf};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Item {
    Record { key: String, value: Base64 },
    Document { page_month: PageMonth, day: u8, split: Option<DaySet>, totals: Base64, grids: Base64 },
}

impl Item {
    pub fn record(Record { key, value, .. }: Record) -> Item {
        Item::Record { key, value: Base64(value) }
    }

    pub fn document(DocumentKey { page_month, day, .. }: DocumentKey, Document { head, grids }: Document) -> Item {
        Item::Document { page_month, day, split: head.split, totals: Base64(head.totals), grids: Base64(grids) }
    }

    pub fn all_in(file: &[u8]) -> Result<Vec<Item>> {
        Ok(serde_json::Deserializer::from_slice(&zstd::decode_all(file)?).into_iter().collect::<Result<_, _>>()?)
    }
}

pub(super) struct Base64(pub Vec<u8>);

impl Serialize for Base64 {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Base64 {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Base64, D::Error> {
        BASE64_STANDARD.decode(String::deserialize(deserializer)?).map(Base64).map_err(serde::de::Error::custom)
    }
}

pub(super) struct ItemWriter<'a> {
    shelf: &'a Shelf,
    folder: &'static str,
    lines: Vec<u8>,
    files: Vec<Listed>,
}

impl<'a> ItemWriter<'a> {
    pub fn new(shelf: &'a Shelf, folder: &'static str) -> ItemWriter<'a> {
        ItemWriter { shelf, folder, lines: Vec::new(), files: Vec::new() }
    }

    pub async fn push(&mut self, item: &Item) -> Result<()> {
        serde_json::to_writer(&mut self.lines, item)?;
        self.lines.push(b'\n');
        if self.lines.len() >= FILE_BYTES { self.close_file().await } else { Ok(()) }
    }

    pub async fn finish(mut self) -> Result<Vec<Listed>> {
        if !self.lines.is_empty() {
            self.close_file().await?;
        }
        Ok(self.files)
    }

    async fn close_file(&mut self) -> Result<()> {
        let contents = zstd::encode_all(&*std::mem::take(&mut self.lines), zstd::DEFAULT_COMPRESSION_LEVEL)?;
        let name = format!("{}/{:08}.jsonl.zst", self.folder, self.files.len() + 1);
        self.files.push(self.shelf.put(name, contents).await?);
        Ok(())
    }
}
