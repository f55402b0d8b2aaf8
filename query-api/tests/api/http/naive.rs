//! For random visits, flush points, splits and queries, every answer equals a plain count of the visits.
//!
//! A visit knows what it means: its page, its day, and which of its clicks are rage or dead. The count reads those
//! fields and calls nothing of the model, which sees only the beacons.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use heatlog_model::{Attention, Beacon, Click, Reaction, Rules, Size, Source, Spot, Timestamp};
use jiff::civil::Date;
use serde_json::{Value, json};

use super::rig::{Rig, SITE};

const ZONES: [&str; 5] = ["UTC", "America/New_York", "Europe/Paris", "Australia/Lord_Howe", "Pacific/Kiritimati"];
/// A year's end, a leap day, and the days on which those zones change their clocks.
const DAYS: [&str; 8] =
    ["2027-12-31", "2028-01-31", "2028-02-29", "2028-03-12", "2028-03-26", "2028-04-01", "2028-10-29", "2028-11-05"];
/// Each page's key, and ways to spell it.
const PAGES: [(&str, [&str; 2]); 4] = [
    ("/", ["/", "/index.html"]),
    ("/p/a", ["/p/a", "/p/a/"]),
    ("/p/b", ["/p/b", "/p/%62"]),
    ("/q.php?id=2", ["/q.php?id=2", "/q.php?id=2#top"]),
];
const ELEMENTS: [&str; 5] = ["", "#buy", "#menu>a:2", "[Sign up]", "main>p"];
const BANDS: [(&str, u32, [u32; 2]); 3] =
    [("phone", 390, [320, 639]), ("tablet", 820, [640, 1023]), ("desktop", 1440, [1024, 2560])];
const VARIANTS: [&str; 3] = ["", "A", "B"];
const SOURCES: [(&str, Source); 2] = [("direct", Source::Direct), ("search", Source::Search)];

struct Visit {
    page: &'static str,
    day: Date,
    band: usize,
    variant: &'static str,
    source: &'static str,
    width: u32,
    depth: u32,
    presses: Vec<Press>,
    looks: Vec<Attention>,
}

#[derive(Clone, Copy)]
struct Press {
    element: &'static str,
    x: u32,
    y: u32,
    at: [u16; 2],
    fixed: bool,
    rage: bool,
    dead: bool,
    error: bool,
}

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

fn near_an_edge(random: &mut Rng) -> Date {
    pick(random, &DAYS).parse::<Date>().unwrap() + jiff::Span::new().days(random.i64(-1..=1))
}

fn visit(random: &mut Rng, zone: &str, beacons: &mut Vec<Beacon<'static>>) -> Visit {
    let midnight = near_an_edge(random).in_tz(zone).unwrap().timestamp().as_millisecond();
    let started = midnight + [-1, 0, random.i64(0..86_400_000)][random.usize(..3)];
    let ((page, spellings), band, (source, source_class)) =
        (pick(random, &PAGES), random.usize(..3), pick(random, &SOURCES));
    let mut visit = Visit {
        page,
        day: jiff::Timestamp::from_millisecond(started).unwrap().in_tz(zone).unwrap().date(),
        band,
        variant: pick(random, &VARIANTS),
        source,
        width: pick(random, &BANDS[band].2),
        depth: 0,
        presses: Vec::new(),
        looks: Vec::new(),
    };
    let first = Beacon {
        site: SITE.into(),
        url: format!("https://{}{SITE}{}", pick(random, &["", "www."]), pick(random, &spellings)).into(),
        view: random.u64(..).to_string().into(),
        started: Timestamp(started),
        viewport: Size { width: visit.width, height: 700 },
        page: Size { width: visit.width, height: 3000 },
        variant: visit.variant.into(),
        source: source_class,
        ..Beacon::default()
    };
    let repeats_its_depth = random.bool();
    for seq in 0..random.u32(1..4) {
        let previous_depth = repeats_its_depth.then_some(visit.depth);
        visit.depth = visit.depth.max(random.u32(1..3000));
        let top = random.u32(..60) * 32;
        let look = Attention { top, bottom: top + random.u32(1..20) * 32, millis: random.u32(1..9000) };
        visit.looks.push(look);
        let clicks = (0..random.u32(..4)).flat_map(|number| visit.press(random, number * 5000)).collect();
        beacons.push(Beacon {
            seq,
            depth: visit.depth,
            previous_depth,
            clicks,
            attention: vec![look],
            ..first.clone()
        });
        if random.u32(..8) == 0 {
            beacons.push(beacons[random.usize(..beacons.len())].clone());
        }
    }
    visit
}

impl Visit {
    /// One click, or three quick ones that the page ignores.
    fn press(&mut self, random: &mut Rng, t: u32) -> Vec<Click<'static>> {
        let rage = random.u32(..6) == 0;
        let press = Press {
            element: pick(random, &ELEMENTS),
            x: random.u32(..self.width),
            y: if random.bool() { random.u32(..20) } else { random.u32(..3000) },
            at: [random.u16(..1000), random.u16(..1000)],
            fixed: random.u32(..5) == 0,
            rage,
            dead: rage || random.u32(..4) == 0,
            error: random.u32(..7) == 0,
        };
        let Press { element, x, y, at, fixed, .. } = press;
        let click = |again: u32| {
            let first = self.presses.iter().all(|earlier| earlier.element != element);
            self.presses.push(press);
            Click {
                t: t + again * 200,
                spot: Spot { x: x as i32, y: y as i32, element: element.into(), at, fixed },
                first,
                again,
                reaction: if press.dead { Reaction::Never } else { Reaction::AfterMillis(20) },
                error_after: press.error.then_some(50),
                ..Click::default()
            }
        };
        (0..if rage { 3 } else { 1 }).map(click).collect()
    }
}

fn totals(visits: &[&Visit]) -> Value {
    let count = |is_counted: fn(&&Press) -> bool| visits.iter().flat_map(|it| &it.presses).filter(is_counted).count();
    json!([visits.len(), count(|_| true), count(|it| it.rage), count(|it| it.dead), count(|it| it.error)])
}

fn found_totals(row: &Value) -> Value {
    ["views", "clicks", "rage", "dead", "errors"].map(|field| row[field].clone()).into()
}

/// `[x, y, count]` in reading order.
fn cells(points: impl Iterator<Item = (u32, u32)>) -> Value {
    let mut counts = BTreeMap::new();
    points.for_each(|(x, y)| *counts.entry((y, x)).or_insert(0) += 1);
    counts.into_iter().map(|((y, x), count)| json!([x, y, count])).collect()
}

fn those<'a>(visits: &[&'a Visit], is_taken: impl Fn(&Visit) -> bool) -> Vec<&'a Visit> {
    visits.iter().copied().filter(|visit| is_taken(visit)).collect()
}

/// Each row must hold the totals of the visits that have its label, and the rows must hold all of them.
fn check_rows(rows: &Value, field: &str, visits: &[&Visit], label: impl Fn(&Visit) -> String, query: &str) {
    let rows = rows.as_array().unwrap();
    for row in rows.iter().filter(|row| row["views"] != 0 || row["clicks"] != 0) {
        assert_eq!(found_totals(row), totals(&those(visits, |visit| row[field] == label(visit))), "{query}: {row}");
    }
    assert_eq!(rows.iter().map(|row| row["views"].as_u64().unwrap()).sum::<u64>(), visits.len() as u64, "{query}");
}

async fn check_totals(rig: &Rig, query: &str, visits: &[&Visit]) {
    let summary = rig.admin.ask(&format!("summary?{query}")).await.ok();
    assert_eq!(found_totals(&summary), totals(visits), "{query}");
    check_rows(&summary["by_day"], "day", visits, |visit| visit.day.to_string(), query);
    check_rows(&summary["by_band"], "band", visits, |visit| BANDS[visit.band].0.to_owned(), query);
    check_rows(&summary["by_variant"], "variant", visits, |visit| visit.variant.to_owned(), query);
    check_rows(&summary["by_source"], "source", visits, |visit| visit.source.to_owned(), query);

    let list = rig.admin.ask(&format!("pages?{query}&sort=clicks")).await.ok();
    check_rows(&list["pages"], "page", visits, |visit| visit.page.to_owned(), query);
    assert_eq!(list["total"], visits.iter().map(|visit| visit.page).collect::<BTreeSet<_>>().len(), "{query}");
    assert!(list["pages"].as_array().unwrap().iter().rev().is_sorted_by_key(|row| row["clicks"].as_u64()), "{query}");
}

async fn check_points(rig: &Rig, query: &str, visits: &[&Visit], kind: &str) {
    let is_of_kind = |press: &Press| match kind {
        "rage" => press.rage,
        "dead" => press.dead,
        "error" => press.error,
        _ => true,
    };
    let presses = || visits.iter().flat_map(|visit| visit.presses.iter().map(move |press| (*visit, press)));
    let drawn = || presses().filter(|(_, press)| is_of_kind(press));
    for part in ["all", "loose"] {
        let map = rig.admin.ask(&format!("clicks?{query}&kind={kind}&part={part}")).await.ok();
        for (field, fixed) in [("cells", false), ("fixed", true)] {
            let taken = drawn().filter(|(_, it)| it.fixed == fixed && (part == "all" || it.element.is_empty()));
            let centre = |pixels: u32| pixels / 8 * 8 + 4;
            let points = taken.map(|(visit, it)| (centre(it.x * BANDS[visit.band].1 / visit.width), centre(it.y)));
            assert_eq!(map[field], cells(points), "{query} {kind} {part} {field}");
        }
    }
    let table = rig.admin.ask(&format!("elements?{query}&grid={kind}")).await.ok();
    let keys: BTreeSet<_> = presses().map(|(_, press)| press.element).filter(|key| !key.is_empty()).collect();
    assert_eq!(table["elements"].as_array().unwrap().len(), keys.len(), "{query}");
    assert_eq!(table["loose"], presses().filter(|(_, press)| press.element.is_empty()).count(), "{query}");
    for row in table["elements"].as_array().unwrap() {
        let is_on_it = |press: &Press| row["key"] == press.element;
        let on_it: Vec<_> = presses().map(|(_, press)| press).filter(|press| is_on_it(press)).collect();
        let clicked = those(visits, |visit| visit.presses.iter().any(is_on_it)).len();
        let row_sum: u32 = on_it.iter().filter(|it| !it.fixed).map(|it| (it.y / 8).max(1)).sum();
        let row_number = (row_sum / on_it.len() as u32).max(row_sum.min(1));
        assert_eq!(row["fixed"], on_it.iter().all(|it| it.fixed), "{query}");
        let seen = those(visits, |visit| visit.depth > row_number * 8).len().max(clicked);
        let inside =
            on_it.iter().filter(|it| is_of_kind(it)).map(|it| it.at.map(|at| u32::from(at) * 32 / 1000).into());
        let found = ["clicks", "views_clicked", "views_seen", "cells"].map(|field| row[field].clone());
        assert_eq!(Value::from(found), json!([on_it.len(), clicked, seen, cells(inside)]), "{query} {kind}");
    }
}

async fn check_heights(rig: &Rig, query: &str, visits: &[&Visit]) {
    let pairs = |list: &Value| serde_json::from_value::<BTreeSet<(u32, usize)>>(list.clone()).unwrap();
    let reach = pairs(&rig.admin.ask(&format!("scroll?{query}")).await.ok()["reach"]);
    let attention = pairs(&rig.admin.ask(&format!("attention?{query}")).await.ok()["attention"]);
    for y in (0..3100).step_by(8) {
        let found = reach.iter().rfind(|&&(from, _)| from <= y).unwrap().1;
        assert_eq!(found, visits.iter().filter(|visit| visit.depth > y).count(), "{query}: reach at {y}");
    }
    for y in (0..3100).step_by(32) {
        let looks = visits.iter().flat_map(|visit| &visit.looks).filter(|look| (look.top..look.bottom).contains(&y));
        let found = attention.iter().find(|&&(at, _)| at == y).map_or(0, |&(_, millis)| millis);
        assert_eq!(found, looks.map(|look| look.millis as usize).sum::<usize>(), "{query}: attention at {y}");
    }
}

/// Asks one random question in every form, and gives the number of visits that its maps held.
async fn check(rig: &Rig, random: &mut Rng, visits: &[Visit]) -> usize {
    let (one, another) = (near_an_edge(random), near_an_edge(random));
    let (from, to) = (one.min(another), one.max(another));
    let mut query = format!("from={from}&to={to}");
    let mut visits = those(&visits.iter().collect::<Vec<_>>(), |visit| (from..=to).contains(&visit.day));
    if random.u32(..4) == 0 {
        let variant = pick(random, &VARIANTS);
        query += &format!("&variant={variant}");
        visits.retain(|visit| visit.variant == variant);
    }
    if random.u32(..4) == 0 {
        let (source, _) = pick(random, &SOURCES);
        query += &format!("&source={source}");
        visits.retain(|visit| visit.source == source);
    }
    check_totals(rig, &query, &visits).await;

    let (page, spellings) = pick(random, &PAGES);
    let spelled = format!("https://{SITE}{}", pick(random, &spellings).replace('%', "%25").replace('#', "%23"));
    let (url, prefix) = pick(random, &[(&*spelled, None), (page, None), ("/p/*", Some("/p/")), ("*", Some(""))]);
    visits.retain(|visit| prefix.map_or(visit.page == page, |prefix| visit.page.starts_with(prefix)));
    query += &format!("&url={url}");
    check_totals(rig, &query, &visits).await;

    let band = random.usize(..3);
    visits.retain(|visit| visit.band == band);
    query += &format!("&width={}", pick(random, &BANDS[band].2));
    check_points(rig, &query, &visits, pick(random, &["click", "click", "rage", "dead", "error"])).await;
    check_heights(rig, &query, &visits).await;
    visits.len()
}

#[tokio::test]
async fn answers_equal_a_naive_count_whenever_flushes_fall() {
    let mut visits_on_maps = 0;
    for seed in 0..30 {
        println!("seed {seed}");
        let (mut random, zone) = (Rng::with_seed(seed), ZONES[seed as usize % ZONES.len()]);
        let rig = Rig::with_rules(Rules { timezone: zone.to_owned(), ..Rules::default() }).await;
        let (mut visits, mut beacons, mut folded) = (Vec::new(), Vec::new(), 0);
        for _ in 0..8 {
            visits.extend((0..random.usize(..80)).map(|_| visit(&mut random, zone, &mut beacons)).collect::<Vec<_>>());
            // A flush may fall between the beacons of one visit.
            while folded < beacons.len() {
                let until = random.usize(folded + 1..=beacons.len() * 2).min(beacons.len());
                rig.fold(&beacons[folded..until]).await;
                folded = until;
                if random.bool() {
                    rig.flush(pick(&mut random, &[0, 600, usize::MAX])).await;
                }
            }
            visits_on_maps += check(&rig, &mut random, &visits).await;
        }
    }
    assert!(visits_on_maps > 1000, "the maps held only {visits_on_maps} visits");
}
