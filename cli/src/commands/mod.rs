//! One module for each command: its flags, and the wiring to the crate that does the work.

pub mod account;
pub mod demo;
pub mod resume;
pub mod site;
pub mod status;
pub mod token;
