//! A site's rules for the fold. A generation freezes them, so a change takes effect through a replay.

use serde::{Deserialize, Serialize};

use crate::{ImportId, Pattern, UnknownZone, Zone};

const MAX_LIST_LENGTH: usize = 200;
const MAX_PATTERN_BYTES: usize = 512;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    pub timezone: String,
    /// A burst needs this many clicks to be rage.
    pub rage_clicks: u32,
    /// The longest pause inside a burst.
    pub rage_millis: u32,
    /// The longest step inside a burst.
    pub rage_pixels: u32,
    /// A click is dead if the page took longer than this to react.
    pub dead_millis: u32,
    /// A click caused an error if one followed within this time.
    pub error_millis: u32,
    /// One view's clicks on one spot are drawn up to this number. The rest are counted as repeated.
    pub repeat_limit: u32,
    /// Pages that match one of these become one page, named by the first that matches.
    pub groups: Vec<Pattern>,
    /// Query parameters that do not tell pages apart, although the journal holds them.
    pub ignore_parameters: Vec<String>,
    pub exclude_paths: Vec<Pattern>,
    pub exclude_elements: Vec<Pattern>,
    pub undone_imports: Vec<ImportId>,
}

impl Default for Rules {
    fn default() -> Self {
        Rules {
            timezone: "UTC".to_owned(),
            rage_clicks: 3,
            rage_millis: 1000,
            rage_pixels: 30,
            dead_millis: 1000,
            error_millis: 1000,
            repeat_limit: 10,
            groups: Vec::new(),
            ignore_parameters: Vec::new(),
            exclude_paths: Vec::new(),
            exclude_elements: Vec::new(),
            undone_imports: Vec::new(),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum BadRules {
    #[error(transparent)]
    Zone(#[from] UnknownZone),
    #[error("{rule} must be at least {least}")]
    TooLow { rule: &'static str, least: u32 },
    #[error("{0} takes at most {MAX_LIST_LENGTH} entries, each of 1 to {MAX_PATTERN_BYTES} bytes")]
    List(&'static str),
    #[error("the page pattern {0:?} can match no page: write it as a path, such as /product/*")]
    NotAPath(String),
}

impl Rules {
    pub fn check(&self) -> Result<(), BadRules> {
        Zone::named(&self.timezone)?;
        for (rule, value, least) in [("rage_clicks", self.rage_clicks, 2), ("repeat_limit", self.repeat_limit, 1)] {
            if value < least {
                return Err(BadRules::TooLow { rule, least });
            }
        }
        check_list("groups", self.groups.iter().map(|pattern| &pattern.0))?;
        check_list("ignore_parameters", self.ignore_parameters.iter())?;
        check_list("exclude_paths", self.exclude_paths.iter().map(|pattern| &pattern.0))?;
        check_list("exclude_elements", self.exclude_elements.iter().map(|pattern| &pattern.0))?;
        let is_path =
            |text: &str| text.contains(['/', '*']) && !text.contains("://") && !text.chars().any(char::is_control);
        match self.groups.iter().chain(&self.exclude_paths).find(|pattern| !is_path(&pattern.0)) {
            Some(pattern) => Err(BadRules::NotAPath(pattern.0.clone())),
            None => Ok(()),
        }
    }
}

fn check_list<'a>(rule: &'static str, mut entries: impl ExactSizeIterator<Item = &'a String>) -> Result<(), BadRules> {
    let fits = entries.len() <= MAX_LIST_LENGTH && entries.all(|entry| (1..=MAX_PATTERN_BYTES).contains(&entry.len()));
    if fits { Ok(()) } else { Err(BadRules::List(rule)) }
}
