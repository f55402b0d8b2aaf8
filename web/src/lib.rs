//! Serves the committed build of the tracker, the overlay, the dashboard and the demo shop, so that running heatlog
//! needs no Node. `npm run build` makes it.

mod files;
mod policy;
#[cfg(test)]
mod tests;

use axum::Router;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;

use crate::files::Dist;

/// The routes of the built files. It has no fallback, so it merges with any other router.
pub fn router(demo: bool) -> Router {
    let mut router = Router::new().route("/", get(serve)).route("/assets/{*file}", get(serve));
    for file in Dist::iter().filter(|path| !path.contains('/')) {
        router = router.route(&format!("/{file}"), get(serve));
    }
    if !demo {
        return router;
    }
    router
        .route("/demo", get(Redirect::temporary("demo/")))
        .route("/demo/", get(serve))
        .route("/demo/{*file}", get(serve))
}

async fn serve(uri: Uri, request: HeaderMap) -> Response {
    // The path picks the policy, so each file must have only one.
    if uri.path().contains("..") {
        return StatusCode::NOT_FOUND.into_response();
    }
    let index = if uri.path().ends_with('/') { "index.html" } else { "" };
    files::respond(&format!("{}{index}", uri.path().trim_start_matches('/')), &request)
}
