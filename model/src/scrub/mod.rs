//! Takes out of URLs and labels whatever could identify a visitor or open an account, before anything is stored.
//!
//! Ingest, import and queries all use it, so a URL means the same page wherever it is typed. Scrubbing twice changes
//! nothing, `*` is left alone, and text that needs no change is not copied.

mod addresses;
mod context;
mod hosts;
mod mask;
#[cfg(test)]
mod tests;
mod tokens;

use std::borrow::Cow;

use url::Url;

use self::hosts::Hosts;
use self::mask::Masker;
use crate::{BadIntake, Intake};

/// Query parameters that choose the page in common site software. Any other may hold what a visitor typed.
const ROUTING_PARAMETERS: &[&str] = &[
    "action",
    "article",
    "article_id",
    "cat",
    "category",
    "category_id",
    "controller",
    "id",
    "id_category",
    "id_product",
    "item",
    "item_id",
    "itemid",
    "lang",
    "module",
    "option",
    "p",
    "page",
    "page_id",
    "pageid",
    "post",
    "post_type",
    "product",
    "product_id",
    "route",
    "section",
    "sku",
    "step",
    "tab",
    "view",
];

#[derive(Clone, Debug)]
pub struct Scrubber {
    hosts: Hosts,
    keep_parameters: Vec<String>,
    masker: Masker,
}

impl Scrubber {
    pub fn new(site_name: &str, intake: &Intake) -> Result<Scrubber, BadIntake> {
        intake.check_lengths()?;
        Ok(Scrubber {
            hosts: Hosts::new(site_name, &intake.hosts)?,
            keep_parameters: intake.keep_parameters.clone(),
            masker: Masker::new(intake)?,
        })
    }

    /// Whether pages on this host, as [`Scrubber::host_of`] gives it, belong to the site.
    pub fn accepts_host(&self, host: &str) -> bool {
        self.hosts.accepts(host)
    }

    /// The host of a scrubbed URL, without its port.
    pub fn host_of(url: &str) -> &str {
        let origin = split_origin(url).0;
        hosts::without_port(origin.split_once("://").map_or(origin, |(_, authority)| authority))
    }

    /// An element's key, a page's name or a label, with e-mail addresses, IP addresses and tokens masked.
    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.masker.mask(text)
    }

    /// The URL without credentials, parameters that are not kept and a fragment that is no route, and with the rest
    /// masked. `None` if it is no http or https URL.
    pub fn url<'a>(&self, url: &'a str) -> Option<Cow<'a, str>> {
        if is_normal(url) {
            return Some(self.normal_url(url));
        }
        let mut parsed = Url::parse(url).ok().filter(|parsed| matches!(parsed.scheme(), "http" | "https"))?;
        parsed.set_username("").ok()?;
        parsed.set_password(None).ok()?;
        // Java servers append the session to the path for visitors who have no cookie yet.
        let mut path = parsed.path().to_owned();
        if let Some(session) = path.to_ascii_lowercase().find(";jsessionid=") {
            path.truncate(session);
            parsed.set_path(&path);
        }
        Some(Cow::Owned(self.normal_url(parsed.as_str()).into_owned()))
    }

    fn normal_url<'a>(&self, url: &'a str) -> Cow<'a, str> {
        let (origin, rest) = split_origin(url);
        let (address, fragment) = rest.split_once('#').unwrap_or((rest, ""));
        let address = self.path_and_query(address);
        if !fragment.starts_with(['/', '!']) {
            return match address {
                Cow::Borrowed(start) => Cow::Borrowed(&url[..origin.len() + start.len()]),
                Cow::Owned(address) => Cow::Owned([origin, &address].concat()),
            };
        }
        let route = self.path_and_query(fragment.split_once('#').map_or(fragment, |(route, _anchor)| route));
        Cow::Owned([origin, &address, "#", &route].concat())
    }

    /// A borrowed result is a prefix of `address`.
    fn path_and_query<'a>(&self, address: &'a str) -> Cow<'a, str> {
        let (path, query) = address.split_once('?').unwrap_or((address, ""));
        let mut scrubbed = self.masker.mask(path);
        if !scrubbed.starts_with(['/', '!']) {
            scrubbed.to_mut().insert(0, '/');
        }
        for (place, parameter) in query.split('&').filter(|parameter| self.keeps(parameter)).enumerate() {
            let scrubbed = scrubbed.to_mut();
            scrubbed.push(if place == 0 { '?' } else { '&' });
            let (name, value) = parameter.split_at(parameter.find('=').map_or(parameter.len(), |place| place + 1));
            scrubbed.push_str(name);
            scrubbed.push_str(&self.masker.mask(value));
        }
        scrubbed
    }

    fn keeps(&self, parameter: &str) -> bool {
        let name = parameter.split_once('=').map_or(parameter, |(name, _)| name);
        let name = percent_encoding::percent_decode_str(name).decode_utf8_lossy();
        let mut kept = ROUTING_PARAMETERS.iter().copied().chain(self.keep_parameters.iter().map(String::as_str));
        parameter == "*" || kept.any(|kept| kept.eq_ignore_ascii_case(&name))
    }
}

/// Splits `https://host:port` from the path and all that follows.
fn split_origin(url: &str) -> (&str, &str) {
    let mut slashes = url.bytes().enumerate().filter(|&(_, byte)| byte == b'/');
    url.split_at(slashes.nth(2).map_or(url.len(), |(place, _)| place))
}

/// Whether a URL parser would surely give this text back unchanged. Most URLs from a browser pass, which saves parsing.
fn is_normal(url: &str) -> bool {
    let (origin, rest) = split_origin(url);
    let Some(host) = origin.strip_prefix("https://").or_else(|| origin.strip_prefix("http://")) else { return false };
    let is_name = host.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'-'))
        && host.bytes().rev().take_while(|&byte| byte != b'.').last().is_some_and(|first| first.is_ascii_lowercase())
        && !host.contains("--");
    let is_plain = |byte: u8| matches!(byte, b'!' | b'#' | b'$' | b'&' | b'('..=b':' | b'=' | b'?'..=b'Z' | b'_' | b'a'..=b'z' | b'~');
    is_name && !rest.is_empty() && rest.bytes().all(is_plain) && !rest.contains("/.")
}
