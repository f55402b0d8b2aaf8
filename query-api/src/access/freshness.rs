//! Each request checks the stored versions of the catalog and the credentials, so a change acts at once everywhere.
//!
//! That check is a round trip to the store. A request that only reads a site does not wait for it: it is answered from
//! this process's copies meanwhile, and answered again in the rare case that they were out of date.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::Method;
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::Response;
use heatlog_store::{Catalog, Version};

use super::Access;
use crate::Api;
use crate::error::{ApiError, Result};

const LONGEST_CHECK: Duration = Duration::from_secs(10);

/// Marks a request whose answer is sent only if the copies turn out to be the latest.
#[derive(Clone)]
struct Provisional;

pub(crate) async fn check_meanwhile(State(api): State<Arc<Api>>, request: Request, next: Next) -> Result<Response> {
    if request.method() != Method::GET || !request.uri().path().starts_with("/api/v1/sites/") {
        return Ok(next.run(request).await);
    }
    let (parts, known) = (request.into_parts().0, [api.catalog.version(), api.access.version()]);
    let mut provisional = Request::from_parts(parts.clone(), Body::empty());
    provisional.extensions_mut().insert(Provisional);
    let (stored, response) = tokio::join!(biased; in_time(stored_versions(&api)), next.clone().run(provisional));
    Ok(if stored? == known { response } else { next.run(Request::from_parts(parts, Body::empty())).await })
}

/// The catalog and the credentials to judge a request by.
pub(super) async fn latest(api: &Api, request: &Parts) -> Result<(Arc<Catalog>, Arc<Access>)> {
    if request.extensions.get::<Provisional>().is_some() {
        return Ok((api.catalog.current(), api.access.current()));
    }
    in_time(async {
        let versions = stored_versions(api).await?;
        Ok((api.catalog.at_least(versions[0]).await?, api.access.at_least(versions[1]).await?))
    })
    .await
}

async fn stored_versions(api: &Api) -> Result<Vec<Version>> {
    Ok(api.store.record_versions(&[Catalog::KEY, Access::KEY]).await?)
}

async fn in_time<T>(check: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::time::timeout(LONGEST_CHECK, check).await.map_err(|_| ApiError::TimedOut)?
}
