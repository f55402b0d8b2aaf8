//! The page grid of one kind of point: where on the page clicks or pointer rests fell.

use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use heatlog_model::Band;
use heatlog_model::index::{CELL_PIXELS, Kind, Layer, PageCell};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::cells::{cell_pixels, in_pixels, write_json};
use super::meta::Meta;
use super::{Scope, View};
use crate::access::{AtLeast, SHARE};
use crate::error::{ApiError, Result};
use crate::http::{Format, FormatParams, Params, PointKind, Table};
use crate::sums::{Depths, Grid, Slice};

const TABLE: Table = Table { name: "clicks", columns: &["x", "y", "count", "fixed"] };

#[derive(Serialize, ToSchema)]
pub(crate) struct ClickMap {
    kind: PointKind,
    views: u64,
    /// The sum of the counts in `cells` and `fixed`.
    total: u64,
    /// The clicks that are left off every map, for passing one view's limit for one spot.
    repeated: u64,
    /// The viewport width that x is scaled to.
    reference_width: u32,
    /// The average over the views that told theirs.
    #[schema(required)]
    page_height: Option<u32>,
    /// The side of a cell.
    cell_pixels: u32,
    meta: Meta,
    /// As `cells`, for elements that do not scroll: y is measured from the viewport's top.
    fixed: Vec<(u32, u32, u64)>,
    /// `[x, y, count]`: a cell's centre in pixels from the page's top left, in reading order.
    // It must stay the last field: `to_json` writes it.
    cells: Vec<(u32, u32, u64)>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ClickPart {
    #[default]
    All,
    Loose,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct ClickParams {
    #[serde(default)]
    kind: PointKind,
    /// `loose` takes only the points that name no element, to draw beside the grids of `elements`.
    #[serde(default)]
    part: ClickPart,
}

pub(super) struct Points {
    pub shape: Depths,
    pub page: Grid,
    pub fixed: Grid,
}

impl Points {
    pub async fn read(scope: &Scope, band: Band, kind: Kind, part: ClickPart) -> Result<Points> {
        let grid = || Grid::new(band.reference_width().div_ceil(CELL_PIXELS));
        let start = || Points { shape: Depths::default(), page: grid(), fixed: grid() };
        let add = |points: &mut Points, slice: Slice<'_>| points.add(slice, kind, part == ClickPart::All);
        let mut points = scope.gather(&[Layer::Totals, Layer::Shape, Layer::Page(kind)], start, add).await?;
        for grid in [&mut points.page, &mut points.fixed] {
            grid.settle();
            scope.note_reduced(grid.coarseness() > 0);
        }
        Ok(points)
    }

    fn add(&mut self, slice: Slice<'_>, kind: Kind, takes_all: bool) {
        self.shape.add_shape(slice);
        if takes_all {
            self.page.expect(slice.part.index.counters_in(Layer::Page(kind), slice.filter));
        }
        slice.scan_in_bulk(Layer::Page(kind), |counter, block| {
            let cell = PageCell::from_slot(counter.slot);
            if takes_all || cell.loose {
                let grid = if cell.fixed { &mut self.fixed } else { &mut self.page };
                grid.add(cell.column, cell.row, counter.count);
                if !block.is_empty() {
                    grid.add_from(block, PageCell { column: 0, row: 0, ..cell }.slot());
                }
            }
        });
    }
}

/// Clicks or pointer rests by their place on the page.
#[utoipa::path(
    get, path = "/api/v1/sites/{site}/clicks", params(View, ClickParams, FormatParams),
    responses((status = OK, content((ClickMap = "application/json"), (String = "text/csv"))))
)]
pub(crate) async fn get_clicks(
    AtLeast(asker): AtLeast<SHARE>,
    Params(view): Params<View>,
    Params(ClickParams { kind, part }): Params<ClickParams>,
    Params(FormatParams { format }): Params<FormatParams>,
) -> Result<Response> {
    let respond = async move |mut scope: Scope| {
        let band = scope.choose_band().await?;
        let Points { shape, page, fixed } = Points::read(&scope, band, kind.into(), part).await?;
        if format == Format::Csv {
            let rows = |grid, is_fixed| in_pixels(grid).map(move |(x, y, count)| (x, y, count, is_fixed));
            return Ok(scope.meta().mark(TABLE.csv(rows(&page, false).chain(rows(&fixed, true)))?));
        }
        let map = ClickMap {
            kind,
            views: shape.totals.views,
            total: page.total() + fixed.total(),
            repeated: shape.totals.repeated,
            reference_width: band.reference_width(),
            page_height: shape.average_height(),
            cell_pixels: cell_pixels(&page),
            meta: scope.meta(),
            fixed: in_pixels(&fixed).collect(),
            cells: Vec::new(),
        };
        Ok(([(CONTENT_TYPE, "application/json")], to_json(&map, &page)?).into_response())
    };
    Scope::of_pages(&asker, view)?.answer(respond).await
}

/// The map with the grid in place of its empty `cells`.
fn to_json(map: &ClickMap, cells: &Grid) -> Result<Vec<u8>> {
    let mut json = serde_json::to_vec(map).map_err(ApiError::internal)?;
    json.truncate(json.len() - "[]}".len());
    write_json(cells, &mut json);
    json.push(b'}');
    Ok(json)
}
