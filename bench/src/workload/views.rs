//! One visitor's view of one page, with the fields that the tracker fills in.

use fastrand::Rng;
use heatlog_model::{Attention, Band, Beacon, Click, Input, Reaction, Size, Source, Spot, Timestamp};

use super::site::{SITE, Site};

/// Twenty equally likely viewports: ten phones, two tablets and eight desktops.
#[rustfmt::skip]
const VIEWPORTS: [(u32, u32); 20] = [
    (360, 680), (360, 720), (375, 635), (384, 730), (390, 664), (390, 750), (393, 660), (412, 785), (414, 715), (430, 740),
    (768, 950), (820, 1100),
    (1280, 630), (1366, 650), (1440, 790), (1536, 730), (1920, 945), (1920, 945), (1920, 1000), (2560, 1300),
];
const SOURCES: [(Source, u32); 7] = [
    (Source::Internal, 45),
    (Source::Search, 25),
    (Source::Direct, 15),
    (Source::Social, 6),
    (Source::Referral, 4),
    (Source::Paid, 3),
    (Source::Email, 2),
];
const SHARE_ON_ELEMENTS: f64 = 0.85;
const MAX_CLICKS: u64 = 200;
const PARTS: u32 = 3;

/// Geometric, with the mean that uses up the day's clicks on its views.
pub fn click_count(random: &mut Rng, clicks_left: u64, views_left: u64) -> u64 {
    let limit = clicks_left.min(MAX_CLICKS);
    if views_left == 1 {
        return limit;
    }
    let one_more = clicks_left as f64 / (clicks_left + views_left) as f64;
    (0..limit).take_while(|_| random.f64() < one_more).count() as u64
}

/// The whole view in one beacon.
pub fn view<'s>(random: &mut Rng, site: &'s Site, page: usize, started: Timestamp, click_count: u64) -> Beacon<'s> {
    let (width, height) = VIEWPORTS[random.usize(..VIEWPORTS.len())];
    let band = Band::of_width(width);
    let page_size = Size { width, height: site.page_height(page, band) };
    let mut depth = height + (random.f64().powi(2) * f64::from(page_size.height - height)) as u32;
    let mut clicks: Vec<Click<'s>> = Vec::with_capacity(click_count as usize);
    let mut age = random.u32(500..3000);
    for _ in 0..click_count {
        let spot = spot(random, site, page, page_size);
        depth = depth.max((spot.y as u32 + random.u32(1..height)).min(page_size.height));
        let is_unanswered = random.f64() < if spot.element.is_empty() { 0.3 } else { 0.02 };
        let mut click = Click {
            t: age,
            spot,
            input: if band == Band::Desktop { Input::Mouse } else { Input::Touch },
            reaction: if is_unanswered { Reaction::Never } else { Reaction::AfterMillis(random.u32(2..150)) },
            error_after: (random.f64() < 0.002).then(|| random.u32(1..500)),
            ..Click::default()
        };
        click.follow(&clicks);
        clicks.push(click);
        age += random.u32(300..6000);
    }
    Beacon {
        site: SITE.into(),
        url: site.url(page).into(),
        view: view_id(random).into(),
        received: Timestamp(started.0 + i64::from(age)),
        started,
        viewport: Size { width, height },
        page: page_size,
        depth,
        previous_depth: Some(0),
        source: source(random),
        clicks,
        ..Beacon::default()
    }
}

/// As the tracker makes one: 11 random digits of base 36.
fn view_id(random: &mut Rng) -> String {
    let digits = std::iter::successors(Some(random.u64(..) >> 7), |rest| Some(rest / 36)).take(11);
    digits.filter_map(|rest| char::from_digit((rest % 36) as u32, 36)).collect()
}

/// The same view as a visitor who stays a while sends it: deeper with each beacon, with attention and rests.
pub fn in_parts<'s>(random: &mut Rng, site: &'s Site, page: usize, mut whole: Beacon<'s>) -> Vec<Beacon<'s>> {
    let mut clicks = std::mem::take(&mut whole.clicks);
    let screen = whole.viewport.height;
    let depth_at = |seq: u32| screen + (whole.depth - screen) * seq / (PARTS - 1);
    let rests = if Band::of_width(whole.viewport.width) == Band::Desktop { 2 } else { 0 };
    let part = |seq: u32| Beacon {
        seq,
        depth: depth_at(seq),
        previous_depth: Some(seq.checked_sub(1).map_or(0, depth_at)),
        clicks: clicks.drain(..clicks.len() / (PARTS - seq) as usize).collect(),
        rests: (0..rests).map(|_| spot(random, site, page, whole.page)).collect(),
        attention: (0..=seq)
            .map(|_| {
                let top = random.u32(..=depth_at(seq) - screen);
                Attention { top, bottom: top + screen, millis: random.u32(500..6000) }
            })
            .collect(),
        ..whole.clone()
    };
    (0..PARTS).map(part).collect()
}

fn spot<'s>(random: &mut Rng, site: &'s Site, page: usize, size: Size) -> Spot<'s> {
    if random.f64() >= SHARE_ON_ELEMENTS {
        let (x, y) = (random.u32(..size.width) as i32, random.u32(..size.height) as i32);
        return Spot { x, y, at: Spot::CENTRE, ..Spot::default() };
    }
    let element = site.pick_element(random, page, size.width);
    // People aim at the middle.
    let mut aim = |length: u32| ((random.f64() + random.f64()) / 2.0 * f64::from(length)) as u32;
    let (across, down) = (aim(element.width), aim(element.height));
    Spot {
        x: (element.left + across) as i32,
        y: (element.top + down) as i32,
        element: element.key.into(),
        at: [(across * 1000 / element.width) as u16, (down * 1000 / element.height) as u16],
        fixed: element.fixed,
    }
}

fn source(random: &mut Rng) -> Source {
    let mut point = random.u32(..100);
    for (source, percent) in SOURCES {
        if point < percent {
            return source;
        }
        point -= percent;
    }
    unreachable!("the shares add up to 100")
}
