//! Everything that works on history as a whole: replay, verify, the archive, backups, import and export.

mod audit;
mod carry;
mod cursor;
pub mod export;
mod history;
pub mod import;
mod lease;
mod origin;
mod progress;
mod prune;
mod rebuild;
mod replay;
mod steward;
mod walk;

pub use audit::{Against, Audit, Difference, PAGE_MONTHS_PER_PASS, Totals};
pub use history::History;
pub use replay::Workers;
pub use steward::StewardOptions;
