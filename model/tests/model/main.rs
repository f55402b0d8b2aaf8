//! The model's behaviour, through its public interface.

mod bounds;
mod fold;
mod golden;
mod index;
mod pages;
mod support;
