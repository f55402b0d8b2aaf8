//! Finds e-mail and IP addresses, and passes over what only resembles them: `logo@2x.png`, `react@18.2.0`, `v1.2.3.4`.

use std::net::{Ipv4Addr, Ipv6Addr};

use super::context::{follows_listing, runs};
use super::mask::{EMAIL, Finding, IP};

pub(super) fn find_emails(text: &str, findings: &mut Vec<Finding>) {
    // A selector escapes an address's punctuation with backslashes.
    let in_domain = |letter: char| letter.is_alphanumeric() || matches!(letter, '.' | '-' | '\\');
    let in_mailbox = |letter: char| in_domain(letter) || matches!(letter, '_' | '+' | '\'');
    for (at_sign, _) in text.match_indices('@') {
        let (before, after) = (&text[..at_sign], &text[at_sign + 1..]);
        let start = before.trim_end_matches(in_mailbox).len();
        let domain =
            after[..after.len() - after.trim_start_matches(in_domain).len()].trim_end_matches(['.', '-', '\\']);
        if start < at_sign && !before.ends_with('.') && is_mail_domain(domain) {
            findings.push((start..at_sign + 1 + domain.len(), EMAIL));
        }
    }
}

fn is_mail_domain(domain: &str) -> bool {
    let Some((first, rest)) = domain.split_once('.') else { return false };
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_image_scale = first.len() == 2 && first.strip_suffix('x').is_some_and(is_number);
    let is_version =
        is_number(first.trim_start_matches('v')) && rest.starts_with(|letter: char| letter.is_ascii_digit());
    let has_ending =
        rest.split('.').any(|label| label.chars().take_while(|letter| letter.is_alphabetic()).count() >= 2);
    has_ending && !is_image_scale && !is_version
}

pub(super) fn find_ips(text: &str, findings: &mut Vec<Finding>) {
    let stands_alone = |start: usize, end: usize| {
        !text[..start].ends_with(char::is_alphanumeric) && !text[end..].starts_with(char::is_alphanumeric)
    };
    for run in runs(text, |byte| byte.is_ascii_digit() || byte == b'.') {
        let start = run.end - text[run.clone()].trim_start_matches('.').len();
        let address = text[start..run.end].trim_end_matches('.');
        let end = start + address.len();
        if address.parse::<Ipv4Addr>().is_ok() && stands_alone(start, end) && !follows_listing(&text[..start]) {
            findings.push((start..end, IP));
        }
    }
    for run in runs(text, |byte| byte.is_ascii_hexdigit() || byte == b':') {
        let address = &text[run.clone()];
        let has_groups = address.split(':').filter(|group| !group.is_empty()).count() >= 3;
        if has_groups && address.parse::<Ipv6Addr>().is_ok() && stands_alone(run.start, run.end) {
            findings.push((run, IP));
        }
    }
}
