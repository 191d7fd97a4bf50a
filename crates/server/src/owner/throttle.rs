//! Slows guessing without ever locking the owner out: after a few failures, attempts queue for one
//! turn a second, and the right password is as good on its turn as ever.

use std::collections::HashMap;
use std::net::IpAddr;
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
    Forwarded { proxy: IpAddr, client: IpAddr },
    Device(String),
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

    pub fn forgive<'a>(&mut self, lanes: impl IntoIterator<Item = &'a Lane>) {
        for lane in lanes {
            self.0.remove(lane);
        }
    }
}
