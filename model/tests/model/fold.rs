//! A few beacons in, a small grid or a line of totals out.

use heatlog_model::index::{Filter, Kind, Layer};
use heatlog_model::*;
use insta::assert_snapshot;

use crate::support::*;

fn presses(count: u32, reaction: Reaction) -> Vec<Click<'static>> {
    (0..count).map(|number| Click { reaction, ..click(number * 200, 20, 10, "button") }).collect()
}

#[test]
fn clicks_land_in_cells_scaled_to_the_band() {
    let wide = Beacon {
        viewport: Size { width: 2880, height: 900 },
        ..view(2, vec![click(0, 32, 9, "a"), click(5000, 180, 31, "")])
    };
    let index = fold([view(1, vec![click(0, 16, 8, "a"), click(5000, -40, 0, "b")]), wide]);
    assert_snapshot!(picture(&index, Kind::Click), @r"
    1...........
    ..2.........
    ............
    ...........1
    ");
    assert_eq!(totals(&index), "Views=2 Clicks=4");
    assert_eq!(clicks_by_element(&index), [("a".into(), 2), ("b".into(), 1)].into());
}

#[test]
fn unanswered_presses_are_rage_and_a_stepper_is_not() {
    let index = fold([view(1, presses(3, Reaction::Never)), view(2, presses(5, Reaction::AfterMillis(16)))]);
    assert_eq!(totals(&index), "Views=2 Clicks=8 Rage=3 Dead=3");
    assert_snapshot!(picture(&index, Kind::Rage), @r"
    ............
    ..3.........
    ............
    ............
    ");
}

#[test]
fn a_triple_click_on_text_is_neither_rage_nor_dead() {
    let mut clicks = presses(3, Reaction::Never);
    clicks[1..].iter_mut().for_each(|click| click.text = true);
    assert_eq!(totals(&fold([view(1, clicks)])), "Views=1 Clicks=3");
}

#[test]
fn rules_decide_what_is_dead_or_an_error() {
    let slow =
        || view(1, vec![Click { reaction: Reaction::AfterMillis(700), error_after: Some(600), ..click(0, 0, 0, "a") }]);
    assert_eq!(totals(&fold([slow()])), "Views=1 Clicks=1 Errors=1");
    let strict = Rules { dead_millis: 500, error_millis: 500, ..Rules::default() };
    assert_eq!(totals(&fold_with(strict, [slow()])["2026-11 /pricing"]), "Views=1 Clicks=1 Dead=1");
}

#[test]
fn a_late_error_adds_no_click() {
    let late = Click { late: true, error_after: Some(800), ..click(0, 0, 0, "a") };
    let index = fold([view(1, vec![click(0, 0, 0, "a")]), Beacon { seq: 1, ..view(1, vec![late]) }]);
    assert_eq!(totals(&index), "Views=1 Clicks=1 Errors=1");
    assert_eq!((sum(&index, Layer::Page(Kind::Click)), sum(&index, Layer::Element(Kind::Error))), (1, 1));
}

#[test]
fn fifty_clicks_on_one_spot_are_all_counted_and_ten_are_drawn() {
    let index = fold([view(1, presses(50, Reaction::AfterMillis(16)))]);
    assert_eq!(totals(&index), "Views=1 Clicks=50 Repeated=40");
    assert_eq!(sum(&index, Layer::Page(Kind::Click)), 10);
}

#[test]
fn what_a_rule_removes_is_counted() {
    let rules = Rules {
        exclude_paths: vec![Pattern("/admin*".into())],
        exclude_elements: vec![Pattern("#menu".into())],
        ..Rules::default()
    };
    let clicks = || vec![click(0, 0, 0, "#menu>a:2"), click(5000, 0, 0, "#menus>a")];
    let folded = fold_with(
        rules,
        [view(1, clicks()), Beacon { url: "https://shop.example/admin/users".into(), ..view(2, clicks()) }],
    );
    assert_eq!(folded.keys().collect::<Vec<_>>(), ["2026-11 ", "2026-11 /pricing"]);
    assert_eq!(totals(&folded["2026-11 /pricing"]), "Views=1 Clicks=1 ExcludedClicks=1");
    assert_eq!(totals(&folded["2026-11 "]), "Views=1 Clicks=1 ExcludedViews=1 ExcludedClicks=3");
}

#[test]
fn a_view_reaches_its_greatest_depth_whether_or_not_it_repeats_the_one_before() {
    for repeats in [true, false] {
        let beacon =
            |seq, before, depth| Beacon { seq, depth, previous_depth: repeats.then_some(before), ..view(1, vec![]) };
        let index = fold([beacon(0, 0, 900), beacon(1, 900, 2400), beacon(2, 2400, 2400), beacon(3, 2400, 3000)]);
        assert_eq!([0, 899, 2399, 2999, 3000].map(|pixel| reach(&index, pixel)), [1, 1, 1, 1, 0]);
    }
}

#[test]
fn a_beacon_belongs_to_the_day_of_its_view_in_the_sites_zone() {
    // 23:30 UTC on 31 October is November in Paris.
    let late = Beacon { started: Timestamp(1_793_489_400_000), ..view(1, vec![]) };
    for (timezone, month, day) in [("UTC", "2026-10", 31), ("Europe/Paris", "2026-11", 1)] {
        let folded = fold_with(Rules { timezone: timezone.into(), ..Rules::default() }, [late.clone()]);
        let mut days = Vec::new();
        folded[&format!("{month} /pricing")]
            .scan(Layer::Totals, &Filter::default(), DaySet::ALL, |counter| days.push(counter.group.day));
        assert_eq!(days, [day]);
    }
}

#[test]
fn a_fold_that_recalls_the_window_drops_the_same_repeats() {
    let plan = plan(Rules::default());
    let mut random = fastrand::Rng::with_seed(7);
    let beacons: Vec<_> = (0..600)
        .map(|step| Beacon { received: Timestamp(NOON.0 + step * 9000), ..view(random.i64(step - 150..=step), vec![]) })
        .collect();
    let numbered = || (0..).map(Offset).zip(&beacons);
    let mut whole = Fold::default();
    let (outcomes, starts): (Vec<_>, Vec<_>) = numbered()
        .map(|(offset, beacon)| (whole.apply(plan.of(beacon), offset, beacon), whole.recall_from().unwrap()))
        .unzip();
    assert!(outcomes.contains(&Outcome::Repeat) && starts[599] > Offset(400));

    for cut in (1..600).step_by(13) {
        let mut recovered = Fold::default();
        for (offset, beacon) in numbered().take(cut).skip(starts[cut - 1].0 as usize) {
            recovered.recall(offset, beacon);
        }
        let again: Vec<_> =
            numbered().skip(cut).map(|(offset, beacon)| recovered.apply(plan.of(beacon), offset, beacon)).collect();
        assert_eq!(again, outcomes[cut..], "cut at {cut}");
    }
}

#[test]
fn every_dropped_beacon_has_a_reason() {
    let mut plan = plan(Rules { undone_imports: vec![ImportId(9)], ..Rules::default() });
    plan.0.insert(SiteKey::new("gone.example"), None);
    let beacons = [
        view(1, vec![]),
        view(1, vec![]),
        Beacon { site: "gone.example".into(), ..view(2, vec![]) },
        Beacon { site: "other.example".into(), ..view(3, vec![]) },
        Beacon { import: Some(ImportId(9)), ..view(4, vec![]) },
        Beacon { url: "mailto:x".into(), ..view(5, vec![]) },
        Beacon { started: Timestamp(i64::MAX), ..view(6, vec![]) },
    ];
    let mut fold = Fold::default();
    let outcomes: Vec<_> = (0..)
        .zip(&beacons)
        .map(|(offset, beacon)| fold.apply(plan.of(beacon), Offset(offset), beacon).name())
        .collect();
    assert_eq!(outcomes, ["counted", "repeat", "removed_site", "unknown_site", "undone_import", "bad_url", "bad_time"]);
}
