//! An admin's routes for accounts. None of them can take away the last admin.

use axum::Json;
use axum::http::StatusCode;
use heatlog_store::Catalog;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::session::hashed;
use crate::access::{Access, Account, Admin, Role, account_key};
use crate::error::{ApiError, Result};
use crate::http::{Id, JsonBody, Time};

#[derive(Serialize, ToSchema)]
pub(crate) struct AccountInfo {
    /// Also its id in a path.
    name: String,
    admin: bool,
    /// The sites that the account reads, unless it is an admin.
    sites: Vec<String>,
    created_at: Time,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct AccountList {
    accounts: Vec<AccountInfo>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct NewAccount {
    name: String,
    password: String,
    admin: bool,
    #[serde(default)]
    sites: Vec<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AccountChange {
    admin: bool,
    #[serde(default)]
    sites: Vec<String>,
    /// A new password, which ends the account's sessions.
    password: Option<String>,
}

/// List the accounts.
#[utoipa::path(get, path = "/api/v1/accounts", responses((status = OK, body = AccountList)))]
pub(crate) async fn list_accounts(Admin(caller): Admin) -> Json<AccountList> {
    let accounts = caller.access.accounts.values().map(|account| describe(account, &caller.catalog));
    Json(AccountList { accounts: accounts.collect() })
}

/// Add an admin, or a viewer of some sites.
#[utoipa::path(post, path = "/api/v1/accounts", request_body = NewAccount, responses((status = CREATED, body = AccountInfo)))]
pub(crate) async fn add_account(
    Admin(caller): Admin,
    JsonBody(new): JsonBody<NewAccount>,
) -> Result<(StatusCode, Json<AccountInfo>)> {
    let role = Role::named(new.admin, &new.sites, &caller.catalog)?;
    let password_hash = hashed(&caller.api, new.password).await?;
    Access::change(&*caller.api.store, |access| {
        let key = access.add_account(&new.name, &password_hash, role.clone())?;
        Ok((StatusCode::CREATED, Json(describe(&access.accounts[&key], &caller.catalog))))
    })
    .await
}

/// Change an account's role or password.
#[utoipa::path(
    put, path = "/api/v1/accounts/{id}", request_body = AccountChange, responses((status = OK, body = AccountInfo))
)]
pub(crate) async fn change_account(
    Admin(caller): Admin,
    Id(name): Id,
    JsonBody(change): JsonBody<AccountChange>,
) -> Result<Json<AccountInfo>> {
    let role = Role::named(change.admin, &change.sites, &caller.catalog)?;
    let password_hash = match change.password {
        Some(password) => Some(hashed(&caller.api, password).await?),
        None => None,
    };
    Access::change(&*caller.api.store, |access| {
        set_role(access, &name, role.clone())?;
        if let Some(password_hash) = &password_hash {
            access.set_password(&name, password_hash, Some(&caller.fingerprint))?;
        }
        Ok(Json(describe(access.account_mut(&name)?, &caller.catalog)))
    })
    .await
}

/// Remove an account, and end its sessions.
#[utoipa::path(delete, path = "/api/v1/accounts/{id}", responses((status = NO_CONTENT)))]
pub(crate) async fn remove_account(Admin(caller): Admin, Id(name): Id) -> Result<StatusCode> {
    Access::change(&*caller.api.store, |access| {
        set_role(access, &name, Role::Viewer([].into()))?;
        access.accounts.remove(&account_key(&name));
        access.end_sessions(&name, None);
        Ok(StatusCode::NO_CONTENT)
    })
    .await
}

fn set_role(access: &mut Access, name: &str, role: Role) -> Result<()> {
    let before = std::mem::replace(&mut access.account_mut(name)?.role, role);
    if before == Role::Admin && !access.has_admin() {
        return Err(ApiError::Conflict("this is the only admin: make another one first".to_owned()));
    }
    Ok(())
}

fn describe(account: &Account, catalog: &Catalog) -> AccountInfo {
    AccountInfo {
        name: account.name.clone(),
        admin: account.role == Role::Admin,
        sites: account.role.site_names(catalog),
        created_at: Time(account.created),
    }
}
