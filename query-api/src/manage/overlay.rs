//! The overlay's credential. It runs among the tracked site's own scripts, so it is short-lived and can do little.

use axum::Json;
use axum::http::StatusCode;
use serde::Serialize;
use utoipa::ToSchema;

use crate::access::{ADMIN, Access, AtLeast, Grant, SiteCaller, VIEWER};
use crate::error::Result;
use crate::http::Time;

#[derive(Serialize, ToSchema)]
pub(crate) struct OverlayCredential {
    token: String,
    expires_at: Time,
    /// Only an admin's overlay adds snapshots.
    may_snapshot: bool,
}

/// Get a token that reads this site's maps for an hour, or until its opener signs out.
#[utoipa::path(post, path = "/api/v1/sites/{site}/overlay", responses((status = CREATED, body = OverlayCredential)))]
pub(crate) async fn open_overlay(AtLeast(asker): AtLeast<VIEWER>) -> Result<(StatusCode, Json<OverlayCredential>)> {
    let SiteCaller { caller, site, rank } = asker;
    let grant = Grant::Overlay { site: site.key, opener: caller.fingerprint };
    let issued = Access::change(&*caller.api.store, |access| Ok(access.lend(grant.clone()))).await?;
    let expires_at = Time(issued.credential.expires().expect("an overlay's credential expires"));
    Ok((StatusCode::CREATED, Json(OverlayCredential { token: issued.secret, expires_at, may_snapshot: rank == ADMIN })))
}
