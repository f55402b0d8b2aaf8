//! Compares two periods, variants or sources of one page, element by element.
//!
//! The measure is the share of views that clicked an element. A view counts once in it however often it clicked, and
//! whether or not it scrolled there, since a change may be meant to bring more views to the element.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use axum::response::Response;
use heatlog_model::Source;
use heatlog_model::index::{MAX_ELEMENTS, OTHER};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::elements::ElementSum;
use super::meta::Meta;
use super::statistics::{CONFIDENCE, Sample, Verdict, differences};
use super::{Scope, View};
use crate::access::{AtLeast, OVERLAY};
use crate::error::Result;
use crate::http::{Date, Format, FormatParams, Params, SourceName, Table, json};
use crate::sums::Totals;

const TABLE: Table = Table {
    name: "comparison",
    columns: &["key", "views_clicked", "views_clicked2", "rate", "rate2", "difference", "low", "high", "verdict"],
};

/// The second side. It is the first in all that is left out.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct SecondSide {
    from2: Option<Date>,
    to2: Option<Date>,
    variant2: Option<String>,
    #[param(value_type = Option<SourceName>)]
    source2: Option<Source>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Comparison {
    first: Side,
    second: Side,
    /// The chance that every interval of the table holds its true difference.
    confidence: f64,
    /// Some views may be on both sides, which hides differences.
    overlap: bool,
    /// Those that differ first, and then the busiest.
    elements: Vec<ComparedElement>,
    /// Of the first side, but `partial` and `reduced` speak for both.
    meta: Meta,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Side {
    from: Date,
    to: Date,
    #[schema(required)]
    variant: Option<String>,
    #[schema(required, value_type = Option<SourceName>)]
    source: Option<Source>,
    #[serde(flatten)]
    totals: Totals,
    #[schema(required)]
    depth_share: Option<f64>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct ComparedElement {
    key: String,
    views_clicked: u64,
    views_clicked2: u64,
    /// The share of the first side's views that clicked it.
    rate: f64,
    rate2: f64,
    /// `rate2 - rate`.
    difference: f64,
    /// The ends of the difference's interval.
    low: f64,
    high: f64,
    verdict: Verdict,
}

/// Compare two periods, variants or sources.
#[utoipa::path(
    get, path = "/api/v1/sites/{site}/compare", params(View, SecondSide, FormatParams),
    responses((status = OK, content((Comparison = "application/json"), (String = "text/csv"))))
)]
pub(crate) async fn get_comparison(
    AtLeast(asker): AtLeast<OVERLAY>,
    Params(view): Params<View>,
    Params(side): Params<SecondSide>,
    Params(FormatParams { format }): Params<FormatParams>,
) -> Result<Response> {
    let first = Scope::of_pages(&asker, view.clone())?;
    // With only its end given, the second period is as long as the first.
    let same_length = |to: Date| Date(to.0.plus(-first.to.days_since(first.from)));
    let to = side.to2.unwrap_or(Date(first.to));
    let (from, variant) = (side.from2.unwrap_or(same_length(to)), side.variant2.or(view.variant.clone()));
    let second = View { from: Some(from), to: Some(to), variant, source: side.source2.or(view.source), ..view };
    let second = Scope::of_pages(&asker, second)?;
    let respond = async move |mut first: Scope| {
        first.choose_band().await?;
        let comparison = compare(&first, &first.with_views_of(second)).await?;
        match format {
            Format::Json => json(comparison),
            Format::Csv => Ok(comparison.meta.mark(TABLE.csv(comparison.elements)?)),
        }
    };
    first.answer(respond).await
}

async fn compare(first_scope: &Scope, second_scope: &Scope) -> Result<Comparison> {
    let mut clicked: BTreeMap<String, [u64; 2]> = BTreeMap::new();
    let mut read_side = async |place: usize, scope: &Scope| -> Result<Side> {
        let ElementSum { depths, elements } = ElementSum::read(scope, None).await?;
        // One view may click many of the pooled elements, so their sum is no share of views.
        for element in elements.ranked(usize::MAX).into_iter().filter(|it| it.key != OTHER && it.clicked > 0) {
            clicked.entry(element.key).or_default()[place] = element.clicked;
        }
        let Meta { from, to, variant, source, .. } = scope.meta();
        Ok(Side { from, to, variant, source, totals: depths.totals, depth_share: depths.reach().depth_share() })
    };
    let (first, second) = (read_side(0, first_scope).await?, read_side(1, second_scope).await?);
    let samples = |&[a, b]: &[u64; 2]| [Sample::new(a, first.totals.views), Sample::new(b, second.totals.views)];
    let pairs: Vec<_> = clicked.values().map(samples).collect();
    let rows = clicked.into_iter().zip(&pairs).zip(differences(&pairs));
    let mut elements: Vec<_> = rows
        .map(|(((key, [views_clicked, views_clicked2]), pair), found)| ComparedElement {
            key,
            views_clicked,
            views_clicked2,
            rate: pair[0].share(),
            rate2: pair[1].share(),
            difference: found.estimate,
            low: found.low,
            high: found.high,
            verdict: found.verdict,
        })
        .collect();
    let differs = |row: &ComparedElement| matches!(row.verdict, Verdict::Higher | Verdict::Lower);
    elements.sort_by_key(|row| Reverse((differs(row), row.views_clicked + row.views_clicked2)));
    first_scope.note_reduced(elements.len() > MAX_ELEMENTS);
    elements.truncate(MAX_ELEMENTS);
    let overlap = first.overlaps(&second);
    Ok(Comparison { first, second, confidence: CONFIDENCE, overlap, elements, meta: first_scope.meta() })
}

impl Side {
    fn overlaps(&self, other: &Side) -> bool {
        fn meet<T: PartialEq>(ours: &Option<T>, theirs: &Option<T>) -> bool {
            ours.is_none() || theirs.is_none() || ours == theirs
        }
        self.from.0.max(other.from.0) <= self.to.0.min(other.to.0)
            && meet(&self.variant, &other.variant)
            && meet(&self.source, &other.source)
    }
}
