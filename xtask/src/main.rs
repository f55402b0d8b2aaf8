//! The one door to heatlog's services, tests, web build and benchmarks.

mod bench;
mod services;
mod shell;
mod test;
mod web;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Measure heatlog beside its peers
    Bench(bench::Options),
    /// Start or end the Kafka broker and the mongod that the tests share
    #[command(subcommand)]
    Services(services::Action),
    /// Run every test, after installing and starting what they need
    Test,
    /// Build web/dist from its sources
    Web(web::Options),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Bench(options) => bench::run(&options),
        Task::Services(action) => services::run(action),
        Task::Test => test::run(),
        Task::Web(options) => web::run(&options),
    }
}
