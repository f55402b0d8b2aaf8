//! End-to-end tests of the real `heatlog` binary. They are modules of one test binary, because linking is slow.

mod api;
mod bounds;
mod commands;
mod faults;
mod history;
mod import;
mod manual;
