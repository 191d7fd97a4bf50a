//! The ways in which drivers send a mount home, and how far it has got.

use std::time::Duration;

use devices::Homing;
use sky::Local;

use super::ABORT;
use super::position::Fix;
use crate::indi::cache::{CachedDevice, FEW_POLLS, Heard};
use crate::indi::property::Property;
use crate::indi::wire::State;

/// A turn of either axis by more than this has left home.
const HOME_DEGREES: f64 = 1.0;
/// Over a few polls. Tracking turns an axis by a quarter of this.
const STILL_DEGREES: f64 = 0.05;

#[derive(Clone, Copy)]
pub struct HomeSwitch {
    pub property: &'static str,
    pub member: &'static str,
    pub homing: Homing,
    /// False if the property's state says nothing once the command has been taken.
    reports_arrival: bool,
}

const fn spelling(property: &'static str, member: &'static str, homing: Homing, reports: bool) -> HomeSwitch {
    HomeSwitch { property, member, homing, reports_arrival: reports }
}

/// Best first. The members that redefine home, such as SET and OnStep's AT_HOME, are not here.
const SPELLINGS: [HomeSwitch; 8] = [
    spelling("TELESCOPE_HOME", "FIND", Homing::BySensors, true),
    spelling("TELESCOPE_HOME", "GO", Homing::ByPosition, true),
    spelling("MXHD_HOME", "FIND_HOME", Homing::BySensors, true),
    // PlaneWave and iEQ have sensors, but a search that is never said to have ended proves nothing.
    spelling("MOUNT_HOME", "FIND_HOME", Homing::ByPosition, false),
    spelling("HOME", "IEQ_FIND_HOME", Homing::ByPosition, false),
    spelling("HOME", "IEQ_GOTO_HOME", Homing::ByPosition, false),
    // The legacy iEQ driver also shows FindHome, even for mounts that cannot.
    spelling("HOME", "GoToHome", Homing::ByPosition, false),
    spelling("HOME_INIT", "RETURN_HOME", Homing::ByPosition, false),
];

pub fn home_switch(device: &CachedDevice) -> Option<HomeSwitch> {
    SPELLINGS.into_iter().find(|spelling| {
        let member =
            device.get(spelling.property).filter(|it| it.writable).and_then(|it| it.member(spelling.member));
        // On Astro-Physics mounts GO also syncs, which only the label tells.
        member.is_some_and(|member| !member.label.contains("Sync"))
    })
}

/// A home that this client would not send is still followed when another sends it.
fn followed(device: &CachedDevice) -> Option<(HomeSwitch, &Property)> {
    SPELLINGS.into_iter().find_map(|spelling| Some((spelling, device.get(spelling.property)?)))
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Home {
    #[default]
    Away,
    Seeking,
    /// The driver only took the command, so the mount is home once it has stood still for a few polls.
    Sent {
        still_since: Option<(Duration, Local)>,
    },
    /// The base class leaves the home property Busy after an abort, and may turn it Ok much later.
    Aborted,
    /// The driver says it is there, and the position is still to come.
    Arrived,
    At(Local),
}

impl Home {
    pub fn is_under_way(self, device: &CachedDevice) -> bool {
        matches!(self, Self::Seeking | Self::Sent { .. })
            || followed(device).is_some_and(|(_, switch)| switch.is_unanswered())
    }

    pub fn after_report(self, device: &CachedDevice, property: &str, how: Heard) -> Self {
        let Some((spelling, switch)) = followed(device) else { return self };
        let is_update = property == spelling.property && how.is_update();
        // Most drivers clear the switch as they answer, so their answer does not match the write.
        let is_answer = is_update && (how == Heard::Answered || switch.is_unanswered());
        let is_abort =
            property == ABORT && how.is_update() && device.get(ABORT).is_some_and(|it| it.state == State::Ok);
        match (self, switch.state) {
            (Self::Sent { .. }, _) if is_abort => Self::Away,
            (_, State::Alert) if is_update => Self::Away,
            _ if !spelling.reports_arrival && is_answer => Self::Sent { still_since: None },
            _ if !spelling.reports_arrival => self,
            (_, State::Busy) if is_answer => Self::Seeking,
            (Self::Seeking, State::Busy) if is_abort => Self::Aborted,
            (Self::Aborted, State::Busy) => Self::Aborted,
            (_, State::Busy) => Self::Seeking,
            (Self::Seeking, State::Ok) => Self::Arrived,
            (Self::Seeking | Self::Aborted, _) => Self::Away,
            // The mount may be home already. Older drivers, though, answer Ok as it sets off.
            (_, State::Ok) if is_answer => Self::Sent { still_since: None },
            (Self::Away, State::Ok) if is_update => Self::Arrived,
            _ => self,
        }
    }

    pub fn after_fix(self, fix: Fix) -> Self {
        let (slewing, now) = (fix.state == State::Busy, fix.at.elapsed);
        match self {
            Self::Sent { .. } if slewing => Self::Sent { still_since: None },
            Self::Sent { still_since: Some((since, place)) }
                if turn_degrees(place, fix.local) <= STILL_DEGREES =>
            {
                if now >= since + FEW_POLLS {
                    Self::At(fix.local)
                } else {
                    self
                }
            }
            Self::Sent { .. } => Self::Sent { still_since: Some((now, fix.local)) },
            Self::Arrived if !slewing => Self::At(fix.local),
            Self::At(home) if slewing || turn_degrees(home, fix.local) > HOME_DEGREES => Self::Away,
            unchanged => unchanged,
        }
    }
}

/// Home is often at the pole, where the polar axis can turn without changing the place on the sky.
fn turn_degrees(from: Local, to: Local) -> f64 {
    let hours = sky::wrap_signed(to.hour_angle_hours() - from.hour_angle_hours(), 24.0);
    (hours * 15.0).abs().max((to.dec_degrees() - from.dec_degrees()).abs())
}
