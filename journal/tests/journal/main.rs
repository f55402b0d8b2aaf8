//! The journal's tests. `contract` runs on both journals, and the others on what only one of them has.

mod codec;
mod contract;
mod files;
mod kafka;
mod registry;
mod schemas;
mod segments;
mod support;
