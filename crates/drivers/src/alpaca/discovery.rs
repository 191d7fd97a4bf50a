//! Finding servers by Alpaca's UDP broadcast.

use std::collections::BTreeSet;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::num::NonZeroU16;
use std::time::Duration;

use devices::Clock;
use if_addrs::{IfAddr, Ifv4Addr};
use serde::Deserialize;
use tokio::net::UdpSocket;

const PORT: u16 = 32227;
const QUESTION: &[u8] = b"alpacadiscovery1";
/// Wi-Fi drops broadcasts, so the question is put more than once.
const ROUNDS: u32 = 3;
const ROUND: Duration = Duration::from_millis(333);
const MAX_SERVERS: usize = 64;

#[derive(Deserialize)]
struct Answer {
    #[serde(rename = "AlpacaPort", alias = "alpacaport")]
    port: NonZeroU16,
}

/// The `host:port` of each server that answers within a second, on loopback or any IPv4 network.
pub async fn discover(clock: Clock) -> Vec<String> {
    let Ok(socket) = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)).await else { return Vec::new() };
    let _ = socket.set_broadcast(true);
    let own = own_addresses();
    let networks = own.iter().filter_map(|it| it.broadcast);
    let targets: BTreeSet<_> =
        networks.chain([Ipv4Addr::LOCALHOST, Ipv4Addr::new(127, 255, 255, 255)]).collect();
    let mut found = BTreeSet::new();
    for _ in 0..ROUNDS {
        for &target in &targets {
            // One network that is down does not spoil the others.
            let _ = socket.send_to(QUESTION, (target, PORT)).await;
        }
        clock.within(ROUND, collect(&socket, &mut found)).await;
    }
    // A server on this computer answers on each of its networks. Loopback outlasts them all.
    let is_own = |ip: IpAddr| ip.is_loopback() || own.iter().any(|it| it.ip == ip);
    let mut servers: Vec<SocketAddr> = found.into_iter().collect();
    servers.sort_by_key(|server| !server.ip().is_loopback());
    let mut own_ports = BTreeSet::new();
    servers.retain(|server| !is_own(server.ip()) || own_ports.insert(server.port()));
    servers.iter().map(SocketAddr::to_string).collect()
}

fn own_addresses() -> Vec<Ifv4Addr> {
    let version_4 = |interface: if_addrs::Interface| match interface.addr {
        IfAddr::V4(address) => Some(address),
        IfAddr::V6(_) => None,
    };
    if_addrs::get_if_addrs().unwrap_or_default().into_iter().filter_map(version_4).collect()
}

async fn collect(socket: &UdpSocket, found: &mut BTreeSet<SocketAddr>) {
    let mut datagram = [0; 1024];
    while found.len() < MAX_SERVERS {
        let Ok((len, from)) = socket.recv_from(&mut datagram).await else { continue };
        // Servers written in C may send their text's closing zero.
        let text = datagram.get(..len).and_then(|bytes| bytes.split(|byte| *byte == 0).next());
        if let Ok(Answer { port }) = serde_json::from_slice(text.unwrap_or_default()) {
            found.insert(SocketAddr::new(from.ip(), port.get()));
        }
    }
}
