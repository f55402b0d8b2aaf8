//! Reads a request's JSON, within limits on nesting and on the number of beacons.

use heatlog_model::wire::{BadBeacon, Beacon};

use crate::refusal::Refusal;

const MAX_BEACONS: usize = 50;
/// A beacon in an array needs 5.
const MAX_NESTING: usize = 16;

/// One beacon or an array of them.
pub(crate) fn parse(body: &[u8]) -> Result<Vec<Beacon<'_>>, Refusal> {
    let text = str::from_utf8(body).map_err(|_| Refusal::Malformed("it is not UTF-8".to_owned()))?;
    let text = text.trim_start_matches('\u{feff}').trim_ascii_start();
    if is_nested_too_deep(text.as_bytes()) {
        return Err(BadBeacon::TooLarge { what: "the JSON", limit: MAX_NESTING, unit: "levels of nesting" }.into());
    }
    let beacons = if text.starts_with('[') {
        serde_json::from_str(text)
    } else {
        serde_json::from_str(text).map(|one| vec![one])
    };
    let beacons: Vec<_> = beacons.map_err(|error| Refusal::Malformed(error.to_string()))?;
    if beacons.len() > MAX_BEACONS {
        return Err(BadBeacon::TooLarge { what: "an array", limit: MAX_BEACONS, unit: "beacons" }.into());
    }
    Ok(beacons)
}

/// serde_json skips an unknown field at any depth, so its own limit does not see them.
fn is_nested_too_deep(json: &[u8]) -> bool {
    // Counting is far quicker than following the strings, and settles it for all small beacons.
    if json.iter().filter(|byte| matches!(byte, b'[' | b'{')).count() <= MAX_NESTING {
        return false;
    }
    let (mut depth, mut in_string, mut escaped) = (0_usize, false, false);
    json.iter().any(|byte| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > MAX_NESTING
    })
}
