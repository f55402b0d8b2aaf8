//! Builds beacons, folds them and draws the result as text.

use std::collections::BTreeMap;

use heatlog_model::index::{Edge, ElementCell, Filter, Index, Kind, Layer, Layers, Measure, PageCell};
use heatlog_model::*;

/// 2026-11-03T14:00:00Z.
pub const NOON: Timestamp = Timestamp(1_793_714_400_000);

pub fn plan(rules: Rules) -> Plan {
    let zone = Zone::named(&rules.timezone).unwrap();
    Plan([(SiteKey::new("shop.example"), Some(SitePlan { rules, zone, sealed: None }))].into_iter().collect())
}

pub fn view(id: impl ToString, mut clicks: Vec<Click<'static>>) -> Beacon<'static> {
    for place in 0..clicks.len() {
        let (earlier, rest) = clicks.split_at_mut(place);
        rest[0].follow(earlier);
    }
    Beacon {
        site: "shop.example".into(),
        url: "https://shop.example/pricing".into(),
        view: id.to_string().into(),
        received: NOON,
        started: NOON,
        viewport: Size { width: 1440, height: 900 },
        page: Size { width: 1440, height: 4200 },
        previous_depth: Some(0),
        clicks,
        ..Beacon::default()
    }
}

pub fn click(t: u32, x: i32, y: i32, element: &str) -> Click<'static> {
    Click {
        t,
        spot: Spot { x, y, element: element.to_owned().into(), at: Spot::CENTRE, fixed: false },
        ..Click::default()
    }
}

/// Every page-month's index, by `MONTH PAGE`. The whole site's page is the empty one.
pub fn fold_with(rules: Rules, beacons: impl IntoIterator<Item = Beacon<'static>>) -> BTreeMap<String, Index> {
    let (plan, mut fold) = (plan(rules), Fold::default());
    for (offset, beacon) in (0..).zip(beacons) {
        fold.apply(plan.of(&beacon), Offset(offset), &beacon);
    }
    indexes(&fold.take_deltas())
}

pub fn indexes(deltas: &Deltas) -> BTreeMap<String, Index> {
    let mut indexer = Indexer::new(Layers::ALL);
    let named = |(key, id): (&PageMonth, _)| {
        let indexes = deltas.indexes(id, &mut indexer).into_iter();
        (format!("{} {}", key.month, key.page), indexes.map(std::sync::Arc::unwrap_or_clone).sum())
    };
    deltas.page_months().into_iter().map(named).collect()
}

/// The index of `/pricing` under the default rules.
pub fn fold(beacons: impl IntoIterator<Item = Beacon<'static>>) -> Index {
    fold_with(Rules::default(), beacons).remove("2026-11 /pricing").unwrap()
}

pub fn counters(index: &Index, layer: Layer) -> BTreeMap<u64, u64> {
    let mut sums = BTreeMap::new();
    index.scan(layer, &Filter::default(), DaySet::ALL, |counter| {
        *sums.entry(counter.slot).or_default() += counter.count
    });
    sums
}

pub fn sum(index: &Index, layer: Layer) -> u64 {
    counters(index, layer).values().sum()
}

pub fn totals(index: &Index) -> String {
    let named = counters(index, Layer::Totals)
        .into_iter()
        .map(|(slot, count)| format!("{:?}={count}", Measure::from_slot(slot).unwrap()));
    named.collect::<Vec<_>>().join(" ")
}

/// The top left corner of a page grid, a character for each cell.
pub fn picture(index: &Index, kind: Kind) -> String {
    let mut rows = [[0; 12]; 4];
    for (slot, count) in counters(index, Layer::Page(kind)) {
        let cell = PageCell::from_slot(slot);
        rows[cell.row as usize][cell.column as usize] += count;
    }
    let symbol = |&count: &u64| if count == 0 { '.' } else { char::from_digit(count as u32, 36).unwrap() };
    rows.map(|row| row.iter().map(symbol).collect::<String>()).join("\n")
}

pub fn clicks_by_element(index: &Index) -> BTreeMap<String, u64> {
    let (names, mut sums) = (index.elements(), BTreeMap::new());
    for (slot, count) in counters(index, Layer::Element(Kind::Click)) {
        *sums.entry(names.get(ElementCell::from_slot(slot).element).to_owned()).or_default() += count;
    }
    sums
}

/// The views that saw a pixel row.
pub fn reach(index: &Index, pixel: u32) -> i64 {
    let edges = counters(index, Layer::Depth).into_iter().map(|(slot, count)| (Edge::from_slot(slot), count as i64));
    edges.filter(|(edge, _)| edge.row > pixel / 8).map(|(edge, count)| if edge.closes { -count } else { count }).sum()
}

/// Beacons that use every field. A plain generator keeps them the same under any version of any library.
pub fn varied(seed: u64, count: usize) -> Vec<Beacon<'static>> {
    let mut state = seed;
    let mut below = move |bound: u32| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as u32 % bound
    };
    let mut beacon = |_| {
        let mut t = 0;
        let clicks = (0..below(6)).map(|_| {
            t += below(900);
            let element =
                ["", "#plans>a.buy", "#plans>a.buy:2", "nav>a", "[Größe]", "#banner>button"][below(6) as usize];
            let mut click =
                click(t, 300 + below(50) as i32, [40, 1200][below(4).min(1) as usize] + below(30) as i32, element);
            (click.spot.at, click.spot.fixed) = ([below(1001) as u16, below(1001) as u16], below(8) == 0);
            click.reaction =
                [Reaction::Unknown, Reaction::Never, Reaction::AfterMillis(below(1500))][below(3) as usize];
            (click.text, click.error_after, click.late) =
                (below(12) == 0, (below(9) == 0).then(|| below(1500)), below(15) == 0);
            click
        });
        let clicks: Vec<_> = clicks.collect();
        let mut beacon = view(below(count as u32), clicks);
        beacon.clicks.iter_mut().for_each(|click| click.again += below(11));
        let path =
            ["/pricing", "/pricing/", "/", "/p.php?id=2", "/app#/settings", "/product/7", "/admin"][below(7) as usize];
        beacon.url = format!("https://shop.example{path}").into();
        beacon.name = ["", "", "", "Step 2"][below(4) as usize].into();
        (beacon.seq, beacon.depth, beacon.previous_depth) =
            (below(2), below(5000), (below(3) > 0).then(|| below(2000)));
        beacon.started = Timestamp(NOON.0 - i64::from(below(240)) * 3_600_000);
        beacon.viewport.width = [360, 390, 768, 1280, 2560][below(5) as usize];
        (beacon.variant, beacon.source) = (["", "a", "b"][below(3) as usize].into(), Source::ALL[below(8) as usize]);
        beacon.rests = (0..below(3)).map(|_| click(0, below(1400) as i32, below(4000) as i32, "main>p").spot).collect();
        beacon.attention = (0..below(3))
            .map(|_| below(3000))
            .map(|top| Attention { top, bottom: top + 900, millis: top % 700 })
            .collect();
        beacon
    };
    (0..count).map(&mut beacon).collect()
}
