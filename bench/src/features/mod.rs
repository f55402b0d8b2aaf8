//! Times each feature through the interface that users call. Those that write do so in an installation of their own.

mod commands;
mod management;
mod queries;

use anyhow::{Result, ensure};

use crate::Options;
use crate::data::{Loaded, Scratch};
use crate::report::Table;

pub fn run(options: &Options) -> Result<()> {
    let mut failures = Vec::new();
    for back_end in options.back_ends() {
        let start = |title: &str, columns| Table::start(&format!("{title}, {}", back_end.name()), columns);
        let command_columns = ["feature", "s", "events/s", "peak MB"];

        let loaded = Loaded::indexed(options, &options.workload(), back_end)?;
        let query_columns = ["query", "first, ms", "then, ms", "answer, KB"];
        failures.extend(queries::run(options, &loaded, &start("Queries", &query_columns)).err());
        failures.extend(commands::read(options, &loaded, &start("Commands on the workload", &command_columns)).err());
        drop(loaded);

        let scratch = Scratch::new(options, back_end)?;
        failures.extend(management::run(options, &scratch, &start("Management routes", &["route", "ms"])).err());
        failures.extend(commands::write(options, &scratch, &start("Commands on a new site", &command_columns)).err());
    }
    let causes: Vec<String> = failures.iter().map(|failure| format!("{failure:#}")).collect();
    ensure!(causes.is_empty(), "{}", causes.join("\n"));
    Ok(())
}
