//! The one record that every process follows: sites, generations, and which generation is served.
//!
//! Being one record, it changes atomically: a new site joins every generation, and a switch is one write.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use heatlog_model::{BadRules, FOLD_VERSION, Intake, Plan, Rules, SiteKey, SitePlan, Timestamp, Zone};
use serde::{Deserialize, Serialize};

use crate::{Origin, Store, StoreError, Watched, random_hex};

const MAX_SITES: usize = 2000;
/// New partitions take views that start this long after they were noticed, when every ingest knows of them.
const SPREAD_DELAY_MILLIS: i64 = 30_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Catalog {
    /// Authenticates heatlog's processes to each other. Whoever can read the store has it, so it needs no set-up.
    pub secret: String,
    pub sites: BTreeMap<String, Site>,
    /// Tombstones: the fold drops these sites' beacons, in every replay too.
    pub removed: BTreeSet<SiteKey>,
    /// Oldest first.
    pub generations: Vec<Generation>,
    pub served: GenerationId,
    /// The highest id ever given, so that none is used twice.
    pub last_generation: GenerationId,
    /// From which start time on views are spread over how many partitions. A retried beacon must land beside its
    /// first copy, so a view keeps the count that held when it began.
    pub spread: Vec<(Timestamp, u32)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Site {
    pub key: SiteKey,
    pub intake: Intake,
    /// The rules for the next generation. Each generation has its own frozen copy.
    pub rules: Rules,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct GenerationId(pub u32);

impl fmt::Display for GenerationId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A complete set of indexes, with all that its fold depends on besides the journal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Generation {
    pub id: GenerationId,
    pub fold_version: u32,
    pub created: Timestamp,
    pub stage: Stage,
    /// Counts the switches up to the last one to this generation. Zero if it was never served.
    pub turn: u32,
    /// Absent in the first generation, and in a later one until that is decided.
    pub origin: Option<Origin>,
    pub rules: BTreeMap<SiteKey, Rules>,
    pub zones: BTreeMap<String, Zone>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// It is being given its checkpoints, and the history that the journal no longer holds.
    Preparing,
    /// Workers fold into it: it is served, or will be once it has caught up.
    Live,
    /// It is kept as it stands. Making it live again rolls back to it.
    Parked,
}

#[derive(Debug, thiserror::Error)]
pub enum CatalogError {
    #[error("{0:?} is no site name: use the site's host name, such as shop.example, with no scheme, port or path")]
    BadName(String),
    #[error("the site {0} exists already")]
    SiteExists(String),
    #[error("there is no site {0}")]
    NoSuchSite(String),
    #[error("an installation holds at most {MAX_SITES} sites")]
    TooManySites,
    #[error("the indexes have fold version {0}, and this heatlog has {FOLD_VERSION}: use the newer heatlog")]
    NewerFold(u32),
    #[error(transparent)]
    Rules(#[from] BadRules),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl Catalog {
    pub const KEY: &str = "catalog";

    /// Sets up a new store, and notes how many partitions the journal has, if the caller has opened it.
    pub async fn open(
        store: Arc<dyn Store>,
        partitions: Option<u32>,
        now: Timestamp,
    ) -> crate::Result<Arc<Watched<Catalog>>> {
        let prepare = |catalog: &mut Catalog| {
            if catalog.generations.is_empty() {
                catalog.secret = random_hex(32);
                let first = catalog.add_generation(now).map_err(|error| StoreError::Unsupported(error.to_string()))?;
                catalog.switch_to(first);
            }
            if let Some(count) = partitions {
                catalog.note_partitions(count, now);
            }
            Ok::<_, StoreError>(())
        };
        store.update(Catalog::KEY, prepare).await?;
        Watched::open(store, Catalog::KEY).await
    }

    /// The name under which a site would be stored.
    pub fn site_name(typed: &str) -> Result<String, CatalogError> {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        let is_host =
            typed.len() <= 253 && typed.split('.').all(|label| !label.is_empty() && label.bytes().all(is_allowed));
        if is_host { Ok(typed.to_lowercase()) } else { Err(CatalogError::BadName(typed.to_owned())) }
    }

    /// Site names are host names, so their case does not matter.
    pub fn site(&self, name: &str) -> Result<&Site, CatalogError> {
        self.sites.get(&name.to_lowercase()).ok_or_else(|| CatalogError::NoSuchSite(name.to_owned()))
    }

    /// The caller has checked `intake`.
    pub fn add_site(&mut self, name: &str, intake: Intake, rules: Rules) -> Result<SiteKey, CatalogError> {
        let name = Catalog::site_name(name)?;
        if self.sites.contains_key(&name) {
            return Err(CatalogError::SiteExists(name));
        }
        if self.sites.len() >= MAX_SITES {
            return Err(CatalogError::TooManySites);
        }
        rules.check()?;
        let key = match self.removed.iter().filter(|removed| removed.name() == name).count() {
            0 => SiteKey::new(&name),
            earlier => SiteKey::new(&format!("{name}#{}", earlier + 1)),
        };
        for generation in &mut self.generations {
            generation.freeze(&key, &rules)?;
        }
        self.sites.insert(name, Site { key: key.clone(), intake, rules });
        Ok(key)
    }

    /// The caller has checked `intake`, which acts at once. The rules wait for a new generation.
    pub fn set_site(&mut self, name: &str, intake: Intake, rules: Rules) -> Result<(), CatalogError> {
        rules.check()?;
        let key = self.site(name)?.key.clone();
        self.sites.insert(key.name().to_owned(), Site { key, intake, rules });
        Ok(())
    }

    /// Leaves a tombstone, and the site's data.
    fn remove_site(&mut self, name: &str) -> Result<SiteKey, CatalogError> {
        let key = self.site(name)?.key.clone();
        self.sites.remove(key.name());
        self.generations.iter_mut().for_each(|generation| drop(generation.rules.remove(&key)));
        self.removed.insert(key.clone());
        Ok(key)
    }

    pub fn generation(&self, id: GenerationId) -> Option<&Generation> {
        self.generations.iter().find(|generation| generation.id == id)
    }

    pub fn generation_mut(&mut self, id: GenerationId) -> Option<&mut Generation> {
        self.generations.iter_mut().find(|generation| generation.id == id)
    }

    pub fn served(&self) -> &Generation {
        self.generation(self.served).expect("the served generation is never pruned")
    }

    /// The generation that is to be served next, if there is one.
    pub fn building(&self) -> Option<&Generation> {
        self.generations.iter().rfind(|generation| generation.stage != Stage::Parked && generation.id != self.served)
    }

    /// Makes sure that a generation with today's rules and this binary's fold is being built, and gives its id.
    /// One that was being built with anything else is parked, but never for an older fold.
    pub fn rebuild(&mut self, now: Timestamp) -> Result<GenerationId, CatalogError> {
        let coming_fold = self.building().unwrap_or(self.served()).fold_version;
        if coming_fold > FOLD_VERSION {
            return Err(CatalogError::NewerFold(coming_fold));
        }
        if let Some(building) = self.building().filter(|building| self.is_current(building)) {
            return Ok(building.id);
        }
        self.park_all_but_served();
        self.add_generation(now)
    }

    /// Serves a generation, and parks every other.
    pub fn switch_to(&mut self, id: GenerationId) {
        let turn = self.generation(self.served).map_or(0, |served| served.turn) + 1;
        if let Some(generation) = self.generation_mut(id) {
            generation.turn = turn;
        }
        self.served = id;
        self.park_all_but_served();
    }

    pub fn park_all_but_served(&mut self) {
        for generation in &mut self.generations {
            generation.stage = if generation.id == self.served { Stage::Live } else { Stage::Parked };
        }
    }

    /// Whether a generation was folded by this binary's fold with every site's present rules.
    pub fn is_current(&self, generation: &Generation) -> bool {
        self.sites.values().all(|site| generation.is_current_for(site))
    }

    /// What a generation's fold needs to know.
    pub fn plan(&self, generation: &Generation) -> Plan {
        let site_plan = |key: &SiteKey, rules: &Rules| {
            let sealed = generation.origin.as_ref().and_then(|origin| origin.seals.get(key)).map(|seal| seal.at);
            Some(SitePlan { rules: rules.clone(), zone: generation.zones.get(&rules.timezone)?.clone(), sealed })
        };
        let live = generation.rules.iter().map(|(key, rules)| (key.clone(), site_plan(key, rules)));
        Plan(live.chain(self.removed.iter().map(|key| (key.clone(), None))).collect())
    }

    /// The number of partitions that the journal was last seen to have.
    pub fn partitions(&self) -> u32 {
        self.spread.last().map_or(1, |&(_, count)| count)
    }

    /// The number of partitions that a view which began at this instant is spread over.
    pub fn partitions_at(&self, started: Timestamp) -> u32 {
        let in_force = self.spread.iter().rfind(|&&(from, _)| from <= started).or(self.spread.first());
        in_force.map_or(1, |&(_, count)| count)
    }

    pub fn note_partitions(&mut self, count: u32, now: Timestamp) {
        if self.spread.is_empty() {
            self.spread.push((Timestamp(0), count));
        } else if count > self.partitions() {
            self.spread.push((Timestamp(now.0 + SPREAD_DELAY_MILLIS), count));
        }
    }

    fn add_generation(&mut self, now: Timestamp) -> Result<GenerationId, CatalogError> {
        let id = GenerationId(self.last_generation.0 + 1);
        let (rules, zones) = Default::default();
        let mut generation = Generation {
            id,
            fold_version: FOLD_VERSION,
            created: now,
            stage: Stage::Preparing,
            turn: 0,
            origin: None,
            rules,
            zones,
        };
        for site in self.sites.values() {
            generation.freeze(&site.key, &site.rules)?;
        }
        self.generations.push(generation);
        self.last_generation = id;
        Ok(id)
    }
}

impl Generation {
    /// Only such a generation is complete, and can be rolled back to.
    pub fn was_served(&self) -> bool {
        self.turn > 0
    }

    pub fn is_current_for(&self, site: &Site) -> bool {
        self.fold_version == FOLD_VERSION && self.rules.get(&site.key) == Some(&site.rules)
    }

    /// The rules and zone that this generation folds a site with.
    pub fn frozen(&self, site: &SiteKey) -> Option<(&Rules, &Zone)> {
        let rules = self.rules.get(site)?;
        Some((rules, self.zones.get(&rules.timezone)?))
    }

    fn freeze(&mut self, site: &SiteKey, rules: &Rules) -> Result<(), BadRules> {
        if !self.zones.contains_key(&rules.timezone) {
            self.zones.insert(rules.timezone.clone(), Zone::named(&rules.timezone)?);
        }
        self.rules.insert(site.clone(), rules.clone());
        Ok(())
    }
}

impl Site {
    /// What the keys of a site's own records start with. They are deleted with the site.
    pub fn record_prefix(key: &SiteKey) -> String {
        format!("site/{key}/")
    }
}

impl dyn Store + '_ {
    /// Removes a site and deletes its indexes and records. No replay brings it back.
    pub async fn remove_site(&self, name: &str) -> Result<(), CatalogError> {
        let key = self.update(Catalog::KEY, |catalog: &mut Catalog| catalog.remove_site(name)).await?;
        for generation in self.load::<Catalog>(Catalog::KEY).await?.value.generations {
            self.delete_documents(generation.id, Some(&key)).await?;
        }
        Ok(self.delete_records(&Site::record_prefix(&key)).await?)
    }
}
