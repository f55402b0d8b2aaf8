//! `cargo xtask check-data FOLDER`: checks heatlog against public data sets that are no part of this repository.
//!
//! | subfolder | from | must hold |
//! |---|---|---|
//! | `isbot` | the fixtures of github.com/omrilotan/isbot | no person is ignored, and at least 95% of the bots are |
//! | `wpt-url` | `urltestdata.json` of web-platform-tests | every spelling of a URL gives one page |
//! | `adserp` | ten trials of github.com/kayhan-latifzadeh/AdSERP | 12 clicks |
//! | `flagon-userale` | `task_example.json` of github.com/apache/flagon-distill | 69 clicks |
//! | `csv-spectrum` | the npm package | each cell reads as expected |

mod bots;
mod imports;
mod urls;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use heatlog_testkit::Installation;

#[derive(clap::Args)]
pub struct Options {
    /// Holds the folders isbot, wpt-url, adserp, flagon-userale and csv-spectrum
    folder: PathBuf,
}

pub fn run(Options { folder }: &Options) -> Result<()> {
    let installation = Installation::embedded(crate::shell::debug_binary()?);
    installation.run(&["site", "add", "localhost"]);
    let server = installation.serve(&[]);
    let check = |name: &str, check: &dyn Fn(&Path) -> Result<String>| {
        println!("{name}: {}", check(&folder.join(name)).with_context(|| name.to_owned())?);
        anyhow::Ok(())
    };
    check("isbot", &|folder| bots::check(folder, &server))?;
    check("wpt-url", &urls::check)?;
    check("adserp", &|folder| imports::check_adserp(folder, &installation, &server))?;
    check("flagon-userale", &|folder| imports::check_userale(folder, &installation, &server))?;
    check("csv-spectrum", &|folder| imports::check_spectrum(folder, &installation))
}

fn read(path: &Path) -> Result<String> {
    std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}
