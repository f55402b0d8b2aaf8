//! Gives each test URL that has no base to the scrubber and the page rules. None is ever requested.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use heatlog_model::{Intake, PageKey, Rules, Scrubber, SiteKey};
use serde_json::Value;

pub(super) fn check(folder: &Path) -> Result<String> {
    let (site, rules) = (SiteKey::new("example.com"), Rules::default());
    let scrubber = Scrubber::new(site.name(), &Intake::default())?;
    let scrub = |url: &str| scrubber.url(url).map(String::from);
    let page = |url: &str| PageKey::of_url(&site, &scrub(url)?, "", &rules).ok();
    let cases: Vec<Value> = serde_json::from_str(&super::read(&folder.join("urltestdata.json"))?)?;
    let (mut pages, mut refused, mut impossible, mut faults) = (0, 0, 0, Vec::new());
    for case in cases.iter().filter(|case| case.is_object() && case["base"].is_null()) {
        let input = case["input"].as_str().context("a case has no input")?;
        let href = case["href"].as_str().filter(|href| href.starts_with("http:") || href.starts_with("https:"));
        let (actual, expected) = (page(input), href.and_then(page));
        // The standard parses these hosts, but none can be in the DNS, so no site has one. The url crate refuses some.
        let host = case["hostname"].as_str().unwrap_or_default();
        if href.is_some() && actual == expected && (host.ends_with("..") || (actual.is_none() && host.contains("xn--")))
        {
            impossible += 1;
            continue;
        }
        // The key is what users see and paste back, so it must lead to its own page too.
        let looked_up = actual.as_ref().and_then(|key| PageKey::lookup(&site, key.as_str(), &rules, scrub).ok());
        let leads_back = looked_up.as_ref().map(|pattern| &*pattern.0) == actual.as_ref().map(PageKey::as_str);
        if actual != expected || actual.is_some() != href.is_some() || !leads_back {
            faults.push(format!(
                "{input:?} gives {actual:?}, {href:?} gives {expected:?}, and the key finds {looked_up:?}"
            ));
        }
        *if href.is_some() { &mut pages } else { &mut refused } += 1;
    }
    ensure!(faults.is_empty() && pages > 0, "{pages} URLs, with these faults:\n{}", faults.join("\n"));
    Ok(format!(
        "{pages} URLs give the page of their standard form, {refused} invalid or other URLs are refused, \
         and {impossible} have a host that no site can have (broken Punycode or an empty label)"
    ))
}
