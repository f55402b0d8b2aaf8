//! Tells who sent a request and what they may reach. A handler states its need by the extractor that it takes.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::header::{AUTHORIZATION, COOKIE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method};
use heatlog_model::{Pattern, Rules, SiteKey, Zone};
use heatlog_store::{Catalog, Site};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::{Access, Fingerprint, Grant, Role, Share, freshness};
use crate::Api;
use crate::error::{ApiError, Result};
use crate::http::{Audience, path_value};
use crate::lookup::frozen;

pub(crate) const SESSION_COOKIE: &str = "heatlog_session";
const CSRF_HEADER: &str = "heatlog-csrf";

/// What a caller is to one site. Each rank may do all that the lower ones may.
pub(crate) const SHARE: u8 = 0;
pub(crate) const OVERLAY: u8 = 1;
pub(crate) const VIEWER: u8 = 2;
pub(crate) const ADMIN: u8 = 3;

#[derive(Clone)]
pub(crate) enum Power {
    Role(Role),
    Overlay { site: SiteKey, opened_by_admin: bool },
    Share(Share),
}

/// Anyone with a valid credential.
pub(crate) struct Caller {
    pub api: Arc<Api>,
    pub catalog: Arc<Catalog>,
    pub access: Arc<Access>,
    pub fingerprint: Fingerprint,
    pub power: Power,
    /// Set if the credential is a session's cookie.
    pub csrf: Option<String>,
}

pub(crate) struct Admin(pub Caller);

/// A caller with a session, and not a token.
pub(crate) struct SignedIn(pub Caller);

/// A caller with a right to the `{site}` of the path.
pub(crate) struct SiteCaller {
    pub caller: Caller,
    pub site: Site,
    pub rank: u8,
}

pub(crate) struct AtLeast<const RANK: u8>(pub SiteCaller);

impl Caller {
    async fn identify(api: &Arc<Api>, request: &Parts) -> Result<Caller> {
        let (secret, is_cookie) = presented(&request.headers).ok_or(ApiError::Unauthenticated)?;
        let (catalog, access) = freshness::latest(api, request).await?;
        let fingerprint = Fingerprint::of(secret);
        let power = power_of(&access, &fingerprint, is_cookie).ok_or(ApiError::Unauthenticated)?;
        if let (Power::Share(_), Some(audience)) = (&power, request.extensions.get::<Audience>()) {
            audience.note_share();
        }
        let csrf = is_cookie.then(|| Caller::csrf_of(secret));
        Ok(Caller { api: api.clone(), catalog, access, fingerprint, power, csrf })
    }

    /// The value that a session's requests repeat in a header, which another site's page can neither know nor send.
    pub fn csrf_of(session_secret: &str) -> String {
        hex::encode(Sha256::new_with_prefix("csrf ").chain_update(session_secret).finalize())
    }

    /// The role of a session or an API token.
    pub fn role(&self) -> Result<&Role> {
        match &self.power {
            Power::Role(role) => Ok(role),
            _ => Err(ApiError::Forbidden("this needs an account or an API token")),
        }
    }

    fn rank(&self, site: &SiteKey) -> Option<u8> {
        match &self.power {
            Power::Role(Role::Admin) => Some(ADMIN),
            Power::Role(role) => role.sees(site).then_some(VIEWER),
            Power::Overlay { site: own, .. } => (own == site).then_some(OVERLAY),
            Power::Share(share) => (share.site == *site).then_some(SHARE),
        }
    }
}

impl SiteCaller {
    pub fn frozen(&self) -> Result<(&Rules, &Zone)> {
        frozen(&self.caller.catalog, &self.site)
    }

    /// The pages that a typed URL means in the served indexes.
    pub fn pages(&self, typed: &str) -> Result<Pattern> {
        self.caller.api.lookup.pages(&self.site, self.frozen()?.0, typed)
    }

    /// A share link's pages. A group that has since taken its page in must not widen it.
    pub fn shared_pages(&self, share: &Share) -> Result<Pattern> {
        let pages = Some(self.pages(&share.page)?).filter(|pages| pages.0 == share.page);
        pages.ok_or(ApiError::Forbidden("the site's rules have changed this link's page: ask for a new link"))
    }

    pub fn share(&self) -> Option<&Share> {
        match &self.caller.power {
            Power::Share(share) => Some(share),
            _ => None,
        }
    }
}

/// The secret that a request carries, and whether it came as a cookie. A header overrules the cookie.
fn presented(headers: &HeaderMap) -> Option<(&str, bool)> {
    if let Some(value) = headers.get(AUTHORIZATION)
        && let Some((scheme, secret)) = value.to_str().ok()?.split_once(' ')
        // Any other scheme is meant for a proxy in front.
        && scheme.eq_ignore_ascii_case("bearer")
    {
        return Some((secret.trim(), false));
    }
    // Other cookies of the host may hold any bytes.
    let mut cookies = headers.get_all(COOKIE).iter().flat_map(|value| value.as_bytes().split(|&byte| byte == b';'));
    let ours = |cookie| str::from_utf8(cookie).ok()?.trim().strip_prefix(SESSION_COOKIE)?.strip_prefix('=');
    cookies.find_map(ours).map(|secret| (secret, true))
}

fn power_of(access: &Access, fingerprint: &Fingerprint, is_cookie: bool) -> Option<Power> {
    match (access.grant(fingerprint)?, is_cookie) {
        (Grant::Session { .. } | Grant::DemoSession, true) | (Grant::Token { .. }, false) => {
            access.role(fingerprint).cloned().map(Power::Role)
        }
        (Grant::Overlay { site, opener }, false) => {
            let role = access.role(opener).filter(|role| role.sees(site))?;
            Some(Power::Overlay { site: site.clone(), opened_by_admin: *role == Role::Admin })
        }
        (Grant::Share(share), false) => Some(Power::Share(share.clone())),
        _ => None,
    }
}

impl FromRequestParts<Arc<Api>> for Caller {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, api: &Arc<Api>) -> Result<Self> {
        let caller = Caller::identify(api, parts).await?;
        if let Some(csrf) = caller.csrf.as_ref().filter(|_| !matches!(parts.method, Method::GET | Method::HEAD)) {
            let sent = parts.headers.get(CSRF_HEADER).ok_or(ApiError::Csrf)?;
            if !bool::from(sent.as_bytes().ct_eq(csrf.as_bytes())) {
                return Err(ApiError::Csrf);
            }
        }
        Ok(caller)
    }
}

impl FromRequestParts<Arc<Api>> for Admin {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, api: &Arc<Api>) -> Result<Self> {
        let caller = Caller::from_request_parts(parts, api).await?;
        match caller.power {
            Power::Role(Role::Admin) => Ok(Admin(caller)),
            _ => Err(ApiError::Forbidden("only an admin may do this")),
        }
    }
}

impl FromRequestParts<Arc<Api>> for SignedIn {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, api: &Arc<Api>) -> Result<Self> {
        let caller = Caller::from_request_parts(parts, api).await?;
        if caller.csrf.is_some() { Ok(SignedIn(caller)) } else { Err(ApiError::Forbidden("a token has no session")) }
    }
}

impl<const RANK: u8> FromRequestParts<Arc<Api>> for AtLeast<RANK> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, api: &Arc<Api>) -> Result<Self> {
        const NOT_THIS_SITE: ApiError = ApiError::Forbidden("this credential is not for this site");
        let caller = Caller::from_request_parts(parts, api).await?;
        let site = match caller.catalog.site(&path_value(parts, "site").await?) {
            Ok(site) => site.clone(),
            Err(unknown) if matches!(caller.power, Power::Role(Role::Admin)) => return Err(unknown.into()),
            // Only an admin learns which sites exist.
            Err(_) => return Err(NOT_THIS_SITE),
        };
        match caller.rank(&site.key) {
            None => Err(NOT_THIS_SITE),
            Some(rank) if rank >= RANK => Ok(AtLeast(SiteCaller { caller, site, rank })),
            Some(_) if RANK == ADMIN => Err(ApiError::Forbidden("only an admin may do this")),
            Some(_) => Err(ApiError::Forbidden("this credential only reads maps")),
        }
    }
}
