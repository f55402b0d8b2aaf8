//! A map as a PNG: the heat alone on a clear ground, as wide as its band and as tall as the page.

use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use heatlog_model::Band;
use heatlog_model::index::{CELL_PIXELS, Kind};
use serde::Deserialize;
use utoipa::IntoParams;

use super::attention::read_attention;
use super::cells::in_pixels;
use super::clicks::{ClickPart, Points};
use super::paint::{Heat, SPREAD_PIXELS};
use super::{Scope, View};
use crate::access::{AtLeast, SHARE};
use crate::error::Result;
use crate::http::{Binary, MapKind, Params};
use crate::sums::Depths;

/// The height of a map that has no views.
const EMPTY_HEIGHT: u32 = 900;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct PictureParams {
    #[serde(default)]
    kind: MapKind,
}

/// A map as an image, to lay over a screenshot of the page at the band's reference width.
#[utoipa::path(
    get, path = "/api/v1/sites/{site}/heatmap.png", params(View, PictureParams),
    responses((status = OK, body = Binary, content_type = "image/png"))
)]
pub(crate) async fn get_heatmap_png(
    AtLeast(asker): AtLeast<SHARE>,
    Params(view): Params<View>,
    Params(PictureParams { kind }): Params<PictureParams>,
) -> Result<Response> {
    let mut scope = Scope::of_pages(&asker, view)?;
    let respond = async move {
        let band = scope.choose_band().await?;
        let png = read_heat(&scope, band, kind).await?.png()?;
        Ok(scope.meta().mark(([(CONTENT_TYPE, "image/png")], png).into_response()))
    };
    let lanes = &asker.caller.api.lanes;
    lanes.pick(asker.share().is_some(), &lanes.images).run(respond).await
}

async fn read_heat(scope: &Scope, band: Band, kind: MapKind) -> Result<Heat> {
    let width = band.reference_width();
    let of_rows = |shape: &Depths, rows: &[u64], peak: u64| {
        Heat::of_rows(width, height(shape, rows.len() as u32 * CELL_PIXELS), rows, peak)
    };
    let kind = match kind {
        MapKind::Click => Kind::Click,
        MapKind::Rage => Kind::Rage,
        MapKind::Dead => Kind::Dead,
        MapKind::Error => Kind::Error,
        MapKind::Move => Kind::Move,
        MapKind::Scroll => {
            let depths = scope.gather(&Depths::LAYERS, Depths::default, Depths::add).await?;
            return Ok(of_rows(&depths, &depths.reach().rows, depths.totals.views));
        }
        MapKind::Attention => {
            let (shape, rows) = read_attention(scope).await?;
            return Ok(of_rows(&shape, &rows, rows.iter().copied().max().unwrap_or(0)));
        }
    };
    let Points { shape, page, fixed } = Points::read(scope, band, kind, ClickPart::All).await?;
    // Fixed elements are drawn where they stand before any scrolling.
    let points = || in_pixels(&page).chain(in_pixels(&fixed));
    let lowest = points().map(|(_, y, _)| y).max();
    let needed = lowest.filter(|&y| Some(y) >= shape.average_height()).map_or(0, |y| y + SPREAD_PIXELS);
    Ok(Heat::of_points(width, height(&shape, needed), points()))
}

fn height(shape: &Depths, needed: u32) -> u32 {
    shape.average_height().or(shape.average_fold()).unwrap_or(EMPTY_HEIGHT).max(needed)
}
