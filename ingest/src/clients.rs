//! Limits how fast one client may send, without mistaking the visitors behind a proxy for one client.
//!
//! The hops of a request are its `X-Forwarded-For` entries and then the connection's peer. Private addresses are the
//! operator's own proxies, scripts and networks, and are never limited. The last public hop is the *sender*. If it
//! forwards for someone, that visitor gets a client's allowance. Since a sender can make visitors up, all of them
//! together get [`VISITORS_PER_PROXY`] allowances.

use std::hash::BuildHasher;
use std::net::{IpAddr, SocketAddr};
use std::num::NonZeroU32;

use axum::http::HeaderMap;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use heatlog_model::Network;

const VISITORS_PER_PROXY: NonZeroU32 = NonZeroU32::new(50).unwrap();
const BURST_SECONDS: NonZeroU32 = NonZeroU32::new(10).unwrap();
/// Clients are known by a salted hash of this many values, which bounds memory and keeps no address.
const SLOTS: u64 = 1 << 18;

pub(crate) struct Clients {
    visitors: DefaultKeyedRateLimiter<u32>,
    proxies: DefaultKeyedRateLimiter<u32>,
    salt: foldhash::fast::RandomState,
    burst: NonZeroU32,
}

impl Clients {
    pub(crate) fn new(per_second: NonZeroU32) -> Clients {
        let limiter = |rate: NonZeroU32| {
            RateLimiter::keyed(Quota::per_second(rate).allow_burst(rate.saturating_mul(BURST_SECONDS)))
        };
        Clients {
            visitors: limiter(per_second),
            proxies: limiter(per_second.saturating_mul(VISITORS_PER_PROXY)),
            salt: Default::default(),
            burst: per_second.saturating_mul(BURST_SECONDS),
        }
    }

    /// Takes `cost` out of the client's allowance, if that much is left.
    pub(crate) fn admit(&self, peer: IpAddr, headers: &HeaderMap, cost: usize) -> bool {
        let lists = headers.get_all("x-forwarded-for").into_iter().rev().filter_map(|list| list.to_str().ok());
        let forwarded = lists.flat_map(|list| list.rsplit(',')).filter_map(parse_hop);
        let mut hops = std::iter::once(peer).chain(forwarded).skip_while(Network::is_private);
        let Some(sender) = hops.next().map(Network::of) else { return true };
        let visitor = hops.last().map(Network::of);
        let cost = NonZeroU32::new(cost as u32).unwrap_or(NonZeroU32::MIN).min(self.burst);
        let take = |limiter: &DefaultKeyedRateLimiter<u32>, visitor: Option<Network>| {
            let slot = (self.salt.hash_one((sender, visitor)) % SLOTS) as u32;
            matches!(limiter.check_key_n(&slot, cost), Ok(Ok(())))
        };
        take(&self.visitors, visitor) && (visitor.is_none() || take(&self.proxies, None))
    }

    /// Forgets clients whose allowance is full again.
    pub(crate) fn tidy(&self) {
        for limiter in [&self.visitors, &self.proxies] {
            limiter.retain_recent();
            limiter.shrink_to_fit();
        }
    }
}

/// Some load balancers add the port.
fn parse_hop(hop: &str) -> Option<IpAddr> {
    let hop = hop.trim();
    hop.parse().or_else(|_| hop.parse().map(|address: SocketAddr| address.ip())).ok()
}
