//! Replaces what the finders and a site's own patterns point at, however often it was percent-encoded.

use std::borrow::Cow;
use std::ops::Range;

use regex::{Regex, RegexBuilder};

use super::{addresses, tokens};
use crate::{BadIntake, Intake};

pub(super) const EMAIL: &str = "(email)";
pub(super) const IP: &str = "(ip)";
pub(super) const TOKEN: &str = "(token)";
const MASKED: &str = "(masked)";

const MAX_COMPILED_PATTERN_BYTES: usize = 1 << 20;
/// A mask can change how the text beside it reads, so masking repeats until nothing changes.
const MAX_PASSES: usize = 8;

/// A stretch of text, and what is to stand in its place.
pub(super) type Finding = (Range<usize>, &'static str);

#[derive(Clone, Debug)]
pub(super) struct Masker {
    keep: Vec<Regex>,
    mask: Vec<Regex>,
}

impl Masker {
    pub(super) fn new(intake: &Intake) -> Result<Masker, BadIntake> {
        Ok(Masker { keep: compile(&intake.keep_patterns)?, mask: compile(&intake.mask_patterns)? })
    }

    pub(super) fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut text = Cow::Borrowed(text);
        for _ in 0..MAX_PASSES {
            match self.mask_once(&text) {
                Some(masked) if masked != text => text = Cow::Owned(masked),
                _ => return text,
            }
        }
        Cow::Owned(MASKED.to_owned())
    }

    fn mask_once(&self, text: &str) -> Option<String> {
        let clues = Clues::of(text);
        if !clues.escape {
            let findings = self.find(text, clues);
            return (!findings.is_empty()).then(|| replace(text, findings.into_iter()));
        }
        let (decoded, origins) = decode(text);
        let findings = self.find(&decoded, Clues::of(&decoded));
        let in_text = |(range, mask): Finding| (origins[range.start]..origins[range.end], mask);
        (!findings.is_empty()).then(|| replace(text, findings.into_iter().map(in_text)))
    }

    /// In order of their starts.
    fn find(&self, text: &str, clues: Clues) -> Vec<Finding> {
        let mut findings = Vec::new();
        if clues.at_sign {
            addresses::find_emails(text, &mut findings);
        }
        if clues.digits >= 3 {
            addresses::find_ips(text, &mut findings);
        }
        if clues.equals_sign || (clues.longest_stretch >= tokens::SHORTEST_CODE && clues.digits + clues.capitals > 0) {
            tokens::find(text, &mut findings);
        }
        for found in self.mask.iter().flat_map(|pattern| pattern.captures_iter(text)) {
            findings.extend(
                found.get(1).or(found.get(0)).filter(|part| !part.is_empty()).map(|part| (part.range(), MASKED)),
            );
        }
        if findings.is_empty() {
            return findings;
        }
        for kept in self.keep.iter().flat_map(|pattern| pattern.find_iter(text)).filter(|kept| !kept.is_empty()) {
            findings.retain(|(range, _)| range.end <= kept.start() || kept.end() <= range.start);
        }
        // A mask stands for itself, so a pattern that matches inside one leaves it as it is.
        for mask in [EMAIL, IP, TOKEN, MASKED] {
            findings.splice(..0, text.match_indices(mask).map(|(start, _)| (start..start + mask.len(), mask)));
        }
        findings.sort_by_key(|(range, _)| range.start);
        findings
    }
}

/// What one quick look tells about which finders could find anything.
#[derive(Clone, Copy, Default)]
struct Clues {
    escape: bool,
    at_sign: bool,
    equals_sign: bool,
    digits: usize,
    capitals: usize,
    /// Of letters and digits.
    longest_stretch: usize,
}

impl Clues {
    fn of(text: &str) -> Clues {
        let mut clues = Clues::default();
        let mut stretch = 0;
        for byte in text.bytes() {
            clues.escape |= byte == b'%';
            clues.at_sign |= byte == b'@';
            clues.equals_sign |= byte == b'=';
            clues.digits += usize::from(byte.is_ascii_digit());
            clues.capitals += usize::from(byte.is_ascii_uppercase());
            stretch = if byte.is_ascii_alphanumeric() { stretch + 1 } else { 0 };
            clues.longest_stretch = clues.longest_stretch.max(stretch);
        }
        clues
    }
}

fn compile(patterns: &[String]) -> Result<Vec<Regex>, BadIntake> {
    let compile_one = |pattern: &String| {
        let compiled = RegexBuilder::new(pattern).size_limit(MAX_COMPILED_PATTERN_BYTES).build();
        compiled.map_err(|error| BadIntake::Pattern { pattern: pattern.clone(), cause: error.to_string() })
    };
    patterns.iter().map(compile_one).collect()
}

/// Findings that overlap share the first one's mask.
fn replace(text: &str, findings: impl Iterator<Item = Finding>) -> String {
    let mut masked = String::with_capacity(text.len());
    let mut done = 0;
    for (range, mask) in findings {
        if range.start >= done {
            masked.push_str(&text[done..range.start]);
            masked.push_str(mask);
        }
        done = done.max(range.end);
    }
    masked + &text[done..]
}

/// Undoes every layer of escapes. For each byte of the result, and for its end, it gives the place in `text`.
fn decode(text: &str) -> (String, Vec<usize>) {
    let (mut bytes, mut origins) = (Vec::with_capacity(text.len()), Vec::with_capacity(text.len() + 1));
    for (place, byte) in text.bytes().enumerate() {
        bytes.push(byte);
        origins.push(place);
        while let [.., b'%', high, low] = bytes[..]
            && let (Some(high), Some(low)) = (char::from(high).to_digit(16), char::from(low).to_digit(16))
        {
            bytes.truncate(bytes.len() - 3);
            bytes.push((high * 16 + low) as u8);
            origins.truncate(bytes.len());
        }
    }
    origins.push(text.len());
    let mut decoded = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        decoded.push_str(chunk.valid());
        decoded.extend(chunk.invalid().iter().map(|_| '_'));
    }
    (decoded, origins)
}
