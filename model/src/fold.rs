//! The one fold. Live traffic, recovery, import and replay all pass each beacon through [`Fold::apply`].

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::deltas::{DeltaId, clipped};
use crate::index::{Group, Measure};
use crate::notes::{Notes, Totals};
use crate::window::Window;
use crate::{BadUrl, Band, Beacon, Day, Deltas, Month, Offset, PageKey, PageMonth, Rules, SiteKey, Timestamp, Zone};

/// Raise this with every change to what the fold counts. A binary with a new version rebuilds the indexes.
pub const FOLD_VERSION: u32 = 1;

/// Ingest's limit is lower. This one holds for any other writer of the journal.
const MAX_URL_BYTES: usize = 8192;
const ROUTE_BYTES: usize = 64;

/// Everything besides the journal that a generation's fold depends on. A removed site has no plan.
#[derive(Clone, Debug, Default)]
pub struct Plan(pub HashMap<SiteKey, Option<SitePlan>>);

#[derive(Clone, Debug)]
pub struct SitePlan {
    pub rules: Rules,
    pub zone: Zone,
    /// The days before this instant were copied from an earlier generation.
    pub sealed: Option<Timestamp>,
}

/// A site's entry in a plan.
pub type Planned<'p> = (&'p SiteKey, &'p Option<SitePlan>);

impl Plan {
    #[inline]
    pub fn of(&self, beacon: &Beacon<'_>) -> Option<Planned<'_>> {
        self.0.get_key_value(&*beacon.site)
    }

    pub fn is_sealed(&self, beacon: &Beacon<'_>) -> bool {
        matches!(self.of(beacon), Some((_, Some(SitePlan { sealed: Some(at), .. }))) if beacon.started < *at)
    }
}

/// What became of a beacon.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Counted,
    /// Its page is excluded by a rule. The site's totals say how many such views and clicks there were.
    Excluded,
    Repeat,
    RemovedSite,
    UndoneImport,
    UnknownSite,
    BadUrl,
    BadTime,
}

impl Outcome {
    pub const ALL: [Outcome; 8] = {
        use Outcome::*;
        [Counted, Excluded, Repeat, RemovedSite, UndoneImport, UnknownSite, BadUrl, BadTime]
    };

    pub fn name(self) -> &'static str {
        ["counted", "excluded", "repeat", "removed_site", "undone_import", "unknown_site", "bad_url", "bad_time"]
            [self as usize]
    }

    /// Whether the beacon was lost to a fault in it, and not left out on purpose.
    pub fn is_fault(self) -> bool {
        matches!(self, Outcome::UnknownSite | Outcome::BadUrl | Outcome::BadTime)
    }
}

/// Where the facts of one URL in one month go. An excluded page has no delta of its own.
#[derive(Clone, Copy)]
struct Route {
    page: Option<DeltaId>,
    site: DeltaId,
}

/// A hash of site, URL, page name and month.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct RouteKey(u64, u64);

/// The fold of one partition.
#[derive(Default)]
pub struct Fold {
    window: Window,
    deltas: Deltas,
    /// Saves working out a URL's page again.
    routes: HashMap<RouteKey, Route>,
    latest_month: Option<Month>,
    /// Saves working out a date again.
    last_day: Option<(i64, Day)>,
}

impl Fold {
    /// Offsets must rise. `planned` is what [`Plan::of`] gives for the beacon.
    pub fn apply(&mut self, planned: Option<Planned<'_>>, offset: Offset, beacon: &Beacon<'_>) -> Outcome {
        let address = beacon.address();
        let Some(previous_depth) = self.window.admit_at(address, offset, beacon) else { return Outcome::Repeat };
        let (site, SitePlan { rules, zone, .. }) = match planned {
            None => return Outcome::UnknownSite,
            Some((_, None)) => return Outcome::RemovedSite,
            Some((site, Some(site_plan))) => (site, site_plan),
        };
        if beacon.import.is_some_and(|import| rules.undone_imports.contains(&import)) {
            return Outcome::UndoneImport;
        }
        if !Timestamp::SUPPORTED.contains(&beacon.started) {
            return Outcome::BadTime;
        }
        let day = match (zone.day_number(beacon.started), self.last_day) {
            (number, Some((last_number, day))) if number == last_number => day,
            (number, _) => self.last_day.insert((number, zone.day_of(beacon.started))).1,
        };
        let name = if beacon.name.is_empty() { 0 } else { xxh3_64(beacon.name.as_bytes()) };
        let key = RouteKey(address as u64 ^ name, (address >> 64) as u64 ^ day.month().0 as u64);
        let route = match self.routes.get(&key) {
            Some(&route) => route,
            None => match self.new_route(site, day.month(), beacon, rules) {
                Ok(route) => *self.routes.entry(key).or_insert(route),
                Err(BadUrl) => return Outcome::BadUrl,
            },
        };
        let group =
            Group { band: Band::of_width(beacon.viewport.width), variant: 0, source: beacon.source, day: day.number() };

        let mut totals = Totals::default();
        if let Some(page) = route.page {
            Notes::start(&mut self.deltas, page, group, beacon).beacon(beacon, previous_depth, rules, &mut totals);
        } else {
            totals[Measure::ExcludedViews as usize] = (beacon.seq == 0).into();
            totals[Measure::ExcludedClicks as usize] = beacon.clicks.len() as u32;
        }
        let variant = self.deltas.start_beacon(route.site, &beacon.variant);
        self.deltas.note_totals(route.site, Group { variant, ..group }, totals);
        if route.page.is_some() { Outcome::Counted } else { Outcome::Excluded }
    }

    /// Takes note of a beacon that the stored indexes already hold, so that a later repeat of it is known.
    /// Says whether it was new itself.
    pub fn recall(&mut self, offset: Offset, beacon: &Beacon<'_>) -> bool {
        self.window.admit(offset, beacon).is_some()
    }

    /// The offset from which [`Fold::recall`] must see the journal again for a new fold to go on as this one would.
    pub fn recall_from(&self) -> Option<Offset> {
        self.window.start()
    }

    pub fn deltas(&mut self) -> &mut Deltas {
        self.deltas.settle();
        &mut self.deltas
    }

    /// The latest month that the deltas have.
    pub fn latest_month(&self) -> Option<Month> {
        self.latest_month
    }

    /// An estimate of the bytes that [`Fold::take_deltas`] would free.
    pub fn size(&self) -> usize {
        self.deltas.size() + self.routes.len() * ROUTE_BYTES
    }

    pub fn take_deltas(&mut self) -> Deltas {
        (self.routes, self.latest_month) = Default::default();
        std::mem::take(self.deltas())
    }

    #[cold]
    fn new_route(&mut self, site: &SiteKey, month: Month, beacon: &Beacon<'_>, rules: &Rules) -> Result<Route, BadUrl> {
        if beacon.url.len() > MAX_URL_BYTES {
            return Err(BadUrl);
        }
        let page = PageKey::of_url(site, &beacon.url, clipped(&beacon.name), rules)?;
        self.latest_month = self.latest_month.max(Some(month));
        let is_excluded = rules.exclude_paths.iter().any(|pattern| page.fits(pattern));
        let page = (!is_excluded).then(|| {
            let page = page.grouped(rules);
            let sample_url = if page.plain_url(site) == beacon.url { "" } else { &beacon.url };
            let id = self.deltas.open(PageMonth { site: site.clone(), month, page });
            self.deltas.offer_sample_url(id, sample_url);
            id
        });
        let whole_site = self.deltas.open(PageMonth { site: site.clone(), month, page: PageKey::whole_site() });
        Ok(Route { page, site: whole_site })
    }
}
