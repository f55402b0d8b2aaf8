//! `cargo xtask test`: every test, on real Kafka, MongoDB and browsers. A missing program is an error, never a skip.

use std::process::Command;

use anyhow::{Result, ensure};
use heatlog_testkit::install::on_path;

use crate::shell::{cargo, debug_binary, show};
use crate::{chaos, services, web};

/// Each program, with the Debian package that has it.
const PROGRAMS: [(&str, &str); 8] = [
    ("javac", "default-jdk-headless"),
    ("mvn", "maven"),
    ("python3", "python3-venv"),
    ("prlimit", "util-linux"),
    ("node", "nodejs"),
    ("npm", "npm"),
    ("chromium", "chromium"),
    ("firefox-esr", "firefox-esr"),
];

pub fn run() -> Result<()> {
    install_programs()?;
    web::install_packages()?;
    show(cargo().args(["test", "--locked", "--workspace", "--no-run"]))?;
    let binary = debug_binary()?;
    services::around(|| {
        let rust = show(cargo().args(["test", "--locked", "--workspace", "--no-fail-fast"]));
        let browser = show(web::npm()?.arg("test").env("HEATLOG_BIN", binary).envs(services::variables()));
        rust.and(browser)
    })?;
    chaos::run(&chaos::SHORT)
}

fn install_programs() -> Result<()> {
    let missing = PROGRAMS.iter().filter(|(program, _)| on_path(program).is_none());
    let (programs, packages): (Vec<&str>, Vec<&str>) = missing.copied().unzip();
    if programs.is_empty() {
        return Ok(());
    }
    let is_root = heatlog_testkit::run(Command::new("id").arg("-u"))?.trim() == "0";
    ensure!(
        is_root && on_path("apt-get").is_some(),
        "the tests need these programs on PATH: {}. On Debian: sudo apt-get install {}",
        programs.join(", "),
        packages.join(" ")
    );
    show(Command::new("apt-get").args(["update", "-qq"]))?;
    let install = ["install", "-qqy", "--no-install-recommends"];
    show(Command::new("apt-get").args(install).args(packages).env("DEBIAN_FRONTEND", "noninteractive"))
}
