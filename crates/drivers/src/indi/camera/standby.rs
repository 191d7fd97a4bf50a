//! What one exposure leaves for the next, so that a run of frames needs no round trip between them.

use std::time::Duration;

use super::delivery::Delivery;
use super::{ABORT, EXPOSURE};
use crate::indi::remote::Line;

/// Nobody reads the connection meanwhile, so it must not be there for long to collect others' images.
const KEEP_FOR: Duration = Duration::from_secs(5);

/// How often other clients have written the two properties that end an exposure.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Rivalry {
    pub exposures: u64,
    pub aborts: u64,
}

impl Rivalry {
    pub fn of(line: &Line) -> Self {
        let count = |name| line.get(name).map_or(0, |property| property.writes_by_others);
        Self { exposures: count(EXPOSURE), aborts: count(ABORT) }
    }
}

pub struct Standby {
    pub delivery: Delivery,
    pub link: u64,
    pub rivalry: Rivalry,
    pub image_at: Duration,
}

impl Standby {
    /// While it holds, no image is on its way, and a busy camera only owes the Ok for the last one.
    pub fn holds(&self, line: &Line) -> bool {
        line.link == self.link && Rivalry::of(line) == self.rivalry && line.since(self.image_at) < KEEP_FOR
    }
}
