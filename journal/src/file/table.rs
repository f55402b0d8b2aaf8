//! A table as a file of JSON lines, in which a key's last line counts. Any process may add to it.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::folder::{failed_at, open_if_there, private, sync_parent};
use crate::{Result, Row};

#[derive(Serialize, Deserialize)]
struct Line {
    key: String,
    value: Option<Box<RawValue>>,
}

pub(super) fn publish(path: &Path, rows: Vec<Row>) -> io::Result<()> {
    let file = private().read(true).append(true).create(true).open(path)?;
    file.lock()?;
    let mut last_byte = [b'\n'];
    file.read_at(&mut last_byte, file.metadata()?.len().saturating_sub(1))?;
    // A crash or a full disk may have left half a line.
    let mut text = if last_byte == [b'\n'] { Vec::new() } else { vec![b'\n'] };
    for Row { key, json } in rows {
        let value = json.map(|json| RawValue::from_string(json.replace('\n', " "))).transpose()?;
        serde_json::to_writer(&mut text, &Line { key, value })?;
        text.push(b'\n');
    }
    (&file).write_all(&text)?;
    file.sync_data()?;
    sync_parent(path)
}

pub(super) fn rows(path: &Path) -> Result<BTreeMap<String, String>> {
    let mut rows = BTreeMap::new();
    let Some(file) = open_if_there(path)? else { return Ok(rows) };
    file.lock_shared().map_err(failed_at(path))?;
    for (number, line) in (1..).zip(BufReader::new(file).split(b'\n')) {
        match serde_json::from_slice(&line.map_err(failed_at(path))?) {
            Ok(Line { key, value: Some(value) }) => drop(rows.insert(key, value.get().to_owned())),
            Ok(Line { key, value: None }) => drop(rows.remove(&key)),
            Err(error) => tracing::warn!(file = %path.display(), line = number, %error, "passing over a torn line"),
        }
    }
    Ok(rows)
}
