//! The list of routes, and the OpenAPI description that is generated from it.

mod extract;
mod headers;
mod table;
mod unsent;
mod wire;

use std::sync::Arc;

use axum::http::header;
use axum::response::IntoResponse;
use axum::routing::any;
use axum::{Router, middleware};
use utoipa::openapi::path::{Operation, ParameterBuilder, ParameterIn};
use utoipa::openapi::security::{ApiKey, ApiKeyValue, Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Ref, Required, ResponseBuilder};
use utoipa::{OpenApi, PartialSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub(crate) use extract::{Id, JsonBody, Params, path_value, read_body};
pub(crate) use table::{Format, FormatParams, Table};
pub(crate) use unsent::Audience;
pub(crate) use wire::{BandName, Binary, Date, MapKind, PointKind, SourceName, Time, checked_label, json};

use crate::Api;
use crate::access::{SESSION_COOKIE, check_meanwhile};
use crate::answers::{attention, clicks, compare, elements, pages, picture, scroll, status, struggles, summary};
use crate::error::{ApiError, Problem};
use crate::manage::{accounts, overlay, rules, session, shares, sites, snapshots, tokens};

#[derive(OpenApi)]
#[openapi(
    info(title = "heatlog", description = "Click and scroll heatmaps. docs/api.md explains the terms and limits."),
    security(("token" = []), ("session" = [])),
    components(schemas(
        Problem, BandName, SourceName, Date, Format, MapKind, PointKind,
        clicks::ClickPart, pages::Order, pages::Sort, summary::Breakdown
    ))
)]
struct Description;

fn routes() -> OpenApiRouter<Arc<Api>> {
    OpenApiRouter::with_openapi(Description::openapi())
        .routes(routes!(summary::get_summary))
        .routes(routes!(pages::get_pages))
        .routes(routes!(clicks::get_clicks))
        .routes(routes!(elements::get_elements))
        .routes(routes!(scroll::get_scroll))
        .routes(routes!(attention::get_attention))
        .routes(routes!(picture::get_heatmap_png))
        .routes(routes!(compare::get_comparison))
        .routes(routes!(struggles::get_struggles))
        .routes(routes!(status::get_status))
        .routes(routes!(sites::list_sites, sites::add_site))
        .routes(routes!(sites::get_site, sites::remove_site))
        .routes(routes!(rules::get_rules, rules::set_rules))
        .routes(routes!(snapshots::list_snapshots, snapshots::add_snapshot))
        .routes(routes!(snapshots::get_snapshot, snapshots::delete_snapshot))
        .routes(routes!(overlay::open_overlay))
        .routes(routes!(shares::list_shares, shares::create_share))
        .routes(routes!(shares::revoke_share))
        .routes(routes!(shares::get_own_share))
        .routes(routes!(session::set_up))
        .routes(routes!(session::get_session, session::sign_in, session::sign_out))
        .routes(routes!(session::change_password))
        .routes(routes!(accounts::list_accounts, accounts::add_account))
        .routes(routes!(accounts::change_account, accounts::remove_account))
        .routes(routes!(tokens::list_tokens, tokens::create_token))
        .routes(routes!(tokens::revoke_token))
        .routes(routes!(get_openapi))
}

pub(crate) fn router(api: Arc<Api>) -> Router {
    Router::from(routes())
        .method_not_allowed_fallback(async || ApiError::WrongMethod)
        .route("/api/{*rest}", any(async || ApiError::NotFound("such route".to_owned())))
        .route_layer(middleware::from_fn_with_state(api.clone(), check_meanwhile))
        .route_layer(middleware::from_fn(headers::finish))
        .with_state(api)
}

/// The OpenAPI description of every route.
pub fn openapi_json() -> String {
    let mut description = routes().into_openapi();
    let components = description.components.get_or_insert_default();
    components.add_security_scheme("token", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    let cookie = ApiKeyValue::with_description(SESSION_COOKIE, "Every method but GET also needs Heatlog-CSRF.");
    components.add_security_scheme("session", SecurityScheme::ApiKey(ApiKey::Cookie(cookie)));
    for (path, item) in &mut description.paths.paths {
        for operation in [&mut item.get, &mut item.post, &mut item.put, &mut item.delete].into_iter().flatten() {
            complete(path, operation);
        }
    }
    description.to_pretty_json().expect("the description is plain data") + "\n"
}

/// Adds what every operation has: its path's parameters and the form of a failure.
fn complete(path: &str, operation: &mut Operation) {
    let names = path.split('/').filter_map(|step| step.strip_prefix('{')?.strip_suffix('}'));
    for (place, name) in names.enumerate() {
        let parameter = ParameterBuilder::new().name(name).parameter_in(ParameterIn::Path).required(Required::True);
        operation.parameters.get_or_insert_default().insert(place, parameter.schema(Some(String::schema())).build());
    }
    let problem = Content::new(Some(Ref::from_schema_name("Problem")));
    let failure = ResponseBuilder::new().description("A failure").content("application/json", problem);
    operation.responses.responses.insert("default".to_owned(), failure.into());
    operation.tags = None;
}

/// This description.
#[utoipa::path(get, path = "/api/v1/openapi.json", security(), responses((status = OK, body = Object)))]
async fn get_openapi() -> impl IntoResponse {
    static DESCRIPTION: std::sync::LazyLock<String> = std::sync::LazyLock::new(openapi_json);
    ([(header::CONTENT_TYPE, "application/json")], DESCRIPTION.as_str())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_committed_description_is_fresh() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/openapi.json");
        if std::env::var_os("UPDATE_OPENAPI").is_some() {
            std::fs::write(path, super::openapi_json()).unwrap();
        }
        let is_fresh = std::fs::read_to_string(path).unwrap() == super::openapi_json();
        assert!(is_fresh, "openapi.json is out of date: run this test with UPDATE_OPENAPI=1");
    }
}
