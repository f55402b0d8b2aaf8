//! `heatlog replay` and `heatlog verify`: fold the journal again, to serve the result or to compare with it.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use heatlog_model::SiteKey;
use heatlog_model::index::Measure;
use heatlog_processor::ProcessorOptions;
use heatlog_replay::{Against, Audit, Difference, PAGE_MONTHS_PER_PASS, Workers};
use heatlog_store::{Generation, GenerationId, Seal};

use crate::Common;
use crate::installation::Installation;

/// The budget for deltas, in MB, that keeps the whole process within 1 GB.
const MEMORY: u32 = 600;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  heatlog site set shop.example --timezone Asia/Tokyo && heatlog replay
  heatlog replay --dry-run")]
pub struct Arguments {
    /// Change nothing, and list the pages that a replay would change
    #[arg(long, env = "HEATLOG_DRY_RUN", value_parser = clap::builder::BoolishValueParser::new())]
    dry_run: bool,
    /// The memory for deltas, in MB. With more, each index is written fewer times
    #[arg(long, env = "HEATLOG_REPLAY_MEMORY", value_name = "MB", default_value_t = MEMORY, value_parser = clap::value_parser!(u32).range(1..))]
    memory: u32,
}

/// This process's workers, set up for a long backlog.
pub struct Lender<'a> {
    installation: &'a Installation,
    memory: u32,
}

impl<'a> Lender<'a> {
    pub fn new(installation: &'a Installation) -> Lender<'a> {
        Lender { installation, memory: MEMORY }
    }
}

impl Workers for Lender<'_> {
    async fn lend<T>(&self, generation: GenerationId, work: impl Future<Output = Result<T>>) -> Result<T> {
        let memory = (self.memory as usize) << 20;
        let options = ProcessorOptions { only: Some(generation), memory, backlog_memory: memory, ..Default::default() };
        self.installation.lending_workers(options, work).await
    }
}

pub async fn run(arguments: Arguments, common: &Common) -> Result<()> {
    if arguments.dry_run {
        return dry_run(common).await;
    }
    let installation = Installation::open(common).await?;
    let served = rebuild_with(&Lender { installation: &installation, memory: arguments.memory }).await?;
    println!("Generation {} is served.", served.id);
    print_seals(&served.origin.unwrap_or_default().seals, "were carried over with the rules that they had");
    Ok(())
}

/// Rebuilds the indexes with the sites' present rules, and returns once they are served.
pub async fn rebuild(installation: &Installation) -> Result<Generation> {
    rebuild_with(&Lender::new(installation)).await
}

async fn rebuild_with(lender: &Lender<'_>) -> Result<Generation> {
    let history = lender.installation.history();
    let served = history.replay(lender).await?;
    // A server prunes a little later, when no query reads the pruned generation any more.
    if history.is_unattended().await? {
        history.prune(lender.installation.common.storage.keep_generations).await?;
    }
    Ok(served)
}

async fn dry_run(common: &Common) -> Result<()> {
    let print = |difference: Difference| {
        let months: Vec<String> = difference.months.iter().map(|(month, _)| month.to_string()).collect();
        let change = changed_totals(&difference)
            .unwrap_or_else(|| "the same totals, on other days or in other places".to_owned());
        println!("{}: {change} (in {})", page_name(&difference), months.join(", "));
    };
    let history = Installation::open_to_read(common).await?.history();
    let audit = history.audit(Against::PresentRules, PAGE_MONTHS_PER_PASS, print).await?;
    match audit.differing_pages {
        0 => println!("A replay would change nothing."),
        _ => println!("A replay would make these changes. Nothing was written."),
    }
    print_seals(&audit.seals, "would be carried over with the rules that they had");
    Ok(())
}

pub async fn verify(common: &Common) -> Result<()> {
    let print = |difference: Difference| {
        difference.months.iter().for_each(|(month, cause)| println!("{} in {month}: {cause}", page_name(&difference)));
        if let Some(change) = changed_totals(&difference) {
            println!("  a replay would change its {change}");
        }
    };
    let history = Installation::open_to_read(common).await?.history();
    let Audit { generation, page_months, differing_pages, seals } =
        history.audit(Against::ServedRules, PAGE_MONTHS_PER_PASS, print).await?;
    print_seals(&seals, "cannot be checked");
    ensure!(differing_pages == 0, "the indexes named above differ from the journal: `heatlog replay` repairs them");
    println!("Generation {generation} equals a fresh fold in all {page_months} indexes.");
    Ok(())
}

fn page_name(Difference { site, page, .. }: &Difference) -> String {
    format!("{} {}", site.name(), if page.is_whole_site() { "(whole site)" } else { page.as_str() })
}

fn changed_totals(Difference { served, fresh, .. }: &Difference) -> Option<String> {
    let name = |measure| match measure {
        Measure::Views => "views",
        Measure::Clicks => "clicks",
        Measure::Repeated => "repeated clicks",
        Measure::Rage => "rage clicks",
        Measure::Dead => "dead clicks",
        Measure::Errors => "error clicks",
        Measure::ExcludedViews => "excluded views",
        Measure::ExcludedClicks => "excluded clicks",
    };
    let changed = Measure::ALL.into_iter().zip(served.iter().zip(fresh)).filter(|(_, (before, after))| before != after);
    let changes: Vec<_> =
        changed.map(|(measure, (before, after))| format!("{} {before} -> {after}", name(measure))).collect();
    (!changes.is_empty()).then(|| changes.join(", "))
}

pub fn print_seals(seals: &BTreeMap<SiteKey, Seal>, fate: &str) {
    for (site, seal) in seals {
        println!("{}: the days before {} are not whole in the journal, and {fate}.", site.name(), seal.day);
    }
}
