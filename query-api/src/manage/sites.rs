//! Listing, adding and removing sites.

use axum::Json;
use axum::http::StatusCode;
use heatlog_model::{Intake, Rules, Scrubber};
use heatlog_store::{Catalog, Site};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::access::{ADMIN, Admin, AtLeast, Caller, OVERLAY};
use crate::error::{ApiError, Result};
use crate::http::{Date, JsonBody};
use crate::lookup::frozen;
use crate::now;

#[derive(Serialize, ToSchema)]
pub(crate) struct SiteInfo {
    name: String,
    /// The hosts that may send beacons, besides the name with and without `www.`.
    hosts: Vec<String>,
    /// The zone that answers are in. A new one takes over when its rebuild ends.
    timezone: String,
    today: Date,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct SiteList {
    sites: Vec<SiteInfo>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct NewSite {
    /// The site's host name, such as `shop.example`.
    name: String,
    /// An IANA name. The default is UTC.
    timezone: Option<String>,
    #[serde(default)]
    hosts: Vec<String>,
}

/// List the sites that the caller may read.
#[utoipa::path(get, path = "/api/v1/sites", responses((status = OK, body = SiteList)))]
pub(crate) async fn list_sites(caller: Caller) -> Result<Json<SiteList>> {
    let role = caller.role()?;
    let seen = caller.catalog.sites.values().filter(|site| role.sees(&site.key));
    Ok(Json(SiteList { sites: seen.map(|site| describe(&caller.catalog, site)).collect::<Result<_>>()? }))
}

/// Add a site.
#[utoipa::path(post, path = "/api/v1/sites", request_body = NewSite, responses((status = CREATED, body = SiteInfo)))]
pub(crate) async fn add_site(
    Admin(caller): Admin,
    JsonBody(new): JsonBody<NewSite>,
) -> Result<(StatusCode, Json<SiteInfo>)> {
    let intake = Intake { hosts: new.hosts, ..Intake::default() };
    let rules = new.timezone.map_or_else(Rules::default, |timezone| Rules { timezone, ..Rules::default() });
    let add = |catalog: &mut Catalog| {
        catalog.add_site(&new.name, intake.clone(), rules.clone())?;
        Scrubber::new(&new.name, &intake)?;
        describe(catalog, catalog.site(&new.name)?)
    };
    let site = caller.api.store.update(Catalog::KEY, add).await?;
    caller.api.catalog.refresh().await?;
    Ok((StatusCode::CREATED, Json(site)))
}

/// One site.
#[utoipa::path(get, path = "/api/v1/sites/{site}", responses((status = OK, body = SiteInfo)))]
pub(crate) async fn get_site(AtLeast(asker): AtLeast<OVERLAY>) -> Result<Json<SiteInfo>> {
    describe(&asker.caller.catalog, &asker.site).map(Json)
}

/// Remove a site with its indexes, snapshots and share links. No replay brings it back.
#[utoipa::path(delete, path = "/api/v1/sites/{site}", responses((status = NO_CONTENT)))]
pub(crate) async fn remove_site(AtLeast(asker): AtLeast<ADMIN>) -> Result<StatusCode> {
    let (api, site) = (asker.caller.api, asker.site.key);
    // Its own task, so that the deletion goes on if the client leaves.
    let removal = tokio::spawn(async move {
        api.store.remove_site(site.name()).await?;
        api.catalog.refresh().await?;
        Ok(StatusCode::NO_CONTENT)
    });
    removal.await.map_err(ApiError::internal)?
}

fn describe(catalog: &Catalog, site: &Site) -> Result<SiteInfo> {
    let (rules, zone) = frozen(catalog, site)?;
    Ok(SiteInfo {
        name: site.key.name().to_owned(),
        hosts: site.intake.hosts.clone(),
        timezone: rules.timezone.clone(),
        today: Date(zone.day_of(now())),
    })
}
