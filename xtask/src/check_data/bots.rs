//! Posts a beacon under each listed User-Agent.

use std::path::Path;

use anyhow::{Result, ensure};
use heatlog_testkit::{Server, beacon, http};

pub(super) fn check(folder: &Path, server: &Server) -> Result<String> {
    let (people, bots) = (user_agents(&folder.join("browsers.yml"))?, user_agents(&folder.join("crawlers.yml"))?);
    let (ignored_people, ignored_bots) = (ignored(&people, server)?, ignored(&bots, server)?.len());
    ensure!(ignored_people.is_empty(), "people were taken for bots: {ignored_people:#?}");
    let outcome = format!("0 of {} people and {ignored_bots} of {} bots ignored", people.len(), bots.len());
    ensure!(ignored_bots * 100 >= bots.len() * 95, "only {outcome}");
    Ok(outcome)
}

/// The files use no more of YAML than lists of plain and double-quoted strings.
fn user_agents(path: &Path) -> Result<Vec<String>> {
    let text = super::read(path)?;
    let entries = text.lines().filter_map(|line| line.trim().strip_prefix("- "));
    let entries =
        entries.map(|entry| if entry.starts_with('"') { serde_json::from_str(entry) } else { Ok(entry.to_owned()) });
    let entries = entries.collect::<Result<Vec<_>, _>>()?;
    ensure!(!entries.is_empty(), "{} lists nothing", path.display());
    Ok(entries)
}

fn ignored<'a>(user_agents: &'a [String], server: &Server) -> Result<Vec<&'a String>> {
    let mut ignored = Vec::new();
    for user_agent in user_agents {
        let request = http().post(format!("{}/b", server.url)).header("user-agent", user_agent.as_bytes());
        let answer = request.json(&beacon("localhost", "/", "view", 0)).send()?.error_for_status()?;
        ignored.extend(answer.headers().contains_key("heatlog-ignored").then_some(user_agent));
    }
    Ok(ignored)
}
