//! Turns a request's parameters into what an answer covers, and reads it. A share link's bounds are enforced here,
//! which every answer passes through.

use std::sync::Arc;

use foldhash::HashMap;
use heatlog_model::index::{Filter, Layer, Layers};
use heatlog_model::{Band, Day, Month, PageKey, Pages, Pattern, SiteKey, Source};
use heatlog_store::GenerationId;
use parking_lot::Mutex;
use serde::Deserialize;
use utoipa::IntoParams;

use super::meta::{Findings, Meta};
use crate::access::{Share, SiteCaller};
use crate::error::{ApiError, Result};
use crate::http::{BandName, Date, SourceName, Time};
use crate::source::{Part, Query};
use crate::sums::{Slice, Totals};
use crate::{Api, now};

const USUAL_DAYS: i64 = 30;
const MAX_VARIANT_BYTES: usize = 512;

#[derive(Clone, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct View {
    /// A URL as a browser shows it, a path, or a page's key. `*` stands for any text. Maps need it.
    pub url: Option<String>,
    /// The first day. The default makes 30 days.
    pub from: Option<Date>,
    /// The last day. The default is today.
    pub to: Option<Date>,
    /// A viewport width, which picks the band.
    #[param(minimum = 1)]
    pub width: Option<u32>,
    /// Without this or `width`, a map shows the band with the most views, and other answers cover all bands.
    #[param(value_type = Option<BandName>)]
    pub band: Option<Band>,
    /// An empty one picks the views that had no variant.
    pub variant: Option<String>,
    #[param(value_type = Option<SourceName>)]
    pub source: Option<Source>,
}

/// Clones share their findings, so that an answer made of several readings reports on them all.
#[derive(Clone)]
pub(crate) struct Scope {
    pub api: Arc<Api>,
    pub site: SiteKey,
    /// Empty for the whole site.
    pub pages: Pattern,
    /// `pages` is one page's key, although it may be a group's and hold a `*`.
    is_one_page: bool,
    /// A share link asks.
    is_shared: bool,
    pub from: Day,
    pub to: Day,
    pub filter: Filter,
    generation: GenerationId,
    timezone: String,
    stale: bool,
    band_chosen: bool,
    findings: Arc<Mutex<Findings>>,
}

impl Scope {
    pub fn of(asker: &SiteCaller, mut view: View) -> Result<Scope> {
        view.band = band_of(&view)?;
        view.url = view.url.filter(|url| !url.trim().is_empty());
        if let Some(share) = asker.share() {
            view = within_share(asker, share, view)?;
        }
        if view.variant.as_ref().is_some_and(|variant| variant.len() > MAX_VARIANT_BYTES) {
            return Err(ApiError::Invalid(format!("variant: at most {MAX_VARIANT_BYTES} bytes")));
        }
        let (rules, zone) = asker.frozen()?;
        let to = view.to.map_or_else(|| zone.day_of(now()), |to| to.0);
        let from = view.from.map_or(to.plus(1 - USUAL_DAYS), |from| from.0);
        if from > to {
            return Err(ApiError::Invalid(format!("the first day, {from}, is after the last, {to}")));
        }
        let pages = view.url.map_or(Ok(Pattern(String::new())), |url| asker.pages(&url))?;
        let served = asker.caller.catalog.served();
        Ok(Scope {
            api: asker.caller.api.clone(),
            site: asker.site.key.clone(),
            is_one_page: !pages.0.contains('*') || rules.groups.contains(&pages),
            is_shared: asker.share().is_some(),
            pages,
            from,
            to,
            filter: Filter { band: view.band, source: view.source, variant: view.variant },
            generation: served.id,
            timezone: rules.timezone.clone(),
            stale: !served.is_current_for(&asker.site),
            band_chosen: false,
            findings: Arc::default(),
        })
    }

    /// For a map, which the whole site does not have.
    pub fn of_pages(asker: &SiteCaller, view: View) -> Result<Scope> {
        let scope = Scope::of(asker, view)?;
        if scope.pages.0.is_empty() {
            return Err(ApiError::invalid("url: name a page, or give * for all pages together"));
        }
        Ok(scope)
    }

    /// The same with each page apart, where it was the whole site.
    pub fn page_by_page(&self) -> Scope {
        if self.pages.0.is_empty() {
            return Scope { pages: Pattern("*".to_owned()), is_one_page: false, ..self.clone() };
        }
        self.clone()
    }

    pub fn on_page(&self, page: &PageKey) -> Scope {
        Scope { pages: Pattern(page.to_string()), is_one_page: true, ..self.clone() }
    }

    /// The same without the days outside these months.
    pub fn within(&self, (first, last): (Month, Month)) -> Scope {
        let from = first.day(1).map_or(self.from, |start| start.max(self.from));
        let to = last.next().day(1).map_or(self.to, |next| next.plus(-1).min(self.to));
        Scope { from, to, ..self.clone() }
    }

    /// The same page and band, with another scope's days, variant and source.
    pub fn with_views_of(&self, other: Scope) -> Scope {
        let filter = Filter { band: self.filter.band, ..other.filter };
        Scope { from: other.from, to: other.to, filter, ..self.clone() }
    }

    /// The one page that is covered. The whole site is one too.
    pub fn page(&self) -> Option<PageKey> {
        self.is_one_page.then(|| PageKey::new(&self.pages.0))
    }

    /// Works out an answer in the lane that fits it.
    pub async fn answer<T, F>(self, work: impl FnOnce(Scope) -> F) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let api = self.api.clone();
        match (self.is_shared, self.is_one_page) {
            (true, _) => api.lanes.shared.run(work(self)).await,
            (false, true) => api.lanes.one_page.run_here(work(self)).await,
            (false, false) => api.lanes.many_pages.run(work(self)).await,
        }
    }

    /// Adds each part to a sum that `start` makes.
    pub async fn gather<S: Send>(
        &self,
        layers: &[Layer],
        start: impl Fn() -> S + Send,
        add: impl FnMut(&mut S, Slice<'_>) + Send,
    ) -> Result<S> {
        let pages = self.page().map_or_else(|| Pages::Matching(self.pages.clone()), |page| Pages::Named(vec![page]));
        self.gather_from(pages, layers, start, add).await
    }

    /// A sum for each of these pages, which take the place of the scope's own.
    pub async fn gather_each<S: Default + Send>(
        &self,
        pages: &[PageKey],
        layers: &[Layer],
        mut add: impl FnMut(&mut S, Slice<'_>) + Send,
    ) -> Result<Vec<S>> {
        let places: HashMap<&PageKey, usize> = pages.iter().zip(0..).collect();
        let start = || pages.iter().map(|_| S::default()).collect();
        let add = |sums: &mut Vec<S>, slice: Slice<'_>| add(&mut sums[places[slice.part.page]], slice);
        self.gather_from(Pages::Named(pages.to_vec()), layers, start, add).await
    }

    async fn gather_from<S: Send>(
        &self,
        pages: Pages,
        layers: &[Layer],
        start: impl Fn() -> S + Send,
        mut add: impl FnMut(&mut S, Slice<'_>) + Send,
    ) -> Result<S> {
        let (generation, from, to, layers) = (self.generation, self.from, self.to, Layers::of(layers));
        let query = Query { generation, site: self.site.clone(), pages, from, to, layers, band: self.filter.band };
        let mut reduced = false;
        let add = |sum: &mut S, part: Part<'_>| {
            reduced |= part.index.is_reduced();
            add(sum, Slice { part, filter: &self.filter });
        };
        let (sum, coverage) = self.api.source.gather(&query, start, add).await?;
        self.findings.lock().note(&coverage);
        self.note_reduced(reduced);
        Ok(sum)
    }

    pub fn note_reduced(&self, reduced: bool) {
        self.findings.lock().reduced |= reduced;
    }

    /// Settles on one band, since layouts differ between them.
    pub async fn choose_band(&mut self) -> Result<Band> {
        if let Some(band) = self.filter.band {
            return Ok(band);
        }
        let add = |bands: &mut [Totals; 3], slice: Slice<'_>| {
            slice.scan(Layer::Totals, |counter| bands[counter.group.band as usize].count(counter));
        };
        let bands = self.gather(&[Layer::Totals], Default::default, add).await?;
        // A tie goes to the last, which is the widest.
        let busiest = Band::ALL.into_iter().zip(bands).max_by_key(|(_, totals)| (totals.views, totals.clicks));
        self.band_chosen = true;
        Ok(*self.filter.band.insert(busiest.map_or(Band::Desktop, |(band, _)| band)))
    }

    pub fn meta(&self) -> Meta {
        let findings = *self.findings.lock();
        let partial = findings.is_partial();
        Meta {
            site: self.site.name().to_owned(),
            from: Date(self.from),
            to: Date(self.to),
            timezone: self.timezone.clone(),
            page: Some(self.pages.0.clone()).filter(|page| !page.is_empty()),
            band: self.filter.band,
            band_chosen: self.band_chosen,
            variant: self.filter.variant.clone(),
            source: self.filter.source,
            generation: self.generation.0,
            stale: self.stale,
            reduced: findings.reduced,
            partial,
            as_of: findings.as_of.filter(|_| partial).map(Time),
            age_seconds: findings.age().filter(|_| partial).map(|age| age.as_secs()),
        }
    }
}

fn band_of(view: &View) -> Result<Option<Band>> {
    match (view.width, view.band) {
        (None, band) => Ok(band),
        (Some(0), _) => Err(ApiError::invalid("width: give a viewport's width in pixels")),
        (Some(width), Some(band)) if band != Band::of_width(width) => {
            Err(ApiError::Invalid(format!("a width of {width} is not in the band {}", band.name())))
        }
        (Some(width), _) => Ok(Some(Band::of_width(width))),
    }
}

/// Fills in what the request left out from the share, and refuses what reaches beyond it.
fn within_share(asker: &SiteCaller, share: &Share, asked: View) -> Result<View> {
    fn is_kept<T: PartialEq>(shared: &Option<T>, asked: &Option<T>) -> bool {
        shared.is_none() || shared == asked
    }
    let url = asked.url.unwrap_or_else(|| share.page.clone());
    let (from, to) = (asked.from.unwrap_or(Date(share.from)), asked.to.unwrap_or(Date(share.to)));
    let (band, source) = (asked.band.or(share.band), asked.source.or(share.source));
    let variant = asked.variant.or(share.variant.clone());
    let is_within = asker.pages(&url)? == asker.shared_pages(share)?
        && share.from <= from.0
        && to.0 <= share.to
        && is_kept(&share.band, &band)
        && is_kept(&share.source, &source)
        && is_kept(&share.variant, &variant);
    if !is_within {
        return Err(ApiError::Forbidden("this link shows only the page, days and filters that were shared"));
    }
    Ok(View { url: Some(url), from: Some(from), to: Some(to), width: None, band, variant, source })
}
