//! The site and the beacon that seeds are made of, and the steps that follow each decoder in heatlog.

use std::sync::LazyLock;

use heatlog_journal::{decode_record, encode_record};
use heatlog_model::index::{Index, Layers};
use heatlog_model::{
    Beacon, Fold, Indexer, Intake, Offset, Plan, Rules, Scrubber, SiteKey, SitePlan, Timestamp, Zone, wire,
};
use tokio::runtime::{Builder, Runtime};

pub const SITE: &str = "shop.example";
/// 2026-11-04T14:00:00Z.
pub const NOW: Timestamp = Timestamp(1_793_800_800_000);
pub const BEACON: &str = r##"{"site":"shop.example","url":"https://shop.example/p/caf%C3%A9/a@b.example?id=1&x=2#/r",
"name":"step 2","view":"9f3c","seq":0,"age":5200,"viewport":[1440,900],"page":[1440,4200],"depth":2100,"prev":0,
"variant":"B","source":"paid","rests":[{"x":5,"y":6,"el":"main>p:2","at":[0,1]}],"attention":[[0,900,1500]],
"clicks":[{"t":3100,"x":702,"y":1260,"el":"#plans>a.buy","at":[0.42,0.55],"first":1,"again":0,"react":-1,"error":40},
{"t":3200,"x":703,"y":1261,"fixed":1,"by":1,"text":0,"late":0},{"t":3300,"x":704,"y":1262}]}"##;

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Builder::new_current_thread().enable_all().build().unwrap());

static PLAN: LazyLock<Plan> = LazyLock::new(|| {
    let site = SitePlan { rules: Rules::default(), zone: Zone::named("America/Sao_Paulo").unwrap(), sealed: None };
    Plan([(SiteKey::new(SITE), Some(site))].into_iter().collect())
});

pub fn beacon() -> Beacon<'static> {
    let sent: wire::Beacon<'_> = serde_json::from_str(BEACON).unwrap();
    sent.checked(&SiteKey::new(SITE), &Scrubber::new(SITE, &Intake::default()).unwrap(), NOW).unwrap().to_static()
}

/// Takes a beacon through a record, the fold and a blob, none of which may change it, and returns its indexes.
pub fn carry_through(beacon: &Beacon<'_>) -> Vec<Index> {
    assert_eq!(&decode_record(&encode_record(beacon)).unwrap(), beacon);
    let mut fold = Fold::default();
    fold.apply(PLAN.of(beacon), Offset(0), beacon);
    let deltas = fold.take_deltas();
    let mut indexer = Indexer::new(Layers::ALL);
    let of_pages = deltas.page_months().into_iter().flat_map(|(_, id)| deltas.indexes(id, &mut indexer));
    let indexes: Vec<Index> = of_pages.map(std::sync::Arc::unwrap_or_clone).collect();
    indexes.iter().for_each(|index| assert_eq!(&Index::decode(&index.encode()).unwrap(), index));
    indexes
}
