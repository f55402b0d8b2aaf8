//! Kafka Streams, folding heatlog's own topic.

use std::process::Command;

use anyhow::{Context, Result};
use heatlog_testkit::install::{jars, required};
use heatlog_testkit::run;

use super::{PeerFold, last_line, script};
use crate::Options;
use crate::data::{Loaded, scratch_folder};
use crate::installation::NAME;

pub fn fold(options: &Options, loaded: &Loaded) -> Result<PeerFold> {
    let brokers = &loaded.installation.services.as_ref().context("Kafka Streams needs a broker")?.brokers;
    let (truth, state) = (&loaded.truth, scratch_folder(options)?);
    let schema = state.path().join("beacon.avsc");
    std::fs::write(&schema, heatlog_journal::SCHEMAS[heatlog_journal::SCHEMAS.len() - 1])?;
    let mut java = Command::new(required("java", "default-jdk-headless")?);
    java.args(["-Xms2g", "-Xmx4g", "-XX:+UseParallelGC", "-cp"]);
    java.arg(jars("streams", include_str!("../../peers/streams.xml"))?.join("*")).arg(script("StreamsFold.java"));
    java.args([&brokers.addresses(), NAME]).arg(schema).arg(state.path());
    java.args([truth.beacons.to_string(), (options.band as u8).to_string()]);
    java.args(truth.probes.iter().map(|(_, url)| url));
    last_line::<PeerFold>(&run(&mut java)?)?.checked("Kafka Streams", truth, options.band)
}
