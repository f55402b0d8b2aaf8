//! The beacon endpoint, over a journal that the tests can watch, hold up and break.

mod accepting;
mod fairness;
mod refusing;
mod rig;
