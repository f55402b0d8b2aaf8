//! Snapshots: copies of a page that the overlay took, to draw heat on later.
//!
//! The server never looks inside one, and serves it only as a download. Each is a record, and a site has one more
//! record that lists them, so that its limits hold against parallel uploads.

use std::collections::HashSet;

use axum::Json;
use axum::body::Body;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use heatlog_model::{Band, PageKey, Pattern, Rules, SiteKey, Timestamp};
use heatlog_store::{Site, Store, Version, random_hex};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::access::{ADMIN, AtLeast, OVERLAY, Power, SHARE, SiteCaller};
use crate::error::{ApiError, Result};
use crate::http::{BandName, Binary, Date, Id, Params, Time, checked_label, read_body};
use crate::now;

const MAX_SNAPSHOT_BYTES: usize = 12 << 20;
const MAX_SITE_BYTES: usize = 1 << 30;
const MAX_SITE_SNAPSHOTS: usize = 500;
const MAX_PIXELS: u32 = 1 << 20;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Listed {
    id: String,
    /// The page's key before any rule, so that the snapshot follows its page into a group.
    page: String,
    url: String,
    variant: String,
    width: u32,
    height: u32,
    taken: Timestamp,
    bytes: usize,
}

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
    let record = asker.caller.api.lanes.snapshots.run(async move { Ok(api.store.record(&key).await?) }).await?;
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

async fn list(store: &dyn Store, site: &SiteKey) -> Result<Vec<Listed>> {
    Ok(store.load(&list_key(site)).await?.value)
}

/// Lists the snapshot first, so that no bytes are ever stored that the limits do not count.
async fn keep(store: &dyn Store, site: &SiteKey, new: Listed, bytes: Vec<u8>) -> Result<Listed> {
    let add = |list: &mut Vec<Listed>| {
        list.push(new.clone());
        if list.len() > MAX_SITE_SNAPSHOTS || list.iter().map(|listed| listed.bytes).sum::<usize>() > MAX_SITE_BYTES {
            return Err(ApiError::Limit(format!(
                "a site keeps at most {MAX_SITE_SNAPSHOTS} snapshots and {} MB of them: delete some first",
                MAX_SITE_BYTES >> 20
            )));
        }
        Ok(())
    };
    store.update(&list_key(site), add).await?;
    if let Err(error) = store.swap_record(&bytes_key(site, &new.id), Version::ABSENT, bytes).await {
        forget(store, site, &new.id).await?;
        return Err(error.into());
    }
    Ok(new)
}

async fn forget(store: &dyn Store, site: &SiteKey, id: &str) -> Result<()> {
    store.delete_records(&bytes_key(site, id)).await?;
    let remove = |list: &mut Vec<Listed>| {
        list.retain(|listed| listed.id != id);
        Ok(())
    };
    store.update(&list_key(site), remove).await
}

fn list_key(site: &SiteKey) -> String {
    format!("{}snapshots", Site::record_prefix(site))
}

fn bytes_key(site: &SiteKey, id: &str) -> String {
    format!("{}snapshot/{id}", Site::record_prefix(site))
}

fn no_such_snapshot() -> ApiError {
    ApiError::NotFound("snapshot with that id".to_owned())
}
