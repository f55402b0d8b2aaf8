//! Walks every operation of the OpenAPI description with each kind of credential, so that a new route cannot be open
//! by oversight: it must be listed here before anyone but an admin gets past its guard.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::rig::{Client, OTHER_SITE, Rig, SITE, of_site};

const PUBLIC: [&str; 3] = ["get_openapi", "set_up", "sign_in"];
const OWN_SESSION: [&str; 3] = ["get_session", "change_password", "sign_out"];
const MAPS: [&str; 7] =
    ["get_summary", "get_clicks", "get_elements", "get_scroll", "get_attention", "get_heatmap_png", "list_snapshots"];
const IN_OVERLAY: [&str; 4] = ["get_snapshot", "get_comparison", "get_status", "get_site"];
const FOR_VIEWERS: [&str; 5] = ["get_pages", "get_struggles", "get_rules", "open_overlay", "list_sites"];

/// Each operation's id, method and a path that names [`SITE`]. Signing out comes last.
async fn operations(rig: &Rig) -> Vec<(String, String, String)> {
    let description = rig.stranger().get("openapi.json").await.ok();
    let mut operations = Vec::new();
    for (path, item) in description["paths"].as_object().unwrap() {
        for (method, operation) in item.as_object().unwrap() {
            let id = operation["operationId"].as_str().unwrap();
            assert_eq!(operation["security"] == json!([]), PUBLIC.contains(&id), "{id}");
            let path = path["/api/v1/".len()..].replace("{site}", SITE).replace("{id}", "0");
            operations.push((id.to_owned(), method.to_uppercase(), format!("{path}?url=/&width=1440&height=900")));
        }
    }
    operations.sort_by_key(|(id, ..)| id == "sign_out");
    assert!(operations.len() >= 38, "{operations:?}");
    operations
}

/// Checks that the client gets past the guards of the public operations and these, and gets `status` from the rest.
async fn check(rig: &Rig, client: &Client, allowed: &[&[&str]], status: u16) {
    let mut passed = BTreeSet::new();
    for (id, method, path) in operations(rig).await {
        let answer = client.send(&method, &path, Value::Null).await;
        assert!(answer.status < 500, "{id}: {answer:?}");
        assert_eq!(answer.header("x-content-type-options"), "nosniff", "{id}");
        assert_eq!(answer.header("cache-control"), "no-store", "{id}");
        match answer.status {
            401 | 403 => assert_eq!(answer.status, status, "{id}"),
            _ => _ = passed.insert(id),
        }
    }
    assert_eq!(passed, allowed.concat().iter().chain(&PUBLIC).map(|id| id.to_string()).collect());
}

async fn viewer_token(rig: &Rig, site: &str) -> Client {
    rig.token_from(&rig.admin, "tokens", json!({"name": "", "admin": false, "sites": [site]})).await.0
}

async fn overlay(rig: &Rig, opener: &Client, site: &str) -> Client {
    rig.token_from(opener, &format!("sites/{site}/overlay"), Value::Null).await.0
}

async fn share(rig: &Rig, site: &str) -> Client {
    rig.token_from(&rig.admin, &format!("sites/{site}/shares"), json!({"url": "/"})).await.0
}

#[tokio::test]
async fn every_route_refuses_a_missing_or_false_credential() {
    let rig = Rig::new().await;
    let setup = rig.api.entry_fragment(false).await.unwrap();
    let admins_token = rig.admin.headers[0].1.replace("Bearer ", "heatlog_session=");
    for client in [
        rig.stranger(),
        rig.stranger().bearing(""),
        rig.stranger().bearing("hl_0000"),
        rig.stranger().bearing(&setup["#setup=".len()..]),
        rig.stranger().with("cookie", &admins_token),
    ] {
        check(&rig, &client, &[], 401).await;
    }
}

#[tokio::test]
async fn every_route_refuses_another_sites_credential() {
    let rig = Rig::new().await;
    let token = viewer_token(&rig, OTHER_SITE).await;
    check(&rig, &token, &[&["list_sites"]], 403).await;
    check(&rig, &overlay(&rig, &rig.admin, OTHER_SITE).await, &[], 403).await;
    check(&rig, &share(&rig, OTHER_SITE).await, &[&["get_own_share"]], 403).await;
    check(&rig, &rig.account("vera", &[OTHER_SITE]).await, &[&["list_sites"], &OWN_SESSION], 403).await;
    assert_eq!(token.get("sites").await.ok()["sites"].as_array().unwrap().len(), 1);
    assert_eq!(token.get("sites/none.example/summary").await.body, token.ask("summary").await.body);
}

#[tokio::test]
async fn each_credential_of_the_site_reaches_only_its_own_routes() {
    let rig = Rig::new().await;
    let viewer = viewer_token(&rig, SITE).await;
    check(&rig, &share(&rig, SITE).await, &[&MAPS, &["get_snapshot", "get_own_share"]], 403).await;
    check(&rig, &overlay(&rig, &viewer, SITE).await, &[&MAPS, &IN_OVERLAY], 403).await;
    check(&rig, &overlay(&rig, &rig.admin, SITE).await, &[&MAPS, &IN_OVERLAY, &["add_snapshot"]], 403).await;
    check(&rig, &viewer, &[&MAPS, &IN_OVERLAY, &FOR_VIEWERS], 403).await;
}

#[tokio::test]
async fn a_session_changes_nothing_without_its_csrf_value() {
    let rig = Rig::new().await;
    let (own, others) = (rig.account("ada", &[]).await, rig.account("eve", &[]).await);
    let mut without = own.clone();
    without.headers.pop();
    for client in [without, own.with("heatlog-csrf", &others.headers[1].1)] {
        for (id, method, path) in operations(&rig).await {
            if method != "GET" && !PUBLIC.contains(&&*id) {
                assert_eq!(client.send(&method, &path, Value::Null).await.refusal(), "403 csrf", "{id}");
            }
        }
    }
}

#[tokio::test]
async fn only_a_sites_routes_are_open_to_other_origins_and_never_with_cookies() {
    let stranger = Rig::new().await.stranger().with("origin", "https://shop.example");
    let preflight = stranger.request("OPTIONS", &of_site("snapshots"), ()).await;
    assert_eq!(preflight.status, 204);
    assert_eq!(preflight.header("access-control-allow-headers"), "Authorization, Content-Type");
    for answer in [preflight, stranger.ask("clicks").await] {
        assert_eq!(answer.header("access-control-allow-origin"), "*");
        assert_eq!(answer.header("access-control-allow-credentials"), "");
    }
    let sign_in = stranger.request("OPTIONS", "session", ()).await;
    assert_eq!((sign_in.refusal(), sign_in.header("access-control-allow-origin")), ("405 wrong_method".into(), ""));
    assert_eq!(stranger.get("nothing/here").await.refusal(), "404 not_found");
}
