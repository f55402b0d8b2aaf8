//! Snapshots: copies of a page that the overlay took, to draw heat on later.
//!
//! The server never looks inside one, and serves it only as a download.

use std::collections::HashSet;

use axum::Json;
use axum::body::Body;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use heatlog_model::{Band, PageKey, Pattern, Rules};
use heatlog_store::random_hex;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::snapshot_records::{Listed, bytes_key, forget, keep, list};
use crate::access::{ADMIN, AtLeast, OVERLAY, Power, SHARE, SiteCaller};
use crate::error::{ApiError, Result};
use crate::http::{BandName, Binary, Date, Id, Params, Time, checked_label, read_body};
use crate::now;

const MAX_SNAPSHOT_BYTES: usize = 12 << 20;
const MAX_PIXELS: u32 = 1 << 20;

#[derive(Serialize, ToSchema)]
pub(crate) struct SnapshotInfo {
    id: String,
    page: String,
    url: String,
    #[schema(value_type = BandName)]
    band: Band,
    variant: String,
    /// The viewport's size when it was taken, as the overlay gave it.
    width: u32,
    height: u32,
    day: Date,
    taken_at: Time,
    bytes: usize,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct SnapshotList {
    snapshots: Vec<SnapshotInfo>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Choice {
    /// A page, or a wildcard. Without it, every page.
    url: Option<String>,
    #[param(value_type = Option<BandName>)]
    band: Option<Band>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Taken {
    url: String,
    /// The viewport's width, which picks the band.
    width: u32,
    height: u32,
    #[serde(default)]
    variant: String,
}

/// List snapshots, newest first.
#[utoipa::path(
    get, path = "/api/v1/sites/{site}/snapshots", params(Choice), responses((status = OK, body = SnapshotList))
)]
pub(crate) async fn list_snapshots(
    AtLeast(asker): AtLeast<SHARE>,
    Params(choice): Params<Choice>,
) -> Result<Json<SnapshotList>> {
    let pages = asker.pages(choice.url.as_deref().filter(|url| !url.is_empty()).unwrap_or("*"))?;
    let mut snapshots = visible(&asker).await?;
    snapshots.retain(|snapshot| pages.matches(&snapshot.page) && choice.band.is_none_or(|band| band == snapshot.band));
    snapshots.reverse();
    Ok(Json(SnapshotList { snapshots }))
}

/// Store a snapshot. It needs an admin, or the overlay that one opened.
#[utoipa::path(
    post, path = "/api/v1/sites/{site}/snapshots", params(Taken),
    request_body(content = Binary, content_type = "application/octet-stream"),
    responses((status = CREATED, body = SnapshotInfo))
)]
pub(crate) async fn add_snapshot(
    AtLeast(asker): AtLeast<OVERLAY>,
    Params(taken): Params<Taken>,
    body: Body,
) -> Result<(StatusCode, Json<SnapshotInfo>)> {
    if asker.rank != ADMIN && !matches!(asker.caller.power, Power::Overlay { opened_by_admin: true, .. }) {
        return Err(ApiError::Forbidden("only an admin may add snapshots"));
    }
    let listed = Listed::new(&asker, taken)?;
    let (api, site) = (asker.caller.api.clone(), asker.site.key.clone());
    let upload = async move {
        let bytes = read_body(body, MAX_SNAPSHOT_BYTES).await?;
        if bytes.is_empty() {
            return Err(ApiError::invalid("the snapshot is empty"));
        }
        let listed = Listed { bytes: bytes.len(), ..listed };
        // Its own task, so that a client that leaves cannot part the two records.
        let keeping = tokio::spawn(async move { keep(&*api.store, &site, listed, bytes.into()).await });
        keeping.await.map_err(ApiError::internal)?
    };
    let listed = asker.caller.api.lanes.snapshots.run(upload).await?;
    Ok((StatusCode::CREATED, Json(listed.describe(&asker)?)))
}

/// A snapshot's bytes, as they were stored.
#[utoipa::path(
    get, path = "/api/v1/sites/{site}/snapshots/{id}",
    responses((status = OK, body = Binary, content_type = "application/octet-stream"))
)]
pub(crate) async fn get_snapshot(AtLeast(asker): AtLeast<SHARE>, Id(id): Id) -> Result<Response> {
    if !visible(&asker).await?.iter().any(|snapshot| snapshot.id == id) {
        return Err(no_such_snapshot());
    }
    let (api, key) = (asker.caller.api.clone(), bytes_key(&asker.site.key, &id));
    let lanes = &asker.caller.api.lanes;
    let lane = lanes.pick(asker.share().is_some(), &lanes.snapshots);
    let record = lane.run(async move { Ok(api.store.record(&key).await?) }).await?;
    Ok(([(header::CONTENT_DISPOSITION, "attachment")], record.ok_or_else(no_such_snapshot)?.value).into_response())
}

/// Delete a snapshot.
#[utoipa::path(delete, path = "/api/v1/sites/{site}/snapshots/{id}", responses((status = NO_CONTENT)))]
pub(crate) async fn delete_snapshot(AtLeast(asker): AtLeast<ADMIN>, Id(id): Id) -> Result<StatusCode> {
    let (store, site) = (&*asker.caller.api.store, &asker.site.key);
    if !list(store, site).await?.iter().any(|listed| listed.id == id) {
        return Err(no_such_snapshot());
    }
    forget(store, site, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

impl Listed {
    fn new(asker: &SiteCaller, taken: Taken) -> Result<Listed> {
        if ![taken.width, taken.height].iter().all(|pixels| (1..=MAX_PIXELS).contains(pixels)) {
            return Err(ApiError::Invalid(format!("width and height: from 1 to {MAX_PIXELS}")));
        }
        let lookup = &asker.caller.api.lookup;
        let Pattern(page) = lookup.pages(&asker.site, &Rules::default(), &taken.url)?;
        let address = taken.url.split(" [").next().unwrap_or_default();
        let url = lookup.scrubber(&asker.site)?.url(address).map(String::from);
        Ok(Listed {
            id: random_hex(8),
            url: url.unwrap_or_else(|| PageKey::new(&page).plain_url(&asker.site.key)),
            page,
            variant: checked_label("variant", &taken.variant)?,
            width: taken.width,
            height: taken.height,
            taken: now(),
            bytes: 0,
        })
    }

    fn describe(self, asker: &SiteCaller) -> Result<SnapshotInfo> {
        Ok(SnapshotInfo {
            id: self.id,
            page: asker.pages(&self.page).map_or(self.page, |page| page.0),
            url: self.url,
            band: Band::of_width(self.width),
            variant: self.variant,
            width: self.width,
            height: self.height,
            day: Date(asker.frozen()?.1.day_of(self.taken)),
            taken_at: Time(self.taken),
            bytes: self.bytes,
        })
    }
}

/// The snapshots that a caller may see, oldest first. A share link sees those that can stand behind its own map: of
/// its page, band and variant, taken by its last day or else the first one since.
async fn visible(asker: &SiteCaller) -> Result<Vec<SnapshotInfo>> {
    let listed = list(&*asker.caller.api.store, &asker.site.key).await?;
    let mut snapshots = listed.into_iter().map(|listed| listed.describe(asker)).collect::<Result<Vec<_>>>()?;
    let Some(share) = asker.share() else { return Ok(snapshots) };
    let (pages, mut has_backdrop) = (asker.shared_pages(share)?, HashSet::new());
    snapshots.retain(|snapshot| {
        pages.matches(&snapshot.page)
            && share.band.is_none_or(|band| band == snapshot.band)
            && share.variant.as_ref().is_none_or(|variant| snapshot.variant.is_empty() || snapshot.variant == *variant)
            && has_backdrop.insert((snapshot.band, snapshot.variant.clone())) | (snapshot.day.0 <= share.to)
    });
    Ok(snapshots)
}

fn no_such_snapshot() -> ApiError {
    ApiError::NotFound("snapshot with that id".to_owned())
}
