//! `heatlog serve`: wires the chosen roles to one listener, and ends them in order.

mod disk;
mod monitor;

use std::future::pending;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use heatlog_ingest::{Ingest, IngestOptions};
use heatlog_processor::{Directory, ProcessorOptions};
use heatlog_query_api::{Api, ApiOptions};
use heatlog_replay::StewardOptions;
use tokio::net::{TcpListener, TcpSocket};
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::installation::Installation;
use crate::{Common, http};
use monitor::Monitor;

/// A process that has just started is about to own its partitions, so it waits for that before an answer is partial.
const START_UP_GRACE: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Role {
    Ingest,
    Processor,
    Query,
}

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  heatlog serve --demo
  heatlog serve --listen 0.0.0.0:8080 --data /var/lib/heatlog
  heatlog serve --roles processor --kafka kafka:9092 --mongo mongodb://mongo/heatlog")]
pub struct Arguments {
    /// The address for beacons, the API and the dashboard
    #[arg(long, env = "HEATLOG_LISTEN", value_name = "ADDRESS", default_value = "127.0.0.1:8080")]
    listen: String,
    /// Add a demo shop with generated history, and print a link that signs in as an admin
    #[arg(long, env = "HEATLOG_DEMO", value_parser = clap::builder::BoolishValueParser::new())]
    demo: bool,
    /// What this process does. Roles can be separate processes only on Kafka and MongoDB
    #[arg(long, env = "HEATLOG_ROLES", value_delimiter = ',', default_value = "ingest,processor,query")]
    roles: Vec<Role>,
    /// The beacons a second that one public address may send, or 0 for no limit
    #[arg(long, env = "HEATLOG_CLIENT_RATE", value_name = "N", default_value_t = IngestOptions::default().client_rate)]
    client_rate: u32,
    /// The longest time that deltas wait in memory, such as 90s or 5m. They are queried and recovered meanwhile
    #[arg(long, env = "HEATLOG_FLUSH_INTERVAL", value_name = "TIME", default_value = "2m", value_parser = duration)]
    flush_interval: Duration,
    /// The memory for unflushed deltas, in MB. Six times as much is used while a backlog is folded
    #[arg(long, env = "HEATLOG_MEMORY", value_name = "MB", default_value_t = (ProcessorOptions::default().memory >> 20) as u32, value_parser = clap::value_parser!(u32).range(1..))]
    memory: u32,
    /// The memory for cached indexes, in MB
    #[arg(long, env = "HEATLOG_CACHE", value_name = "MB", default_value_t = (ApiOptions::default().cache_bytes >> 20) as u32)]
    cache: u32,
    /// How often a processor adds to the --archive. Keep it well below the topic's retention
    #[arg(long, env = "HEATLOG_ARCHIVE_INTERVAL", value_name = "TIME", default_value = "1h", value_parser = duration)]
    archive_interval: Duration,
    /// Keep each page-day's totals as JSON in the compacted topic TOPIC.changelog
    #[arg(long, env = "HEATLOG_CHANGELOG", value_parser = clap::builder::BoolishValueParser::new())]
    changelog: bool,
    /// How long a shutdown may take. What is not flushed by then is folded again from the journal
    #[arg(long, env = "HEATLOG_SHUTDOWN_DEADLINE", value_name = "TIME", default_value = "15s", value_parser = duration)]
    shutdown_deadline: Duration,
}

fn duration(text: &str) -> Result<Duration> {
    let text = if text.parse::<f64>().is_ok() { format!("{text}s") } else { text.to_owned() };
    Ok(text.parse::<jiff::SignedDuration>()?.try_into()?)
}

pub async fn run(arguments: Arguments, common: &Common) -> Result<()> {
    let has = |role: Role| arguments.roles.contains(&role);
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let monitor = Monitor::install(&arguments.roles)?;
    rlimit::increase_nofile_limit(2 * http::MAX_CONNECTIONS as u64)?;
    let installation = Installation::open_exclusive(common).await?;
    let Installation { store, journal, catalog, tenures, .. } = &installation;
    let listener = listen(&arguments.listen).await.with_context(|| format!("cannot listen on {}", arguments.listen))?;
    let origin = origin(listener.local_addr()?);
    println!("Listening on http://{}", listener.local_addr()?);
    if common.storage.is_embedded() {
        tokio::spawn(disk::watch(common.storage.data.clone()));
    }
    if arguments.demo {
        crate::commands::demo::prepare(&installation, &origin).await?;
    }

    let grace = if has(Role::Processor) { START_UP_GRACE } else { Duration::ZERO };
    let owners = Arc::new(Directory::new(store.clone(), catalog.clone(), tenures.clone(), grace));
    let options = IngestOptions { client_rate: arguments.client_rate, ..IngestOptions::default() };
    let ingest = has(Role::Ingest).then(|| Ingest::new(journal.clone(), catalog.clone(), store.clone(), options));
    let mut router = monitor.router();
    if has(Role::Ingest) || has(Role::Query) {
        router = router.merge(heatlog_web::router(arguments.demo));
    }
    if has(Role::Query) {
        let options = ApiOptions { cache_bytes: u64::from(arguments.cache) << 20 };
        let api = Api::open(store.clone(), catalog.clone(), owners.clone(), options).await?;
        router = router.merge(api.router());
        println!("Dashboard: {origin}/{}", api.entry_fragment(arguments.demo).await?);
    }
    if arguments.demo {
        println!("Demo shop: {origin}/demo/");
    }

    // Requests end first, so that the last flush holds every acknowledged beacon that has been read.
    let (stop_listening, finish) = (CancellationToken::new(), CancellationToken::new());
    let routes = http::Routes { ingest: ingest.clone(), router };
    let listening = async {
        tokio::spawn(http::serve(listener, routes, stop_listening.clone())).await?;
        finish.cancel();
        Ok(())
    };
    let folding = async {
        if !has(Role::Processor) {
            return Ok(());
        }
        let memory = (arguments.memory as usize) << 20;
        let options = ProcessorOptions {
            flush_interval: arguments.flush_interval,
            memory,
            backlog_memory: 6 * memory,
            ..Default::default()
        };
        installation.run_workers(options, finish.clone()).await
    };
    let ingest_chores = async {
        match ingest {
            Some(ingest) => ingest.run().await,
            None => pending().await,
        }
    };
    let steward = async {
        if !has(Role::Processor) {
            return pending().await;
        }
        let options = StewardOptions {
            keep_generations: common.storage.keep_generations,
            archive: installation.archive.clone(),
            archive_interval: arguments.archive_interval,
            changelog: arguments.changelog,
        };
        installation.history().steward(options).await
    };
    let deadline = async {
        tokio::select! { _ = terminate.recv() => (), _ = interrupt.recv() => () }
        tracing::info!("shutting down");
        stop_listening.cancel();
        // A client that never finishes its request must not use up the time for flushing.
        tokio::time::sleep(arguments.shutdown_deadline / 3).await;
        finish.cancel();
        tokio::time::sleep(arguments.shutdown_deadline / 3 * 2).await;
    };
    tokio::select! {
        outcome = async { tokio::try_join!(listening, folding) } => outcome.map(drop),
        fatal = monitor.run(&installation, &*owners) => Err(fatal.into()),
        _ = ingest_chores => anyhow::bail!("ingest's chores ended"),
        never = steward => match never {},
        () = deadline => {
            tracing::warn!("the shutdown deadline has passed; the next start folds what is unflushed from the journal");
            Ok(())
        }
    }
}

async fn listen(address: &str) -> Result<TcpListener> {
    let address = tokio::net::lookup_host(address).await?.next().context("the name has no address")?;
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    Ok(socket.listen(4096)?)
}

/// The address at which a browser on this machine reaches the listener.
fn origin(mut address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    format!("http://{address}")
}
