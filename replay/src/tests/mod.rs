//! The real workers on a real file journal, checked against a count that shares no code with the fold.

mod archive;
mod audit;
mod backup;
mod carry;
mod changelog;
mod expiring;
mod generations;
mod rig;
