//! An admin's routes for API tokens.

use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::access::{self, Admin, NewToken, Role, TokenInfo};
use crate::error::Result;
use crate::http::{Id, JsonBody};

#[derive(Serialize, ToSchema)]
pub(crate) struct TokenList {
    tokens: Vec<TokenInfo>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct TokenRequest {
    /// A reminder of what the token is for.
    name: String,
    admin: bool,
    /// The sites that the token reads, unless it is an admin's.
    #[serde(default)]
    sites: Vec<String>,
}

/// List the API tokens, without their secrets.
#[utoipa::path(get, path = "/api/v1/tokens", responses((status = OK, body = TokenList)))]
pub(crate) async fn list_tokens(Admin(caller): Admin) -> Result<Json<TokenList>> {
    Ok(Json(TokenList { tokens: access::list_tokens(&*caller.api.store).await? }))
}

/// Create an API token.
#[utoipa::path(post, path = "/api/v1/tokens", request_body = TokenRequest, responses((status = CREATED, body = NewToken)))]
pub(crate) async fn create_token(
    Admin(caller): Admin,
    JsonBody(request): JsonBody<TokenRequest>,
) -> Result<(StatusCode, Json<NewToken>)> {
    let role = Role::named(request.admin, &request.sites, &caller.catalog)?;
    let token = access::issue_token(&*caller.api.store, &caller.catalog, &request.name, role).await?;
    Ok((StatusCode::CREATED, Json(token)))
}

/// Revoke an API token.
#[utoipa::path(delete, path = "/api/v1/tokens/{id}", responses((status = NO_CONTENT)))]
pub(crate) async fn revoke_token(Admin(caller): Admin, Id(id): Id) -> Result<StatusCode> {
    access::revoke_token(&*caller.api.store, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}
