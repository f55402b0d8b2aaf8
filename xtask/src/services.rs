//! `cargo xtask services`: the shared Kafka broker and mongod.

use anyhow::Result;
use heatlog_testkit::services::{self, KAFKA_VARIABLE, MONGO_VARIABLE};

#[derive(Clone, Copy, clap::Subcommand)]
pub enum Action {
    /// Install and start each service that its variable does not name, and print the variables
    Up,
    /// End the services that `up` started, and delete their data
    Down,
}

pub fn run(action: Action) -> Result<()> {
    match action {
        Action::Up => {
            services::up()?;
            variables().iter().for_each(|(name, value)| println!("export {name}='{value}'"));
            Ok(())
        }
        Action::Down => services::down(),
    }
}

pub fn variables() -> [(&'static str, String); 2] {
    [(KAFKA_VARIABLE, services::kafka()), (MONGO_VARIABLE, services::mongo())]
}

/// Does the work with the services up, and leaves them as it found them.
pub fn around(work: impl FnOnce() -> Result<()>) -> Result<()> {
    let started = services::up()?;
    let outcome = work();
    if started {
        services::down()?;
    }
    outcome
}
