//! A page's or a site's totals, and the address that opens a page.

use std::cmp::Reverse;

use heatlog_model::index::{Counter, Layer, Measure};
use heatlog_model::{Month, PageKey, SiteKey};
use serde::Serialize;
use utoipa::ToSchema;

use super::Slice;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub(crate) struct Totals {
    pub views: u64,
    /// Every click that no rule excludes. The maps show `clicks - repeated` of them.
    pub clicks: u64,
    /// The clicks past one view's limit for one spot.
    pub repeated: u64,
    pub rage: u64,
    pub dead: u64,
    /// The clicks that a script error followed.
    pub errors: u64,
    /// The views of excluded paths. Only a whole site has any.
    pub excluded_views: u64,
    /// The clicks on excluded paths and elements.
    pub excluded_clicks: u64,
}

impl Totals {
    pub const COLUMNS: [&str; 8] =
        ["views", "clicks", "repeated", "rage", "dead", "errors", "excluded_views", "excluded_clicks"];

    pub fn of(slice: Slice<'_>) -> Totals {
        let mut totals = Totals::default();
        totals.add(slice);
        totals
    }

    pub fn add(&mut self, slice: Slice<'_>) {
        slice.scan(Layer::Totals, |counter| self.count(counter));
    }

    pub fn count(&mut self, counter: Counter) {
        let total = match Measure::from_slot(counter.slot) {
            Some(Measure::Views) => &mut self.views,
            Some(Measure::Clicks) => &mut self.clicks,
            Some(Measure::Repeated) => &mut self.repeated,
            Some(Measure::Rage) => &mut self.rage,
            Some(Measure::Dead) => &mut self.dead,
            Some(Measure::Errors) => &mut self.errors,
            Some(Measure::ExcludedViews) => &mut self.excluded_views,
            Some(Measure::ExcludedClicks) => &mut self.excluded_clicks,
            None => return,
        };
        *total += counter.count;
    }

    pub fn is_empty(&self) -> bool {
        *self == Totals::default()
    }
}

/// The best address that visitors had for a page: one of the latest month, and then as an index chooses its own.
/// "" stands for the page's plain URL.
#[derive(Default)]
pub(crate) struct Address(Option<(Month, String)>);

impl Address {
    pub fn add(&mut self, slice: Slice<'_>) {
        fn rank(month: Month, url: &str) -> (Reverse<Month>, bool, usize, &str) {
            (Reverse(month), url.starts_with("http:"), url.len(), url)
        }
        let (month, url) = (slice.part.month, slice.part.index.sample_url().unwrap_or_default());
        // Grids are stored without the sample, so a part with no totals says nothing about it.
        let mut has_totals = false;
        slice.part.index.scan(Layer::Totals, &Default::default(), heatlog_model::DaySet::ALL, |_| has_totals = true);
        if has_totals && self.0.as_ref().is_none_or(|(kept_month, kept)| rank(month, url) < rank(*kept_month, kept)) {
            self.0 = Some((month, url.to_owned()));
        }
    }

    pub fn url(self, site: &SiteKey, page: &PageKey) -> String {
        self.0.map(|(_, url)| url).filter(|url| !url.is_empty()).unwrap_or_else(|| page.plain_url(site))
    }
}
