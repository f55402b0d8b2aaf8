//! The list of a site's pages. One pass over the totals ranks them all; only the listed ones are then read in full.

use axum::response::Response;
use futures_util::{StreamExt, TryStreamExt, stream};
use heatlog_model::PageKey;
use heatlog_model::index::Layer;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::meta::Meta;
use super::{Scope, View, row_limit};
use crate::access::{AtLeast, VIEWER};
use crate::error::Result;
use crate::http::{Format, FormatParams, Params, Table, json};
use crate::sums::{Address, Depths, RankOrder, Ranking, Slice, Totals};

const USUAL_ROWS: usize = 100;
const MAX_ROWS: usize = 10_000;
const ROWS_PER_READ: usize = 64;
const READS_AT_ONCE: usize = 2;
const TABLE: Table = Table {
    name: "pages",
    columns: &["page", "url", "views", "clicks", "repeated", "rage", "dead", "errors", "average_depth", "depth_share"],
};

#[derive(Serialize, ToSchema)]
pub(crate) struct PageList {
    pages: Vec<PageRow>,
    /// The number of pages before `limit` and `offset`.
    total: usize,
    meta: Meta,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct PageRow {
    /// The page's key, which the `url` parameter takes.
    page: String,
    /// An address that opens the page.
    url: String,
    #[serde(flatten)]
    totals: Totals,
    /// How far a view scrolled on average, in pixels.
    #[schema(required)]
    average_depth: Option<u32>,
    /// The same as a share of the page's height, from 0 to 1.
    #[schema(required)]
    depth_share: Option<f64>,
}

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Sort {
    #[default]
    Views,
    Clicks,
    Rage,
    Dead,
    Errors,
    Page,
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Order {
    Asc,
    Desc,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct ListParams {
    /// Text that the page's key holds, in any case.
    #[serde(default)]
    search: String,
    #[serde(default)]
    sort: Sort,
    /// The default is the highest count first, and pages from A to Z.
    order: Option<Order>,
    /// The default is 100.
    #[param(minimum = 1, maximum = 10000)]
    limit: Option<usize>,
    #[serde(default)]
    offset: usize,
}

impl ListParams {
    fn order(&self) -> RankOrder {
        match (self.sort, self.order) {
            (Sort::Page, Some(Order::Desc)) => RankOrder::LastKey,
            (Sort::Page, _) => RankOrder::FirstKey,
            (_, Some(Order::Asc)) => RankOrder::Lowest,
            _ => RankOrder::Highest,
        }
    }

    fn value(&self, totals: &Totals) -> u64 {
        match self.sort {
            Sort::Views | Sort::Page => totals.views,
            Sort::Clicks => totals.clicks,
            Sort::Rage => totals.rage,
            Sort::Dead => totals.dead,
            Sort::Errors => totals.errors,
        }
    }
}

/// The pages that had traffic.
#[utoipa::path(
    get, path = "/api/v1/sites/{site}/pages", params(View, ListParams, FormatParams),
    responses((status = OK, content((PageList = "application/json"), (String = "text/csv"))))
)]
pub(crate) async fn get_pages(
    AtLeast(asker): AtLeast<VIEWER>,
    Params(view): Params<View>,
    Params(params): Params<ListParams>,
    Params(FormatParams { format }): Params<FormatParams>,
) -> Result<Response> {
    let limit = row_limit(params.limit, USUAL_ROWS, MAX_ROWS)?;
    let scope = Scope::of(&asker, view)?;
    let respond = async move |every_page: Scope| {
        let search = searchable(params.search.trim());
        let add = |ranking: &mut Ranking, slice: Slice<'_>| {
            let totals = Totals::of(slice);
            if !totals.is_empty() && (search.is_empty() || searchable(slice.part.page.as_str()).contains(&search)) {
                ranking.add(slice.part, params.value(&totals));
            }
        };
        let ranking = every_page.gather(&[Layer::Totals], Ranking::default, add).await?;
        let with_traffic = ranking.months().map_or_else(|| every_page.clone(), |months| every_page.within(months));
        let (total, listed) = ranking.places(params.order(), params.offset, limit)?;
        let batches = listed.chunks(ROWS_PER_READ).map(|batch| batch.iter().map(|(page, _)| page.clone()).collect());
        let reads: Vec<_> = batches.map(|pages| read_rows(&with_traffic, pages)).collect();
        let pages = stream::iter(reads).buffered(READS_AT_ONCE).try_concat().await?;
        let list = PageList { pages, total, meta: every_page.meta() };
        match format {
            Format::Json => json(list),
            Format::Csv => Ok(list.meta.mark(TABLE.csv(list.pages)?)),
        }
    };
    scope.page_by_page().answer(respond).await
}

/// A key as people read it.
fn searchable(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().to_lowercase()
}

async fn read_rows(scope: &Scope, pages: Vec<PageKey>) -> Result<Vec<PageRow>> {
    let add = |(depths, address): &mut (Depths, Address), slice: Slice<'_>| {
        depths.add(slice);
        address.add(slice);
    };
    let row = |(page, (depths, address)): (&PageKey, (Depths, Address))| {
        let reach = depths.reach();
        PageRow {
            url: address.url(&scope.site, page),
            page: page.to_string(),
            totals: depths.totals,
            average_depth: reach.average_depth(),
            depth_share: reach.depth_share(),
        }
    };
    Ok(pages.iter().zip(scope.gather_each(&pages, &Depths::LAYERS, add).await?).map(row).collect())
}
