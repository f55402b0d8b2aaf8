//! A beacon as the journal holds it: checked, scrubbed, and still only raw facts. The fold judges them.
//!
//! Lengths are CSS pixels from the page's top left. An empty string means that the field is absent.

use std::borrow::Cow;
use std::fmt;
use std::num::ParseIntError;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use crate::{Source, Timestamp};

/// Clicks this close, in pixels on each axis, are on the same spot.
const SAME_SPOT_PIXELS: u32 = 30;

/// What is new in one page view since its last beacon.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Beacon<'a> {
    /// The text of a [`SiteKey`](crate::SiteKey).
    pub site: Cow<'a, str>,
    pub url: Cow<'a, str>,
    /// The site's own name for the page, where one URL shows several.
    pub name: Cow<'a, str>,
    pub view: Cow<'a, str>,
    /// The beacon's number within its view. Number 0 counts the view.
    pub seq: u32,
    /// When heatlog took the beacon in, by heatlog's clock.
    pub received: Timestamp,
    /// When the view began. This alone dates the beacon.
    pub started: Timestamp,
    pub viewport: Size,
    /// Zero where unknown.
    pub page: Size,
    /// The lowest page pixel seen so far.
    pub depth: u32,
    /// The depth that the view reported before. Where absent, the fold looks for the view's previous beacon.
    pub previous_depth: Option<u32>,
    pub variant: Cow<'a, str>,
    pub source: Source,
    pub clicks: Vec<Click<'a>>,
    /// Where the pointer rested.
    pub rests: Vec<Spot<'a>>,
    pub attention: Vec<Attention>,
    /// The import that wrote this beacon. An import sees to it that it writes each beacon once.
    pub import: Option<ImportId>,
}

impl Beacon<'_> {
    /// A hash of the site and the URL.
    #[inline]
    pub(crate) fn address(&self) -> u128 {
        xxh3_128_with_seed(self.url.as_bytes(), xxh3_64(self.site.as_bytes()))
    }

    /// A copy that borrows nothing.
    pub fn to_static(&self) -> Beacon<'static> {
        let owned = |text: &str| Cow::Owned(text.to_owned());
        let spot = |spot: &Spot<'_>| Spot { element: owned(&spot.element), ..*spot };
        Beacon {
            site: owned(&self.site),
            url: owned(&self.url),
            name: owned(&self.name),
            view: owned(&self.view),
            variant: owned(&self.variant),
            clicks: self.clicks.iter().map(|click| Click { spot: spot(&click.spot), ..*click }).collect(),
            rests: self.rests.iter().map(spot).collect(),
            attention: self.attention.clone(),
            ..*self
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

/// A point on the page, and the element under it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Spot<'a> {
    pub x: i32,
    pub y: i32,
    pub element: Cow<'a, str>,
    /// The position inside the element, in thousandths of its width and height.
    pub at: [u16; 2],
    /// The element does not scroll, and `x` and `y` are measured from the viewport's corner.
    pub fixed: bool,
}

impl Spot<'_> {
    pub const CENTRE: [u16; 2] = [500, 500];

    pub(crate) fn is_within(&self, pixels: u32, other: &Spot<'_>) -> bool {
        self.x.abs_diff(other.x) <= pixels && self.y.abs_diff(other.y) <= pixels
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Click<'a> {
    /// Milliseconds since the view began.
    pub t: u32,
    pub spot: Spot<'a>,
    /// The view had not clicked this element before.
    pub first: bool,
    /// How many earlier clicks of the view fell on the same spot.
    pub again: u32,
    pub input: Input,
    pub reaction: Reaction,
    /// The click selected text or was in a field.
    pub text: bool,
    /// Milliseconds from the click to a script error.
    pub error_after: Option<u32>,
    /// An earlier beacon had this click. It is sent again only for the error that followed it.
    pub late: bool,
}

impl Click<'_> {
    /// Works out `first` and `again` from the view's earlier clicks, for senders that do not report them.
    pub fn follow(&mut self, earlier: &[Click<'_>]) {
        self.first = earlier.iter().all(|click| click.spot.element != self.spot.element);
        self.again = earlier.iter().filter(|click| click.spot.is_within(SAME_SPOT_PIXELS, &self.spot)).count() as u32;
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Input {
    #[default]
    Mouse,
    Touch,
    Pen,
    Keyboard,
}

impl Input {
    pub const ALL: [Input; 4] = [Input::Mouse, Input::Touch, Input::Pen, Input::Keyboard];
}

/// Whether and how soon the page reacted to a click.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reaction {
    #[default]
    Unknown,
    Never,
    AfterMillis(u32),
}

/// Visible, active time during which the page's pixels `top..bottom` were in view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attention {
    pub top: u32,
    pub bottom: u32,
    pub millis: u32,
}

/// Names an import by its content. It reads and prints as 16 hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct ImportId(pub u64);

impl fmt::Display for ImportId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl FromStr for ImportId {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        u64::from_str_radix(text, 16).map(ImportId)
    }
}

impl From<ImportId> for String {
    fn from(id: ImportId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for ImportId {
    type Error = ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}
