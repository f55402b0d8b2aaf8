//! A site's rules that apply before the journal. They act at once, and no replay can take them back.
//!
//! [`Scrubber::new`](crate::Scrubber::new) checks them.

use serde::{Deserialize, Serialize};

pub(crate) const MAX_ENTRIES: usize = 100;
pub(crate) const MAX_ENTRY_BYTES: usize = 512;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Intake {
    /// Hosts that may send beacons, besides the site's name with and without `www.`.
    /// `*.shop.example` stands for every host under `shop.example`.
    pub hosts: Vec<String>,
    /// Query parameters to keep, besides the usual routing names.
    pub keep_parameters: Vec<String>,
    /// Regular expressions for text that is never masked.
    pub keep_patterns: Vec<String>,
    /// Regular expressions for further text to mask. Where one has a group, only its first group is masked.
    pub mask_patterns: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum BadIntake {
    #[error("{0} takes at most {MAX_ENTRIES} entries, each of 1 to {MAX_ENTRY_BYTES} bytes")]
    List(&'static str),
    #[error("{0:?} is no host name: write it as blog.example or *.blog.example, with no scheme or path")]
    Host(String),
    #[error("the pattern {pattern:?} cannot be used: {cause}")]
    Pattern { pattern: String, cause: String },
}

impl Intake {
    pub(crate) fn check_lengths(&self) -> Result<(), BadIntake> {
        let lists = [
            ("hosts", &self.hosts),
            ("keep_parameters", &self.keep_parameters),
            ("keep_patterns", &self.keep_patterns),
            ("mask_patterns", &self.mask_patterns),
        ];
        for (name, entries) in lists {
            if entries.len() > MAX_ENTRIES || entries.iter().any(|entry| !(1..=MAX_ENTRY_BYTES).contains(&entry.len()))
            {
                return Err(BadIntake::List(name));
            }
        }
        Ok(())
    }
}
