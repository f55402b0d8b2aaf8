//! API tokens and password resets as functions of a store, for the routes and for commands that run without a server.

use heatlog_store::{Catalog, Store, random_hex};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Access, Credential, Fingerprint, Grant, Role, hash_password};
use crate::error::{ApiError, Result};
use crate::http::{Time, checked_label};

#[derive(Debug, Serialize, ToSchema)]
pub struct TokenInfo {
    pub id: String,
    pub name: String,
    pub admin: bool,
    /// The sites that the token reads, unless it is an admin's.
    pub sites: Vec<String>,
    pub created_at: Time,
}

#[derive(Serialize, ToSchema)]
pub struct NewToken {
    /// The secret. It is shown only now.
    pub token: String,
    #[serde(flatten)]
    pub info: TokenInfo,
}

/// Creates a token that reads these sites or, if there are none, an admin's.
pub async fn create_token(store: &dyn Store, name: &str, sites: &[String]) -> Result<NewToken> {
    let catalog = store.load::<Catalog>(Catalog::KEY).await?.value;
    issue_token(store, &catalog, name, Role::named(sites.is_empty(), sites, &catalog)?).await
}

pub(crate) async fn issue_token(store: &dyn Store, catalog: &Catalog, name: &str, role: Role) -> Result<NewToken> {
    let grant = Grant::Token { name: checked_label("name", name)?, role };
    let issued = Access::change(store, |access| access.give(grant.clone())).await?;
    let info = token_info(&issued.fingerprint, &issued.credential, catalog).expect("a token was issued");
    Ok(NewToken { token: issued.secret, info })
}

/// Oldest first.
pub async fn list_tokens(store: &dyn Store) -> Result<Vec<TokenInfo>> {
    let catalog = store.load::<Catalog>(Catalog::KEY).await?.value;
    let access = store.load::<Access>(Access::KEY).await?.value;
    let infos = access.credentials.iter().filter_map(|(key, credential)| token_info(key, credential, &catalog));
    let mut tokens: Vec<_> = infos.collect();
    tokens.sort_by_key(|token| token.created_at.0);
    Ok(tokens)
}

pub async fn revoke_token(store: &dyn Store, id: &str) -> Result<()> {
    let is_named = |key: &Fingerprint, grant: &Grant| key.id() == id && matches!(grant, Grant::Token { .. });
    let was_there = Access::change(store, |access| Ok(access.revoke(is_named))).await?;
    // The id is not repeated, in case it is a secret given by mistake.
    if was_there { Ok(()) } else { Err(ApiError::NotFound("token with that id".to_owned())) }
}

/// Each account's name, and whether it is an admin.
pub async fn account_names(store: &dyn Store) -> Result<Vec<(String, bool)>> {
    let accounts = store.load::<Access>(Access::KEY).await?.value.accounts;
    Ok(accounts.into_values().map(|account| (account.name, account.role == Role::Admin)).collect())
}

/// Gives an account a new random password, signs it out everywhere, and returns the password.
pub async fn reset_password(store: &dyn Store, name: &str) -> Result<String> {
    let password = random_hex(12);
    let password_hash = hash_password(&password)?;
    Access::change(store, |access| access.set_password(name, &password_hash, None)).await?;
    Ok(password)
}

fn token_info(fingerprint: &Fingerprint, credential: &Credential, catalog: &Catalog) -> Option<TokenInfo> {
    let Grant::Token { name, role } = &credential.grant else { return None };
    Some(TokenInfo {
        id: fingerprint.id().to_owned(),
        name: name.clone(),
        admin: *role == Role::Admin,
        sites: role.site_names(catalog),
        created_at: Time(credential.created),
    })
}
