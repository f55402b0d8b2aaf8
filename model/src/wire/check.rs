//! Turns a beacon as sent into a beacon for the journal: within its limits, in whole numbers, and scrubbed.

use std::borrow::Cow;

use super::BadBeacon;
use super::scalars::{Flag, Text};
use super::values::{self, Result, length, require, within};
use crate::{Attention, Beacon, Click, Input, Reaction, Scrubber, SiteKey, Size, Spot, Timestamp, wire};

const MAX_VIEW_CHARACTERS: usize = 64;
const DAY_MILLIS: f64 = 86_400_000.0;

impl wire::Beacon<'_> {
    pub fn checked<'a>(&'a self, site: &'a SiteKey, scrubber: &Scrubber, received: Timestamp) -> Result<Beacon<'a>> {
        let url = values::url(scrubber, &self.url.0)?;
        let ([width, height], [page_width, page_height]) = (self.viewport, self.page.unwrap_or_default());
        require(self.seq >= 0.0 && self.seq == f64::from(self.seq as u32), "seq", "a whole number, from 0")?;
        let age = self.age.unwrap_or_default();
        require(age >= 0.0, "age", "0 or more")?;
        let mut clicks = Vec::with_capacity(self.clicks.as_ref().map_or(0, Vec::len));
        for click in list("clicks", &self.clicks)? {
            clicks.push(click.checked(scrubber, &clicks)?);
        }
        let rest = |rest: &'a wire::Spot<'_>| spot(scrubber, [rest.x, rest.y], &rest.el, rest.at, rest.fixed);
        Ok(Beacon {
            site: site.as_str().into(),
            url,
            name: values::page_name(scrubber, text(&self.name))?,
            view: view(&self.view.0)?,
            seq: self.seq as u32,
            received,
            started: Timestamp(received.0 - age.min(DAY_MILLIS) as i64),
            viewport: Size { width: values::viewport_width(width)?, height: length("viewport", height)? },
            page: Size { width: length("page", page_width)?, height: length("page", page_height)? },
            depth: length("depth", self.depth.unwrap_or_default())?,
            previous_depth: self.prev.map(|prev| length("prev", prev)).transpose()?,
            variant: values::variant(scrubber, text(&self.variant))?,
            source: self.source.unwrap_or_default(),
            clicks,
            rests: list("rests", &self.rests)?.iter().map(rest).collect::<Result<_>>()?,
            attention: list("attention", &self.attention)?.iter().map(attention).collect::<Result<_>>()?,
            import: None,
        })
    }
}

impl wire::Click<'_> {
    fn checked(&self, scrubber: &Scrubber, earlier: &[Click<'_>]) -> Result<Click<'_>> {
        let input = Input::ALL.get(usize::from(self.by.unwrap_or_default()));
        let mut click = Click {
            t: millis(self.t.unwrap_or_default()),
            spot: spot(scrubber, [self.x, self.y], &self.el, self.at, self.fixed)?,
            input: *input.ok_or(BadBeacon::Invalid { field: "by", expected: "0, 1, 2 or 3" })?,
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
    Ok(Spot {
        x: values::coordinate(x)?,
        y: values::coordinate(y)?,
        element: values::element(scrubber, text(element))?,
        at: at.map_or(Spot::CENTRE, |at| at.map(|fraction| (fraction.clamp(0.0, 1.0) * 1000.0).round() as u16)),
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

fn list<'a, T>(field: &'static str, list: &'a Option<Vec<T>>) -> Result<&'a [T]> {
    let list = list.as_deref().unwrap_or_default();
    within(field, list.len(), values::MAX_LIST_LENGTH, "entries").map(|()| list)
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
