//! This computer's place on the home network.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use super::Plan;
use crate::config::Config;

/// Networks of containers and virtual machines, which no phone is on.
const VIRTUAL: [&str; 6] = ["docker", "br-", "veth", "virbr", "podman", "lxc"];

impl Plan {
    /// An address that the owner chose stays, unless the answer goes against it.
    pub fn listen(&self, config: &Config) -> SocketAddr {
        let present = config.listen();
        match (self.home_network, present.ip().is_loopback()) {
            (true, true) => (Ipv4Addr::UNSPECIFIED, present.port()).into(),
            (false, false) => (Ipv4Addr::LOCALHOST, present.port()).into(),
            _ => present,
        }
    }
}

/// Where a phone opens an app that listens there. None if it cannot.
pub fn address(listen: SocketAddr, config: &Config) -> Option<String> {
    if let Some(origin) = &config.public_origin {
        return Some(origin.to_string());
    }
    let by_name = || format!("{}.local:{}", gethostname::gethostname().to_string_lossy(), listen.port());
    let authority = match listen.ip() {
        ip if ip.is_loopback() => return None,
        ip if ip.is_unspecified() => home_ip().map_or_else(by_name, |ip| format!("{ip}:{}", listen.port())),
        _ => listen.to_string(),
    };
    Some(config.url_at(authority))
}

fn home_ip() -> Option<Ipv4Addr> {
    let interfaces = if_addrs::get_if_addrs().ok()?.into_iter();
    let real = interfaces.filter(|it| !VIRTUAL.iter().any(|prefix| it.name.starts_with(prefix)));
    let private = real.filter_map(|interface| match interface.ip() {
        IpAddr::V4(ip) if ip.is_private() => Some(ip),
        _ => None,
    });
    // Routers mostly hand out 192.168, and VPNs mostly 10.
    private.max_by_key(|ip| ip.octets().into_iter().next())
}
