//! The hosts whose pages belong to a site, spelled as browsers spell them.

use url::Host;

use crate::BadIntake;

#[derive(Clone, Debug)]
pub(super) struct Hosts {
    exact: Vec<String>,
    /// Each starts with a dot.
    suffixes: Vec<String>,
}

impl Hosts {
    pub(super) fn new(site_name: &str, further: &[String]) -> Result<Hosts, BadIntake> {
        let name = site_name.to_lowercase();
        let bare = name.strip_prefix("www.").unwrap_or(&name);
        let mut hosts = Hosts { exact: vec![bare.to_owned(), format!("www.{bare}")], suffixes: Vec::new() };
        for written in further {
            let parent = written.strip_prefix("*.");
            let host = Host::parse(without_port(parent.unwrap_or(written))).map(|host| host.to_string());
            let host =
                host.ok().filter(|host| !host.contains(['*', ','])).ok_or_else(|| BadIntake::Host(written.clone()))?;
            let host = host.trim_end_matches('.');
            match parent {
                Some(_) => hosts.suffixes.push(format!(".{host}")),
                None => hosts.exact.push(host.to_owned()),
            }
        }
        Ok(hosts)
    }

    pub(super) fn accepts(&self, host: &str) -> bool {
        let host = host.strip_suffix('.').unwrap_or(host);
        self.exact.iter().any(|exact| exact == host) || self.suffixes.iter().any(|suffix| host.ends_with(suffix))
    }
}

pub(super) fn without_port(authority: &str) -> &str {
    let split = authority.rsplit_once(':').filter(|(_, port)| port.bytes().all(|byte| byte.is_ascii_digit()));
    split.map_or(authority, |(host, _)| host)
}
