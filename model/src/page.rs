//! The identity of sites and pages: every spelling of a page's URL gives one [`PageKey`].

use std::fmt;
use std::sync::Arc;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{Pattern, Rules};

/// What stays escaped in a key after every needless escape is undone.
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'%').add(b'/').add(b'<').add(b'>').add(b'?');
const ESCAPED_IN_QUERY: &AsciiSet = &ESCAPED.remove(b'/').add(b'&').add(b'=').add(b'+');

/// A site's name, followed by `#2`, `#3` and so on if a site of that name was removed before.
/// Beacons carry the key, so that a removed site's history never joins its successor's.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SiteKey(Arc<str>);

impl SiteKey {
    pub fn new(key: &str) -> SiteKey {
        SiteKey(key.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn name(&self) -> &str {
        self.0.split_once('#').map_or(&self.0, |(name, _)| name)
    }
}

impl std::borrow::Borrow<str> for SiteKey {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for SiteKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
#[error("not an http or https URL")]
pub struct BadUrl;

/// A page within a site: `/pricing`, `/p.php?id=2`, `/app#/settings`, `blog.example/post` on a further host,
/// `/checkout [Payment]` for a page that the site named, or `/product/*` for a group.
///
/// Scheme, port, `www.`, a trailing slash, `index.html`, needless escapes, the order of parameters and a fragment
/// that is no route do not tell pages apart.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PageKey(Arc<str>);

impl PageKey {
    /// Takes text that already is a key.
    pub fn new(key: &str) -> PageKey {
        PageKey(key.into())
    }

    /// The page that holds a site's totals. It has no grids.
    pub fn whole_site() -> PageKey {
        PageKey::new("")
    }

    pub fn is_whole_site(&self) -> bool {
        self.0.is_empty()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The page of a scrubbed URL, before groups apply. A `*` in the URL is escaped, so it is never a wildcard.
    pub fn of_url(site: &SiteKey, url: &str, name: &str, rules: &Rules) -> Result<PageKey, BadUrl> {
        let mut key = canonical(site, url, rules)?.replace('*', "%2A");
        push_name(&mut key, &name.replace('*', "%2A"));
        Ok(PageKey(key.into()))
    }

    /// The pages that a user means by a URL, a path or a key, any of which may hold wildcards.
    /// `scrub` must treat a URL as ingest does. A pattern without a wildcard is a page's key.
    pub fn lookup(
        site: &SiteKey,
        typed: &str,
        rules: &Rules,
        scrub: impl FnOnce(&str) -> Option<String>,
    ) -> Result<Pattern, BadUrl> {
        let typed = typed.trim();
        if typed.starts_with('*') || rules.groups.iter().any(|group| group.0 == typed) {
            return Ok(Pattern(typed.to_owned()));
        }
        let (address, name) = typed.strip_suffix(']').and_then(|text| text.split_once(" [")).unwrap_or((typed, ""));
        let has_scheme = address.split_once("://").is_some_and(|(scheme, _)| !scheme.contains(['/', '?', '#']));
        let url = match address {
            _ if has_scheme => address.to_owned(),
            path if path.starts_with('/') => format!("https://{}{path}", site.name()),
            host_and_path => format!("https://{host_and_path}"),
        };
        let url = scrub(&url).ok_or(BadUrl)?;
        if !typed.contains('*') {
            return Ok(Pattern(PageKey::of_url(site, &url, name, rules)?.grouped(rules).0.to_string()));
        }
        let mut pattern = canonical(site, &url, rules)?;
        push_name(&mut pattern, name);
        Ok(Pattern(pattern))
    }

    /// The first group that takes this page, or else the page.
    pub fn grouped(self, rules: &Rules) -> PageKey {
        rules.groups.iter().find(|group| self.fits(group)).map_or(self, |group| PageKey::new(&group.0))
    }

    /// Whether a query's wildcard takes this page.
    pub fn matches(&self, wildcard: &Pattern) -> bool {
        !self.is_whole_site() && wildcard.matches(&self.0)
    }

    /// Whether a rule's pattern names this page, with or without its query, route and name.
    /// The pattern may be written as people type it: with a trailing slash, or with letters unescaped.
    pub(crate) fn fits(&self, pattern: &Pattern) -> bool {
        let path = self.0.split(['?', '#', ' ']).next().unwrap_or_default();
        [&*self.0, path].into_iter().any(|text| {
            pattern.matches(text)
                || pattern.matches(&percent_decode_str(text).decode_utf8_lossy())
                || pattern.0.strip_suffix('/') == Some(text)
        })
    }

    /// The URL that opens this page, where the beacons showed no other.
    pub fn plain_url(&self, site: &SiteKey) -> String {
        let address = self.0.split(' ').next().unwrap_or_default();
        let host = if address.starts_with('/') { site.name() } else { "" };
        format!("https://{host}{address}")
    }
}

impl fmt::Display for PageKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

fn canonical(site: &SiteKey, url: &str, rules: &Rules) -> Result<String, BadUrl> {
    let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or(BadUrl)?;
    let host = bare_host(url.host_str().ok_or(BadUrl)?);
    let mut key = String::with_capacity(url.as_str().len());
    if host != bare_host(site.name()) {
        key.push_str(host);
    }
    let path = url.path();
    push_path(&mut key, path.strip_suffix("/index.html").or(path.strip_suffix("/index.htm")).unwrap_or(path));
    push_query(&mut key, url.query().unwrap_or_default(), rules);
    let route = url.fragment().filter(|fragment| fragment.starts_with(['/', '!'])).unwrap_or_default();
    let (route_path, route_query) = route.split_once('?').unwrap_or((route, ""));
    let route_path = route_path.trim_start_matches(['!', '/']);
    if !route_path.is_empty() || !route_query.is_empty() {
        key.push('#');
        push_path(&mut key, &format!("/{route_path}"));
        push_query(&mut key, route_query, rules);
    }
    Ok(key)
}

fn bare_host(host: &str) -> &str {
    let host = host.strip_suffix('.').unwrap_or(host);
    host.strip_prefix("www.").unwrap_or(host)
}

fn push_path(key: &mut String, path: &str) {
    let path = path.trim_end_matches('/');
    for segment in path.strip_prefix('/').unwrap_or(path).split('/') {
        key.push('/');
        key.extend(percent_encode(&std::borrow::Cow::from(percent_decode_str(segment)), ESCAPED));
    }
}

fn push_query(key: &mut String, query: &str, rules: &Rules) {
    let mut parameters: Vec<_> = url::form_urlencoded::parse(query.as_bytes())
        .filter(|(name, _)| !rules.ignore_parameters.iter().any(|ignored| ignored == name))
        .collect();
    parameters.sort();
    for (place, (name, value)) in parameters.iter().enumerate() {
        key.push(if place == 0 { '?' } else { '&' });
        key.extend(utf8_percent_encode(name, ESCAPED_IN_QUERY));
        key.push('=');
        key.extend(utf8_percent_encode(value, ESCAPED_IN_QUERY));
    }
}

fn push_name(key: &mut String, name: &str) {
    if !name.is_empty() {
        key.push_str(" [");
        key.extend(name.chars().map(|letter| if letter.is_control() { ' ' } else { letter }));
        key.push(']');
    }
}
