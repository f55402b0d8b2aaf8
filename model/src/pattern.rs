//! Wildcard patterns for pages and elements: `*` stands for any run of characters, and the rest for itself.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pattern(pub String);

impl Pattern {
    /// Takes time linear in the text, whatever the pattern.
    pub fn matches(&self, text: &str) -> bool {
        let Some((head, rest)) = self.0.split_once('*') else { return self.0 == text };
        let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
        let between = text.strip_prefix(head).and_then(|text| text.strip_suffix(tail));
        middle.split('*').fold(between, |text, part| Some(text?.split_once(part)?.1)).is_some()
    }

    /// The text that every match starts with.
    pub fn prefix(&self) -> &str {
        self.0.split_once('*').map_or(&self.0, |(head, _)| head)
    }
}
