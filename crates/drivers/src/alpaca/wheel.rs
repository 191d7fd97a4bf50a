//! A filter wheel. Its slots count from zero, and it stands at -1 while it turns.

use std::time::Duration;

use async_trait::async_trait;
use devices::{Fault, FilterWheel, WheelState};

use super::follower::{Follower, Kind, News};
use super::http::Call;
use super::management::{DeviceType, FILTER_WHEEL};
use super::reply::{Failure, tidy};
use super::session::Session;

const TURNING: i64 = -1;
const MAX_SLOTS: usize = 256;
const DETOUR_LIMIT: Duration = Duration::from_secs(30);

pub struct Wheel;

#[derive(Clone)]
pub struct Facts {
    filters: Vec<String>,
    /// The slot that the driver began with, until it shows any other. Some claim the first wherever the wheel is.
    guess: Option<i64>,
}

#[async_trait]
impl Kind for Wheel {
    type State = WheelState;
    type Facts = Facts;

    fn device_type(&self) -> DeviceType {
        FILTER_WHEEL
    }

    async fn learn(&self, session: &mut Session) -> Result<Facts, Failure> {
        let names: Vec<String> = session.get("Names").await?;
        if names.len() > MAX_SLOTS {
            return Err(Failure::unfit(format!("the driver names over {MAX_SLOTS} filters")));
        }
        let guess = session.lenient("Position").await?.filter(|slot| *slot != TURNING && names.len() > 1);
        Ok(Facts { filters: names.iter().map(|name| tidy(name)).collect(), guess })
    }

    async fn poll(&self, session: &mut Session, facts: &mut Facts) -> Result<WheelState, Failure> {
        let position: i64 = session.get("Position").await?;
        facts.guess.take_if(|guess| *guess != position);
        let slot = usize::try_from(position)
            .ok()
            .filter(|slot| *slot < facts.filters.len() && facts.guess.is_none());
        Ok(WheelState { filters: facts.filters.clone(), slot, moving: position == TURNING })
    }

    fn is_moving(wheel: &WheelState) -> bool {
        wheel.moving
    }

    fn amend(wheel: &mut WheelState, news: News) {
        if news.is_moving {
            (wheel.slot, wheel.moving) = (None, true);
        }
    }
}

#[async_trait]
impl FilterWheel for Follower<Wheel> {
    async fn turn_to(&self, slot: usize) -> Result<(), Fault> {
        let (mut order, facts) = self.order().await?;
        let count = facts.filters.len();
        if slot >= count {
            return Err(Fault::new(format!("the wheel has only {count} slots")));
        }
        // A driver that guesses it is there already would not move, and would then report success.
        if facts.guess == Some(slot as i64) {
            let next = (slot + 1) % count;
            order.start_move(Call::set("Position", next)).await?;
            self.wait_until(&mut order, DETOUR_LIMIT, |wheel| wheel.slot == Some(next)).await?;
        }
        order.start_move(Call::set("Position", slot)).await
    }
}
