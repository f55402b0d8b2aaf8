//! The kinds of credential, what each grants, and how long it lives.
//!
//! A credential is filed under the SHA-256 of its secret. The secret itself is shown once and stored nowhere.

use std::collections::BTreeSet;
use std::time::Duration;

use heatlog_model::{Band, Day, SiteKey, Source, Timestamp};
use heatlog_store::Catalog;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::{ApiError, Result};
use crate::http::MapKind;

const DAY: Duration = Duration::from_secs(86_400);
pub(crate) const SESSION_LIFE: Duration = DAY.saturating_mul(30);
const LINK_LIFE: Duration = DAY.saturating_mul(7);
const OVERLAY_LIFE: Duration = Duration::from_secs(3600);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    Admin,
    /// Sites go by their keys, so a new site with a removed one's name is not among them.
    Viewer(BTreeSet<SiteKey>),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Fingerprint(String);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Credential {
    pub grant: Grant,
    pub created: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Grant {
    /// Creates the first admin.
    SetupLink,
    /// Starts demo sessions.
    DemoLink,
    /// An admin's session that needs no account.
    DemoSession,
    Session {
        account: String,
    },
    Token {
        name: String,
        role: Role,
    },
    /// It is never worth more than the session or token that opened it.
    Overlay {
        site: SiteKey,
        opener: Fingerprint,
    },
    Share(Share),
}

/// The one map that a share link shows. A filter that is not set may be narrowed by the reader.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Share {
    pub site: SiteKey,
    pub page: String,
    pub from: Day,
    pub to: Day,
    pub band: Option<Band>,
    pub variant: Option<String>,
    pub source: Option<Source>,
    pub kind: MapKind,
    pub label: String,
}

/// A new credential.
pub(crate) struct Issued {
    pub secret: String,
    pub fingerprint: Fingerprint,
    pub credential: Credential,
}

impl Fingerprint {
    /// Secrets are 256 random bits, so a fast hash is enough, and the time of a look-up tells nothing about them.
    pub fn of(secret: &str) -> Fingerprint {
        Fingerprint(hex::encode(Sha256::digest(secret)))
    }

    /// The public name of the credential.
    pub fn id(&self) -> &str {
        self.0.get(..16).unwrap_or(&self.0)
    }
}

impl Role {
    pub fn named(admin: bool, sites: &[String], catalog: &Catalog) -> Result<Role> {
        if admin {
            return Ok(Role::Admin);
        }
        let key = |name: &String| Ok(catalog.site(name).map_err(ApiError::invalid)?.key.clone());
        sites.iter().map(key).collect::<Result<_>>().map(Role::Viewer)
    }

    pub fn sees(&self, site: &SiteKey) -> bool {
        match self {
            Role::Admin => true,
            Role::Viewer(sites) => sites.contains(site),
        }
    }

    /// A viewer's sites that still exist. An admin has no list.
    pub fn site_names(&self, catalog: &Catalog) -> Vec<String> {
        let Role::Viewer(sites) = self else { return Vec::new() };
        sites.iter().filter(|site| !catalog.removed.contains(*site)).map(|site| site.name().to_owned()).collect()
    }
}

impl Grant {
    /// Whether this is a share link of the site.
    pub fn shares(&self, site: &SiteKey) -> bool {
        matches!(self, Grant::Share(share) if share.site == *site)
    }
}

impl Credential {
    pub fn expires(&self) -> Option<Timestamp> {
        let life = match self.grant {
            Grant::SetupLink | Grant::DemoLink | Grant::DemoSession => LINK_LIFE,
            Grant::Session { .. } => SESSION_LIFE,
            Grant::Overlay { .. } => OVERLAY_LIFE,
            Grant::Token { .. } | Grant::Share(_) => return None,
        };
        Some(Timestamp(self.created.0 + life.as_millis() as i64))
    }

    pub(super) fn is_alive(&self, now: Timestamp) -> bool {
        self.expires().is_none_or(|expires| now < expires)
    }
}
