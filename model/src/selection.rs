//! The page-months and layers that a query needs.

use serde::{Deserialize, Serialize};

use crate::index::Layers;
use crate::{Month, PageKey, PageMonth, Pattern, SiteKey};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Selection {
    pub site: SiteKey,
    pub pages: Pages,
    pub first_month: Month,
    pub last_month: Month,
    pub layers: Layers,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Pages {
    /// Distinct keys. A `*` in a group's key is no wildcard here.
    Named(Vec<PageKey>),
    /// The whole-site page never matches.
    Matching(Pattern),
}

impl Pages {
    pub fn is_one(&self) -> bool {
        matches!(self, Pages::Named(pages) if pages.len() == 1)
    }
}

impl Selection {
    pub fn months(&self) -> impl Iterator<Item = Month> + Clone + use<> {
        self.first_month.through(self.last_month)
    }

    /// These pages in each of the months, month by month.
    pub fn page_months(&self, pages: &[PageKey]) -> impl Iterator<Item = PageMonth> {
        let key = |month, page: &PageKey| PageMonth { site: self.site.clone(), month, page: page.clone() };
        self.months().flat_map(move |month| pages.iter().map(move |page| key(month, page)))
    }
}
