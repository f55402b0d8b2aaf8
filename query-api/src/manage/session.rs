//! The first admin, signing in and out, and changing one's own password.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::{ConnectInfo, FromRequestParts, State};
use axum::http::request::Parts;
use axum::http::{HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use heatlog_model::Network;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Api;
use crate::access::{Access, Caller, Fingerprint, Grant, Role, SESSION_COOKIE, SESSION_LIFE, SignedIn};
use crate::access::{account_key, hash_password, verify_password};
use crate::error::{ApiError, Result};
use crate::http::JsonBody;

/// Anyone may send these bodies, so they are small.
const MAX_BODY_BYTES: usize = 4096;

#[derive(Serialize, ToSchema)]
pub(crate) struct Session {
    name: String,
    admin: bool,
    /// Send this as the `Heatlog-CSRF` header with every method but GET.
    csrf: String,
    /// The session came from the demo's link, and has no account or password.
    demo: bool,
}

#[derive(Deserialize, ToSchema)]
pub(crate) struct Setup {
    /// From the link that `heatlog serve` printed.
    token: String,
    name: String,
    password: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(untagged, expecting = "give a name and a password, or the token of the demo's link")]
pub(crate) enum SignIn {
    Password { name: String, password: String },
    DemoLink { token: String },
}

#[derive(Deserialize, ToSchema)]
pub(crate) struct PasswordChange {
    current: String,
    password: String,
}

/// Where a request comes from.
pub(crate) struct Client {
    /// The peer and, if that is the operator's own proxy, whom it speaks for.
    address: String,
    uses_https: bool,
}

impl<S: Sync> FromRequestParts<S> for Client {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let last = |name| parts.headers.get_all(name).iter().next_back().and_then(|value| value.to_str().ok());
        let peer = parts.extensions.get::<ConnectInfo<SocketAddr>>().map(|peer| peer.ip());
        let forwarded = last("x-forwarded-for").and_then(|list| list.rsplit(',').next());
        let forwarded = forwarded.filter(|_| peer.as_ref().is_none_or(Network::is_private)).map(str::trim);
        let (peer, forwarded) = (peer.map(Network::of), forwarded.map(|hop| hop.parse().map(Network::of).or(Err(hop))));
        let uses_https = ["origin", "x-forwarded-proto"].into_iter().filter_map(last).any(|it| it.starts_with("https"));
        Ok(Client { address: format!("{peer:?} {forwarded:?}"), uses_https })
    }
}

/// Create the first admin, and sign in.
#[utoipa::path(post, path = "/api/v1/setup", security(), request_body = Setup, responses((status = OK, body = Session)))]
pub(crate) async fn set_up(
    State(api): State<Arc<Api>>,
    client: Client,
    JsonBody(setup): JsonBody<Setup, MAX_BODY_BYTES>,
) -> Result<Response> {
    check_link(&*api.access.refresh().await?, &setup.token, Grant::SetupLink)?;
    let password_hash = hashed(&api, setup.password).await?;
    start_session(&api, &client, |access| {
        check_link(access, &setup.token, Grant::SetupLink)?;
        Ok(Grant::Session { account: access.add_account(&setup.name, &password_hash, Role::Admin)? })
    })
    .await
}

/// Sign in. The session is a cookie.
#[utoipa::path(post, path = "/api/v1/session", security(), request_body = SignIn, responses((status = OK, body = Session)))]
pub(crate) async fn sign_in(
    State(api): State<Arc<Api>>,
    client: Client,
    JsonBody(sign_in): JsonBody<SignIn, MAX_BODY_BYTES>,
) -> Result<Response> {
    let (account, password) = match sign_in {
        SignIn::Password { name, password } => (account_key(&name), password),
        SignIn::DemoLink { token } => {
            let grant = |access: &Access| check_link(access, &token, Grant::DemoLink).map(|()| Grant::DemoSession);
            grant(&*api.access.refresh().await?)?;
            return start_session(&api, &client, |access| grant(access)).await;
        }
    };
    let checked_hash = check_password(&api, &client, &account, password).await?;
    start_session(&api, &client, |access| {
        // The password may have been changed while it was being checked.
        if hash_of(access, &account) != checked_hash {
            return Err(ApiError::WrongPassword);
        }
        Ok(Grant::Session { account: account.clone() })
    })
    .await
}

/// Who is signed in. The error is `setup_needed` while there is no admin.
#[utoipa::path(get, path = "/api/v1/session", security(("session" = [])), responses((status = OK, body = Session)))]
pub(crate) async fn get_session(State(api): State<Arc<Api>>, signed_in: Result<SignedIn>) -> Result<Json<Session>> {
    if matches!(signed_in, Err(ApiError::Unauthenticated)) && !api.access.refresh().await?.has_admin() {
        return Err(ApiError::SetupNeeded);
    }
    let SignedIn(caller) = signed_in?;
    Ok(Json(describe(&caller.access, &caller.fingerprint, caller.csrf.unwrap_or_default())))
}

/// Sign out.
#[utoipa::path(delete, path = "/api/v1/session", security(("session" = [])), responses((status = NO_CONTENT)))]
pub(crate) async fn sign_out(SignedIn(caller): SignedIn, client: Client) -> Result<Response> {
    Access::change(&*caller.api.store, |access| Ok(access.credentials.remove(&caller.fingerprint))).await?;
    Ok((StatusCode::NO_CONTENT, cookie(&client, "", Duration::ZERO)).into_response())
}

/// Change one's own password, which ends the account's other sessions.
#[utoipa::path(
    put, path = "/api/v1/session/password", security(("session" = [])), request_body = PasswordChange,
    responses((status = NO_CONTENT))
)]
pub(crate) async fn change_password(
    SignedIn(caller): SignedIn,
    client: Client,
    JsonBody(change): JsonBody<PasswordChange, MAX_BODY_BYTES>,
) -> Result<StatusCode> {
    let Some(Grant::Session { account }) = caller.access.grant(&caller.fingerprint) else {
        return Err(ApiError::Forbidden("the demo's session has no password"));
    };
    // A 401 would tell the client that its session has ended.
    check_password(&caller.api, &client, account, change.current).await.map_err(|error| match error {
        ApiError::WrongPassword => ApiError::Forbidden("the current password is wrong"),
        other => other,
    })?;
    let password_hash = hashed(&caller.api, change.password).await?;
    Access::change(&*caller.api.store, |access| {
        access.grant(&caller.fingerprint).ok_or(ApiError::Unauthenticated)?;
        access.set_password(account, &password_hash, Some(&caller.fingerprint))
    })
    .await?;
    Ok(StatusCode::NO_CONTENT)
}

pub(super) async fn hashed(api: &Api, password: String) -> Result<String> {
    api.lanes.passwords.run(async move { hash_password(&password) }).await
}

/// Gives the hash that the password matched.
async fn check_password(api: &Arc<Api>, client: &Client, account: &str, password: String) -> Result<Option<String>> {
    let stored_hash = hash_of(&*api.access.refresh().await?, account);
    let (shared, account, address) = (api.clone(), account.to_owned(), client.address.clone());
    let check = async move {
        shared.attempts.limit(&account, &address, || verify_password(&password, stored_hash.as_deref()))?;
        Ok(stored_hash)
    };
    api.lanes.passwords.run(check).await
}

fn hash_of(access: &Access, account: &str) -> Option<String> {
    access.accounts.get(account).map(|account| account.password_hash.clone())
}

fn check_link(access: &Access, token: &str, wanted: Grant) -> Result<()> {
    if access.grant(&Fingerprint::of(token)) == Some(&wanted) { Ok(()) } else { Err(ApiError::DeadLink) }
}

async fn start_session(
    api: &Api,
    client: &Client,
    mut admit: impl FnMut(&mut Access) -> Result<Grant>,
) -> Result<Response> {
    Access::change(&*api.store, |access| {
        let grant = admit(access)?;
        let issued = access.lend(grant);
        let session = describe(access, &issued.fingerprint, Caller::csrf_of(&issued.secret));
        Ok((cookie(client, &issued.secret, SESSION_LIFE), Json(session)).into_response())
    })
    .await
}

fn describe(access: &Access, session: &Fingerprint, csrf: String) -> Session {
    let account = match access.grant(session) {
        Some(Grant::Session { account }) => access.accounts.get(account),
        _ => None,
    };
    Session {
        name: account.map_or("demo", |account| &account.name).to_owned(),
        admin: access.role(session) == Some(&Role::Admin),
        csrf,
        demo: account.is_none(),
    }
}

/// With no `Path`, a browser sends the cookie to the folder of the route that set it: the API, under any prefix.
fn cookie(client: &Client, secret: &str, life: Duration) -> [(HeaderName, String); 1] {
    let (seconds, secure) = (life.as_secs(), if client.uses_https { "; Secure" } else { "" });
    [(header::SET_COOKIE, format!("{SESSION_COOKIE}={secret}; Max-Age={seconds}; HttpOnly; SameSite=Strict{secure}"))]
}
