//! `heatlog token`: creates, lists and revokes API tokens.

use anyhow::Result;
use heatlog_query_api::{create_token, list_tokens, revoke_token};

use crate::Common;

#[derive(Debug, clap::Subcommand)]
#[command(after_help = "Examples:
  heatlog token create > token.txt
  heatlog token create --name reports --viewer-of shop.example
  heatlog token list
  heatlog token revoke 3fa85f6457174562")]
pub enum Command {
    /// Print a new token, once. It is an admin's unless --viewer-of is given
    Create {
        /// A reminder of what the token is for
        #[arg(long, env = "HEATLOG_NAME", default_value = "command line")]
        name: String,
        /// Let the token read only this site
        #[arg(long, env = "HEATLOG_VIEWER_OF", value_name = "SITE", value_delimiter = ',')]
        viewer_of: Vec<String>,
    },
    /// Print each token's id, time of creation, role and name
    List,
    /// Revoke a token, at once
    Revoke {
        /// The id that `heatlog token list` prints
        id: String,
    },
}

pub async fn run(command: Command, common: &Common) -> Result<()> {
    let (store, _) = common.storage.catalog().await?;
    match command {
        Command::Create { name, viewer_of } => println!("{}", create_token(&*store, &name, &viewer_of).await?.token),
        Command::List => {
            for token in list_tokens(&*store).await? {
                let role = if token.admin { "admin".to_owned() } else { format!("viewer:{}", token.sites.join(",")) };
                println!("{}\t{}\t{role}\t{}", token.id, token.created_at, token.name);
            }
        }
        Command::Revoke { id } => {
            revoke_token(&*store, &id).await?;
            println!("Revoked {id}.");
        }
    }
    Ok(())
}
