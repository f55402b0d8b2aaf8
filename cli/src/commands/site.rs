//! `heatlog site`: adds, changes, lists and removes sites.

use anyhow::{Context, Result};
use heatlog_model::{Intake, Pattern, Rules, Scrubber};
use heatlog_store::Catalog;

use crate::Common;

#[derive(Debug, clap::Subcommand)]
#[command(after_help = "Examples:
  heatlog site add shop.example --timezone Europe/Paris --host staging.shop.example
  heatlog site set shop.example --group '/product/*' --exclude-path '/admin*' && heatlog replay
  heatlog site set shop.example --group ''
  heatlog site list
  heatlog site show shop.example
  heatlog site remove shop.example")]
pub enum Command {
    /// Add a site. It accepts beacons from NAME, www.NAME and each --host, on any port
    Add {
        /// The site's host name, such as shop.example
        name: String,
        #[command(flatten)]
        settings: Settings,
    },
    /// Change a site. A list flag replaces the whole list, and an empty value clears it
    Set {
        name: String,
        #[command(flatten)]
        settings: Settings,
    },
    /// Print a site's settings as JSON
    Show { name: String },
    /// Print the sites' names
    List,
    /// Remove a site with its indexes and snapshots. No replay brings it back
    Remove { name: String },
}

#[derive(Debug, clap::Args)]
pub struct Settings {
    /// A further host that may send beacons
    #[arg(long, env = "HEATLOG_HOST", value_delimiter = ',', help_heading = AT_ONCE)]
    host: Option<Vec<String>>,
    /// A query parameter that tells pages apart, besides the usual routing names
    #[arg(long, env = "HEATLOG_KEEP_PARAMETER", value_name = "NAME", value_delimiter = ',', help_heading = AT_ONCE)]
    keep_parameter: Option<Vec<String>>,
    /// A regular expression for text that is never masked
    #[arg(long, env = "HEATLOG_KEEP_PATTERN", value_name = "REGEX", value_delimiter = '\n', help_heading = AT_ONCE)]
    keep_pattern: Option<Vec<String>>,
    /// A regular expression for further text to mask
    #[arg(long, env = "HEATLOG_MASK_PATTERN", value_name = "REGEX", value_delimiter = '\n', help_heading = AT_ONCE)]
    mask_pattern: Option<Vec<String>>,

    /// The IANA zone in which days begin [default: UTC]
    #[arg(long, env = "HEATLOG_TIMEZONE", value_name = "ZONE", help_heading = ON_REPLAY)]
    timezone: Option<String>,
    /// Count pages that match, such as /product/*, as one page
    #[arg(long, env = "HEATLOG_GROUP", value_name = "PATTERN", value_delimiter = '\n', help_heading = ON_REPLAY)]
    group: Option<Vec<String>>,
    /// A kept query parameter that does not tell pages apart after all
    #[arg(long, env = "HEATLOG_IGNORE_PARAMETER", value_name = "NAME", value_delimiter = ',', help_heading = ON_REPLAY)]
    ignore_parameter: Option<Vec<String>>,
    /// Leave out pages that match
    #[arg(long, env = "HEATLOG_EXCLUDE_PATH", value_name = "PATTERN", value_delimiter = '\n', help_heading = ON_REPLAY)]
    exclude_path: Option<Vec<String>>,
    /// Leave out clicks on elements whose keys hold these steps, such as #cookie-banner
    #[arg(long, env = "HEATLOG_EXCLUDE_ELEMENT", value_name = "PATTERN", value_delimiter = '\n', help_heading = ON_REPLAY)]
    exclude_element: Option<Vec<String>>,
    /// The unanswered clicks in a burst that make it rage [default: 3]
    #[arg(long, env = "HEATLOG_RAGE_CLICKS", value_name = "N", help_heading = ON_REPLAY)]
    rage_clicks: Option<u32>,
    /// The longest pause inside a burst [default: 1000]
    #[arg(long, env = "HEATLOG_RAGE_MILLIS", value_name = "MS", help_heading = ON_REPLAY)]
    rage_millis: Option<u32>,
    /// The longest step inside a burst [default: 30]
    #[arg(long, env = "HEATLOG_RAGE_PIXELS", value_name = "PX", help_heading = ON_REPLAY)]
    rage_pixels: Option<u32>,
    /// A click is dead if the page takes longer to react [default: 1000]
    #[arg(long, env = "HEATLOG_DEAD_MILLIS", value_name = "MS", help_heading = ON_REPLAY)]
    dead_millis: Option<u32>,
    /// A click caused a script error that follows within this time [default: 1000]
    #[arg(long, env = "HEATLOG_ERROR_MILLIS", value_name = "MS", help_heading = ON_REPLAY)]
    error_millis: Option<u32>,
    /// How many of one view's clicks on one spot are drawn [default: 10]
    #[arg(long, env = "HEATLOG_REPEAT_LIMIT", value_name = "N", help_heading = ON_REPLAY)]
    repeat_limit: Option<u32>,
}

const AT_ONCE: &str = "Rules for new beacons";
const ON_REPLAY: &str = "Rules for all history, from the next replay";

impl Settings {
    fn applied_to(&self, name: &str, mut intake: Intake, mut rules: Rules) -> Result<(Intake, Rules)> {
        fn replace<T>(list: &mut Vec<T>, given: &Option<Vec<String>>, entry: fn(String) -> T) {
            if let Some(given) = given {
                *list = given.iter().filter(|text| !text.is_empty()).cloned().map(entry).collect();
            }
        }
        replace(&mut intake.hosts, &self.host, String::from);
        replace(&mut intake.keep_parameters, &self.keep_parameter, String::from);
        replace(&mut intake.keep_patterns, &self.keep_pattern, String::from);
        replace(&mut intake.mask_patterns, &self.mask_pattern, String::from);
        replace(&mut rules.groups, &self.group, Pattern);
        replace(&mut rules.ignore_parameters, &self.ignore_parameter, String::from);
        replace(&mut rules.exclude_paths, &self.exclude_path, Pattern);
        replace(&mut rules.exclude_elements, &self.exclude_element, Pattern);
        rules.timezone = self.timezone.clone().unwrap_or(rules.timezone);
        rules.rage_clicks = self.rage_clicks.unwrap_or(rules.rage_clicks);
        rules.rage_millis = self.rage_millis.unwrap_or(rules.rage_millis);
        rules.rage_pixels = self.rage_pixels.unwrap_or(rules.rage_pixels);
        rules.dead_millis = self.dead_millis.unwrap_or(rules.dead_millis);
        rules.error_millis = self.error_millis.unwrap_or(rules.error_millis);
        rules.repeat_limit = self.repeat_limit.unwrap_or(rules.repeat_limit);
        Scrubber::new(name, &intake)?;
        Ok((intake, rules))
    }
}

pub async fn run(command: Command, common: &Common) -> Result<()> {
    let (store, catalog) = common.storage.catalog().await?;
    match command {
        Command::Add { name, settings } => {
            Catalog::site_name(&name)?;
            let (intake, rules) = settings.applied_to(&name, Intake::default(), Rules::default())?;
            let key = store
                .update(Catalog::KEY, |catalog: &mut Catalog| catalog.add_site(&name, intake.clone(), rules.clone()))
                .await?;
            println!("Added {0}. Put this in its pages, with your heatlog's address for HOST:\n", key.name());
            println!("<script defer src=\"https://HOST/hl.js\" data-site=\"{}\"></script>", key.name());
        }
        Command::Set { name, settings } => {
            let change = |catalog: &mut Catalog| {
                let site = catalog.site(&name)?.clone();
                let (intake, rules) = settings.applied_to(site.key.name(), site.intake, site.rules)?;
                catalog.set_site(&name, intake, rules)?;
                anyhow::Ok(catalog.served().is_current_for(catalog.site(&name)?))
            };
            let is_in_force = store.update(Catalog::KEY, change).await?;
            println!(
                "Changed {name}.{}",
                if is_in_force { "" } else { " Run `heatlog replay` to rebuild its history with these rules." }
            );
        }
        Command::Show { name } => println!(
            "{}",
            serde_json::to_string_pretty(catalog.current().site(&name)?).context("cannot print the site")?
        ),
        Command::List => catalog.current().sites.keys().for_each(|name| println!("{name}")),
        Command::Remove { name } => {
            store.remove_site(&name).await?;
            println!("Removed {name}.");
        }
    }
    Ok(())
}
