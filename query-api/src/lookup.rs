//! Finds the pages that a user means by a URL, treating it as ingest and the fold treated the visitors' URLs.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use heatlog_model::{Intake, PageKey, Pattern, Rules, Scrubber, SiteKey, Zone};
use heatlog_store::{Catalog, Site};
use parking_lot::Mutex;

use crate::error::{ApiError, Result};

/// Ingest takes 2,048 bytes, and escaping can triple them.
const MAX_URL_BYTES: usize = 8192;

/// Keeps each site's scrubber, since its patterns take time to compile.
#[derive(Default)]
pub(crate) struct Lookup(Mutex<HashMap<SiteKey, (Intake, Arc<Scrubber>)>>);

impl Lookup {
    pub fn pages(&self, site: &Site, rules: &Rules, typed: &str) -> Result<Pattern> {
        if typed.len() > MAX_URL_BYTES || typed.contains(char::is_control) {
            return Err(ApiError::Invalid(format!("url: at most {MAX_URL_BYTES} bytes, with no control characters")));
        }
        let scrubber = self.scrubber(site)?;
        Ok(PageKey::lookup(&site.key, typed, rules, |url| scrubber.url(url).map(Cow::into_owned))?)
    }

    pub fn scrubber(&self, site: &Site) -> Result<Arc<Scrubber>> {
        if let Some((_, scrubber)) = self.0.lock().get(&site.key).filter(|(intake, _)| *intake == site.intake) {
            return Ok(scrubber.clone());
        }
        let scrubber = Arc::new(Scrubber::new(site.key.name(), &site.intake)?);
        self.0.lock().insert(site.key.clone(), (site.intake.clone(), scrubber.clone()));
        Ok(scrubber)
    }
}

/// The rules and zone that the served indexes were folded with.
pub(crate) fn frozen<'a>(catalog: &'a Catalog, site: &Site) -> Result<(&'a Rules, &'a Zone)> {
    let frozen = catalog.served().frozen(&site.key);
    frozen.ok_or_else(|| ApiError::Internal(format!("the served generation lacks the site {}", site.key)))
}
