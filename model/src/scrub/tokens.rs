//! Tells secret tokens from ordinary ids and slugs.
//!
//! | masked | where |
//! |---|---|
//! | a JSON Web Token, or a key with a well-known prefix | anywhere |
//! | 24 or more random letters and digits in mixed case, or 32 in one case | anywhere, but a hash after `/commit/` and the like |
//! | anything that looks generated, UUIDs and numbers of six digits included | after `/reset/`, `/invite/` and the like |
//! | anything | after `token=`, `password=` and the like |

use super::context::{follows_listing, follows_secret_word, is_secret_value, runs};
use super::mask::{Finding, TOKEN};

pub(super) const SHORTEST_CODE: usize = 6;
const SHORTEST_MIXED_CASE_TOKEN: usize = 24;
const SHORTEST_ONE_CASE_TOKEN: usize = 32;
/// A UUID's longest group. Slugs with model numbers stay within it too.
const LONGEST_ORDINARY_STRETCH: usize = 12;
/// SHA-1, which names a commit.
const LONGEST_PUBLIC_HASH: usize = 40;
const KEY_PREFIXES: &[&str] =
    &["sk_live_", "sk_test_", "rk_live_", "ghp_", "gho_", "github_pat_", "glpat-", "xoxb-", "xoxp-", "AKIA", "AIza"];

pub(super) fn find(text: &str, findings: &mut Vec<Finding>) {
    let in_token = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'+');
    let end_of = |start: usize, belongs: &dyn Fn(u8) -> bool| {
        start + text[start..].bytes().take_while(|&byte| belongs(byte)).count()
    };
    for (place, _) in text.match_indices('=').filter(|&(place, _)| is_secret_value(&text[..=place])) {
        let end = end_of(place + 1, &|byte| !b"&;/ *".contains(&byte));
        findings.extend((end > place + 1).then_some((place + 1..end, TOKEN)));
    }
    for run in runs(text, in_token).filter(|run| run.len() >= SHORTEST_CODE) {
        let (before, value) = (&text[..run.start], &text[run.clone()]);
        let shape = Shape::of(value);
        if shape.length >= 16 && value.starts_with("eyJ") {
            findings.push((run.start..end_of(run.start, &|byte| in_token(byte) || byte == b'.'), TOKEN));
        } else if is_known_key(value)
            || shape.is_mixed_case_token()
            || (shape.is_generated() && follows_secret_word(before))
        {
            findings.push((run, TOKEN));
        } else if shape.longest_stretch >= SHORTEST_ONE_CASE_TOKEN {
            let is_public = shape.longest_stretch <= LONGEST_PUBLIC_HASH && follows_listing(before);
            let stretches = runs(value, |byte| byte.is_ascii_alphanumeric());
            let tokens =
                stretches.filter(|stretch| !is_public && Shape::of(&value[stretch.clone()]).is_one_case_token());
            findings.extend(tokens.map(|token| (run.start + token.start..run.start + token.end, TOKEN)));
        }
    }
}

fn is_known_key(value: &str) -> bool {
    value.len() >= 20 && KEY_PREFIXES.iter().any(|prefix| value.starts_with(prefix))
}

/// The measures in which random text differs from words.
#[derive(Default)]
struct Shape {
    length: usize,
    digits: usize,
    capitals: usize,
    small_letters: usize,
    /// Steps between a letter and a digit, and from a small letter to a capital.
    switches: usize,
    /// Small letters that stand three or more in a row.
    in_words: usize,
    /// Of letters and digits with no separator.
    longest_stretch: usize,
}

impl Shape {
    fn of(value: &str) -> Shape {
        let mut shape = Shape { length: value.len(), ..Shape::default() };
        let (mut previous, mut stretch, mut word) = (b'-', 0, 0);
        for byte in value.bytes() {
            stretch = if byte.is_ascii_alphanumeric() { stretch + 1 } else { 0 };
            word = if byte.is_ascii_lowercase() { word + 1 } else { 0 };
            let switches = previous.is_ascii_digit() != byte.is_ascii_digit()
                || (previous.is_ascii_lowercase() && byte.is_ascii_uppercase());
            shape.switches += usize::from(stretch > 1 && switches);
            shape.in_words += if word == 3 { 3 } else { usize::from(word > 3) };
            shape.digits += usize::from(byte.is_ascii_digit());
            shape.capitals += usize::from(byte.is_ascii_uppercase());
            shape.small_letters += usize::from(byte.is_ascii_lowercase());
            shape.longest_stretch = shape.longest_stretch.max(stretch);
            previous = byte;
        }
        shape
    }

    fn is_random(&self) -> bool {
        let is_mostly_words = self.in_words * 2 >= self.length;
        self.switches * if is_mostly_words { 3 } else { 6 } >= self.length
    }

    fn is_mixed_case_token(&self) -> bool {
        let is_long = self.length >= SHORTEST_MIXED_CASE_TOKEN && self.longest_stretch > LONGEST_ORDINARY_STRETCH;
        let is_mixed = self.capitals.min(self.small_letters) * 8 >= self.length;
        is_long && is_mixed && self.is_random()
    }

    fn is_one_case_token(&self) -> bool {
        let is_one_case = self.capitals.min(self.small_letters) == 0;
        self.length >= SHORTEST_ONE_CASE_TOKEN && is_one_case && self.switches >= 3
    }

    fn is_generated(&self) -> bool {
        self.longest_stretch >= SHORTEST_CODE
            && (self.digits >= SHORTEST_CODE || self.is_random() || self.switches >= 4)
    }
}
