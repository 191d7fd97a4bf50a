//! A dust cap, a dome's shutter or a roll-off roof.

use async_trait::async_trait;
use devices::{Cover, Device, Fault, Identity, Reading, Shutter, Stamped};
use parking_lot::Mutex;
use sky::Moment;

use super::cache::{CachedDevice, FEW_POLLS, Heard};
use super::hub::Follower;
use super::property::Property;
use super::remote::{Line, Remote};
use super::wire::{State, Write};

/// Runs a roll-off roof for as long as another client asks, while its park switch stands still.
const ROLLING: &str = "DOME_MOTION";

#[derive(Clone, Copy, PartialEq)]
pub struct Mechanism {
    switch: &'static str,
    open: &'static str,
    close: &'static str,
}

const CAP: Mechanism = Mechanism { switch: "CAP_PARK", open: "UNPARK", close: "PARK" };
const DOME: Mechanism = Mechanism { switch: "DOME_SHUTTER", open: "SHUTTER_OPEN", close: "SHUTTER_CLOSE" };
const ROLL_OFF: Mechanism = Mechanism { switch: "DOME_PARK", open: "UNPARK", close: "PARK" };

#[derive(Clone, Copy)]
pub enum Kind {
    Cap,
    Roof,
}

impl Kind {
    pub fn find(self, device: &CachedDevice) -> Result<(Mechanism, &Property), Fault> {
        let has = |name| device.get(name).is_some();
        let (mechanism, lack) = match self {
            Self::Cap => (CAP, "the driver shows no dust cap"),
            // Parking a dome that turns only turns it.
            Self::Roof if has(DOME.switch) || has("ABS_DOME_POSITION") || has("REL_DOME_POSITION") => {
                (DOME, "the dome has no shutter that its driver can move")
            }
            Self::Roof => (ROLL_OFF, "the driver shows no roof"),
        };
        device.get(mechanism.switch).map(|switch| (mechanism, switch)).ok_or_else(|| Fault::new(lack))
    }

    fn abort(self) -> Write {
        match self {
            Self::Cap => Write::switch_on("CAP_ABORT", "ABORT"),
            Self::Roof => Write::switch_on("DOME_ABORT_MOTION", "ABORT"),
        }
    }
}

impl Mechanism {
    fn shown_by(self, switch: &Property) -> Shutter {
        match (switch.is_on(self.open), switch.is_on(self.close)) {
            (true, false) => Shutter::Open,
            (false, true) => Shutter::Closed,
            _ => Shutter::Ajar,
        }
    }

    fn is_moving(self, device: &CachedDevice) -> bool {
        device.is_busy(self.switch) || (self == ROLL_OFF && device.is_busy(ROLLING))
    }
}

/// Where it last came to rest. The switch cannot tell: a move that fails leaves it at either end.
struct Course {
    link: u64,
    last_report: Option<(State, Shutter)>,
    rest: Shutter,
    /// A move began, and the driver has not said that it finished.
    unfinished: bool,
}

impl Course {
    fn new(link: u64) -> Self {
        Self { link, last_report: None, rest: Shutter::Ajar, unfinished: false }
    }

    fn follow(&mut self, device: &CachedDevice, mechanism: Mechanism, switch: &Property, how: Heard) {
        if self.link != device.link {
            *self = Self::new(device.link);
        }
        let report = (switch.state, mechanism.shown_by(switch));
        let is_news = self.last_report.replace(report) != Some(report) || how.is_update();
        let is_rolling =
            mechanism == ROLL_OFF && device.get(ROLLING).is_some_and(|it| it.state == State::Busy);
        // Once aborted, a roll-off roof answers "already unparked" wherever it stands.
        let opened_in_no_time = mechanism == ROLL_OFF && how == Heard::Answered && self.rest != Shutter::Open;
        (self.rest, self.unfinished) = match report {
            _ if is_rolling => (Shutter::Ajar, true),
            _ if !is_news => return,
            (State::Busy, _) => (Shutter::Ajar, true),
            // A refusal moved nothing.
            (State::Alert, _) if how == Heard::Answered => return,
            (State::Alert, _) => (Shutter::Ajar, true),
            (_, Shutter::Open) if opened_in_no_time => (Shutter::Ajar, true),
            (State::Idle, _) if self.unfinished => return,
            (_, shown) => (shown, false),
        };
    }
}

pub struct IndiShutter {
    remote: Remote,
    kind: Kind,
    course: Mutex<Course>,
}

impl IndiShutter {
    pub fn new(remote: Remote, kind: Kind) -> Self {
        Self { remote, kind, course: Mutex::new(Course::new(0)) }
    }

    fn reading(&self, line: &Line) -> Reading<Shutter> {
        let (mechanism, switch) = self.kind.find(line)?;
        // A dome's driver starts by claiming that the shutter is closed.
        if switch.updated_at.is_none()
            && !switch.is_busy()
            && line.connected_at.is_some_and(|at| line.since(at) < FEW_POLLS)
        {
            return Err(Fault::new("the driver has not said yet whether it is open"));
        }
        let mut course = self.course.lock();
        course.follow(line, mechanism, switch, Heard::Redefined);
        let value = if mechanism.is_moving(line) { Shutter::Moving } else { course.rest };
        Ok(Stamped { value, at: switch.heard_at })
    }
}

impl Follower for IndiShutter {
    fn remote(&self) -> &Remote {
        &self.remote
    }

    fn hear(&self, device: &CachedDevice, property: &str, how: Heard, _now: Moment) {
        if let Ok((mechanism, switch)) = self.kind.find(device) {
            let how = if property == mechanism.switch { how } else { Heard::Redefined };
            self.course.lock().follow(device, mechanism, switch, how);
        }
    }

    fn tend(&self, line: &mut Line) {
        if let Ok((mechanism, _)) = self.kind.find(line) {
            line.ask_if_quiet(mechanism.switch);
        }
    }
}

impl Device<Shutter> for IndiShutter {
    fn identity(&self) -> Identity {
        self.remote.identity()
    }

    fn read(&self) -> Reading<Shutter> {
        self.remote.with(|line| self.reading(line))
    }
}

#[async_trait]
impl Cover for IndiShutter {
    async fn set_open(&self, open: bool) -> Result<(), Fault> {
        self.remote.with(|line| {
            let (mechanism, switch) = self.kind.find(line)?;
            let member = if open { mechanism.open } else { mechanism.close };
            match switch.is_busy() {
                // To a controller with one button, a second press means stop.
                true if switch.will_be_on(member) => Ok(()),
                // The driver would show the new goal, and go on closing.
                true if open && mechanism == ROLL_OFF => Err(Fault::new("the roof is still closing")),
                _ => line.write(Write::switch_on(mechanism.switch, member)),
            }
        })
    }

    async fn halt(&self) -> Result<(), Fault> {
        // An abort at rest makes a roof's driver forget that it is parked, and then it will not open.
        let is_moving = |line: &Line| self.kind.find(line).is_ok_and(|(it, _)| it.is_moving(line));
        match self.remote.with(|line| Ok(is_moving(line))) {
            Ok(false) => Ok(()),
            _ => self.remote.interrupt(is_moving, &self.kind.abort()),
        }
    }
}
