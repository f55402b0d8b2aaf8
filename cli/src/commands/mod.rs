//! One module for each command: its flags, and the wiring to the crate that does the work.

pub mod account;
pub mod backup;
pub mod dead_letters;
pub mod demo;
pub mod export;
pub mod generations;
pub mod import;
pub mod replay;
pub mod resume;
pub mod site;
pub mod status;
pub mod token;
