//! A site's rules as one form. Saving it rebuilds the history if the fold's part of it changed.

use axum::Json;
use heatlog_model::{Intake, Pattern, Rules, Scrubber};
use heatlog_store::{Catalog, Site};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::access::{ADMIN, AtLeast, VIEWER};
use crate::error::{ApiError, Result};
use crate::http::JsonBody;
use crate::now;

/// Room for every list at its longest.
const MAX_BODY_BYTES: usize = 1 << 20;

/// The first four act on new beacons, at once. The others act on the whole history, through a rebuild.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SiteRules {
    /// Hosts that may send beacons, besides the site's name with and without `www.`.
    hosts: Vec<String>,
    /// Query parameters to keep, besides the usual routing names.
    keep_parameters: Vec<String>,
    /// Regular expressions for text that is never masked.
    keep_patterns: Vec<String>,
    /// Regular expressions for further text to mask.
    mask_patterns: Vec<String>,
    /// An IANA name.
    timezone: String,
    /// A burst needs this many clicks to be rage.
    rage_clicks: u32,
    /// The longest pause inside a burst.
    rage_millis: u32,
    /// The longest step inside a burst.
    rage_pixels: u32,
    /// A click is dead if the page took longer than this to react.
    dead_millis: u32,
    /// A click caused an error if one followed within this time.
    error_millis: u32,
    /// One view's clicks on one spot are drawn up to this number. The rest are counted as repeated.
    repeat_limit: u32,
    /// Pages that match one of these, such as `/product/*`, become one page.
    groups: Vec<String>,
    /// Query parameters that do not tell pages apart.
    ignore_parameters: Vec<String>,
    exclude_paths: Vec<String>,
    exclude_elements: Vec<String>,
}

impl SiteRules {
    fn of(site: Site) -> SiteRules {
        let Site { intake, rules, .. } = site;
        let texts = |patterns: Vec<Pattern>| patterns.into_iter().map(|pattern| pattern.0).collect();
        SiteRules {
            hosts: intake.hosts,
            keep_parameters: intake.keep_parameters,
            keep_patterns: intake.keep_patterns,
            mask_patterns: intake.mask_patterns,
            timezone: rules.timezone,
            rage_clicks: rules.rage_clicks,
            rage_millis: rules.rage_millis,
            rage_pixels: rules.rage_pixels,
            dead_millis: rules.dead_millis,
            error_millis: rules.error_millis,
            repeat_limit: rules.repeat_limit,
            groups: texts(rules.groups),
            ignore_parameters: rules.ignore_parameters,
            exclude_paths: texts(rules.exclude_paths),
            exclude_elements: texts(rules.exclude_elements),
        }
    }

    fn intake(self) -> Intake {
        let SiteRules { hosts, keep_parameters, keep_patterns, mask_patterns, .. } = self;
        Intake { hosts, keep_parameters, keep_patterns, mask_patterns }
    }

    /// What the form does not hold stays as it was `before`.
    fn rules(self, before: Rules) -> Rules {
        let patterns = |texts: Vec<String>| texts.into_iter().map(Pattern).collect();
        Rules {
            timezone: self.timezone,
            rage_clicks: self.rage_clicks,
            rage_millis: self.rage_millis,
            rage_pixels: self.rage_pixels,
            dead_millis: self.dead_millis,
            error_millis: self.error_millis,
            repeat_limit: self.repeat_limit,
            groups: patterns(self.groups),
            ignore_parameters: self.ignore_parameters,
            exclude_paths: patterns(self.exclude_paths),
            exclude_elements: patterns(self.exclude_elements),
            ..before
        }
    }
}

/// A site's rules.
#[utoipa::path(get, path = "/api/v1/sites/{site}/rules", responses((status = OK, body = SiteRules)))]
pub(crate) async fn get_rules(AtLeast(asker): AtLeast<VIEWER>) -> Json<SiteRules> {
    Json(SiteRules::of(asker.site))
}

/// Replace a site's rules. `status` shows the rebuild, and answers are `stale` until it ends.
#[utoipa::path(
    put, path = "/api/v1/sites/{site}/rules", request_body = SiteRules, responses((status = OK, body = SiteRules))
)]
pub(crate) async fn set_rules(
    AtLeast(asker): AtLeast<ADMIN>,
    JsonBody(form): JsonBody<SiteRules, MAX_BODY_BYTES>,
) -> Result<Json<SiteRules>> {
    let (api, name, intake) = (&asker.caller.api, asker.site.key.name(), form.clone().intake());
    Scrubber::new(name, &intake)?;
    let save = |catalog: &mut Catalog| {
        catalog.set_site(name, intake.clone(), form.clone().rules(catalog.site(name)?.rules.clone()))?;
        let site = catalog.site(name)?.clone();
        if !catalog.building().unwrap_or(catalog.served()).is_current_for(&site) {
            catalog.rebuild(now())?;
        }
        Ok::<_, ApiError>(site)
    };
    let site = api.store.update(Catalog::KEY, save).await?;
    api.catalog.refresh().await?;
    Ok(Json(SiteRules::of(site)))
}
