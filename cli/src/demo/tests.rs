use heatlog_model::{Beacon, Timestamp};

use super::habits::{HABITS, TESTED_BUTTON};
use super::layout::Layout;
use super::{DAY_MILLIS, history};

const NOW: Timestamp = Timestamp(1_800_000_000_000);

fn each_beacon(look: impl FnMut(&Beacon)) {
    history("http://127.0.0.1:8080", NOW, look);
}

#[test]
fn every_habit_is_of_an_element_that_the_shop_has() {
    let layouts = Layout::all();
    let keys: Vec<&str> = layouts.iter().flat_map(|layout| &layout.targets).map(|target| target.key.as_str()).collect();
    for (start, ..) in HABITS {
        assert!(keys.iter().any(|key| key.starts_with(start)), "no element is called {start}");
    }
    for key in keys.iter().filter(|key| key.starts_with('[')) {
        assert!(HABITS.iter().any(|(start, ..)| !start.is_empty() && key.starts_with(start)), "{key} has no habit");
    }
}

#[test]
fn the_history_is_in_order_in_the_past_and_on_the_page() {
    let (mut views, mut latest) = (0, Timestamp(NOW.0 - 45 * DAY_MILLIS));
    each_beacon(|beacon| {
        assert!(latest.0 <= beacon.started.0 && beacon.received.0 <= NOW.0);
        assert!(beacon.depth <= beacon.page.height);
        for click in &beacon.clicks {
            assert!((0..=beacon.page.width as i32).contains(&click.spot.x));
            assert!((0..=beacon.page.height as i32).contains(&click.spot.y));
        }
        (views, latest) = (views + 1, beacon.started);
    });
    assert!((19_000..22_000).contains(&views), "{views} views");
}

#[test]
fn variant_b_wins_on_its_button() {
    let (mut views, mut clicks) = ([0.0; 2], [0.0; 2]);
    each_beacon(|beacon| {
        let Some(side) = ["A", "B"].iter().position(|&variant| variant == beacon.variant) else { return };
        views[side] += 1.0;
        clicks[side] += f64::from(beacon.clicks.iter().any(|click| click.spot.element == TESTED_BUTTON));
    });
    assert!(clicks[1] / views[1] > 1.3 * clicks[0] / views[0], "{clicks:?} of {views:?}");
}
