//! How far down a page its views came.

use axum::response::Response;
use heatlog_model::index::CELL_PIXELS;
use serde::Serialize;
use utoipa::ToSchema;

use super::meta::Meta;
use super::{Scope, View};
use crate::access::{AtLeast, SHARE};
use crate::error::Result;
use crate::http::{Format, FormatParams, Params, Table, json};
use crate::sums::{Depths, Reach, ratio};

const TABLE: Table = Table { name: "scroll", columns: &["y", "views", "share"] };

#[derive(Serialize, ToSchema)]
pub(crate) struct ScrollMap {
    views: u64,
    /// `[y, views]`: so many views saw the pixels from this y down to the next entry's. It starts at 0 and falls to
    /// 0 views. Each y is a multiple of 8.
    reach: Vec<(u32, u64)>,
    /// The average viewport height: what is seen without scrolling.
    #[schema(required)]
    average_fold: Option<u32>,
    /// The average over the views that told theirs.
    #[schema(required)]
    page_height: Option<u32>,
    /// How far a view scrolled on average, in pixels.
    #[schema(required)]
    average_depth: Option<u32>,
    /// The same as a share of the page's height, from 0 to 1.
    #[schema(required)]
    depth_share: Option<f64>,
    meta: Meta,
}

/// The views that reached each height.
#[utoipa::path(
    get, path = "/api/v1/sites/{site}/scroll", params(View, FormatParams),
    responses((status = OK, content((ScrollMap = "application/json"), (String = "text/csv"))))
)]
pub(crate) async fn get_scroll(
    AtLeast(asker): AtLeast<SHARE>,
    Params(view): Params<View>,
    Params(FormatParams { format }): Params<FormatParams>,
) -> Result<Response> {
    let respond = async move |mut scope: Scope| {
        scope.choose_band().await?;
        let depths = scope.gather(&Depths::LAYERS, Depths::default, Depths::add).await?;
        let reach = depths.reach();
        if format == Format::Csv {
            let rows = steps(&reach).into_iter().map(|(y, views)| (y, views, ratio(views, reach.views)));
            return Ok(scope.meta().mark(TABLE.csv(rows)?));
        }
        json(ScrollMap {
            views: reach.views,
            reach: steps(&reach),
            average_fold: depths.average_fold(),
            page_height: depths.average_height(),
            average_depth: reach.average_depth(),
            depth_share: reach.depth_share(),
            meta: scope.meta(),
        })
    };
    Scope::of_pages(&asker, view)?.answer(respond).await
}

fn steps(reach: &Reach) -> Vec<(u32, u64)> {
    let mut steps: Vec<_> = (0..=reach.rows.len() as u32).map(|row| (row * CELL_PIXELS, reach.at(row))).collect();
    steps.dedup_by_key(|&mut (_, views)| views);
    steps
}
