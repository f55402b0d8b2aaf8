//! The API as a client sees it, over a real fold and flush.

mod accounts;
mod answers;
mod large;
mod limits;
mod naive;
mod rig;
mod sharing;
mod walk;
