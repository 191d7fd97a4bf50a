//! Slows guessing without ever locking the owner out: after a few failures, attempts queue for one
//! turn a second, and the right password is as good on its turn as ever.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::time::Duration;

const FREE_ATTEMPTS: u32 = 5;
const SPACING: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(5);
const FORGIVEN_AFTER: Duration = Duration::from_secs(15 * 60);

/// A browser that has signed in before has a lane of its own, which a guesser on the same machine
/// cannot fill.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Lane {
    Address(IpAddr),
    Device(String),
}

impl Lane {
    /// One machine can send from any loopback address, or any in its IPv6 network, so each is one lane.
    pub fn of_address(address: IpAddr) -> Self {
        Self::Address(match address.to_canonical() {
            address if address.is_loopback() => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() & (u128::MAX << 64)).into(),
            address => address,
        })
    }
}

#[derive(Default)]
pub(super) struct Throttle(HashMap<Lane, Queue>);

#[derive(Default)]
struct Queue {
    /// Attempts count as failures until they succeed, or many at once would all be free.
    failures: u32,
    last_turn: Duration,
}

pub(super) enum Turn {
    Free,
    After(Duration),
    QueueFull,
}

impl Throttle {
    pub fn join(&mut self, lane: Lane, now: Duration) -> Turn {
        self.0.retain(|_, queue| queue.last_turn + FORGIVEN_AFTER > now);
        let queue = self.0.entry(lane).or_default();
        queue.failures = queue.failures.saturating_add(1);
        if queue.failures <= FREE_ATTEMPTS {
            queue.last_turn = now;
            return Turn::Free;
        }
        let wait = (queue.last_turn + SPACING).saturating_sub(now);
        if wait > LONGEST_WAIT {
            return Turn::QueueFull;
        }
        queue.last_turn = now + wait;
        Turn::After(wait)
    }

    pub fn forgive(&mut self, lane: &Lane) {
        self.0.remove(lane);
    }
}
