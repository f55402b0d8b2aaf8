//! The one door to heatlog's services, tests, web build and benchmarks.

mod bench;
mod chaos;
mod check_data;
mod deploy;
mod fixtures;
mod fuzz;
mod recipes;
mod schemathesis;
mod services;
mod setups;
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
    /// Check bots, URLs and import against public data sets in a folder
    CheckData(check_data::Options),
    /// Cause faults on a real cluster under load, and check that every beacon counts once
    Chaos(chaos::Options),
    /// Check exact counts on a sharded MongoDB, or on a broker with TLS and SCRAM
    #[command(subcommand)]
    Setup(setups::Setup),
    /// Check the files in deploy/ with the tools that read them
    Deploy(deploy::Options),
    /// Run a recipe of docs/replay.md with the real outside tool
    #[command(subcommand)]
    Recipe(recipes::Recipe),
    /// Write the samples of each stored format that the tests open
    Fixtures,
    /// Fuzz heatlog's decoders
    Fuzz(fuzz::Options),
    /// Send generated requests to every route of the API, on both back ends
    Schemathesis(schemathesis::Options),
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
        Task::CheckData(options) => check_data::run(&options),
        Task::Chaos(options) => chaos::run(&options),
        Task::Setup(setup) => setups::run(setup),
        Task::Deploy(options) => deploy::run(&options),
        Task::Recipe(recipe) => recipes::run(recipe),
        Task::Fixtures => fixtures::run(),
        Task::Fuzz(options) => fuzz::run(&options),
        Task::Schemathesis(options) => schemathesis::run(&options),
        Task::Services(action) => services::run(action),
        Task::Test => test::run(),
        Task::Web(options) => web::run(&options),
    }
}
