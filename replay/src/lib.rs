//! Everything that works on history as a whole: replay, verify, the archive, backups, import and export.

mod archive;
mod audit;
mod backup;
mod carry;
mod changelog;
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
mod shelf;
mod steward;
#[cfg(test)]
mod tests;
mod walk;

pub use archive::{Archive, Archived, ArchivedJournal};
pub use audit::{Against, Audit, Difference, PAGE_MONTHS_PER_PASS, Totals};
pub use backup::Backup;
pub use history::History;
pub use replay::Workers;
pub use shelf::Shelf;
pub use steward::StewardOptions;
