//! Moving the focuser. Every position is reached from above, so backlash is taken up the same way.

use std::time::Duration;

use devices::FocuserState;
use trust::Refusal;

use crate::Rig;
use crate::gear::state_of;

const SLOWEST_STEPS_PER_SECOND: u32 = 50;
const MOVE_OVERHEAD: Duration = Duration::from_secs(30);
/// Of the focuser's travel. Backlash is seldom a fifth of this.
const OVERSHOOT_SHARE: i32 = 100;
const LEAST_OVERSHOOT_STEPS: i32 = 20;

impl Rig {
    pub(crate) fn focuser_state(&self) -> Result<FocuserState, Refusal> {
        state_of(&self.instruments.focuser, "focuser")
    }

    /// The focuser's own probe, or else the air.
    pub(crate) fn focus_celsius(&self) -> Option<f64> {
        let air = || state_of(&self.instruments.weather, "weather station").ok()?.temperature_c;
        self.focuser_state().ok()?.temperature_c.or_else(air)
    }

    pub(super) fn overshoot_steps(&self, focuser: &FocuserState) -> i32 {
        let by_travel = || (travel_steps(focuser) / OVERSHOOT_SHARE).max(LEAST_OVERSHOOT_STEPS);
        self.settings.autofocus.overshoot_steps.unwrap_or_else(by_travel)
    }

    /// `engaged` says that the focuser's last move was one of these, so the slack is already taken up.
    pub(crate) async fn approach_focus(&self, position: i32, engaged: bool) -> Result<(), String> {
        let focuser = self.focuser_state().map_err(|silence| silence.to_string())?;
        let above = position.saturating_add(self.overshoot_steps(&focuser)).min(*focuser.travel.end());
        if focuser.position < if engaged { position } else { above } {
            self.drive_focuser(above).await?;
        }
        self.drive_focuser(position).await
    }

    async fn drive_focuser(&self, position: i32) -> Result<(), String> {
        let focuser = self.imaging.focuser.as_deref().ok_or("no focuser is fitted")?;
        let steps = self.focuser_state().map_err(|silence| silence.to_string())?.position.abs_diff(position);
        let limit = MOVE_OVERHEAD + Duration::from_secs((steps / SLOWEST_STEPS_PER_SECOND).into());
        let has_arrived = |state: &FocuserState| !state.moving && state.position == position;
        self.command_and_confirm(focuser, focuser.move_to(position), has_arrived, limit).await
    }
}

pub(super) fn travel_steps(focuser: &FocuserState) -> i32 {
    focuser.travel.end().saturating_sub(*focuser.travel.start())
}
