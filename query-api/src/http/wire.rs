//! Small types that many requests and answers share, and how the model's own appear in the OpenAPI description.

use std::fmt;

use axum::Json;
use axum::response::{IntoResponse, Response};
use heatlog_model::index::Kind;
use heatlog_model::{Band, Day, Source, Timestamp};
use serde::{Deserialize, Serialize, Serializer};
use utoipa::openapi::{ObjectBuilder, RefOr, Schema, Type};
use utoipa::{PartialSchema, ToSchema};

use crate::error::{ApiError, Result};

const MAX_LABEL_CHARACTERS: usize = 200;

/// A day in the site's time zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "String")]
#[schema(as = Day, value_type = String, format = Date)]
pub(crate) struct Date(pub Day);

impl TryFrom<String> for Date {
    type Error = &'static str;

    fn try_from(text: String) -> std::result::Result<Self, Self::Error> {
        let day = text.parse::<Day>().ok().filter(|day| (1970..=2100).contains(&day.0.year()));
        day.map(Date).ok_or("give a day as YYYY-MM-DD, in the years 1970 to 2100")
    }
}

/// An instant, in UTC.
#[derive(Clone, Copy, Debug, ToSchema)]
#[schema(value_type = String, format = DateTime)]
pub struct Time(pub Timestamp);

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3}", jiff::Timestamp::from_millisecond(self.0.0).unwrap_or_default())
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
pub(crate) struct Binary(#[expect(dead_code, reason = "it only describes a body")] Vec<u8>);

/// Stands for [`Band`] in the description.
pub(crate) struct BandName;

/// Stands for [`Source`] in the description.
pub(crate) struct SourceName;

fn one_of(names: impl IntoIterator<Item = &'static str>, description: &str) -> RefOr<Schema> {
    ObjectBuilder::new().schema_type(Type::String).enum_values(Some(names)).description(Some(description)).into()
}

impl PartialSchema for BandName {
    fn schema() -> RefOr<Schema> {
        one_of(Band::ALL.map(Band::name), "Viewports under 640 px, under 1024 px, and wider.")
    }
}

impl ToSchema for BandName {
    fn name() -> std::borrow::Cow<'static, str> {
        "Band".into()
    }
}

impl PartialSchema for SourceName {
    fn schema() -> RefOr<Schema> {
        one_of(Source::ALL.map(Source::name), "The class of place that a view came from.")
    }
}

impl ToSchema for SourceName {
    fn name() -> std::borrow::Cow<'static, str> {
        "Source".into()
    }
}

/// What a map of points shows. Rage, dead and error clicks are also clicks; a move is a place where the pointer rested.
#[derive(Clone, Copy, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum PointKind {
    #[default]
    Click,
    Rage,
    Dead,
    Error,
    Move,
}

impl From<PointKind> for Kind {
    fn from(kind: PointKind) -> Kind {
        match kind {
            PointKind::Click => Kind::Click,
            PointKind::Rage => Kind::Rage,
            PointKind::Dead => Kind::Dead,
            PointKind::Error => Kind::Error,
            PointKind::Move => Kind::Move,
        }
    }
}

/// Every kind of map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum MapKind {
    #[default]
    Click,
    Rage,
    Dead,
    Error,
    Move,
    Scroll,
    Attention,
}

pub(crate) fn json(answer: impl Serialize) -> Result<Response> {
    Ok(Json(answer).into_response())
}

/// A user's short text, fit for storing and for printing in a terminal.
pub(crate) fn checked_label(field: &str, text: &str) -> Result<String> {
    if text.chars().count() > MAX_LABEL_CHARACTERS || text.contains(char::is_control) {
        return Err(ApiError::Invalid(format!("{field}: at most {MAX_LABEL_CHARACTERS} characters, on one line")));
    }
    Ok(text.to_owned())
}
