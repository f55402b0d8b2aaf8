//! What every answer says about itself: what it covers, and in which ways it falls short.

use std::time::Duration;

use axum::http::HeaderValue;
use axum::response::Response;
use heatlog_model::{Band, Source, Timestamp};
use serde::Serialize;
use utoipa::ToSchema;

use crate::http::{BandName, Date, SourceName, Time};
use crate::now;
use crate::source::Coverage;

/// A processor that is further behind makes an answer partial, although nothing is out of reach.
const MOST_LAG: Duration = Duration::from_secs(5);

#[derive(Clone, Serialize, ToSchema)]
pub(crate) struct Meta {
    pub site: String,
    pub from: Date,
    pub to: Date,
    pub timezone: String,
    /// The key of the page that `url` means, or its wildcard. Null for the whole site.
    #[schema(required)]
    pub page: Option<String>,
    /// Null for all bands.
    #[schema(required, value_type = Option<BandName>)]
    pub band: Option<Band>,
    /// The request named no band, so the map shows the one with the most views.
    pub band_chosen: bool,
    #[schema(required)]
    pub variant: Option<String>,
    #[schema(required, value_type = Option<SourceName>)]
    pub source: Option<Source>,
    pub generation: u32,
    /// The site's rules or heatlog's fold have changed, and this answer is still by the old ones.
    pub stale: bool,
    /// Some cells were made coarser, or elements or variants pooled as `(other)`. Totals are exact.
    pub reduced: bool,
    /// The latest beacons may be missing.
    pub partial: bool,
    /// A partial answer holds what was received up to about this time, where that is known.
    #[schema(required)]
    pub as_of: Option<Time>,
    /// The time since `as_of`.
    #[schema(required)]
    pub age_seconds: Option<u64>,
}

/// What came to light while the parts of an answer were read.
#[derive(Clone, Copy, Default)]
pub(super) struct Findings {
    pub reduced: bool,
    pub has_gaps: bool,
    pub as_of: Option<Timestamp>,
}

impl Findings {
    pub fn note(&mut self, coverage: &Coverage) {
        self.has_gaps |= !coverage.gaps.is_empty();
        self.as_of = self.as_of.into_iter().chain(coverage.as_of).min();
    }

    pub fn is_partial(&self) -> bool {
        self.has_gaps || self.age().is_some_and(|age| age > MOST_LAG)
    }

    pub fn age(&self) -> Option<Duration> {
        self.as_of.map(|as_of| now().since(as_of))
    }
}

impl Meta {
    /// Puts the essentials in headers, for a body that has no room for them.
    pub fn mark(&self, mut response: Response) -> Response {
        let flag = |is_set: bool| HeaderValue::from_static(if is_set { "true" } else { "false" });
        let headers = response.headers_mut();
        headers.insert("heatlog-band", HeaderValue::from_static(self.band.map_or("all", Band::name)));
        headers.insert("heatlog-stale", flag(self.stale));
        headers.insert("heatlog-partial", flag(self.partial));
        response
    }
}
