//! The `heatlog` binary: flags and wiring.

mod allocator;
mod commands;
mod demo;
mod http;
mod installation;
mod peering;
mod relay;
mod serve;
mod storage;
mod workers;

use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use tracing_subscriber::EnvFilter;

/// Self-hosted click and scroll heatmaps with exact counts
#[derive(Debug, Parser)]
#[command(
    name = "heatlog",
    version,
    after_help = "Examples:
  heatlog serve --demo
  heatlog site add shop.example --timezone Europe/Paris
  heatlog serve --kafka kafka:9092 --mongo mongodb://mongo/heatlog"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// What to log on stderr: error, warn, info or debug, or a filter such as info,heatlog_processor=debug
    #[arg(long, global = true, env = "HEATLOG_LOG", value_name = "LEVEL", default_value = "info")]
    log: String,
    #[command(flatten)]
    common: Common,
}

/// The flags that every command takes.
#[derive(Clone, Debug, clap::Args)]
pub struct Common {
    #[command(flatten)]
    pub storage: storage::Storage,
    #[command(flatten)]
    pub peering: peering::Peering,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Take beacons, fold them, and serve the API and the dashboard
    Serve(serve::Arguments),
    /// Add, change, list and remove sites
    #[command(subcommand)]
    Site(Box<commands::site::Command>),
    /// Create, list and revoke API tokens
    #[command(subcommand)]
    Token(commands::token::Command),
    /// List the dashboard's accounts, and reset a forgotten password
    #[command(subcommand)]
    Account(commands::account::Command),
    /// Bring rows from files into a site's history, or take an import back
    Import(Box<commands::import::Arguments>),
    /// Write a site's raw beacons to stdout as JSON Lines
    Export(commands::export::Arguments),
    /// Rebuild all history with the sites' present rules, and serve it
    Replay(commands::replay::Arguments),
    /// Check that the served indexes equal a fresh fold of the journal
    #[command(after_help = "Example:\n  heatlog verify || heatlog replay")]
    Verify,
    /// List, roll back to and delete the results of replays
    #[command(subcommand)]
    Generations(commands::generations::Command),
    /// Copy what is new in the journal to the archive now
    #[command(after_help = "Example:\n  heatlog archive --archive s3://bucket/heatlog")]
    Archive,
    /// Write sites, accounts, snapshots and history to a folder or S3, beside live traffic
    #[command(after_help = "Example:\n  heatlog backup /backups/heatlog-$(date +%F)")]
    Backup(commands::backup::Arguments),
    /// Fill an empty installation, on either back end, from a backup
    #[command(
        after_help = "Example:\n  heatlog restore /backups/monday --kafka kafka:9092 --mongo mongodb://mongo/heatlog"
    )]
    Restore(commands::backup::Arguments),
    /// Show each partition's owner and lag
    #[command(after_help = "Example:\n  heatlog status --json")]
    Status(commands::status::Arguments),
    /// Go on after the journal lost records or was replaced, keeping the history
    #[command(after_help = "Example:\n  heatlog status && heatlog resume")]
    Resume,
    /// List the records that could not be folded, and resubmit corrected ones
    #[command(subcommand)]
    DeadLetters(commands::dead_letters::Command),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  heatlog completions bash > ~/.local/share/bash-completion/completions/heatlog")]
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    match cli.command {
        Command::Serve(_) => allocator::suit_a_server(),
        _ => allocator::suit_a_command(),
    }
    let outcome = tokio::runtime::Runtime::new().map_err(Into::into).and_then(|runtime| {
        let outcome = runtime.block_on(run(cli));
        // A call that is stuck on a dead broker or disk must not keep the process alive.
        runtime.shutdown_background();
        outcome
    });
    outcome.inspect_err(|error| eprintln!("heatlog: {error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

async fn run(Cli { command, log, common }: Cli) -> Result<()> {
    let logs = tracing_subscriber::fmt().with_env_filter(EnvFilter::try_new(log)?).with_writer(std::io::stderr);
    logs.with_ansi(std::io::stderr().is_terminal()).init();
    match command {
        Command::Serve(arguments) => serve::run(arguments, &common).await,
        Command::Site(command) => commands::site::run(*command, &common).await,
        Command::Token(command) => commands::token::run(command, &common).await,
        Command::Account(command) => commands::account::run(command, &common).await,
        Command::Status(arguments) => commands::status::run(arguments, &common).await,
        Command::Import(arguments) => commands::import::run(*arguments, &common).await,
        Command::Export(arguments) => commands::export::run(arguments, &common).await,
        Command::Replay(arguments) => commands::replay::run(arguments, &common).await,
        Command::Verify => commands::replay::verify(&common).await,
        Command::Generations(command) => commands::generations::run(command, &common).await,
        Command::Archive => commands::backup::archive(&common).await,
        Command::Backup(arguments) => commands::backup::back_up(arguments, &common).await,
        Command::Restore(arguments) => commands::backup::restore(arguments, &common).await,
        Command::Resume => commands::resume::run(&common).await,
        Command::DeadLetters(command) => commands::dead_letters::run(command, &common).await,
        Command::Completions { shell } => {
            clap_complete::generate(shell, &mut Cli::command(), "heatlog", &mut std::io::stdout());
            Ok(())
        }
    }
}
