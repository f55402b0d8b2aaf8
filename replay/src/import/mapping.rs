//! How a file's columns and row types become heatlog's: the defaults, the presets, and what the user adds.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use super::{DateOrder, DecimalMark};

/// Declares an enum whose values are read from and printed as the given words.
macro_rules! words {
    ($(#[$about:meta])* $name:ident { $($(#[$meaning:meta])* $value:ident = $word:literal,)+ }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
        pub enum $name { $($(#[$meaning])* #[serde(rename = $word)] $value,)+ }

        impl $name {
            pub const ALL: &[$name] = &[$($name::$value),+];
            const WORDS: &[&str] = &[$($word),+];
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str($name::WORDS[*self as usize])
            }
        }

        impl FromStr for $name {
            type Err = String;

            fn from_str(word: &str) -> Result<Self, String> {
                let place = $name::WORDS.iter().position(|known| $crate::import::mapping::same_name(known, word));
                place.map(|place| $name::ALL[place]).ok_or_else(|| format!("{word:?} is not one of {}", $name::WORDS.join(", ")))
            }
        }
    };
}
pub(super) use words;

words! {
    /// What a column can give. Those up to `page_height` are found by their own names. The rest have names that
    /// files use for other things, so they are read only when mapped.
    Field {
        Time = "time",
        Url = "url",
        Type = "type",
        X = "x",
        Y = "y",
        ViewportWidth = "viewport_width",
        ViewportHeight = "viewport_height",
        View = "view",
        Element = "element",
        PageHeight = "page_height",
        PageName = "page_name",
        Variant = "variant",
        Source = "source",
        Fixed = "fixed",
        /// Multiplies `x`, `y` and the viewport.
        Scale = "scale",
        /// A scroll row's depth, as a share of `page_height`.
        ScrollPercent = "scroll_percent",
    }
}

words! {
    /// What a row can be.
    Kind {
        View = "view",
        Click = "click",
        /// `y` is the lowest pixel seen.
        Scroll = "scroll",
        /// `y` is the top of the viewport.
        ScrollTop = "scroll_top",
        Move = "move",
        /// Says that an earlier click on this spot got no reaction.
        Dead = "dead",
        Skip = "skip",
    }
}

words! {
    /// Dumps of other tools' tables.
    Preset {
        PostHog = "posthog",
        Umami = "umami",
    }
}

impl Field {
    pub(super) const COUNT: usize = Field::ALL.len();
    /// Every row needs these.
    pub(super) const REQUIRED: [Field; 4] = [Field::Time, Field::Url, Field::ViewportWidth, Field::ViewportHeight];
}

impl Preset {
    fn columns(self) -> &'static [(Field, &'static str)] {
        match self {
            Preset::PostHog => &[
                (Field::Time, "timestamp"),
                (Field::Url, "current_url"),
                (Field::View, "session_id"),
                (Field::Fixed, "pointer_target_fixed"),
                (Field::Scale, "scale_factor"),
            ],
            Preset::Umami => &[
                (Field::Time, "created_at"),
                (Field::Url, "url_path"),
                (Field::Type, "event_type"),
                (Field::X, "page_x"),
                (Field::Y, "page_y"),
                (Field::ViewportWidth, "viewport_w"),
                (Field::ViewportHeight, "viewport_h"),
                (Field::PageHeight, "page_h"),
                (Field::ScrollPercent, "scroll_pct"),
                (Field::View, "visit_id"),
            ],
        }
    }

    fn types(self) -> &'static [(&'static str, Kind)] {
        match self {
            // A `rageclick` row repeats a click, and the fold finds rage by itself.
            Preset::PostHog => &[
                ("scrolldepth", Kind::ScrollTop),
                ("mousemove", Kind::Move),
                ("deadclick", Kind::Dead),
                ("rageclick", Kind::Skip),
            ],
            Preset::Umami => &[("1", Kind::Click), ("2", Kind::Scroll)],
        }
    }
}

/// Where a list names something twice, the later entry holds.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Mapping {
    pub preset: Option<Preset>,
    /// Dots lead into nested JSON.
    pub columns: Vec<(Field, String)>,
    /// For rows that have no value of their own.
    pub defaults: Vec<(Field, String)>,
    /// The type `*` stands for all that are not known otherwise.
    pub types: Vec<(String, Kind)>,
    /// Of times that have no offset.
    pub zone: Option<String>,
    pub date_order: Option<DateOrder>,
    pub decimal_mark: Option<DecimalMark>,
    pub skip_bad_rows: bool,
}

impl Mapping {
    pub(super) fn column(&self, field: Field) -> Option<&str> {
        let preset = self.preset.and_then(|preset| preset.columns().iter().find(|(mapped, _)| *mapped == field));
        let own_name = (field as usize <= Field::PageHeight as usize).then(|| Field::WORDS[field as usize]);
        last_for(field, &self.columns).or(preset.map(|&(_, column)| column)).or(own_name)
    }

    pub(super) fn default_for(&self, field: Field) -> Option<&str> {
        last_for(field, &self.defaults)
    }

    /// Whether a file that lacks this field's column cannot be what the user meant.
    pub(super) fn needs_column(&self, field: Field) -> bool {
        let needed_by_preset =
            matches!((self.preset, field), (Some(_), Field::Type) | (Some(Preset::PostHog), Field::Scale));
        let is_needed = needed_by_preset || Field::REQUIRED.contains(&field);
        last_for(field, &self.columns).is_some() || (is_needed && self.default_for(field).is_none())
    }

    /// Both presets' databases keep UTC, and dump it with no offset.
    pub(super) fn zone(&self) -> Option<&str> {
        self.zone.as_deref().or(self.preset.map(|_| "UTC"))
    }

    pub(super) fn kind(&self, row_type: &str) -> Option<Kind> {
        let given = |name: &str| {
            self.types.iter().rfind(|(listed, _)| listed.eq_ignore_ascii_case(name)).map(|&(_, kind)| kind)
        };
        let preset = self.preset.map_or(&[][..], Preset::types);
        let own = [
            ("", Kind::Click),
            ("click", Kind::Click),
            ("view", Kind::View),
            ("scroll", Kind::Scroll),
            ("move", Kind::Move),
        ];
        let known = preset.iter().chain(&own).find(|(name, _)| name.eq_ignore_ascii_case(row_type));
        given(row_type).or(known.map(|&(_, kind)| kind)).or_else(|| given("*"))
    }
}

fn last_for(field: Field, list: &[(Field, String)]) -> Option<&str> {
    list.iter().rfind(|(listed, _)| *listed == field).map(|(_, text)| text.as_str())
}

/// `Viewport Width`, `viewportWidth` and `viewport_width` are one name.
pub(super) fn same_name(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars()
            .filter(|letter| !letter.is_whitespace() && !matches!(letter, '_' | '-'))
            .flat_map(char::to_lowercase)
    }
    letters(one).eq(letters(other))
}
