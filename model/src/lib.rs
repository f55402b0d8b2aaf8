//! What heatlog counts and how: beacons, page rules, the fold and the indexes that it produces.
//!
//! Nothing here does I/O, reads a clock or awaits, so every result is a function of its arguments.

mod beacon;
mod delta;
mod deltas;
mod fact;
mod fold;
pub mod index;
mod intake;
mod judge;
mod network;
mod notes;
mod page;
mod pattern;
mod position;
mod rules;
mod scrub;
mod segment;
mod selection;
mod time;
mod window;
pub mod wire;

pub use beacon::{Attention, Beacon, Click, ImportId, Input, Reaction, Size, Spot};
pub use delta::Indexer;
pub use deltas::{DeltaId, Deltas, PageMonth};
pub use fold::{FOLD_VERSION, Fold, Outcome, Plan, Planned, SitePlan};
pub use intake::{BadIntake, Intake};
pub use network::Network;
pub use page::{BadUrl, PageKey, SiteKey};
pub use pattern::Pattern;
pub use position::{Mark, Marks, Offset, Partition, Span, Standing};
pub use rules::{BadRules, Rules};
pub use scrub::Scrubber;
pub use segment::{Band, Source};
pub use selection::{Pages, Selection};
pub use time::{Day, DaySet, Month, Timestamp, UnknownZone, Zone};
pub use window::Window;
