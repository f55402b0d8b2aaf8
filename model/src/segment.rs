//! The dimensions that an index is cut by, besides the day and the variant label.

use serde::{Deserialize, Serialize};

/// A range of viewport widths that share a layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Band {
    Phone,
    Tablet,
    Desktop,
}

impl Band {
    pub const ALL: [Band; 3] = [Band::Phone, Band::Tablet, Band::Desktop];

    pub fn of_width(viewport_width: u32) -> Band {
        match viewport_width {
            ..640 => Band::Phone,
            640..1024 => Band::Tablet,
            _ => Band::Desktop,
        }
    }

    /// The width, in CSS pixels, that the band's page grid is scaled to.
    pub fn reference_width(self) -> u32 {
        [390, 820, 1440][self as usize]
    }

    pub fn name(self) -> &'static str {
        ["phone", "tablet", "desktop"][self as usize]
    }
}

/// The class of place that a view came from. Indexes and journals store the position in this list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    #[default]
    Unknown,
    Direct,
    Search,
    Social,
    Referral,
    Email,
    Paid,
    Internal,
}

impl Source {
    pub const ALL: [Source; 8] = {
        use Source::*;
        [Unknown, Direct, Search, Social, Referral, Email, Paid, Internal]
    };

    pub fn name(self) -> &'static str {
        ["unknown", "direct", "search", "social", "referral", "email", "paid", "internal"][self as usize]
    }
}
