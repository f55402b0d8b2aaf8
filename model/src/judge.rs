//! Turns a beacon's raw clicks into verdicts: rage, dead, error, repeated or excluded.
//!
//! A verdict depends on one beacon and the rules alone. The tracker keeps quick clicks in one beacon for this.

use crate::{Click, Pattern, Reaction, Rules};

/// A page that reacts this soon has answered the click, so the next press is not out of frustration.
const PROMPT_MILLIS: u32 = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Excluded,
    Repeated,
    Drawn {
        rage: bool,
        dead: bool,
        error: bool,
    },
    /// The click was counted with an earlier beacon, and has turned out to cause an error.
    LateError,
}

pub(crate) fn judge<'c, 'a>(clicks: &'c [Click<'a>], rules: &Rules, mut pass: impl FnMut(&'c Click<'a>, Verdict)) {
    let in_one_burst = |before: &Click<'_>, after: &Click<'_>| {
        let is_answered = matches!(before.reaction, Reaction::AfterMillis(..=PROMPT_MILLIS));
        let is_close =
            before.t.abs_diff(after.t) <= rules.rage_millis && before.spot.is_within(rules.rage_pixels, &after.spot);
        is_close && !is_answered && !before.late && !after.late
    };
    for burst in clicks.chunk_by(in_one_burst) {
        // The first press of a double or triple click has selected nothing yet, so the burst is judged whole.
        let handles_text = burst.iter().any(|click| click.text);
        let rage = !handles_text && burst.len() >= rules.rage_clicks as usize;
        for click in burst {
            let error = click.error_after.is_some_and(|after| after <= rules.error_millis);
            let verdict = if is_excluded(&click.spot.element, rules) {
                Verdict::Excluded
            } else if click.again >= rules.repeat_limit {
                Verdict::Repeated
            } else {
                Verdict::Drawn { rage, dead: !handles_text && is_unanswered(click.reaction, rules), error }
            };
            match verdict {
                _ if !click.late => pass(click, verdict),
                Verdict::Drawn { error: true, .. } => pass(click, Verdict::LateError),
                _ => {}
            }
        }
    }
}

/// A rule excludes an element if it matches some whole steps of its key: `#menu` takes `#menu>a:2`, but not `#menus`.
pub(crate) fn is_excluded(element: &str, rules: &Rules) -> bool {
    if element.is_empty() || rules.exclude_elements.is_empty() {
        return false;
    }
    let steps = format!(">{element}>");
    rules.exclude_elements.iter().any(|pattern| Pattern(format!("*>{}>*", pattern.0)).matches(&steps))
}

fn is_unanswered(reaction: Reaction, rules: &Rules) -> bool {
    match reaction {
        Reaction::Unknown => false,
        Reaction::Never => true,
        Reaction::AfterMillis(millis) => millis > rules.dead_millis,
    }
}
