//! Answers questions about the indexes over HTTP.

pub mod source;
