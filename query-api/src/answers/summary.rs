//! The totals of a page or a site, and their breakdowns. No grid is read for them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use axum::response::Response;
use heatlog_model::index::Layer;
use heatlog_model::{Band, Day, Month, Source};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::meta::Meta;
use super::{Scope, View};
use crate::access::{AtLeast, SHARE};
use crate::error::Result;
use crate::http::{BandName, Date, Format, FormatParams, Params, SourceName, Table, json};
use crate::sums::{Address, RankOrder, Ranking, Slice, Totals};

/// In a longer range, `by_day` leaves out the empty days at both ends.
const MOST_DAYS_PADDED: i64 = 1100;
const MAX_VARIANTS: usize = 1000;

#[derive(Serialize, ToSchema)]
pub(crate) struct Summary {
    #[serde(flatten)]
    totals: Totals,
    /// An address that opens the page, or a wildcard's busiest page. Null for the whole site.
    #[schema(required)]
    url: Option<String>,
    /// Every day of the range.
    by_day: Vec<DayTotals>,
    /// Every band.
    by_band: Vec<BandTotals>,
    /// The busiest first. The variant "" is the views that had none.
    by_variant: Vec<VariantTotals>,
    /// The busiest first.
    by_source: Vec<SourceTotals>,
    meta: Meta,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct DayTotals {
    day: Date,
    #[serde(flatten)]
    totals: Totals,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct BandTotals {
    #[schema(value_type = BandName)]
    band: Band,
    #[serde(flatten)]
    totals: Totals,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct VariantTotals {
    variant: String,
    #[serde(flatten)]
    totals: Totals,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct SourceTotals {
    #[schema(value_type = SourceName)]
    source: Source,
    #[serde(flatten)]
    totals: Totals,
}

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Breakdown {
    #[default]
    Day,
    Band,
    Variant,
    Source,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct SummaryParams {
    /// The table that CSV gives.
    #[serde(default)]
    by: Breakdown,
}

#[derive(Default)]
struct Sum {
    totals: Totals,
    months: BTreeMap<Month, [Totals; 32]>,
    bands: [Totals; Band::ALL.len()],
    sources: [Totals; Source::ALL.len()],
    variant_places: BTreeMap<String, usize>,
    variants: Vec<Totals>,
    pooled_variants: bool,
    pages: Ranking,
}

impl Sum {
    fn add(&mut self, slice: Slice<'_>) {
        let places: Vec<usize> = slice.part.index.variants().iter().map(|name| self.variant_place(name)).collect();
        let (days, views_before) = (self.months.entry(slice.part.month).or_default(), self.totals.views);
        slice.scan(Layer::Totals, |counter| {
            self.totals.count(counter);
            days[usize::from(counter.group.day)].count(counter);
            self.bands[counter.group.band as usize].count(counter);
            self.sources[counter.group.source as usize].count(counter);
            if let Some(&place) = places.get(usize::from(counter.group.variant)) {
                self.variants[place].count(counter);
            }
        });
        self.pages.add(slice.part, self.totals.views - views_before);
    }

    fn variant_place(&mut self, name: &str) -> usize {
        let is_full = self.variants.len() >= MAX_VARIANTS && !self.variant_places.contains_key(name);
        self.pooled_variants |= is_full;
        let name = if is_full { heatlog_model::index::OTHER } else { name };
        if let Some(&place) = self.variant_places.get(name) {
            return place;
        }
        self.variant_places.insert(name.to_owned(), self.variants.len());
        self.variants.push(Totals::default());
        self.variants.len() - 1
    }

    fn by_day(&self, from: Day, to: Day) -> Vec<DayTotals> {
        let totals_of = |day: Day| self.months.get(&day.month()).map(|days| days[usize::from(day.number())]);
        let row = |day: Day| DayTotals { day: Date(day), totals: totals_of(day).unwrap_or_default() };
        let mut rows: Vec<_> = (0..=to.days_since(from)).map(|days| row(from.plus(days))).collect();
        if to.days_since(from) >= MOST_DAYS_PADDED {
            rows.truncate(rows.iter().rposition(|row| !row.totals.is_empty()).map_or(0, |last| last + 1));
            rows.drain(..rows.iter().take_while(|row| row.totals.is_empty()).count());
        }
        rows
    }
}

/// Totals of one page, a wildcard, or without `url` the site.
#[utoipa::path(
    get, path = "/api/v1/sites/{site}/summary", params(View, FormatParams, SummaryParams),
    responses((status = OK, content((Summary = "application/json"), (String = "text/csv"))))
)]
pub(crate) async fn get_summary(
    AtLeast(asker): AtLeast<SHARE>,
    Params(view): Params<View>,
    Params(FormatParams { format }): Params<FormatParams>,
    Params(SummaryParams { by }): Params<SummaryParams>,
) -> Result<Response> {
    let respond = async move |scope: Scope| {
        let summary = summarise(&scope).await?;
        if format == Format::Json {
            return json(summary);
        }
        let csv = match by {
            Breakdown::Day => breakdown_csv("day", summary.by_day),
            Breakdown::Band => breakdown_csv("band", summary.by_band),
            Breakdown::Variant => breakdown_csv("variant", summary.by_variant),
            Breakdown::Source => breakdown_csv("source", summary.by_source),
        };
        Ok(summary.meta.mark(csv?))
    };
    Scope::of(&asker, view)?.answer(respond).await
}

fn breakdown_csv(by: &str, rows: Vec<impl Serialize>) -> Result<Response> {
    Table { name: &format!("summary-by-{by}"), columns: &[&[by], &Totals::COLUMNS[..]].concat() }.csv(rows)
}

async fn summarise(scope: &Scope) -> Result<Summary> {
    let mut sum = scope.gather(&[Layer::Totals], Sum::default, Sum::add).await?;
    scope.note_reduced(sum.pooled_variants);
    let (_, busiest) = std::mem::take(&mut sum.pages).places(RankOrder::Highest, 0, 1).unwrap_or_default();
    let url = match scope.page().or(busiest.into_iter().next().map(|(page, _)| page)) {
        Some(page) if !page.is_whole_site() => {
            let address = scope.on_page(&page).gather(&[Layer::Totals], Address::default, Address::add).await?;
            Some(address.url(&scope.site, &page))
        }
        _ => None,
    };
    let variants = sum.variant_places.iter().map(|(name, &place)| (name.clone(), sum.variants[place]));
    Ok(Summary {
        totals: sum.totals,
        url,
        by_day: sum.by_day(scope.from, scope.to),
        by_band: Band::ALL.into_iter().zip(sum.bands).map(|(band, totals)| BandTotals { band, totals }).collect(),
        by_variant: busiest_first(variants).map(|(variant, totals)| VariantTotals { variant, totals }).collect(),
        by_source: busiest_first(Source::ALL.into_iter().zip(sum.sources))
            .map(|(source, totals)| SourceTotals { source, totals })
            .collect(),
        meta: scope.meta(),
    })
}

fn busiest_first<K>(rows: impl Iterator<Item = (K, Totals)>) -> impl Iterator<Item = (K, Totals)> {
    let mut rows: Vec<_> = rows.filter(|(_, totals)| !totals.is_empty()).collect();
    rows.sort_by_key(|(_, totals)| Reverse(totals.views));
    rows.into_iter()
}
