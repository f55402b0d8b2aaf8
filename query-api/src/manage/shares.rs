//! Share links: revocable tokens that read one map, and nothing else.

use axum::Json;
use axum::http::StatusCode;
use heatlog_model::{Band, Source};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::access::{ADMIN, Access, AtLeast, Caller, Credential, Fingerprint, Grant, Power, Share};
use crate::answers::{Scope, View};
use crate::error::{ApiError, Result};
use crate::http::{BandName, Date, Id, JsonBody, MapKind, SourceName, Time, checked_label};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ShareRequest {
    url: String,
    /// The days are fixed when the link is made.
    from: Option<Date>,
    to: Option<Date>,
    #[schema(value_type = Option<BandName>)]
    band: Option<Band>,
    variant: Option<String>,
    #[schema(value_type = Option<SourceName>)]
    source: Option<Source>,
    /// The map that the link opens with.
    kind: Option<MapKind>,
    label: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct ShareInfo {
    id: String,
    site: String,
    /// The page's key, which the `url` parameter takes.
    url: String,
    from: Date,
    to: Date,
    #[schema(required, value_type = Option<BandName>)]
    band: Option<Band>,
    #[schema(required)]
    variant: Option<String>,
    #[schema(required, value_type = Option<SourceName>)]
    source: Option<Source>,
    kind: MapKind,
    label: String,
    created_at: Time,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct NewShare {
    /// The secret. It is shown only now.
    token: String,
    #[serde(flatten)]
    info: ShareInfo,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct ShareList {
    shares: Vec<ShareInfo>,
}

/// List a site's share links, oldest first.
#[utoipa::path(get, path = "/api/v1/sites/{site}/shares", responses((status = OK, body = ShareList)))]
pub(crate) async fn list_shares(AtLeast(asker): AtLeast<ADMIN>) -> Json<ShareList> {
    let credentials = asker.caller.access.credentials.iter();
    let of_site = credentials.filter(|(_, credential)| credential.grant.shares(&asker.site.key));
    let mut shares: Vec<_> =
        of_site.filter_map(|(fingerprint, credential)| describe(fingerprint, credential)).collect();
    shares.sort_by_key(|share| share.created_at.0);
    Json(ShareList { shares })
}

/// Create a share link.
#[utoipa::path(
    post, path = "/api/v1/sites/{site}/shares", request_body = ShareRequest, responses((status = CREATED, body = NewShare))
)]
pub(crate) async fn create_share(
    AtLeast(asker): AtLeast<ADMIN>,
    JsonBody(request): JsonBody<ShareRequest>,
) -> Result<(StatusCode, Json<NewShare>)> {
    let ShareRequest { url, from, to, band, variant, source, kind, label } = request;
    let scope = Scope::of_pages(&asker, View { url: Some(url), from, to, width: None, band, variant, source })?;
    let share = Share {
        site: scope.site,
        page: scope.pages.0,
        from: scope.from,
        to: scope.to,
        band,
        variant: scope.filter.variant,
        source,
        kind: kind.unwrap_or_default(),
        label: checked_label("label", &label.unwrap_or_default())?,
    };
    let issued = Access::change(&*asker.caller.api.store, |access| {
        access.revoke(|_, grant| asker.caller.catalog.removed.iter().any(|site| grant.shares(site)));
        access.give(Grant::Share(share.clone()))
    })
    .await?;
    let info = describe(&issued.fingerprint, &issued.credential).expect("a share was issued");
    Ok((StatusCode::CREATED, Json(NewShare { token: issued.secret, info })))
}

/// Revoke a share link.
#[utoipa::path(delete, path = "/api/v1/sites/{site}/shares/{id}", responses((status = NO_CONTENT)))]
pub(crate) async fn revoke_share(AtLeast(asker): AtLeast<ADMIN>, Id(id): Id) -> Result<StatusCode> {
    let is_named = |fingerprint: &Fingerprint, grant: &Grant| fingerprint.id() == id && grant.shares(&asker.site.key);
    let was_there = Access::change(&*asker.caller.api.store, |access| Ok(access.revoke(is_named))).await?;
    if was_there { Ok(StatusCode::NO_CONTENT) } else { Err(ApiError::NotFound("share link with that id".to_owned())) }
}

/// What the share link's own token shows.
#[utoipa::path(get, path = "/api/v1/share", security(("token" = [])), responses((status = OK, body = ShareInfo)))]
pub(crate) async fn get_own_share(caller: Caller) -> Result<Json<ShareInfo>> {
    if matches!(&caller.power, Power::Share(share) if caller.catalog.removed.contains(&share.site)) {
        return Err(ApiError::Unauthenticated);
    }
    let own = describe(&caller.fingerprint, &caller.access.credentials[&caller.fingerprint]);
    own.map(Json).ok_or(ApiError::Forbidden("this credential is no share link"))
}

fn describe(fingerprint: &Fingerprint, credential: &Credential) -> Option<ShareInfo> {
    let Grant::Share(share) = credential.grant.clone() else { return None };
    Some(ShareInfo {
        id: fingerprint.id().to_owned(),
        site: share.site.name().to_owned(),
        url: share.page,
        from: Date(share.from),
        to: Date(share.to),
        band: share.band,
        variant: share.variant,
        source: share.source,
        kind: share.kind,
        label: share.label,
        created_at: Time(credential.created),
    })
}
