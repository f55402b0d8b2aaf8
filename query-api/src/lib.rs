//! Answers questions about the indexes over HTTP, and decides who may ask them.
//!
//! [`source`] finds the indexes of an answer, `sums` adds them up and `answers` turns the sums into JSON, CSV and
//! PNG. `access` knows the callers, `manage` holds the routes that change things, and `http` is the plumbing.

mod access;
mod answers;
mod error;
mod http;
mod lane;
mod lookup;
mod manage;
pub mod source;
mod sums;

use std::sync::Arc;

use heatlog_store::{Catalog, Owners, Store, StoreError, Watched, now};

pub use access::{NewToken, TokenInfo, account_names, create_token, list_tokens, reset_password, revoke_token};
pub use error::ApiError;
pub use http::openapi_json;

use access::{Access, Attempts};
use lane::Lanes;
use lookup::Lookup;
use source::Source;

#[derive(Clone, Debug)]
pub struct ApiOptions {
    /// The memory for decoded indexes.
    pub cache_bytes: u64,
}

impl Default for ApiOptions {
    fn default() -> Self {
        ApiOptions { cache_bytes: 48 << 20 }
    }
}

pub struct Api {
    store: Arc<dyn Store>,
    catalog: Arc<Watched<Catalog>>,
    access: Arc<Watched<Access>>,
    owners: Arc<dyn Owners>,
    source: Source,
    lookup: Lookup,
    lanes: Lanes,
    attempts: Attempts,
}

impl Api {
    pub async fn open(
        store: Arc<dyn Store>,
        catalog: Arc<Watched<Catalog>>,
        owners: Arc<dyn Owners>,
        options: ApiOptions,
    ) -> Result<Arc<Api>, StoreError> {
        Ok(Arc::new(Api {
            access: Watched::open(store.clone(), Access::KEY).await?,
            source: Source::new(store.clone(), owners.clone(), options.cache_bytes),
            store,
            catalog,
            owners,
            lookup: Lookup::default(),
            lanes: Lanes::new(),
            attempts: Attempts::new(),
        }))
    }

    /// Every route under `/api/`. Sign-in tells clients apart by `ConnectInfo<SocketAddr>` in a request's extensions.
    pub fn router(self: &Arc<Self>) -> axum::Router {
        http::router(self.clone())
    }

    /// What to append to the dashboard's address for the person who started the server: a link that signs in to the
    /// demo, a one-time link that creates the first admin, or nothing. Only the caller learns the link's secret.
    pub async fn entry_fragment(&self, demo: bool) -> Result<String, ApiError> {
        Access::change(&*self.store, |access| Ok(access.entry_fragment(demo))).await
    }
}
