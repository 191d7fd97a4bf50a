//! Kinds of address, and an HTTP client that keeps to one kind.

use std::error::Error;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::Arc;

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{Client, ClientBuilder, Response, redirect, retry};
use rustls::crypto::CryptoProvider;
use url::{Host, Url};

/// This computer, a home network or a VPN, where a secret may travel unencrypted.
pub fn is_private(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(v4) => {
            // 100.64.0.0/10 is where VPNs such as Tailscale put their devices.
            let shared = matches!(v4.octets(), [100, 64..=127, ..]);
            v4.is_loopback() || v4.is_private() || v4.is_link_local() || shared
        }
        IpAddr::V6(v6) => v6.is_loopback() || v6.is_unique_local() || v6.is_unicast_link_local(),
    }
}

/// A host out on the internet. Some addresses are neither this nor private, and may lead anywhere.
pub fn is_on_the_internet(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(v4) => {
            // "This network", protocol assignments, benchmarking, and multicast with all above it.
            let reserved = matches!(v4.octets(), [0 | 224.., ..] | [192, 0, 0, _] | [198, 18 | 19, ..]);
            !reserved && !is_private(v4.into())
        }
        IpAddr::V6(v6) => match v6.segments() {
            // NAT64 stands for the IPv4 address at its end.
            [0x64, 0xff9b, 0, 0, 0, 0, ..] => {
                is_on_the_internet(Ipv4Addr::from_bits(v6.to_bits() as u32).into())
            }
            // Teredo and 6to4 are tunnels to an IPv4 address of the sender's choosing.
            [0x2001, 0..0x200, ..] | [0x2002, ..] => false,
            [first, ..] => (0x2000..0x4000).contains(&first),
        },
    }
}

/// One machine can send from any loopback address, or any in its IPv6 network, so each counts as one.
pub fn sender(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        address if address.is_loopback() => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() & (u128::MAX << 64)).into(),
        address => address,
    }
}

pub(crate) fn literal_address(url: &Url) -> Option<IpAddr> {
    match url.host()? {
        Host::Ipv4(address) => Some(address.into()),
        Host::Ipv6(address) => Some(address.into()),
        Host::Domain(_) => None,
    }
}

/// It asks once, of the very host that it is given: no proxy, no redirect and no second try.
pub fn direct_client() -> ClientBuilder {
    // It fails only if a provider is installed already.
    cryptography().install_default().ok();
    Client::builder()
        .no_proxy()
        .redirect(redirect::Policy::none())
        .retry(retry::never())
        .user_agent("nightwarden")
}

#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but is the one provider built in")]
pub(crate) fn cryptography() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// The operating system's look-up of names.
pub struct SystemNames;

impl Resolve for SystemNames {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            Ok(Box::new(tokio::net::lookup_host((name.as_str().to_owned(), 0)).await?) as Addrs)
        })
    }
}

/// Drops the addresses that are not allowed. The client connects to those that are left and does not
/// ask again, so a name cannot change its answer after the check. A literal address never comes here.
pub(crate) struct Fenced {
    pub names: Arc<dyn Resolve>,
    pub allows: fn(IpAddr) -> bool,
}

#[derive(Debug, thiserror::Error)]
#[error("its name leads to no address that is allowed")]
pub(crate) struct OutsideTheFence;

impl Resolve for Fenced {
    fn resolve(&self, name: Name) -> Resolving {
        let (found, allows) = (self.names.resolve(name), self.allows);
        Box::pin(async move {
            let allowed: Vec<_> = found.await?.filter(|address| allows(address.ip())).collect();
            if allowed.is_empty() {
                Err(OutsideTheFence.into())
            } else {
                Ok(Box::new(allowed.into_iter()) as Addrs)
            }
        })
    }
}

/// The library's own words name only the step that failed, and the URL.
pub fn root_cause(error: &reqwest::Error) -> &(dyn Error + 'static) {
    let mut cause: &(dyn Error + 'static) = error;
    while let Some(deeper) = cause.source() {
        cause = deeper;
    }
    cause
}

/// None if there is more than that.
pub(crate) async fn read_at_most(
    mut response: Response,
    most_bytes: usize,
) -> reqwest::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if bytes.len() + chunk.len() > most_bytes {
            return Ok(None);
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(Some(bytes))
}
