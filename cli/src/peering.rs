//! Where a process listens for other heatlog processes, and the address that it gives them.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use anyhow::{Context, Result};
use tokio::net::TcpListener;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Between processes")]
pub struct Peering {
    /// Where a processor answers other heatlog processes [default: a free port; on loopback when embedded or when
    /// all brokers are local, else on every interface]
    #[arg(long, global = true, env = "HEATLOG_INTERNAL_LISTEN", value_name = "ADDRESS")]
    internal_listen: Option<SocketAddr>,
    /// The host, or host:port, at which other processes reach that listener [default: this machine's address]
    #[arg(long, global = true, env = "HEATLOG_ADVERTISE", value_name = "HOST")]
    advertise: Option<String>,
}

impl Peering {
    /// Gives the listener and the address to advertise.
    pub async fn bind(&self, brokers: Option<&str>) -> Result<(TcpListener, String)> {
        let is_one_machine =
            self.advertise.is_none() && brokers.is_none_or(|brokers| brokers.split(',').all(is_loopback));
        let usual = if is_one_machine { Ipv4Addr::LOCALHOST } else { Ipv4Addr::UNSPECIFIED };
        let wanted = self.internal_listen.unwrap_or((usual, 0).into());
        let listener = TcpListener::bind(wanted).await.with_context(|| format!("cannot listen on {wanted}"))?;
        let bound = listener.local_addr()?;
        let address = match &self.advertise {
            Some(host) => with_port(host, bound.port()),
            None if bound.ip().is_unspecified() => SocketAddr::new(own_address()?, bound.port()).to_string(),
            None => bound.to_string(),
        };
        Ok((listener, address))
    }
}

fn is_loopback(broker: &str) -> bool {
    let host = broker.trim().rsplit_once(':').map_or(broker, |(host, _)| host).trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

fn with_port(host: &str, port: u16) -> String {
    match host.parse::<IpAddr>() {
        Ok(address) => SocketAddr::new(address, port).to_string(),
        Err(_) if host.contains(':') => host.to_owned(),
        Err(_) => format!("{host}:{port}"),
    }
}

fn own_address() -> Result<IpAddr> {
    let interfaces = if_addrs::get_if_addrs().context("cannot list the network interfaces")?;
    let usable = interfaces.iter().filter(|interface| !interface.is_loopback() && !interface.is_link_local());
    Ok(usable.map(if_addrs::Interface::ip).min_by_key(IpAddr::is_ipv6).unwrap_or(Ipv4Addr::LOCALHOST.into()))
}
