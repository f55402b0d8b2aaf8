//! The programs that the tests need, installed on first use in a cache folder. Nothing here needs root.

use std::env;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::run;

/// `HEATLOG_TEST_CACHE`, or `heatlog` in the user's cache folder.
pub fn cache() -> PathBuf {
    if let Some(folder) = env::var_os("HEATLOG_TEST_CACHE") {
        return folder.into();
    }
    let home = || env::home_dir().expect("HOME or HEATLOG_TEST_CACHE is set").join(".cache");
    env::var_os("XDG_CACHE_HOME").map_or_else(home, PathBuf::from).join("heatlog")
}

pub fn on_path(program: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(program)).find(|path| path.is_file())
}

/// A program on PATH, or an error that says how to get it.
pub fn required(program: &str, debian_package: &str) -> Result<PathBuf> {
    on_path(program).with_context(|| format!("`{program}` is missing (on Debian: apt-get install {debian_package})"))
}

/// A folder of the cache that `fill` has filled, now or in an earlier run. A half-filled one is filled again.
pub fn cached(name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    fs::create_dir_all(cache())?;
    let receipt = File::options().create(true).append(true).open(cache().join(format!("{name}.receipt")))?;
    receipt.lock()?;
    let folder = cache().join(name);
    if receipt.metadata()?.len() > 0 && folder.exists() {
        return Ok(folder);
    }
    receipt.set_len(0)?;
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    eprintln!("Installing {}", folder.display());
    fill(&folder)?;
    receipt.set_len(1)?;
    Ok(folder)
}

/// A folder with the jars that a Maven project, given as text, depends on.
pub fn jars(name: &str, pom: &str) -> Result<PathBuf> {
    cached(&versioned(name, pom), |folder| {
        fs::create_dir(folder)?;
        fs::write(folder.join("pom.xml"), pom)?;
        let goal = ["-q", "-B", "dependency:copy-dependencies", "-DoutputDirectory=."];
        run(Command::new(required("mvn", "maven")?).args(goal).current_dir(folder)).map(drop)
    })
}

/// A Python that has these packages from PyPI.
pub fn python(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let folder = cached(&versioned(name, packages), |folder| {
        run(Command::new(required("python3", "python3-venv")?).args(["-m", "venv"]).arg(folder))?;
        run(Command::new(folder.join("bin/pip")).args(["install", "-q"]).args(packages)).map(drop)
    })?;
    Ok(folder.join("bin/python"))
}

/// `java` with Kafka's broker, its tools and Avro on the class path. Add the class or source file to run.
pub fn kafka_java() -> Result<Command> {
    let mut java = Command::new(required("java", "default-jdk-headless")?);
    java.arg("-cp").arg(jars("kafka", include_str!("../maven/kafka.xml"))?.join("*"));
    Ok(java)
}

/// `mongod` or `mongos`: the one on PATH, or else conda-forge's.
pub fn mongo_program(name: &str) -> Result<PathBuf> {
    if let Some(program) = on_path(name) {
        return Ok(program);
    }
    let folder = conda("mongodb-8.0", &["mongodb=8.0"])
        .with_context(|| format!("`{name}` is missing: put MongoDB 8.0 or later on PATH"))?;
    Ok(folder.join(name))
}

/// The folder with the programs of these conda-forge packages.
pub fn conda(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let folder = cached(name, |folder| {
        let micromamba =
            on_path("micromamba").with_context(|| format!("installing {name} needs micromamba on PATH"))?;
        run(Command::new(micromamba).args(["create", "-qy", "-c", "conda-forge", "-p"]).arg(folder).args(packages))
            .map(drop)
    })?;
    Ok(folder.join("bin"))
}

/// A name that changes with what is to be installed.
fn versioned(name: &str, recipe: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    recipe.hash(&mut hasher);
    format!("{name}-{:016x}", hasher.finish())
}
