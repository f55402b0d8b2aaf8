//! The table of a page's elements, with the grids that place heat on them at any width.

use axum::response::Response;
use heatlog_model::index::{CELL_PIXELS, Kind, Layer, MAX_ELEMENTS};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::meta::Meta;
use super::{Scope, View, row_limit};
use crate::access::{AtLeast, SHARE};
use crate::error::Result;
use crate::http::{Format, FormatParams, Params, PointKind, Table, json};
use crate::sums::{Depths, Element, Elements, Reach, Slice, ratio};

const TABLE: Table = Table {
    name: "elements",
    columns: &["key", "clicks", "views_clicked", "views_seen", "rate", "rage", "dead", "errors", "y", "fixed"],
};

#[derive(Serialize, ToSchema)]
pub(crate) struct ElementTable {
    views: u64,
    /// Every click: those of the rows, `loose` and `repeated` together.
    clicks: u64,
    /// The clicks that name no element.
    loose: u64,
    /// The clicks past one view's limit for one spot.
    repeated: u64,
    /// The busiest first. Those past `limit` are pooled in a last row, whose key is `(other)`.
    elements: Vec<ElementRow>,
    meta: Meta,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct ElementRow {
    key: String,
    clicks: u64,
    /// The views that clicked it at least once.
    views_clicked: u64,
    /// The views that scrolled far enough to see it.
    views_seen: u64,
    /// `clicks / views_seen`.
    #[schema(required)]
    rate: Option<f64>,
    rage: u64,
    dead: u64,
    errors: u64,
    /// How far down the page it is clicked on average. Null if it is fixed or has no clicks.
    #[schema(required)]
    y: Option<u32>,
    /// It was always clicked while fixed to the viewport.
    fixed: bool,
    /// `[column, row, count]` on 32 by 32 cells over its box. Empty without `grid`.
    cells: Vec<(u32, u32, u64)>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct ElementParams {
    /// The kind of point to give cells for, and to sort by.
    grid: Option<PointKind>,
    /// The default is the most.
    #[param(minimum = 1, maximum = 4000)]
    limit: Option<usize>,
}

/// A page's elements, and how far its views scrolled.
pub(super) struct ElementSum {
    pub depths: Depths,
    pub elements: Elements,
}

impl ElementSum {
    pub fn new(grid: Option<Kind>) -> ElementSum {
        ElementSum { depths: Depths::default(), elements: Elements::new(grid) }
    }

    pub fn layers(grid: Option<Kind>) -> Vec<Layer> {
        Elements::layers(grid).chain(Depths::LAYERS).collect()
    }

    pub fn add(&mut self, slice: Slice<'_>) {
        self.depths.add(slice);
        self.elements.add(slice);
    }

    pub async fn read(scope: &Scope, grid: Option<Kind>) -> Result<ElementSum> {
        let sum = scope.gather(&ElementSum::layers(grid), || ElementSum::new(grid), ElementSum::add).await?;
        scope.note_reduced(sum.elements.overflowed());
        Ok(sum)
    }
}

/// Clicks by element.
#[utoipa::path(
    get, path = "/api/v1/sites/{site}/elements", params(View, ElementParams, FormatParams),
    responses((status = OK, content((ElementTable = "application/json"), (String = "text/csv"))))
)]
pub(crate) async fn get_elements(
    AtLeast(asker): AtLeast<SHARE>,
    Params(view): Params<View>,
    Params(params): Params<ElementParams>,
    Params(FormatParams { format }): Params<FormatParams>,
) -> Result<Response> {
    let limit = row_limit(params.limit, MAX_ELEMENTS, MAX_ELEMENTS)?;
    let respond = async move |mut scope: Scope| {
        scope.choose_band().await?;
        let ElementSum { depths, elements } = ElementSum::read(&scope, params.grid.map(Kind::from)).await?;
        let (reach, totals) = (depths.reach(), depths.totals);
        let elements: Vec<_> = elements.ranked(limit).into_iter().map(|element| row(element, &reach)).collect();
        if format == Format::Csv {
            return Ok(scope.meta().mark(TABLE.csv(elements)?));
        }
        let named: u64 = elements.iter().map(|row| row.clicks).sum();
        json(ElementTable {
            views: totals.views,
            clicks: totals.clicks,
            loose: totals.clicks.saturating_sub(totals.repeated + named),
            repeated: totals.repeated,
            elements,
            meta: scope.meta(),
        })
    };
    Scope::of_pages(&asker, view)?.answer(respond).await
}

fn row(element: Element, reach: &Reach) -> ElementRow {
    let (clicks, views_seen) = (element.count(Kind::Click), element.seen(reach));
    ElementRow {
        clicks,
        views_clicked: element.views_clicked(reach),
        views_seen,
        rate: ratio(clicks, views_seen),
        rage: element.count(Kind::Rage),
        dead: element.count(Kind::Dead),
        errors: element.count(Kind::Error),
        y: element.row().filter(|&row| row > 0).map(|row| row * CELL_PIXELS + CELL_PIXELS / 2),
        fixed: element.row() == Some(0),
        cells: element.grid.cells().collect(),
        key: element.key,
    }
}
