use std::collections::HashSet;
use std::convert::Infallible;

use heatlog_model::Band;

use super::*;

fn beacons<'s>(workload: &Workload, site: &'s Site) -> Vec<Beacon<'s>> {
    let mut beacons = Vec::new();
    let Ok(()) = workload.generate(site, |beacon| {
        beacons.push(beacon);
        Ok::<_, Infallible>(())
    });
    beacons
}

#[test]
fn a_day_of_the_reference_has_the_stated_proportions() {
    let workload = Workload { shape: Shape::Reference, scale: 1.0, seed: 1, days: 1 };
    let site = workload.site();
    let day = beacons(&workload, &site);
    let clicks: Vec<_> = day.iter().flat_map(|beacon| &beacon.clicks).collect();
    assert_eq!((day.len(), clicks.len()), (17_400_000 / 120, 33_900_000 / 120));

    let assert_near =
        |found: usize, wanted: f64| assert!((found as f64 / wanted - 1.0).abs() < 0.04, "{found} {wanted}");
    let on_hottest = day.iter().filter(|beacon| beacon.url == site.url(0));
    assert_near(on_hottest.map(|beacon| beacon.clicks.len()).sum(), 2.8e6 / 120.0);
    assert_near(day.iter().map(|beacon| &beacon.url).collect::<HashSet<_>>().len(), 3.7e6 / 120.0);
    assert_near(clicks.iter().filter(|click| !click.spot.element.is_empty()).count(), 0.85 * clicks.len() as f64);
    let on_phones = day.iter().filter(|beacon| Band::of_width(beacon.viewport.width) == Band::Phone);
    assert_near(on_phones.count(), 0.5 * day.len() as f64);
}

#[test]
fn the_seed_alone_decides_and_fewer_days_are_a_prefix() {
    let workload = Workload { shape: Shape::Tiny, scale: 0.1, seed: 7, days: DAYS };
    let site = workload.site();
    let whole = beacons(&workload, &site);
    assert_eq!(beacons(&Workload { days: 30, ..workload }, &site), whole[..300]);
    assert_ne!(beacons(&Workload { seed: 8, ..workload }, &site), whole);
}

#[test]
fn pages_seen_once_are_all_different() {
    let workload = Workload { shape: Shape::SeenOnce, scale: 0.005, seed: 1, days: DAYS };
    let site = workload.site();
    assert_eq!(beacons(&workload, &site).iter().map(|beacon| &beacon.url).collect::<HashSet<_>>().len(), 5000);
}

#[test]
fn facts_tell_a_moved_click_apart() {
    let with = |cells: [(u64, u64); 2]| {
        let mut facts = PageFacts::default();
        cells.into_iter().for_each(|(column, row)| facts.add_cell(Cell { column, row, fixed: false }, 1));
        facts
    };
    assert_eq!(with([(1, 2), (3, 4)]), with([(3, 4), (1, 2)]));
    assert_ne!(with([(1, 2), (3, 4)]), with([(1, 4), (3, 2)]));
}
