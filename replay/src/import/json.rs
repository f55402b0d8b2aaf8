//! Reads JSON Lines and JSON arrays one record at a time. A record is a row, or a whole beacon from an export.

use std::borrow::Cow;
use std::fmt;
use std::io::BufReader;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserializer as _;
use serde::de::{Error, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Deserializer, Value};

use super::mapping::{Field, same_name};
use super::number::Notation;
use super::row::{Cells, Place, Rows};
use super::source::Source;

pub(super) fn read(source: &mut Source<'_>, rows: &mut Rows<'_>) -> Result<()> {
    let (meter, is_array) = (source.meter(), source.head().trim_ascii_start().starts_with(b"["));
    let columns: Vec<_> = Field::ALL.iter().filter_map(|&field| Some((field, rows.mapping().column(field)?))).collect();
    let (mut number, mut is_export, mut seen) = (0, None, [false; Field::COUNT]);
    let mut take = |record: Box<RawValue>| {
        meter.end_row();
        number += 1;
        let parse = || serde_json::from_str::<Value>(record.get()).context("it is nested too deep or badly escaped");
        if *is_export
            .get_or_insert_with(|| parse().is_ok_and(|first| first["seq"].is_number() && first["viewport"].is_array()))
        {
            return rows.take_beacon(Place::Record(number), record.get());
        }
        match parse() {
            Ok(record) => rows.take(Place::Record(number), cells(&record, &columns, &mut seen)),
            Err(error) => rows.take(Place::Record(number), Err(error)),
        }
    };
    let mut json = Deserializer::from_reader(BufReader::with_capacity(64 << 10, source));
    if is_array {
        let mut failure = None;
        let outcome = json.deserialize_seq(Records(&mut |record| take(record).map_err(|error| failure = Some(error))));
        failure.map_or(Ok(()), Err)?;
        outcome.and_then(|()| json.end()).context("the JSON is not valid")?;
    } else {
        json.into_iter().try_for_each(|record| take(record.context("the JSON is not valid")?))?;
    }
    let is_missing = |&&(field, _): &&(Field, &str)| rows.mapping().needs_column(field) && !seen[field as usize];
    match columns.iter().find(is_missing) {
        Some((field, column)) if is_export == Some(false) => {
            bail!("no record has a field {column:?}: give --column {field}=NAME")
        }
        _ => Ok(()),
    }
}

/// Visits an array without holding it.
struct Records<'a>(&'a mut dyn FnMut(Box<RawValue>) -> Result<(), ()>);

impl<'de> Visitor<'de> for Records<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array of records")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut records: A) -> Result<(), A::Error> {
        while let Some(record) = records.next_element()? {
            self.0(record).map_err(|()| A::Error::custom("a record was refused"))?;
        }
        Ok(())
    }
}

fn cells<'r>(record: &'r Value, columns: &[(Field, &str)], seen: &mut [bool]) -> Result<Cells<'r>> {
    ensure!(record.is_object(), "it is not an object");
    let mut cells = Cells::default();
    for &(field, column) in columns {
        let Some(value) = find(record, column) else { continue };
        seen[field as usize] = true;
        match value {
            Value::Null => {}
            Value::String(text) => cells.set(field, Cow::Borrowed(text.trim()), Notation::Typed),
            Value::Number(_) | Value::Bool(_) => cells.set(field, Cow::Owned(value.to_string()), Notation::Json),
            Value::Array(_) | Value::Object(_) => {
                bail!("{column} is not one value: name a part, as in --column {field}={column}.PART")
            }
        }
    }
    Ok(cells)
}

/// A key may hold dots itself, so the whole path is tried as one key first.
fn find<'r>(value: &'r Value, path: &str) -> Option<&'r Value> {
    let member = |name: &str| match value {
        Value::Object(members) => {
            members.get(name).or_else(|| members.iter().find(|(key, _)| same_name(key, name)).map(|(_, member)| member))
        }
        _ => value.get(name.parse::<usize>().ok()?),
    };
    member(path).or_else(|| path.split_once('.').and_then(|(first, rest)| find(member(first)?, rest)))
}
