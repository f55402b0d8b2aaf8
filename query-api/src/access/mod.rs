//! Who may do what: accounts and credentials, kept in one record so that a revocation is one write that every
//! process sees with its next request.

mod caller;
mod commands;
mod credential;
mod freshness;
mod password;

use std::collections::{BTreeMap, BTreeSet};

use heatlog_model::Timestamp;
use heatlog_store::{Store, random_hex};
use serde::{Deserialize, Serialize};

pub(crate) use caller::{
    ADMIN, Admin, AtLeast, Caller, OVERLAY, Power, SESSION_COOKIE, SHARE, SignedIn, SiteCaller, VIEWER,
};
pub(crate) use commands::issue_token;
pub use commands::{NewToken, TokenInfo, account_names, create_token, list_tokens, reset_password, revoke_token};
pub(crate) use credential::{Credential, Fingerprint, Grant, Issued, Role, SESSION_LIFE, Share};
pub(crate) use freshness::check_meanwhile;
pub(crate) use password::{Attempts, hash_password, verify_password};

use crate::error::{ApiError, Result};
use crate::now;

/// Of the credentials that expire, so many alike are kept. One more ends the oldest.
const MOST_ALIKE: usize = 20;
const MAX_ACCOUNTS: usize = 1000;
/// API tokens and share links together.
const MAX_LASTING_CREDENTIALS: usize = 2000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Access {
    /// By name, in lower case.
    pub accounts: BTreeMap<String, Account>,
    pub credentials: BTreeMap<Fingerprint, Credential>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Account {
    pub name: String,
    pub password_hash: String,
    pub role: Role,
    pub created: Timestamp,
}

impl Access {
    pub const KEY: &str = "access";

    /// Changes the stored record. Nothing is written if `change` fails.
    pub async fn change<R>(store: &dyn Store, mut change: impl FnMut(&mut Access) -> Result<R>) -> Result<R> {
        let change = |access: &mut Access| {
            let result = change(access)?;
            access.drop_dead_credentials();
            Ok(result)
        };
        store.update(Access::KEY, change).await
    }

    /// Those that have expired, overlays whose opener is gone, and set-up links once there is an admin.
    fn drop_dead_credentials(&mut self) {
        let (now, has_admin) = (now(), self.has_admin());
        self.credentials.retain(|_, credential| credential.is_alive(now));
        let living: BTreeSet<Fingerprint> = self.credentials.keys().cloned().collect();
        self.revoke(|_, grant| match grant {
            Grant::SetupLink => has_admin,
            Grant::Overlay { opener, .. } => !living.contains(opener),
            _ => false,
        });
    }

    /// What a credential grants, unless it is unknown, revoked or expired.
    pub fn grant(&self, fingerprint: &Fingerprint) -> Option<&Grant> {
        let credential = self.credentials.get(fingerprint).filter(|credential| credential.is_alive(now()))?;
        Some(&credential.grant)
    }

    /// The role of a session or an API token.
    pub fn role(&self, fingerprint: &Fingerprint) -> Option<&Role> {
        match self.grant(fingerprint)? {
            Grant::Session { account } => Some(&self.accounts.get(account)?.role),
            Grant::DemoSession => Some(&Role::Admin),
            Grant::Token { role, .. } => Some(role),
            Grant::SetupLink | Grant::DemoLink | Grant::Overlay { .. } | Grant::Share(_) => None,
        }
    }

    pub fn has_admin(&self) -> bool {
        self.accounts.values().any(|account| account.role == Role::Admin)
    }

    /// Issues a credential that expires.
    pub fn lend(&mut self, grant: Grant) -> Issued {
        let alike = self.credentials.iter().filter(|(_, credential)| credential.grant == grant);
        if alike.clone().count() >= MOST_ALIKE
            && let Some((oldest, _)) = alike.min_by_key(|(_, credential)| credential.created)
        {
            self.credentials.remove(&oldest.clone());
        }
        self.add(grant)
    }

    /// Issues a credential that lasts until it is revoked.
    pub fn give(&mut self, grant: Grant) -> Result<Issued> {
        let lasting = self.credentials.values().filter(|credential| credential.expires().is_none());
        if lasting.count() >= MAX_LASTING_CREDENTIALS {
            let limit = format!("there are {MAX_LASTING_CREDENTIALS} API tokens and share links: revoke some first");
            return Err(ApiError::Limit(limit));
        }
        Ok(self.add(grant))
    }

    fn add(&mut self, grant: Grant) -> Issued {
        let secret = format!("hl_{}", random_hex(32));
        let (fingerprint, credential) = (Fingerprint::of(&secret), Credential { grant, created: now() });
        self.credentials.insert(fingerprint.clone(), credential.clone());
        Issued { secret, fingerprint, credential }
    }

    /// Says whether any credential was chosen.
    pub fn revoke(&mut self, is_chosen: impl Fn(&Fingerprint, &Grant) -> bool) -> bool {
        let before = self.credentials.len();
        self.credentials.retain(|fingerprint, credential| !is_chosen(fingerprint, &credential.grant));
        self.credentials.len() < before
    }

    /// Gives the account's key.
    pub fn add_account(&mut self, name: &str, password_hash: &str, role: Role) -> Result<String> {
        let is_allowed = |letter: char| letter.is_alphanumeric() || " ._-@+".contains(letter);
        let name = name.trim();
        if !name.starts_with(char::is_alphanumeric) || !name.chars().all(is_allowed) || name.chars().count() > 64 {
            return Err(ApiError::invalid(
                "name: up to 64 letters, digits, spaces and the signs . _ - @ +, starting with a letter or digit",
            ));
        }
        let key = account_key(name);
        if self.accounts.contains_key(&key) {
            return Err(ApiError::Conflict(format!("the account {name} exists already")));
        }
        if self.accounts.len() >= MAX_ACCOUNTS {
            return Err(ApiError::Limit(format!("an installation holds at most {MAX_ACCOUNTS} accounts")));
        }
        let account = Account { name: name.to_owned(), password_hash: password_hash.to_owned(), role, created: now() };
        self.accounts.insert(key.clone(), account);
        Ok(key)
    }

    pub fn account_mut(&mut self, name: &str) -> Result<&mut Account> {
        self.accounts.get_mut(&account_key(name)).ok_or_else(|| ApiError::NotFound(format!("account {name}")))
    }

    /// Whoever knew the old password is signed out, but for the session that made the change.
    pub fn set_password(&mut self, name: &str, password_hash: &str, kept: Option<&Fingerprint>) -> Result<()> {
        password_hash.clone_into(&mut self.account_mut(name)?.password_hash);
        self.end_sessions(name, kept);
        Ok(())
    }

    pub fn end_sessions(&mut self, name: &str, kept: Option<&Fingerprint>) {
        let session = Grant::Session { account: account_key(name) };
        self.revoke(|fingerprint, grant| *grant == session && Some(fingerprint) != kept);
    }

    pub fn entry_fragment(&mut self, demo: bool) -> String {
        if demo {
            self.revoke(|_, grant| *grant == Grant::DemoLink);
            return format!("#signin={}", self.lend(Grant::DemoLink).secret);
        }
        // The demo's ways in must not outlive it in an installation that is now used in earnest.
        self.revoke(|_, grant| matches!(grant, Grant::DemoLink | Grant::DemoSession));
        if self.has_admin() { String::new() } else { format!("#setup={}", self.lend(Grant::SetupLink).secret) }
    }
}

pub(crate) fn account_key(name: &str) -> String {
    name.trim().to_lowercase()
}

#[cfg(test)]
mod tests {
    use heatlog_model::SiteKey;

    use super::*;

    #[test]
    fn an_overlay_credential_expires_and_a_token_does_not() {
        let mut access = Access::default();
        let token = access.give(Grant::Token { name: String::new(), role: Role::Admin }).unwrap().fingerprint;
        let overlay = access.lend(Grant::Overlay { site: SiteKey::new("a"), opener: token.clone() }).fingerprint;
        assert!(access.grant(&overlay).is_some());
        access.credentials.values_mut().for_each(|credential| credential.created.0 -= 3_600_000);
        assert!(access.grant(&overlay).is_none());
        assert!(access.grant(&token).is_some());
    }

    #[test]
    fn credentials_are_bounded() {
        let mut access = Access::default();
        let sessions: Vec<_> = (0..50).map(|_| access.lend(Grant::DemoSession)).collect();
        assert_eq!(access.credentials.len(), MOST_ALIKE);
        assert!(access.grant(&sessions[49].fingerprint).is_some());
        for session in sessions {
            access.lend(Grant::Overlay { site: SiteKey::new("a"), opener: session.fingerprint });
        }
        access.drop_dead_credentials();
        assert_eq!(access.credentials.len(), 2 * MOST_ALIKE);
        let token = Grant::Token { name: String::new(), role: Role::Admin };
        assert_eq!((0..2100).take_while(|_| access.give(token.clone()).is_ok()).count(), MAX_LASTING_CREDENTIALS);
    }
}
