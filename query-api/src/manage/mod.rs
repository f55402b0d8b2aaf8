//! The routes that set an installation up: sites and their rules, people and their credentials, and snapshots.

pub mod accounts;
pub mod overlay;
pub mod rules;
pub mod session;
pub mod shares;
pub mod sites;
mod snapshot_records;
pub mod snapshots;
pub mod tokens;
