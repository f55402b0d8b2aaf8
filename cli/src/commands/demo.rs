//! What `serve --demo` does first: adds the demo shop as a site, and writes its generated history to the journal.

use anyhow::Result;
use heatlog_model::{Intake, Rules};
use heatlog_store::{Catalog, CatalogError, now};

use crate::demo;
use crate::installation::Installation;

const BEACONS_PER_APPEND: usize = 1000;

pub async fn prepare(Installation { store, journal, catalog, .. }: &Installation, origin: &str) -> Result<()> {
    let host = origin.trim_start_matches("http://").rsplit_once(':').map(|(host, _)| host);
    let mut hosts: Vec<String> = host.into_iter().chain(["127.0.0.1", "localhost"]).map(str::to_owned).collect();
    hosts.dedup();
    let intake = Intake { hosts, ..Intake::default() };
    let add = |catalog: &mut Catalog| catalog.add_site(demo::SITE, intake.clone(), Rules::default());
    let site = match store.update(Catalog::KEY, add).await {
        Err(CatalogError::SiteExists(_)) => return Ok(()),
        added => added?,
    };
    let partitions = catalog.refresh().await?.partitions();
    let mut history = Vec::new();
    demo::history(origin, now(), |beacon| {
        history.push(heatlog_model::Beacon { site: site.as_str().into(), ..beacon.to_static() })
    });
    for beacons in history.chunks(BEACONS_PER_APPEND) {
        journal.append(beacons, partitions).await?;
    }
    Ok(())
}
