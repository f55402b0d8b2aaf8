//! Real services and servers for heatlog's tests: Kafka, MongoDB and the `heatlog` binary, all on loopback.
//!
//! What a test starts ends with the value that owns it. Only the shared services outlive their starter.

mod broker;
pub mod install;
mod installation;
mod load;
mod mongo;
mod process;
mod registry;
mod server;
pub mod services;
mod topic;
mod wait;

pub use broker::{Brokers, BrokersOptions};
pub use installation::Installation;
pub use load::{Difference, Ledger, Load};
pub use mongo::{Mongo, run_command};
pub use process::{Process, free_port, run};
pub use registry::SchemaRegistry;
pub use server::{Server, beacon, http};
pub use services::{kafka, mongo, mongo_database};
pub use topic::Topic;
pub use wait::{PATIENCE, wait_for, wait_up_to};

/// A name that no other test has, fit for a topic or a database.
pub fn unique(prefix: &str) -> String {
    format!("{prefix}-{:012x}", fastrand::u64(..1 << 48))
}
