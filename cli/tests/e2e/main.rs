//! End-to-end tests of the real `heatlog` binary. They are modules of one test binary, because linking is slow.

mod bounds;
mod commands;
