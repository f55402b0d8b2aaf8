//! An API over a store in memory and one partition's real owner, which a test feeds and flushes step by step.

use std::sync::Arc;
use std::time::SystemTime;

use async_trait::async_trait;
use axum::Router;
use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, Request};
use heatlog_journal::{Batch, Extent, Garbage};
use heatlog_model::*;
use heatlog_processor::Tenure;
use heatlog_query_api::{Api, ApiOptions, create_token};
use heatlog_store::{Catalog, MemoryStore, Owners, Question, Report, Store, Watched};
use http_body_util::BodyExt;
use serde_json::{Value, json};
use tower::ServiceExt;

pub const SITE: &str = "shop.example";
pub const OTHER_SITE: &str = "other.example";
pub const PASSWORD: &str = "correct horse battery";

pub struct Rig {
    pub store: Arc<dyn Store>,
    pub api: Arc<Api>,
    pub tenure: Arc<Tenure>,
    pub admin: Client,
    catalog: Arc<Watched<Catalog>>,
}

#[derive(Clone)]
pub struct Client {
    router: Router,
    pub headers: Vec<(&'static str, String)>,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Bytes,
}

struct Owner(Arc<Tenure>);

#[async_trait]
impl Owners for Owner {
    async fn ask(&self, question: &Question) -> Vec<Report> {
        let report = self.0.report(question, now());
        // No worker has taken a generation that is being built.
        let is_ours = question.generation == self.0.generation;
        vec![if is_ours { report } else { Report { next: Offset(0), end: Offset(0), deltas: Vec::new(), ..report } }]
    }
}

struct Records<'a>(Offset, &'a [Beacon<'static>]);

impl Batch for Records<'_> {
    fn partition(&self) -> Partition {
        Partition(0)
    }

    fn next_offset(&self) -> Offset {
        Offset(self.0.0 + self.1.len() as u64)
    }

    fn read(&self, visit: &mut dyn FnMut(Offset, Result<&Beacon<'_>, Garbage<'_>>)) {
        (self.0.0..).zip(self.1).for_each(|(offset, beacon)| visit(Offset(offset), Ok(beacon)));
    }
}

pub fn now() -> Timestamp {
    SystemTime::now().into()
}

impl Rig {
    pub async fn new() -> Rig {
        Rig::with_rules(Rules::default()).await
    }

    pub async fn with_rules(rules: Rules) -> Rig {
        let store: Arc<dyn Store> = Arc::new(MemoryStore::default());
        let catalog = Catalog::open(store.clone(), Some(1), now()).await.unwrap();
        for site in [SITE, OTHER_SITE] {
            let add = |catalog: &mut Catalog| catalog.add_site(site, Intake::default(), rules.clone());
            store.update(Catalog::KEY, add).await.unwrap();
        }
        let extent = Extent { identity: "rig".into(), partitions: std::iter::once(Offset(0)..Offset(0)).collect() };
        let place = (catalog.current().served, Partition(0));
        let tenure = Arc::new(Tenure::claim(&*store, &extent, place, "", now()).await.unwrap().unwrap());
        let owners = Arc::new(Owner(tenure.clone()));
        let api = Api::open(store.clone(), catalog.clone(), owners, ApiOptions::default()).await.unwrap();
        let token = create_token(&*store, "rig", &[]).await.unwrap().token;
        let admin = Client { router: api.router(), headers: Vec::new() }.bearing(&token);
        Rig { store, api, tenure, admin, catalog }
    }

    pub async fn fold(&self, beacons: &[Beacon<'static>]) {
        let catalog = self.catalog.refresh().await.unwrap();
        let records = Records(self.tenure.next_to_read().unwrap(), beacons);
        self.tenure.absorb(&records, &catalog.plan(catalog.served()), true, now());
    }

    pub async fn flush(&self, split_bytes: usize) {
        self.tenure.flush(&*self.store, async |_| Ok(()), split_bytes, now()).await.unwrap();
    }

    pub fn stranger(&self) -> Client {
        Client { headers: Vec::new(), ..self.admin.clone() }
    }

    /// The client that a successful request's `token` makes.
    pub async fn token_from(&self, asker: &Client, path: &str, body: Value) -> (Client, Value) {
        let made = asker.send("POST", path, body).await.ok();
        (self.stranger().bearing(made["token"].as_str().unwrap()), made)
    }

    /// Adds an account, an admin unless it has sites, and signs it in.
    pub async fn account(&self, name: &str, sites: &[&str]) -> Client {
        let account = json!({"name": name, "password": PASSWORD, "admin": sites.is_empty(), "sites": sites});
        self.admin.send("POST", "accounts", account).await.ok();
        self.signed_in(self.sign_in(name, PASSWORD).await)
    }

    pub async fn sign_in(&self, name: &str, password: &str) -> Answer {
        self.stranger().send("POST", "session", json!({"name": name, "password": password})).await
    }

    /// The browser that has just been given a session.
    pub fn signed_in(&self, answer: Answer) -> Client {
        let csrf = answer.ok()["csrf"].as_str().unwrap().to_owned();
        let cookie = answer.header("set-cookie").split(';').next().unwrap();
        self.stranger().with("cookie", &format!("theme=dark; {cookie}")).with("heatlog-csrf", &csrf)
    }
}

impl Client {
    pub fn with(mut self, header: &'static str, value: &str) -> Client {
        self.headers.retain(|(name, _)| *name != header);
        self.headers.push((header, value.to_owned()));
        self
    }

    pub fn bearing(self, token: &str) -> Client {
        self.with("authorization", &format!("Bearer {token}"))
    }

    /// `path` comes after `/api/v1/`.
    pub async fn request(&self, method: &str, path: &str, body: impl Into<Body>) -> Answer {
        let request = Request::builder().method(method).uri(format!("/api/v1/{path}"));
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        let response = self.router.clone().oneshot(request.body(body.into()).unwrap()).await.unwrap();
        let (parts, body) = response.into_parts();
        Answer { status: parts.status.as_u16(), headers: parts.headers, body: body.collect().await.unwrap().to_bytes() }
    }

    pub async fn send(&self, method: &str, path: &str, body: Value) -> Answer {
        self.clone().with("content-type", "application/json").request(method, path, body.to_string()).await
    }

    pub async fn get(&self, path: &str) -> Answer {
        self.request("GET", path, ()).await
    }

    pub async fn delete(&self, path: &str) -> Answer {
        self.request("DELETE", path, ()).await
    }

    /// Gets a route of [`SITE`].
    pub async fn ask(&self, route: &str) -> Answer {
        self.get(&of_site(route)).await
    }
}

pub fn of_site(route: &str) -> String {
    format!("sites/{SITE}/{route}")
}

impl Answer {
    /// The JSON of a success.
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert!(self.status < 300, "{} {}", self.status, self.text());
        if self.body.is_empty() { Value::Null } else { serde_json::from_slice(&self.body).unwrap() }
    }

    /// The status and code of a failure, such as "403 forbidden".
    #[track_caller]
    pub fn refusal(&self) -> String {
        assert!(self.status >= 400, "{} {}", self.status, self.text());
        let problem: Value = serde_json::from_slice(&self.body).unwrap();
        assert!(!problem["message"].as_str().unwrap().is_empty());
        format!("{} {}", self.status, problem["error"].as_str().unwrap())
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}

/// A desktop view of a page 4,000 px tall that began now and saw one screen.
pub fn view(path: &str, clicks: Vec<Click<'static>>) -> Beacon<'static> {
    Beacon {
        site: SITE.into(),
        url: format!("https://{SITE}{path}").into(),
        view: heatlog_store::random_hex(8).into(),
        received: now(),
        started: now(),
        viewport: Size { width: 1440, height: 800 },
        page: Size { width: 1440, height: 4000 },
        depth: 800,
        previous_depth: Some(0),
        clicks,
        ..Beacon::default()
    }
}

/// A view's first click on an element, at its centre, which the page answered at once.
pub fn click(element: &str, x: i32, y: i32) -> Click<'static> {
    let spot = Spot { x, y, element: element.to_owned().into(), at: Spot::CENTRE, fixed: false };
    Click { spot, first: true, reaction: Reaction::AfterMillis(10), ..Click::default() }
}

/// One field of each row.
pub fn column(rows: &Value, field: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}
