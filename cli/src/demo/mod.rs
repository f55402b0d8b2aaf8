//! The demo shop's history. It is generated, from a fixed seed, and falls on the shop's real elements.

mod habits;
mod layout;
#[cfg(test)]
mod tests;
mod visit;

use fastrand::Rng;
use heatlog_model::{Band, Beacon, Source, Timestamp};

use self::layout::Layout;

pub const SITE: &str = "demo";
const DAYS: i64 = 45;
const DAY_MILLIS: i64 = 86_400_000;
const AVERAGE_VIEWS_A_DAY: f64 = 450.0;

/// Each page's address under `/demo/`, its file and its share of the views.
const PAGES: [((&str, &str), u32); 9] = [
    (("", "index.html"), 52),
    (("basket.html", "basket.html"), 11),
    (("club.html", "club.html"), 10),
    (("plant.html?id=monstera", "plant.html"), 10),
    (("plant.html?id=snake", "plant.html"), 6),
    (("plant.html?id=fern", "plant.html"), 4),
    (("plant.html?id=pilea", "plant.html"), 3),
    (("plant.html?id=cactus", "plant.html"), 2),
    (("plant.html?id=fig", "plant.html"), 2),
];
const BANDS: [(Band, u32); 3] = [(Band::Phone, 38), (Band::Tablet, 8), (Band::Desktop, 54)];
const SOURCES: [(Source, u32); 7] = [
    (Source::Search, 30),
    (Source::Direct, 20),
    (Source::Internal, 18),
    (Source::Social, 14),
    (Source::Paid, 8),
    (Source::Email, 6),
    (Source::Referral, 4),
];

/// Emits about 20,000 views of the shop at `origin`, such as `http://127.0.0.1:8080`, oldest first and all before `now`.
pub fn history(origin: &str, now: Timestamp, mut emit: impl FnMut(&Beacon)) {
    let layouts = Layout::all();
    let mut random = Rng::with_seed(7);
    let mut started = now.0 - DAYS * DAY_MILLIS;
    for number in 0.. {
        started += (DAY_MILLIS as f64 / views_a_day(started, now) * (0.5 + random.f64())) as i64;
        if started + i64::from(visit::LONGEST_MILLIS) > now.0 {
            return;
        }
        let (address, file) = pick(&mut random, &PAGES);
        let width = pick(&mut random, &BANDS).reference_width();
        let layout = layouts.iter().find(|layout| layout.file == file && layout.viewport[0] == width);
        let variant = if address.is_empty() { pick(&mut random, &[("A", 1), ("B", 1)]) } else { "" };
        emit(&Beacon {
            site: SITE.into(),
            url: format!("{origin}/demo/{address}").into(),
            view: format!("generated-{number}").into(),
            started: Timestamp(started),
            received: Timestamp(started + i64::from(visit::LONGEST_MILLIS)),
            variant: variant.into(),
            source: pick(&mut random, &SOURCES),
            ..visit::generate(&mut random, layout.expect("every page is measured in every band"), variant)
        });
    }
}

/// The shop grows, and is busiest at weekends.
fn views_a_day(time: i64, now: Timestamp) -> f64 {
    let growth = 1.2 - 0.4 * (now.0 - time) as f64 / (DAYS * DAY_MILLIS) as f64;
    // Day 0 of the epoch was a Thursday.
    let is_weekend = matches!(time / DAY_MILLIS % 7, 2 | 3);
    AVERAGE_VIEWS_A_DAY * growth * if is_weekend { 1.25 } else { 0.9 }
}

fn pick<T: Copy>(random: &mut Rng, weighted: &[(T, u32)]) -> T {
    let mut remaining = random.u32(..weighted.iter().map(|&(_, weight)| weight).sum::<u32>());
    for &(choice, weight) in weighted {
        if remaining < weight {
            return choice;
        }
        remaining -= weight;
    }
    unreachable!("the draw is below the sum of the weights")
}
