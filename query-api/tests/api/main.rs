//! The query side's behaviour, with the real fold and flush behind it.

mod http;
mod simulation;
