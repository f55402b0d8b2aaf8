//! Tells senders apart by their addresses, for limits. No address is ever stored.

use std::net::IpAddr;

/// What one subscriber has: an IPv4 address, or an IPv6 /64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Network(u128);

impl Network {
    pub fn of(address: IpAddr) -> Network {
        Network(match address.to_canonical() {
            IpAddr::V4(address) => address.to_bits().into(),
            IpAddr::V6(address) => address.to_bits() >> 64 << 64,
        })
    }

    /// Whether the address is one of the operator's own proxies, scripts or networks.
    pub fn is_private(address: &IpAddr) -> bool {
        match address.to_canonical() {
            IpAddr::V4(address) => {
                let is_shared_space = matches!(address.octets(), [100, 64..128, ..]);
                address.is_loopback() || address.is_private() || address.is_link_local() || is_shared_space
            }
            IpAddr::V6(address) => {
                address.is_loopback() || address.is_unique_local() || address.is_unicast_link_local()
            }
        }
    }
}
