//! The benchmarks that have targets, one for each.

pub mod backlog;
pub mod click_map;
pub mod disk;
pub mod ingest;
pub mod memory;
pub mod replay;
pub mod tracker;
pub mod visible;
