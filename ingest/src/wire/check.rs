//! Turns a beacon as sent into a beacon for the journal: within its limits, in whole numbers, and scrubbed.

use std::borrow::Cow;

use heatlog_model::limits::{self, MAX_PIXELS};
use heatlog_model::{Attention, Beacon, Click, Input, Reaction, Scrubber, Size, Spot, Timestamp};

use super::scalars::{Flag, Text};
use crate::refusal::Refusal;
use crate::sites::Site;
use crate::wire;

const MAX_VIEW_CHARACTERS: usize = 64;
const DAY_MILLIS: f64 = 86_400_000.0;

type Result<T> = std::result::Result<T, Refusal>;

impl wire::Beacon<'_> {
    pub(crate) fn checked<'a>(&'a self, site: &'a Site, received: Timestamp) -> Result<Beacon<'a>> {
        let scrubber = &site.scrubber;
        let url = self.scrubbed_url(site)?;
        let viewport = size("viewport", self.viewport)?;
        require(viewport.width > 0, "viewport", "at least 1 pixel wide")?;
        require(self.seq >= 0.0 && self.seq == f64::from(self.seq as u32), "seq", "a whole number, from 0")?;
        let age = self.age.unwrap_or_default();
        require(age >= 0.0, "age", "0 or more")?;
        let mut clicks = Vec::with_capacity(self.clicks.as_ref().map_or(0, Vec::len));
        for click in list("clicks", &self.clicks)? {
            clicks.push(click.checked(scrubber, &clicks)?);
        }
        let rest = |rest: &'a wire::Spot<'_>| spot(scrubber, [rest.x, rest.y], &rest.el, rest.at, rest.fixed);
        Ok(Beacon {
            site: site.key.as_str().into(),
            url,
            name: label(scrubber, "name", &self.name, limits::MAX_NAME_CHARACTERS)?,
            view: view(&self.view.0)?,
            seq: self.seq as u32,
            received,
            started: Timestamp(received.0 - age.min(DAY_MILLIS) as i64),
            viewport,
            page: size("page", self.page.unwrap_or_default())?,
            depth: length("depth", self.depth.unwrap_or_default())?,
            previous_depth: self.prev.map(|prev| length("prev", prev)).transpose()?,
            variant: label(scrubber, "variant", &self.variant, limits::MAX_VARIANT_CHARACTERS)?,
            source: self.source.unwrap_or_default(),
            clicks,
            rests: list("rests", &self.rests)?.iter().map(rest).collect::<Result<_>>()?,
            attention: list("attention", &self.attention)?.iter().map(attention).collect::<Result<_>>()?,
            import: None,
        })
    }

    fn scrubbed_url(&self, site: &Site) -> Result<Cow<'_, str>> {
        within("url", self.url.0.len(), limits::MAX_UNSCRUBBED_URL_BYTES, "bytes")?;
        let url = site.scrubber.url(&self.url.0);
        let url = url.ok_or(Refusal::Invalid { field: "url", expected: "an http or https URL" })?;
        within("url, without the parameters that are dropped,", url.len(), limits::MAX_URL_BYTES, "bytes")?;
        let host = Scrubber::host_of(&url);
        if !site.scrubber.accepts_host(host) {
            return Err(Refusal::WrongHost { site: site.key.name().to_owned(), host: host.to_owned() });
        }
        Ok(url)
    }
}

impl wire::Click<'_> {
    fn checked(&self, scrubber: &Scrubber, earlier: &[Click<'_>]) -> Result<Click<'_>> {
        let input = Input::ALL.get(usize::from(self.by.unwrap_or_default()));
        let mut click = Click {
            t: millis(self.t.unwrap_or_default()),
            spot: spot(scrubber, [self.x, self.y], &self.el, self.at, self.fixed)?,
            input: *input.ok_or(Refusal::Invalid { field: "by", expected: "0, 1, 2 or 3" })?,
            reaction: match self.react {
                None => Reaction::Unknown,
                Some(..0.0) => Reaction::Never,
                Some(after) => Reaction::AfterMillis(millis(after)),
            },
            text: is_set(self.text),
            error_after: self.error.map(millis),
            late: is_set(self.late),
            ..Click::default()
        };
        if self.first.is_none() || self.again.is_none() {
            // Late clicks lead the list, and only repeat clicks of an earlier beacon.
            click.follow(&earlier[earlier.iter().take_while(|click| click.late).count()..]);
        }
        click.first = self.first.map_or(click.first, |first| first.0);
        click.again = self.again.map_or(click.again, |again| again as u32);
        Ok(click)
    }
}

fn spot<'a>(
    scrubber: &Scrubber,
    [x, y]: [f64; 2],
    element: &'a Option<Text<'_>>,
    at: Option<[f64; 2]>,
    fixed: Option<Flag>,
) -> Result<Spot<'a>> {
    require(x.abs().max(y.abs()) <= MAX_PIXELS, "x and y", "within 33,554,432 pixels of the page's corner")?;
    let element = text(element);
    within("el", element.len(), limits::MAX_ELEMENT_BYTES, "bytes")?;
    Ok(Spot {
        x: x.round() as i32,
        y: y.round() as i32,
        element: scrubber.text(element),
        at: at.map_or(Spot::CENTRE, |at| at.map(limits::thousandths)),
        fixed: is_set(fixed),
    })
}

/// A page that bounces past its top reports a negative position, which counts as 0.
fn attention(&[top, bottom, duration]: &[f64; 3]) -> Result<Attention> {
    require(top <= bottom, "attention", "a list of [top, bottom, milliseconds]")?;
    let [top, bottom] = [top, bottom].map(|edge| length("attention", edge.max(0.0)));
    Ok(Attention { top: top?, bottom: bottom?, millis: millis(duration.min(DAY_MILLIS)) })
}

/// An id only has to differ from other views'. One that could hold an address is stored as its hash.
fn view(id: &str) -> Result<Cow<'_, str>> {
    require((1..=MAX_VIEW_CHARACTERS).contains(&id.chars().count()), "view", "1 to 64 characters long")?;
    if id.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')) {
        return Ok(id.into());
    }
    Ok(format!("{:016x}", xxhash_rust::xxh3::xxh3_64(id.as_bytes())).into())
}

fn label<'a>(
    scrubber: &Scrubber,
    field: &'static str,
    label: &'a Option<Text<'_>>,
    limit: usize,
) -> Result<Cow<'a, str>> {
    within(field, text(label).chars().count(), limit, "characters")?;
    Ok(scrubber.text(text(label)))
}

fn list<'a, T>(field: &'static str, list: &'a Option<Vec<T>>) -> Result<&'a [T]> {
    let list = list.as_deref().unwrap_or_default();
    within(field, list.len(), limits::MAX_LIST_LENGTH, "entries").map(|()| list)
}

fn size(field: &'static str, [width, height]: [f64; 2]) -> Result<Size> {
    Ok(Size { width: length(field, width)?, height: length(field, height)? })
}

fn length(field: &'static str, pixels: f64) -> Result<u32> {
    require((0.0..=MAX_PIXELS).contains(&pixels), field, "from 0 to 33,554,432 pixels").map(|()| pixels.round() as u32)
}

/// An event can be stamped a moment before the view that it starts, which counts as 0.
fn millis(value: f64) -> u32 {
    value.round() as u32
}

fn text<'a>(text: &'a Option<Text<'_>>) -> &'a str {
    text.as_ref().map_or("", |text| &text.0)
}

fn is_set(flag: Option<Flag>) -> bool {
    flag == Some(Flag(true))
}

fn require(holds: bool, field: &'static str, expected: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(Refusal::Invalid { field, expected }) }
}

fn within(what: &'static str, size: usize, limit: usize, unit: &'static str) -> Result<()> {
    if size <= limit { Ok(()) } else { Err(Refusal::TooLarge { what, limit, unit }) }
}
