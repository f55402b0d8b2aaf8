//! What is happening to a site's beacons now. It reads no index, so a dashboard may ask often.

use axum::Json;
use heatlog_store::{Health, Question, Refusals, Report};
use serde::Serialize;
use utoipa::ToSchema;

use super::meta::Findings;
use crate::access::{ADMIN, AtLeast, OVERLAY};
use crate::error::Result;
use crate::http::Time;
use crate::now;
use crate::source::Coverage;

#[derive(Serialize, ToSchema)]
pub(crate) struct SiteStatus {
    /// Changes whenever the site's answers may have.
    change: String,
    /// When the last beacon that its present processor has read was received.
    #[schema(required)]
    last_beacon_at: Option<Time>,
    views_in_five_minutes: u64,
    /// Of the whole installation.
    lag: Lag,
    /// As in an answer's `meta`.
    partial: bool,
    stale: bool,
    generation: u32,
    /// The partitions that are halted or have no processor.
    problems: Vec<PartitionProblem>,
    /// Why beacons were refused or ignored in the last week, the most frequent reason first.
    refusals: Vec<RefusalCount>,
    #[schema(required)]
    rebuild: Option<Rebuild>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Lag {
    /// The records that wait to be folded, as far as known.
    records: u64,
    seconds: u64,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct PartitionProblem {
    partition: u32,
    /// Only an admin is told the details, which may name hosts.
    cause: String,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct RefusalCount {
    /// Such as `wrong_host`, `unknown_site`, `bot` or `malformed`.
    reason: String,
    /// The host of the page that sent them. Empty if unknown.
    host: String,
    count: u64,
    last_at: Time,
}

/// The progress of the generation that is to be served next, in records of the journal.
#[derive(Serialize, ToSchema)]
pub(crate) struct Rebuild {
    generation: u32,
    done: u64,
    total: u64,
}

/// Live counts, lag, refused beacons and the progress of a rebuild.
#[utoipa::path(get, path = "/api/v1/sites/{site}/status", responses((status = OK, body = SiteStatus)))]
pub(crate) async fn get_status(AtLeast(asker): AtLeast<OVERLAY>) -> Result<Json<SiteStatus>> {
    let (api, catalog, site) = (&asker.caller.api, &asker.caller.catalog, &asker.site);
    let question = Question { activity_of: Some(site.key.clone()), ..Question::progress(catalog.served) };
    let building = async {
        let id = catalog.building()?.id;
        Some((id, api.owners.ask(&Question::progress(id)).await))
    };
    let refusals_key = Refusals::key(&site.key);
    let (reports, building, refusals) =
        tokio::join!(api.owners.ask(&question), building, api.store.load::<Refusals>(&refusals_key));

    let mut findings = Findings::default();
    findings.note(&Coverage::of(&reports));
    let (partial, stale) = (findings.is_partial(), !catalog.served().is_current_for(site));
    let last_beacon = reports.iter().filter_map(|report| report.activity.last_received).max();
    let beacons = sum(&reports, |report| report.activity.beacons);
    let problem = |report: &Report| {
        let cause = report.health.cause().filter(|_| report.health != Health::CatchingUp)?;
        let cause = if asker.rank == ADMIN { cause } else { report.health.name() };
        Some(PartitionProblem { partition: report.partition.0, cause: cause.to_owned() })
    };
    let refusals = refusals?.value.recent(now()).into_iter();
    Ok(Json(SiteStatus {
        change: format!("{}-{beacons}-{}-{partial}-{stale}", catalog.served, last_beacon.unwrap_or_default().0),
        last_beacon_at: last_beacon.map(Time),
        views_in_five_minutes: sum(&reports, |report| report.activity.views_in_five_minutes),
        lag: Lag {
            records: sum(&reports, |report| report.end.0.saturating_sub(report.next.0)),
            seconds: findings.age().unwrap_or_default().as_secs(),
        },
        partial,
        stale,
        generation: catalog.served.0,
        problems: reports.iter().filter_map(problem).collect(),
        refusals: refusals
            .map(|it| RefusalCount { reason: it.reason, host: it.host, count: it.count, last_at: Time(it.last) })
            .collect(),
        rebuild: building.map(|(id, progress)| {
            // A partition that no worker has taken yet does not know its end, but the served generation does.
            let end = |report: &Report| report.end.max(report.next).0;
            let total = sum(&progress, end).max(sum(&reports, end));
            Rebuild { generation: id.0, done: sum(&progress, |report| report.next.0), total }
        }),
    }))
}

fn sum(reports: &[Report], value: impl Fn(&Report) -> u64) -> u64 {
    reports.iter().map(value).sum()
}
