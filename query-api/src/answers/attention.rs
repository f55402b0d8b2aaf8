//! How long each height of a page was in view while its visitors were active.

use axum::response::Response;
use heatlog_model::index::{CELL_PIXELS, Layer};
use serde::Serialize;
use utoipa::ToSchema;

use super::meta::Meta;
use super::{Scope, View};
use crate::access::{AtLeast, SHARE};
use crate::error::Result;
use crate::http::{Format, FormatParams, Params, Table, json};
use crate::sums::{Depths, Edges, Slice};

/// The fold keeps attention no finer than this.
const STEP_PIXELS: u32 = 32;
const TABLE: Table = Table { name: "attention", columns: &["y", "milliseconds"] };

#[derive(Serialize, ToSchema)]
pub(crate) struct AttentionMap {
    views: u64,
    /// The pixels between entries.
    step: u32,
    /// `[y, milliseconds]`, summed over the views: one entry for each step from 0 to the last that had any.
    attention: Vec<(u32, u64)>,
    #[schema(required)]
    average_fold: Option<u32>,
    #[schema(required)]
    page_height: Option<u32>,
    meta: Meta,
}

/// The page's size, and the milliseconds of each row.
pub(super) async fn read_attention(scope: &Scope) -> Result<(Depths, Vec<u64>)> {
    let add = |(shape, edges): &mut (Depths, Edges), slice: Slice<'_>| {
        shape.add_shape(slice);
        edges.add(slice, Layer::Attention);
    };
    let (shape, edges) = scope.gather(&[Layer::Totals, Layer::Shape, Layer::Attention], Default::default, add).await?;
    Ok((shape, edges.millis_by_row()))
}

/// Visible, active time by height.
#[utoipa::path(
    get, path = "/api/v1/sites/{site}/attention", params(View, FormatParams),
    responses((status = OK, content((AttentionMap = "application/json"), (String = "text/csv"))))
)]
pub(crate) async fn get_attention(
    AtLeast(asker): AtLeast<SHARE>,
    Params(view): Params<View>,
    Params(FormatParams { format }): Params<FormatParams>,
) -> Result<Response> {
    let respond = async move |mut scope: Scope| {
        scope.choose_band().await?;
        let (shape, rows) = read_attention(&scope).await?;
        let by_row = (0..).zip(rows).map(|(row, millis)| (row * CELL_PIXELS, millis));
        let attention = by_row.filter(|(y, _)| y % STEP_PIXELS == 0);
        if format == Format::Csv {
            return Ok(scope.meta().mark(TABLE.csv(attention)?));
        }
        json(AttentionMap {
            views: shape.totals.views,
            step: STEP_PIXELS,
            attention: attention.collect(),
            average_fold: shape.average_fold(),
            page_height: shape.average_height(),
            meta: scope.meta(),
        })
    };
    Scope::of_pages(&asker, view)?.answer(respond).await
}
