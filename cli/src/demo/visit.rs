//! One generated page view: how far the visitor reads, and what they point at and click on the way.

use fastrand::Rng;
use heatlog_model::{Attention, Band, Beacon, Click, Input, Reaction, Size, Spot};

use super::habits::{Response, habit};
use super::layout::{Layout, Target};

pub const LONGEST_MILLIS: u32 = 300_000;

/// The parts of a beacon that depend on the page's layout.
pub fn generate<'a>(random: &mut Rng, layout: &'a Layout, variant: &str) -> Beacon<'a> {
    let [width, height] = layout.viewport;
    let screen = height - 100 + random.u32(..200);
    let page_height = layout.height.max(screen);
    let (attention, depth) = read(random, screen, page_height);
    let input = if Band::of_width(width) == Band::Desktop { Input::Mouse } else { Input::Touch };

    let (mut clicks, mut rests) = (Vec::new(), Vec::new());
    for target in layout.targets.iter().filter(|target| target.top + target.height / 2.0 < f64::from(depth)) {
        let (share, response) = habit(&target.key, variant);
        if input == Input::Mouse && random.f64() < 0.08 + share {
            rests.push(aim(random, target));
        }
        if random.f64() < share {
            let spot = aim(random, target);
            press(random, Click { spot, input, ..Click::default() }, response, &mut clicks);
        }
    }
    Beacon {
        viewport: Size { width, height: screen },
        page: Size { width, height: page_height },
        depth,
        previous_depth: Some(0),
        clicks,
        rests,
        attention,
        ..Beacon::default()
    }
}

/// Scrolls down in steps, and may leave at each. Returns the attention and the depth.
fn read(random: &mut Rng, screen: u32, page_height: u32) -> (Vec<Attention>, u32) {
    let mut attention = Vec::new();
    let mut top = 0;
    loop {
        attention.push(Attention { top, bottom: top + screen, millis: random.u32(800..6000) });
        if top + screen >= page_height || random.f64() < 0.24 {
            return (attention, top + screen);
        }
        top = (top + random.u32(screen / 4..screen)).min(page_height - screen);
    }
}

/// People aim at the middle of what they can read or see, and scatter around it.
fn aim<'a>(random: &mut Rng, target: &'a Target) -> Spot<'a> {
    let mut scatter = || (random.f64() + random.f64() + random.f64()) / 3.0;
    let across = (target.content_from + scatter() * (target.content_to - target.content_from)).clamp(0.0, target.width);
    let down = scatter();
    Spot {
        x: (target.left + across) as i32,
        y: (target.top + down * target.height) as i32,
        element: target.key.as_str().into(),
        at: [(across / target.width * 1000.0) as u16, (down * 1000.0) as u16],
        fixed: false,
    }
}

fn press<'a>(random: &mut Rng, mut click: Click<'a>, response: Response, clicks: &mut Vec<Click<'a>>) {
    let presses = match response {
        Response::Steps => random.u32(1..5),
        Response::Nothing | Response::Throws if random.f64() < 0.3 => random.u32(3..7),
        _ => 1,
    };
    click.t = clicks.last().map_or(0, |last| last.t) + random.u32(1500..6000);
    click.text = response == Response::Text;
    click.error_after = (response == Response::Throws).then_some(2);
    click.reaction = match response {
        Response::Works | Response::Steps => Reaction::AfterMillis(random.u32(..40)),
        Response::Text | Response::Nothing | Response::Throws => Reaction::Never,
    };
    for _ in 0..presses {
        click.follow(clicks);
        clicks.push(click.clone());
        click.t += random.u32(150..350);
    }
}
