//! A filter wheel. INDI counts its slots from one.

use std::time::Duration;

use async_trait::async_trait;
use devices::{Device, Fault, FilterWheel, Identity, Reading, Stamped, WheelState};

use super::hub::Follower;
use super::remote::{Line, Remote};
use super::wire::{State, Write};

pub const SLOT: &str = "FILTER_SLOT";
const SLOT_VALUE: &str = "FILTER_SLOT_VALUE";
const DETOUR_LIMIT: Duration = Duration::from_secs(30);

pub struct IndiWheel {
    remote: Remote,
}

impl IndiWheel {
    pub fn new(remote: Remote) -> Self {
        Self { remote }
    }
}

impl Follower for IndiWheel {
    fn remote(&self) -> &Remote {
        &self.remote
    }

    fn tend(&self, line: &mut Line) {
        line.ask_if_quiet(SLOT);
    }
}

impl Device<WheelState> for IndiWheel {
    fn identity(&self) -> Identity {
        self.remote.identity()
    }

    fn read(&self) -> Reading<WheelState> {
        self.remote.with(|line| read(line))
    }
}

#[async_trait]
impl FilterWheel for IndiWheel {
    async fn turn_to(&self, slot: usize) -> Result<(), Fault> {
        let (first, link) = self.remote.with(|line| {
            let wheel = read(line)?.value;
            let count = wheel.filters.len();
            if slot >= count {
                return Err(Fault::new(format!("the wheel has only {count} slots")));
            }
            // A driver that guesses it is there already would not move, and would then report success.
            let guessed = wheel.slot.is_none() && !wheel.moving && claimed_slot(line) == Some(slot);
            let first = if guessed { (slot + 1) % count } else { slot };
            start_turn(line, first)?;
            Ok((first, line.link))
        })?;
        if first == slot {
            return Ok(());
        }
        let turn_back_on_arrival = |line: &mut Line| {
            let arrived = read(line)?.value.slot == Some(first);
            if arrived {
                start_turn(line, slot)?;
            } else if line.get(SLOT).is_some_and(|it| it.state == State::Alert && !it.is_unanswered()) {
                return Err(line.fault("the wheel did not turn"));
            }
            Ok(arrived)
        };
        match self.remote.wait(link, DETOUR_LIMIT, turn_back_on_arrival).await? {
            true => Ok(()),
            false => Err(Fault::new("the wheel did not finish the turn that finds its position")),
        }
    }
}

fn read(line: &Line) -> Reading<WheelState> {
    let property = line.get(SLOT).ok_or_else(|| Fault::new("the driver shows no filter slot"))?;
    let names = line.get("FILTER_NAME").ok_or_else(|| Fault::new("the driver has not named its filters"))?;
    let filters: Vec<String> =
        names.members.iter().map(|member| names.text(&member.name).unwrap_or_default().to_owned()).collect();
    let moving = property.is_busy();
    // Only Ok follows a finished turn. A driver that has made none shows slot 1 wherever the wheel is.
    let arrived = property.state == State::Ok && !moving;
    let slot = claimed_slot(line).filter(|slot| arrived && *slot < filters.len());
    Ok(Stamped { value: WheelState { filters, slot, moving }, at: property.heard_at })
}

fn claimed_slot(line: &Line) -> Option<usize> {
    let number = line.get(SLOT)?.number(SLOT_VALUE).filter(|number| number.fract() == 0.0)?;
    (number as usize).checked_sub(1)
}

fn start_turn(line: &mut Line, slot: usize) -> Result<(), Fault> {
    line.write(Write::numbers(SLOT, [(SLOT_VALUE, (slot + 1) as f64)]))
}
