//! The API of the real server on both back ends, and the commands that change its credentials from outside.

use heatlog_testkit::{Installation, Server, beacon, http};
use serde_json::{Value, json};

const BINARY: &str = env!("CARGO_BIN_EXE_heatlog");
const SITE: &str = "/api/v1/sites/shop.example";
const ROUTES: [&str; 10] = [
    "summary",
    "summary?url=/plans/*",
    "pages",
    "clicks?url=/plans/1",
    "elements?url=*&grid=click",
    "scroll?url=/plans/1",
    "attention?url=/plans/1",
    "compare?url=/plans/1&variant=A&variant2=B",
    "struggles",
    "heatmap.png?url=/plans/2&width=390",
];

/// Every answer, for the same traffic. The first half of it is flushed by a restart.
fn answers(installation: &Installation) -> Vec<Vec<u8>> {
    installation.run(&["site", "add", "shop.example"]);
    let mut server = installation.serve(&[]);
    let send = |server: &Server, views: std::ops::Range<u32>| {
        let visit = |view: u32| {
            let mut beacon = beacon("shop.example", &format!("/plans/{}", view % 3), &view.to_string(), 2);
            beacon["variant"] = json!(["A", "B"][view as usize % 2]);
            beacon["clicks"][1]["react"] = json!(-1);
            beacon["attention"] = json!([[0, 900, 100 + view]]);
            beacon
        };
        server.accept(&views.clone().map(visit).collect());
        server.wait_for_totals("shop.example", views.end.into(), (2 * views.end).into());
    };
    send(&server, 0..20);
    server.terminate();
    server.restart();
    send(&server, 20..40);
    check_the_largest_snapshot_comes_back(&server);
    let answer = |route: &str| {
        let response = server.get(&format!("{SITE}/{route}")).error_for_status().unwrap();
        if route.contains(".png") {
            return response.bytes().unwrap().to_vec();
        }
        // Midnight may fall between the two runs.
        let mut json: Value = response.json().unwrap();
        json.as_object_mut().unwrap().retain(|field, _| !["meta", "by_day", "first", "second"].contains(&&**field));
        json.to_string().into_bytes()
    };
    ROUTES.map(answer).into()
}

fn check_the_largest_snapshot_comes_back(server: &Server) {
    let bytes: Vec<u8> = (0..=255).collect::<Vec<u8>>().repeat((12 << 20) / 256);
    let upload = http().post(format!("{}{SITE}/snapshots?url=/&width=1440&height=900", server.url));
    let stored: Value = upload.bearer_auth(&server.token).body(bytes.clone()).send().unwrap().json().unwrap();
    let id = stored["id"].as_str().unwrap_or_else(|| panic!("{stored}"));
    assert!(server.get(&format!("{SITE}/snapshots/{id}")).bytes().unwrap() == bytes);
}

#[test]
fn both_back_ends_give_the_same_answers() {
    let (embedded, cluster) = (answers(&Installation::embedded(BINARY)), answers(&Installation::cluster(BINARY)));
    for ((route, embedded), cluster) in ROUTES.iter().zip(embedded).zip(cluster) {
        assert_eq!(embedded.escape_ascii().to_string(), cluster.escape_ascii().to_string(), "{route}");
    }
}

#[test]
fn commands_change_a_running_servers_credentials_at_once() {
    let installation = Installation::embedded(BINARY);
    installation.run(&["site", "add", "shop.example"]);
    let server = installation.serve(&[]);
    let token = installation.run(&["token", "create", "--name", "reports", "--viewer-of", "shop.example"]);
    let status =
        |path: &str| http().get(format!("{}{path}", server.url)).bearer_auth(token.trim()).send().unwrap().status();
    assert_eq!([status(SITE), status("/api/v1/tokens")], [200, 403]);
    let list = installation.run(&["token", "list"]);
    let line = list.lines().find(|line| line.ends_with("viewer:shop.example\treports")).unwrap();
    installation.run(&["token", "revoke", line.split('\t').next().unwrap()]);
    assert_eq!(status(SITE), 401);
    assert!(installation.refused(&["token", "create", "--viewer-of", "none.example"]).contains("none.example"));

    let post =
        |path: &str, body: Value| http().post(format!("{}/api/v1/{path}", server.url)).json(&body).send().unwrap();
    let output = server.output();
    let link = output.split("#setup=").nth(1).unwrap().lines().next().unwrap();
    assert_eq!(post("setup", json!({"token": link, "name": "ada", "password": "soon forgotten"})).status(), 200);
    assert_eq!(installation.run(&["account", "list"]).trim(), "ada\tadmin");
    let password = installation.run(&["account", "reset-password", "ada"]);
    assert_eq!(post("session", json!({"name": "ada", "password": "soon forgotten"})).status(), 401);
    assert_eq!(post("session", json!({"name": "ada", "password": password.trim()})).status(), 200);
    assert!(![token.trim(), password.trim(), "soon forgotten"].iter().any(|secret| server.output().contains(secret)));
}
