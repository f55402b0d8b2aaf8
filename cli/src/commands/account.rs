//! `heatlog account`: the way back in for someone who has forgotten a password.

use anyhow::Result;
use heatlog_query_api::{account_names, reset_password};

use crate::Common;

#[derive(Debug, clap::Subcommand)]
#[command(after_help = "Examples:\n  heatlog account list\n  heatlog account reset-password ada")]
pub enum Command {
    /// Print each account's name and role
    List,
    /// Give an account a new random password, print it, and end the account's sessions
    ResetPassword { name: String },
}

pub async fn run(command: Command, common: &Common) -> Result<()> {
    let (store, _) = common.storage.catalog().await?;
    match command {
        Command::List => {
            for (name, is_admin) in account_names(&*store).await? {
                println!("{name}\t{}", if is_admin { "admin" } else { "viewer" });
            }
        }
        Command::ResetPassword { name } => println!("{}", reset_password(&*store, &name).await?),
    }
    Ok(())
}
