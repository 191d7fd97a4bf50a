//! What Guardian and the built-in operator may do without asking.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray};
use utoipa::ToSchema;

use crate::{Level, RoutineLevel};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    ToSchema,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Playbook {
    PauseSubs,
    ResumeSubs,
    RerunAutofocus,
    RestartPhd2,
    SafePark,
    ReacquireTarget,
}

impl Playbook {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn moves_mount(self) -> bool {
        matches!(self, Self::ResumeSubs | Self::SafePark | Self::ReacquireTarget)
    }

    /// Completes "asks to …".
    pub fn wish(self) -> &'static str {
        match self {
            Self::PauseSubs => "pause the subs",
            Self::ResumeSubs => "resume the subs",
            Self::RerunAutofocus => "re-run autofocus",
            Self::RestartPhd2 => "restart PHD2",
            Self::SafePark => "park safely",
            Self::ReacquireTarget => "reacquire the target",
        }
    }

    pub fn effect(self) -> &'static str {
        match self {
            Self::PauseSubs => "The run pauses when its frame ends, and the mount tracks on",
            Self::ResumeSubs => "The run centers its target again, restarts guiding and goes on",
            Self::RerunAutofocus => "Autofocus runs, between two frames if a run is going",
            Self::RestartPhd2 => "The configured restart command is run, and PHD2 is connected again",
            Self::SafePark => "The run is paused at once, and the mount is parked",
            Self::ReacquireTarget => {
                "Whatever Guardian closed is opened, and the run slews to its target, centers, restarts guiding and goes on"
            }
        }
    }
}

/// From least autonomy to most.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    ToSchema,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum PlaybookTier {
    #[default]
    Ask,
    Notify,
    Silent,
}

impl PlaybookTier {
    pub fn label(self) -> &'static str {
        match self {
            Self::Ask => "Ask first",
            Self::Notify => "Do it + notify",
            Self::Silent => "Do it silently",
        }
    }
}

/// Who wants a step done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doer {
    /// In Night mode.
    Guardian,
    /// On its own choice of playbook, at this level of its dial.
    Operator(Level),
    Routine {
        dial: Level,
        level: RoutineLevel,
        by_hand: bool,
    },
    /// A disabled routine that the owner is trying.
    Draft,
}

/// All about a step that bears on who may decide it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Weighing {
    pub playbook: Option<(Playbook, PlaybookTier)>,
    pub moves: bool,
    pub restarts: bool,
    pub is_marked_ask: bool,
    pub is_on_shared_gear: bool,
    pub is_long: bool,
    pub is_never_allowed: bool,
    pub is_always_asked: bool,
    pub halted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permit {
    Run {
        notify: bool,
    },
    /// Completes "You are asked because …".
    Ask(&'static str),
    Forbidden,
    /// The operator's dial is at Watch only.
    Off,
}

pub fn permit(doer: Doer, step: Weighing) -> Permit {
    let tier = step.playbook.map(|(_, tier)| tier);
    let (dial, is_zero_touch) = match doer {
        Doer::Operator(Level::Watch) | Doer::Routine { dial: Level::Watch, by_hand: false, .. } => {
            return Permit::Off;
        }
        _ if step.is_never_allowed => return Permit::Forbidden,
        Doer::Draft => return Permit::Ask("this is a trial of a routine that is disabled"),
        Doer::Routine { dial: Level::Watch, .. } => {
            return Permit::Ask("the built-in operator is at Watch only");
        }
        Doer::Routine { .. } if step.restarts => {
            return Permit::Ask("a routine never restarts anything without asking");
        }
        Doer::Routine { dial, level, .. } => (Some(dial), level == RoutineLevel::ZeroTouch),
        Doer::Operator(dial) => (Some(dial), false),
        Doer::Guardian => (None, false),
    };
    // One cloud must not cost a sleeping owner the night.
    let rides_out_cloud = doer == Doer::Guardian
        && matches!(step.playbook, Some((Playbook::PauseSubs | Playbook::ResumeSubs, _)));
    let always = [
        (step.halted && step.moves, "Halt is on"),
        (step.is_marked_ask, "the routine marks this step to be asked"),
        (step.is_on_shared_gear && !rides_out_cloud, "this equipment is marked as shared"),
    ];
    let until_earned = [
        (step.is_always_asked, "it is on your always-ask list"),
        (step.is_long, "this step may take longer than the usual limit"),
        (step.moves && dial == Some(Level::Ask), "the built-in operator is at Ask before motion"),
        (tier == Some(PlaybookTier::Ask) && !rides_out_cloud, "this playbook is at Ask first"),
    ];
    let mut reasons = always.into_iter().chain(until_earned.into_iter().filter(|_| !is_zero_touch));
    let notify = tier != Some(PlaybookTier::Silent);
    reasons.find(|(holds, _)| *holds).map_or(Permit::Run { notify }, |(_, why)| Permit::Ask(why))
}
