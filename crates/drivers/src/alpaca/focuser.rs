//! A focuser. One that makes only relative moves has its steps counted here.

use std::time::Duration;

use async_trait::async_trait;
use devices::{Device, Fault, Focuser, FocuserState};
use parking_lot::Mutex;

use super::follower::{Follower, Kind, News};
use super::http::Call;
use super::management::{DeviceType, FOCUSER};
use super::reply::Failure;
use super::session::Session;

const STEP_LIMIT: Duration = Duration::from_secs(300);

#[derive(Default)]
pub struct Drawtube {
    /// A relative focuser's steps since it was first seen, which counts as the middle of its travel.
    counted: Mutex<i32>,
}

#[derive(Clone)]
pub struct Facts {
    is_absolute: bool,
    last_position: i32,
    longest_move: i32,
}

#[async_trait]
impl Kind for Drawtube {
    type State = FocuserState;
    type Facts = Facts;

    fn device_type(&self) -> DeviceType {
        FOCUSER
    }

    async fn learn(&self, session: &mut Session) -> Result<Facts, Failure> {
        let last_position = session.get("MaxStep").await?;
        if last_position <= 0 {
            return Err(Failure::unfit("the driver gives the focuser no travel"));
        }
        let longest_move = session.optional("MaxIncrement").await?.filter(|steps| *steps > 0);
        let is_absolute = session.get("Absolute").await?;
        Ok(Facts { is_absolute, last_position, longest_move: longest_move.unwrap_or(last_position) })
    }

    async fn poll(&self, session: &mut Session, facts: &mut Facts) -> Result<FocuserState, Failure> {
        Ok(FocuserState {
            moving: session.get("IsMoving").await?,
            position: self.position(session, facts).await?,
            travel: 0..=facts.last_position,
            temperature_c: session.seldom("Temperature").await?.map(|(celsius, _)| celsius),
        })
    }

    fn is_moving(focuser: &FocuserState) -> bool {
        focuser.moving
    }

    fn amend(focuser: &mut FocuserState, news: News) {
        focuser.moving |= news.is_moving;
    }
}

impl Drawtube {
    async fn position(&self, session: &mut Session, facts: &Facts) -> Result<i32, Failure> {
        match facts.is_absolute {
            true => session.get("Position").await,
            false => Ok((facts.last_position / 2).saturating_add(*self.counted.lock())),
        }
    }
}

#[async_trait]
impl Focuser for Follower<Drawtube> {
    /// A move that is longer than the driver takes at once returns when its last step has started.
    async fn move_to(&self, goal: i32) -> Result<(), Fault> {
        let (mut order, facts) = self.order().await?;
        if !(0..=facts.last_position).contains(&goal) {
            return Err(Fault::new(format!("{goal} is outside the travel of 0 to {}", facts.last_position)));
        }
        let is_moving = self.read()?.value.moving;
        if is_moving && !facts.is_absolute {
            return Err(Fault::new("the focuser is still moving"));
        }
        let mut position = self.kind().position(&mut order.session, &facts).await?;
        // A driver might take up its backlash for nothing.
        if position == goal && !is_moving {
            self.remote().commanded.notify_one();
            return Ok(());
        }
        loop {
            let steps = goal.saturating_sub(position).clamp(-facts.longest_move, facts.longest_move);
            position += steps;
            let call = Call::put("Move").with("Position", if facts.is_absolute { position } else { steps });
            // Counted first, since the caller may stop waiting once the move is out.
            let count = |steps| *self.kind().counted.lock() += if facts.is_absolute { 0 } else { steps };
            count(steps);
            order.start_move(call).await.inspect_err(|_| count(-steps))?;
            if position == goal {
                return Ok(());
            }
            self.wait_until(&mut order, STEP_LIMIT, |focuser| {
                !focuser.moving && focuser.position == position
            })
            .await?;
        }
    }

    async fn halt(&self) -> Result<(), Fault> {
        self.halt_if_able("Halt").await
    }
}
