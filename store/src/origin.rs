//! Where a rebuilt generation starts: the journal from certain offsets on, plus days copied from the generation before.
//!
//! Days are copied only where the journal no longer holds all of their beacons. Each beacon then counts once:
//!
//! | its view began | its mark | it is counted by |
//! |---|---|---|
//! | before the site's seal | below `Checkpoint::carried_to` | the copied days |
//! | before the site's seal | from there on, as in a later import of old dates | the fold |
//! | from the seal on | any | the fold |

use std::collections::BTreeMap;

use heatlog_model::{Day, Partition, SiteKey, Timestamp};
use serde::{Deserialize, Serialize};

use crate::Checkpoint;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// Each partition's first checkpoint.
    pub starts: BTreeMap<Partition, Checkpoint>,
    /// Empty if the journal held the whole history.
    pub seals: BTreeMap<SiteKey, Seal>,
}

/// The end of a site's copied history.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seal {
    /// The first day that is not copied.
    pub day: Day,
    /// When that day began, in the zone of the generation that is copied from.
    pub at: Timestamp,
}
