//! `cargo xtask schemathesis`: sends generated requests to each route of the OpenAPI description, and fails on any 5xx.

use std::process::Command;

use anyhow::Result;
use heatlog_testkit::{Installation, beacon, install};

use crate::services;
use crate::shell::{debug_binary, show};

const SITE: &str = "shop.example";

#[derive(clap::Args)]
pub struct Options {
    /// The most cases for each operation
    #[arg(long, default_value_t = 50)]
    examples: u32,
}

pub fn run(options: &Options) -> Result<()> {
    let binary = debug_binary()?;
    check(&Installation::embedded(&binary), options)?;
    services::around(|| check(&Installation::cluster(&binary), options))
}

fn check(installation: &Installation, options: &Options) -> Result<()> {
    installation.run(&["site", "add", SITE]);
    let server = installation.serve(&[]);
    server.accept(&beacon(SITE, "/", "a", 3));
    server.wait_for_totals(SITE, 1, 3);
    // Removing the site would leave every later case nothing but a 404.
    let configuration = format!(
        "[parameters]\n\"path.site\" = \"{SITE}\"\n\
         [[operations]]\ninclude-operation-id = \"remove_site\"\nparameters = {{ \"path.site\" = \"other.example\" }}\n"
    );
    std::fs::write(installation.scratch().join("schemathesis.toml"), configuration)?;
    let program = install::python("schemathesis", &["schemathesis>=4,<5"])?.with_file_name("schemathesis");
    let mut run = Command::new(program);
    run.current_dir(installation.scratch()).args(["run", &format!("{}/api/v1/openapi.json", server.url)]);
    run.args(["--checks", "not_a_server_error", "--phases", "coverage,fuzzing", "--seed", "1"]);
    run.args(["--max-examples", &options.examples.to_string()]);
    show(run.args(["--header", &format!("Authorization: Bearer {}", server.token)]))
}
