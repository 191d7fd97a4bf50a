//! A focuser that knows its absolute position.

use async_trait::async_trait;
use devices::{Device, Fault, Focuser, FocuserState, Identity, Reading, Stamped};

use super::hub::Follower;
use super::remote::{Line, Remote};
use super::wire::Write;

pub const POSITION: &str = "ABS_FOCUS_POSITION";
const STEPS: &str = "FOCUS_ABSOLUTE_POSITION";

pub struct IndiFocuser {
    remote: Remote,
}

impl IndiFocuser {
    pub fn new(remote: Remote) -> Self {
        Self { remote }
    }
}

impl Follower for IndiFocuser {
    fn remote(&self) -> &Remote {
        &self.remote
    }

    fn tend(&self, line: &mut Line) {
        line.ask_if_quiet(POSITION);
    }
}

impl Device<FocuserState> for IndiFocuser {
    fn identity(&self) -> Identity {
        self.remote.identity()
    }

    fn read(&self) -> Reading<FocuserState> {
        self.remote.with(|line| read(line))
    }
}

#[async_trait]
impl Focuser for IndiFocuser {
    async fn move_to(&self, position: i32) -> Result<(), Fault> {
        self.remote.with(|line| {
            let focuser = read(line)?.value;
            if !focuser.travel.contains(&position) {
                let (first, last) = focuser.travel.into_inner();
                return Err(Fault::new(format!("{position} is outside the travel of {first} to {last}")));
            }
            // A driver might wait for a motion that never comes, or take up its backlash for nothing.
            if position == focuser.position && !focuser.moving {
                line.ask(POSITION);
                return Ok(());
            }
            line.write(Write::numbers(POSITION, [(STEPS, position.into())]))
        })
    }

    async fn halt(&self) -> Result<(), Fault> {
        self.remote.interrupt(|line| line.is_busy(POSITION), &Write::switch_on("FOCUS_ABORT_MOTION", "ABORT"))
    }
}

fn read(line: &Line) -> Reading<FocuserState> {
    let Some(property) = line.get(POSITION) else {
        let is_relative = ["REL_FOCUS_POSITION", "FOCUS_TIMER"].iter().any(|name| line.get(name).is_some());
        return Err(Fault::new(match is_relative {
            true => "the focuser makes only relative moves, and one with an absolute position is needed",
            false => "the driver shows no focuser position",
        }));
    };
    let position =
        property.number(STEPS).ok_or_else(|| line.fault("the focuser's position is unreadable"))?;
    let travel = property.range(STEPS).ok_or_else(|| Fault::new("the driver gives the focuser no travel"))?;
    let value = FocuserState {
        position: position.round() as i32,
        travel: travel.start().ceil() as i32..=travel.end().floor() as i32,
        moving: property.is_busy(),
        temperature_c: line.measurement("FOCUS_TEMPERATURE"),
    };
    Ok(Stamped { value, at: property.heard_at })
}
