//! A site's rules that apply before the journal. They act at once, and no replay can take them back.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Intake {
    /// Hosts that may send beacons, besides the site's name with and without `www.`.
    pub hosts: Vec<String>,
    /// Query parameters to keep, besides the usual routing names.
    pub keep_parameters: Vec<String>,
    /// Regular expressions for text that is never masked.
    pub keep_patterns: Vec<String>,
    /// Regular expressions for further text to mask.
    pub mask_patterns: Vec<String>,
}
