//! Where visitors struggle, across a site: elements with rage, dead or error clicks, and wanted ones that few reach.
//!
//! Totals rank the pages, and only the worst are read in full. No element has more trouble than its page, so reading
//! stops when the next page could not make the list.

use std::cmp::Reverse;
use std::collections::HashSet;

use axum::response::Response;
use heatlog_model::index::{Filter, Kind, Layer, MAX_ELEMENTS, OTHER};
use heatlog_model::{Band, PageKey};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::elements::ElementSum;
use super::meta::Meta;
use super::{Scope, View, row_limit};
use crate::access::{AtLeast, VIEWER};
use crate::error::Result;
use crate::http::{BandName, Format, FormatParams, Params, Table, json};
use crate::sums::{Address, Element, RankOrder, Ranking, Reach, Slice, Totals};

const USUAL_ROWS: usize = 20;
const MAX_ROWS: usize = 200;
/// Buried elements are looked for on this many of the most viewed pages.
const BUSIEST_PAGES: usize = 10;
/// An element is buried if at most one view in this many reaches it,
const BURIED_ONE_IN: u64 = 3;
/// and yet at least one in this many of those clicks it,
const WANTED_ONE_IN: u64 = 10;
/// and those are at least this many.
const FEWEST_WANTING: u64 = 10;
const TABLE: Table =
    Table { name: "struggles", columns: &["page", "url", "band", "element", "kind", "count", "views", "views_seen"] };

#[derive(Serialize, ToSchema)]
pub(crate) struct StruggleList {
    /// The highest count first.
    struggles: Vec<Struggle>,
    meta: Meta,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Struggle {
    page: String,
    url: String,
    #[schema(value_type = BandName)]
    band: Band,
    /// Null for clicks that name no element.
    #[schema(required)]
    element: Option<String>,
    kind: StruggleKind,
    /// The clicks of that kind or, for `buried`, the views that clicked.
    count: u64,
    /// The page's views in the band.
    views: u64,
    /// Of those, the views that scrolled far enough to see the element.
    views_seen: u64,
}

/// `buried` is an element that few views reach, and many of those click.
#[derive(Clone, Copy, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum StruggleKind {
    Rage,
    Dead,
    Error,
    Buried,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct StruggleParams {
    /// The default is 20.
    #[param(minimum = 1, maximum = 200)]
    limit: Option<usize>,
}

/// The elements that give visitors the most trouble.
#[utoipa::path(
    get, path = "/api/v1/sites/{site}/struggles", params(View, StruggleParams, FormatParams),
    responses((status = OK, content((StruggleList = "application/json"), (String = "text/csv"))))
)]
pub(crate) async fn get_struggles(
    AtLeast(asker): AtLeast<VIEWER>,
    Params(view): Params<View>,
    Params(params): Params<StruggleParams>,
    Params(FormatParams { format }): Params<FormatParams>,
) -> Result<Response> {
    let limit = row_limit(params.limit, USUAL_ROWS, MAX_ROWS)?;
    let respond = async move |scope: Scope| {
        let list = StruggleList { struggles: worst(&scope, limit).await?, meta: scope.meta() };
        match format {
            Format::Json => json(list),
            Format::Csv => Ok(list.meta.mark(TABLE.csv(list.struggles)?)),
        }
    };
    Scope::of(&asker, view)?.page_by_page().answer(respond).await
}

async fn worst(scope: &Scope, limit: usize) -> Result<Vec<Struggle>> {
    let add = |[by_views, by_trouble]: &mut [Ranking; 2], slice: Slice<'_>| {
        let Totals { views, rage, dead, errors, .. } = Totals::of(slice);
        for (ranking, value) in [(by_views, views), (by_trouble, rage + dead + errors)] {
            if value > 0 {
                ranking.add(slice.part, value);
            }
        }
    };
    let [by_views, by_trouble] = scope.gather(&[Layer::Totals], Default::default, add).await?;
    let (_, busiest) = by_views.places(RankOrder::Highest, 0, BUSIEST_PAGES)?;
    let (_, troubled) = by_trouble.places(RankOrder::Highest, 0, MAX_ROWS)?;
    let candidates = busiest.into_iter().map(|(page, _)| (page, u64::MAX)).chain(troubled);
    let (mut struggles, mut read) = (Vec::<Struggle>::new(), HashSet::new());
    for (page, most_trouble) in candidates.filter(|(page, _)| read.insert(page.clone())) {
        if struggles.get(limit - 1).is_some_and(|last| last.count >= most_trouble) {
            break;
        }
        struggles.extend(of_page(&scope.on_page(&page), &page).await?);
        struggles.sort_by_key(|struggle| Reverse(struggle.count));
        struggles.truncate(limit);
    }
    Ok(struggles)
}

async fn of_page(scope: &Scope, page: &PageKey) -> Result<Vec<Struggle>> {
    let bands = Band::ALL.into_iter().filter(|&band| scope.filter.band.is_none_or(|wanted| wanted == band));
    let filters: Vec<_> = bands.clone().map(|band| Filter { band: Some(band), ..scope.filter.clone() }).collect();
    let start = || (filters.iter().map(|_| ElementSum::new(None)).collect(), Address::default());
    let add = |(sums, address): &mut (Vec<ElementSum>, Address), slice: Slice<'_>| {
        sums.iter_mut().zip(&filters).for_each(|(sum, filter)| sum.add(Slice { filter, ..slice }));
        address.add(slice);
    };
    let (sums, address) = scope.gather(&ElementSum::layers(None), start, add).await?;
    let url = address.url(&scope.site, page);

    let mut struggles = Vec::new();
    for (band, ElementSum { depths, elements }) in bands.zip(sums) {
        let (reach, totals, elements) = (depths.reach(), depths.totals, elements.ranked(MAX_ELEMENTS));
        let mut note = |element: Option<&Element>, kind: StruggleKind, count: u64| {
            struggles.extend((count > 0).then(|| Struggle {
                page: page.to_string(),
                url: url.clone(),
                band,
                element: element.map(|element| element.key.clone()),
                kind,
                count,
                views: totals.views,
                views_seen: element.map_or(totals.views, |element| element.seen(&reach)),
            }));
        };
        for (kind, of_clicks, total) in [
            (StruggleKind::Rage, Kind::Rage, totals.rage),
            (StruggleKind::Dead, Kind::Dead, totals.dead),
            (StruggleKind::Error, Kind::Error, totals.errors),
        ] {
            elements.iter().for_each(|element| note(Some(element), kind, element.count(of_clicks)));
            note(None, kind, total.saturating_sub(elements.iter().map(|element| element.count(of_clicks)).sum()));
        }
        for element in elements.iter().filter(|element| is_buried(element, &reach)) {
            note(Some(element), StruggleKind::Buried, element.clicked);
        }
    }
    Ok(struggles)
}

fn is_buried(element: &Element, reach: &Reach) -> bool {
    let seen = element.seen(reach);
    element.key != OTHER
        && seen * BURIED_ONE_IN <= reach.views
        && element.clicked * WANTED_ONE_IN >= seen
        && element.clicked >= FEWEST_WANTING
}
