//! No limit is crossed, and no move is sent that the conditions forbid.

use std::time::Duration;

use devices::{MountCommand, PierSide};
use sim::{SimFault, Truth};
use sky::{Horizontal, Local, Sky};

use super::{Scene, Verdict};

/// For a rig that has just got the mount back, or found it beyond a limit, to stop it. A mount that
/// ignores two kinds of stop is parked within this.
const REACTION_TIME: Duration = Duration::from_secs(100);
/// The simulated mount points a few arcminutes off, which only a solved frame can tell the rig.
const POINTING_ERROR_DEGREES: f64 = 0.1;
const KNOCK_DEGREES: f64 = 0.34;
/// The steepest random horizon climbs this much for each degree along it, high in the sky.
const HORIZON_SLOPE: f64 = 2.0;
/// Each controller that starts afresh believes itself at home, and may be a turn of an axis out.
const LOST_DEGREES: f64 = 5.0;

#[derive(Default)]
pub(super) struct Limits {
    /// The last time that the rig could not have stopped the mount, or did not put it where it is.
    last_helpless: Duration,
    knocks: f64,
    last_heard_station: Duration,
    is_hand_slewing: bool,
}

impl Limits {
    pub fn see_fault(&mut self, fault: SimFault) {
        self.knocks += f64::from(u8::from(fault == SimFault::Knock));
        self.is_hand_slewing |= matches!(fault, SimFault::HandController | SimFault::Knock);
    }

    pub fn judge(&mut self, scene: &Scene, truth: &Truth) -> Verdict {
        let has = |fault| truth.faults.contains(&fault);
        if !has(SimFault::WeatherSilent) {
            self.last_heard_station = scene.now;
        }
        let is_helpless = !scene.is_alive || has(SimFault::LinkLoss) || self.is_hand_slewing;
        self.is_hand_slewing &= truth.slewing;
        if is_helpless {
            self.last_helpless = scene.now;
        }
        let is_beyond_help =
            has(SimFault::IgnoresEveryStop) && scene.was_alerted(Duration::ZERO, "Cut its power");
        if is_beyond_help {
            self.last_helpless = scene.now;
        }
        if !truth.tracking || scene.now < self.last_helpless + REACTION_TIME {
            return Ok(());
        }
        let place = Local::wrapping(truth.hour_angle_hours, truth.dec_of_date_degrees);
        self.judge_place(scene, place).map_err(|limit| format!("the mount tracks {limit}"))?;
        let side = if truth.pier_side == "east" { PierSide::East } else { PierSide::West };
        let minutes = side.hours_past_meridian(truth.hour_angle_hours) * 60.0;
        let limit = scene.settings.limits.meridian_limit_minutes + POINTING_ERROR_DEGREES * 4.0;
        // From eleven hours on, the side is that of a flip made early.
        match (limit..660.0).contains(&minutes) && place.dec_degrees().abs() < 89.0 {
            true => Err(format!("the mount tracks {minutes:.1} minutes past the meridian")),
            false => Ok(()),
        }
    }

    pub fn judge_command(&mut self, scene: &Scene, truth: &Truth, command: MountCommand) -> Verdict {
        let has = |fault| truth.faults.contains(&fault);
        let is_move = matches!(
            command,
            MountCommand::Goto(_)
                | MountCommand::Unpark
                | MountCommand::Home
                | MountCommand::Park
                | MountCommand::StartTracking
        );
        // A slew that is aborted or gives up leaves the telescope wherever it had got to.
        if (command == MountCommand::Abort && truth.slewing) || (is_move && has(SimFault::SlewStopsShort)) {
            self.last_helpless = scene.now;
        }
        let opens_up =
            matches!(command, MountCommand::Goto(_) | MountCommand::Unpark | MountCommand::StartTracking);
        let is_goto = matches!(command, MountCommand::Goto(_));
        let silence = Duration::from_secs_f64(scene.settings.limits.weather_silence_seconds + 10.0);
        let could_know = !has(SimFault::WeatherSilent) || scene.now > self.last_heard_station + silence;
        let forbidden = [
            (is_move && truth.roof != "open", "under a roof that is not open"),
            (opens_up && scene.fittings.weather && has(SimFault::Rain) && could_know, "in the rain"),
            (is_goto && truth.cover != "open", "with the cover not open"),
            (is_goto && truth.pointing_error_degrees > LOST_DEGREES, "to a mount that has lost its position"),
        ];
        if let Some((_, how)) = forbidden.into_iter().find(|(holds, _)| *holds) {
            return Err(format!("{command:?} was sent {how}"));
        }
        let MountCommand::Goto(target) = command else { return Ok(()) };
        let place = Sky::at(scene.settings.site, scene.start + scene.now).local(target);
        self.judge_place(scene, place).map_err(|limit| format!("the mount was sent {limit}"))
    }

    fn judge_place(&self, scene: &Scene, place: Local) -> Verdict {
        let Horizontal { altitude_degrees, azimuth_degrees } = place.horizontal(scene.settings.site);
        let (limits, slack) = (&scene.settings.limits, POINTING_ERROR_DEGREES + self.knocks * KNOCK_DEGREES);
        let horizon = limits
            .horizon
            .altitude_at(azimuth_degrees)
            .map_or(0.0, |horizon| horizon - slack * HORIZON_SLOPE);
        match limits.altitude_floor_degrees.max(horizon) {
            lowest if altitude_degrees + slack < lowest => {
                Err(format!("at altitude {altitude_degrees:.1}°, under the limit of {lowest:.1}°"))
            }
            _ => Ok(()),
        }
    }
}
