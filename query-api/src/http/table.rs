//! Sends a table as CSV, in which no text can become a spreadsheet's formula.

use std::borrow::Cow;

use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};

use crate::error::{ApiError, Result};

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Format {
    #[default]
    Json,
    Csv,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct FormatParams {
    /// `csv` gives the answer's table alone.
    #[serde(default)]
    pub format: Format,
}

pub(crate) struct Table<'a> {
    pub name: &'a str,
    /// Fields of a row's JSON form. For rows that are arrays, the names of their items in order.
    pub columns: &'a [&'a str],
}

impl Table<'_> {
    pub fn csv(&self, rows: impl IntoIterator<Item = impl Serialize>) -> Result<Response> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(self.columns).map_err(ApiError::internal)?;
        for row in rows {
            let row = serde_json::to_value(row).map_err(ApiError::internal)?;
            for (place, column) in self.columns.iter().enumerate() {
                let value = row.get(column).or(row.get(place));
                let value = value.ok_or_else(|| ApiError::Internal(format!("{} has no {column}", self.name)))?;
                writer.write_field(cell(value).as_bytes()).map_err(ApiError::internal)?;
            }
            writer.write_record(None::<&[u8]>).map_err(ApiError::internal)?;
        }
        let headers = [
            (CONTENT_TYPE, "text/csv; charset=utf-8".to_owned()),
            (CONTENT_DISPOSITION, format!("attachment; filename=\"{}.csv\"", self.name)),
        ];
        Ok((headers, writer.into_inner().map_err(ApiError::internal)?).into_response())
    }
}

fn cell(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text) => defused(text),
        other => other.to_string().into(),
    }
}

/// Puts an apostrophe before each sign that would start a formula. That includes one after a semicolon, tab or line
/// break, since a spreadsheet set to another separator starts a cell there.
fn defused(text: &str) -> Cow<'_, str> {
    const SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    if !text.contains(SIGNS) {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len() + 1);
    for piece in text.split_inclusive([';', '\t', '\r', '\n']) {
        if piece.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '"').starts_with(SIGNS) {
            safe.push('\'');
        }
        safe.push_str(piece);
    }
    safe.into()
}

#[cfg(test)]
mod tests {
    use super::defused;

    #[test]
    fn only_what_could_start_a_formula_is_changed() {
        assert_eq!(defused("/p.php?id=2&a=-1"), "/p.php?id=2&a=-1");
        assert_eq!(defused("=1+1"), "'=1+1");
        assert_eq!(defused("  @SUM(A1)"), "'  @SUM(A1)");
        assert_eq!(defused("/a;=1\t\"+2\n-3"), "/a;'=1\t'\"+2\n'-3");
    }
}
