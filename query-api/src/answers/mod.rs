//! The routes that read: one module for each answer, with its types.

pub mod attention;
mod cells;
pub mod clicks;
pub mod compare;
pub mod elements;
mod meta;
pub mod pages;
mod paint;
pub mod picture;
mod scope;
pub mod scroll;
mod statistics;
pub mod status;
pub mod struggles;
pub mod summary;

pub(crate) use scope::{Scope, View};

use crate::error::{ApiError, Result};

/// The number of rows that a `limit` parameter asks for.
fn row_limit(asked: Option<usize>, usual: usize, most: usize) -> Result<usize> {
    match asked.unwrap_or(usual) {
        limit if (1..=most).contains(&limit) => Ok(limit),
        _ => Err(ApiError::Invalid(format!("limit: from 1 to {most}"))),
    }
}
