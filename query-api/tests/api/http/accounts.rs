//! First run, sessions, roles and tokens.

use heatlog_query_api::{create_token, reset_password, revoke_token};
use serde_json::{Value, json};

use super::rig::{OTHER_SITE, PASSWORD, Rig, SITE, column, of_site, view};

#[tokio::test]
async fn a_setup_link_makes_one_admin_once() {
    let rig = Rig::new().await;
    assert_eq!(rig.stranger().get("session").await.refusal(), "401 setup_needed");
    let links = [rig.api.entry_fragment(false).await.unwrap(), rig.api.entry_fragment(false).await.unwrap()];
    let [first, second] = links.each_ref().map(|link| link.strip_prefix("#setup=").unwrap());
    let set_up = async |token: &str, name: &str, password: &str| {
        rig.stranger().send("POST", "setup", json!({"token": token, "name": name, "password": password})).await
    };
    assert_eq!(set_up("hl_guess", "eve", PASSWORD).await.refusal(), "401 dead_link");
    assert_eq!(set_up(first, "Ada", "short").await.refusal(), "400 invalid");
    assert_eq!(set_up(first, "../x", PASSWORD).await.refusal(), "400 invalid");

    let (ada, eve) = tokio::join!(set_up(first, "Ada", PASSWORD), set_up(second, "Eve", PASSWORD));
    let (won, lost) = if ada.status == 200 { (ada, eve) } else { (eve, ada) };
    assert_eq!(lost.refusal(), "401 dead_link");
    assert!(won.header("set-cookie").ends_with("; HttpOnly; SameSite=Strict"));
    assert_eq!(rig.signed_in(won).get("session").await.ok()["admin"], true);
    assert_eq!(rig.stranger().get("session").await.refusal(), "401 unauthenticated");
    assert_eq!(rig.api.entry_fragment(false).await.unwrap(), "");
}

#[tokio::test]
async fn the_demos_link_and_sessions_end_with_the_demo() {
    let rig = Rig::new().await;
    let link = rig.api.entry_fragment(true).await.unwrap();
    let follow = async |token: &str| rig.stranger().send("POST", "session", json!({"token": token})).await;
    assert_eq!(follow("").await.refusal(), "401 dead_link");
    assert_eq!(rig.sign_in("demo", "").await.refusal(), "401 wrong_password");
    let token = link.strip_prefix("#signin=").unwrap();
    let browser = rig.signed_in(follow(token).await);
    browser.ask("summary").await.ok();

    assert!(rig.api.entry_fragment(false).await.unwrap().starts_with("#setup="));
    assert_eq!(follow(token).await.refusal(), "401 dead_link");
    assert_eq!(browser.ask("summary").await.refusal(), "401 unauthenticated");
}

#[tokio::test]
async fn guessing_is_cut_off_without_locking_out_other_clients() {
    let rig = Rig::new().await;
    rig.account("ada", &[]).await;
    let sign_in = async |address: &str, password: &str| {
        let client = rig.stranger().with("x-forwarded-for", address).with("x-forwarded-proto", "https");
        client.send("POST", "session", json!({"name": " ADA", "password": password})).await
    };
    for _ in 0..10 {
        assert_eq!(sign_in("192.0.2.1", "a wrong guess").await.refusal(), "401 wrong_password");
    }
    let refused = sign_in("192.0.2.1", PASSWORD).await;
    assert_eq!((refused.refusal(), refused.header("retry-after")), ("429 too_many_attempts".into(), "900"));
    assert!(sign_in("192.0.2.2", PASSWORD).await.header("set-cookie").ends_with("; Secure"));
    assert_eq!(rig.sign_in("nobody", PASSWORD).await.body, rig.sign_in("ada", "a wrong guess").await.body);
}

#[tokio::test]
async fn a_new_password_ends_the_other_sessions_and_their_overlays() {
    let rig = Rig::new().await;
    let (here, there) = (rig.account("ada", &[]).await, rig.signed_in(rig.sign_in("ada", PASSWORD).await));
    let (overlay, _) = rig.token_from(&there, &of_site("overlay"), Value::Null).await;
    overlay.ask("summary").await.ok();
    let change = async |current: &str| {
        here.send("PUT", "session/password", json!({"current": current, "password": "another long one"})).await
    };
    assert_eq!(change("a wrong guess").await.refusal(), "403 forbidden");
    change(PASSWORD).await.ok();
    here.ask("summary").await.ok();
    assert_eq!([there.ask("summary").await.status, overlay.ask("summary").await.status], [401, 401]);
    assert_eq!(rig.sign_in("ada", PASSWORD).await.status, 401);

    let password = reset_password(&*rig.store, "Ada").await.unwrap();
    assert_eq!(here.ask("summary").await.status, 401);
    let again = rig.signed_in(rig.sign_in("ada", &password).await);
    again.delete("session").await.ok();
    assert_eq!(again.ask("summary").await.status, 401);
}

#[tokio::test]
async fn a_change_of_role_acts_at_once_and_the_last_admin_stays() {
    let rig = Rig::new().await;
    let (ada, vera) = (rig.account("ada", &[]).await, rig.account("vera", &[SITE]).await);
    let (overlay, _) = rig.token_from(&vera, &of_site("overlay"), Value::Null).await;
    let elsewhere = json!({"admin": false, "sites": [OTHER_SITE]});
    ada.send("PUT", "accounts/vera", elsewhere.clone()).await.ok();
    assert_eq!([vera.ask("summary").await.status, overlay.ask("summary").await.status], [403, 401]);

    assert_eq!(ada.send("PUT", "accounts/ada", elsewhere).await.refusal(), "409 conflict");
    assert_eq!(ada.delete("accounts/ada").await.refusal(), "409 conflict");
    ada.delete("accounts/vera").await.ok();
    assert_eq!(column(&ada.get("accounts").await.ok()["accounts"], "name"), json!(["ada"]));
    rig.account("vera", &[]).await;
    assert_eq!(vera.get("sites").await.status, 401, "the old session passed to the new account");
}

#[tokio::test]
async fn a_token_made_beside_the_server_works_and_ends_at_once() {
    let rig = Rig::new().await;
    let made = create_token(&*rig.store, "reports", &[SITE.to_owned()]).await.unwrap();
    let client = rig.stranger().bearing(&made.token);
    client.ask("summary").await.ok();
    let listed = rig.admin.get("tokens").await;
    assert!(listed.text().contains(&made.info.id) && !listed.text().contains(&made.token));
    revoke_token(&*rig.store, &made.info.id).await.unwrap();
    assert_eq!(client.ask("summary").await.status, 401);
    assert_eq!(rig.admin.delete(&format!("tokens/{}", made.info.id)).await.refusal(), "404 not_found");
}

#[tokio::test]
async fn the_store_holds_no_secret() {
    let rig = Rig::new().await;
    let link = rig.api.entry_fragment(true).await.unwrap();
    let browser = rig.account("ada", &[]).await;
    let records = rig.store.records("").await.unwrap();
    let stored: String = records.iter().map(|record| String::from_utf8_lossy(&record.value)).collect();
    assert!(stored.contains("$argon2id$"));
    for secret in [&link, &browser.headers[0].1, &browser.headers[1].1, &rig.admin.headers[0].1, PASSWORD] {
        assert!(!stored.contains(&secret[secret.len() - 20..]), "{secret}");
    }
}

#[tokio::test]
async fn a_new_site_inherits_nothing_from_a_removed_one_of_its_name() {
    let rig = Rig::new().await;
    rig.fold(&[view("/", Vec::new())]).await;
    let viewer = rig.account("vera", &[SITE]).await;
    let (share, _) = rig.token_from(&rig.admin, &of_site("shares"), json!({"url": "/"})).await;
    rig.admin.request("POST", &of_site("snapshots?url=/&width=1440&height=900"), "page").await.ok();
    assert_eq!(rig.admin.send("POST", "sites", json!({"name": SITE})).await.refusal(), "409 conflict");

    rig.admin.delete(&format!("sites/{SITE}")).await.ok();
    assert_eq!(rig.admin.ask("summary").await.refusal(), "404 not_found");
    assert_eq!(rig.store.record_keys("site/").await.unwrap(), [""; 0]);
    let added = rig.admin.send("POST", "sites", json!({"name": SITE, "timezone": "Asia/Tokyo"})).await.ok();
    assert_eq!(added["timezone"], "Asia/Tokyo");
    assert_eq!(rig.admin.ask("summary").await.ok()["views"], 0);
    assert_eq!([viewer.ask("summary").await.status, share.ask("summary").await.status], [403, 403]);
    assert_eq!(share.get("share").await.status, 401);
}
