//! What the text before a value says about it. The same digits are a product after `/product/` and a secret after `/reset/`.

use std::ops::Range;

const SECRET_WORDS: &str = "activate activation apikey auth confirm confirmation forgot invitation invitations invite \
    invites jsessionid key login magic otp passwd password phpsessid pwd recover recovery reset resetpassword secret \
    session sid signature signin token unlock unsubscribe verification verify verifyemail";
/// Path segments under which a hash or a dotted number names something public.
const LISTINGS: &str = "article blob changelog commit item listing p package post product release tag tree version";

/// Whether one of the two segments before a value, such as `reset-password` or `token=`, announces a secret.
pub(super) fn follows_secret_word(before: &str) -> bool {
    near(before).rsplit(['/', '=', '?', '&', ';']).skip(1).take(2).any(names_secret)
}

/// Whether the value is that of a pair such as `access_token=`.
pub(super) fn is_secret_value(before: &str) -> bool {
    near(before)
        .strip_suffix('=')
        .and_then(|text| text.rsplit(['/', '?', '&', ';', '!', ' ']).next())
        .is_some_and(names_secret)
}

pub(super) fn follows_listing(before: &str) -> bool {
    let segment = before.strip_suffix('/').and_then(|path| path.rsplit('/').next());
    segment.is_some_and(|segment| is_listed(LISTINGS, segment.strip_suffix('s').unwrap_or(segment)))
}

/// Looking no further back than this keeps the cost of a text linear in its length.
fn near(before: &str) -> &str {
    &before[before.floor_char_boundary(before.len().saturating_sub(128))..]
}

/// A segment of three or more words is a title, such as `password-reset-problem`.
fn names_secret(segment: &str) -> bool {
    let mut words = segment.split(['-', '_']);
    words.clone().count() <= 2 && words.any(|word| is_listed(SECRET_WORDS, word))
}

fn is_listed(list: &str, word: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|listed| listed.eq_ignore_ascii_case(word.as_bytes()))
}

/// The longest stretches whose bytes all pass `belongs`, which takes only ASCII.
pub(super) fn runs(text: &str, belongs: impl Fn(u8) -> bool) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(|&byte| belongs(byte))?;
        end = start + bytes[start..].iter().take_while(|&&byte| belongs(byte)).count();
        Some(start..end)
    })
}
