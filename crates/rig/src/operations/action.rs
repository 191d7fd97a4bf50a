//! An action with every name resolved. Cards are written from it, and only it is run.

use std::sync::Arc;
use std::time::Duration;

use plans::Sequence;

use super::{Adjustment, Destination};
use crate::alignment::Points;
use crate::checks::{Correction, Move};
use crate::sequencer::shown;

/// Spelling a position another way does not make a new action.
const SAME_PLACE_DEGREES: f64 = 5.0 / 3600.0;

/// No tool resolves to those from `Cover` on: they are the owner's and a run's alone.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action {
    Slew { to: Destination, centering: Centering },
    Home,
    Park,
    Unpark,
    SetFilter { slot: usize, name: String },
    Autofocus,
    Run(RunCommand),
    Cover { open: bool },
    Roof { open: bool },
    Dither(Correction),
    TakeFrame { seconds: f64 },
    MoveFocuser { position: i32 },
    Track,
    Adjust(Adjustment),
    Align(Points),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum RunCommand {
    /// The sequence is as it stood when it was asked for.
    Start {
        id: String,
        sequence: Arc<Sequence>,
    },
    Resume {
        run_id: String,
        name: String,
    },
    Pause,
    Stop,
    QueueAutofocus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Centering {
    Wanted,
    Skipped,
    NoCamera,
}

impl Action {
    pub fn movement(&self) -> Option<Move> {
        match self {
            Self::Slew { to, .. } => Some(Move::Slew(to.position())),
            Self::Home => Some(Move::Home),
            Self::Park => Some(Move::Park),
            Self::Unpark => Some(Move::Unpark),
            Self::Dither(correction) => Some(Move::Correct(*correction)),
            Self::Track => Some(Move::Track),
            Self::Align(points) => Some(Move::Slew(points.first)),
            _ => None,
        }
    }

    /// It lasts until the run pauses or ends.
    pub fn is_leg(&self) -> bool {
        matches!(self, Self::Run(RunCommand::Start { .. } | RunCommand::Resume { .. }))
    }

    pub fn is_alignment(&self) -> bool {
        matches!(self, Self::Align(_))
    }

    /// It moves nothing, and is in nothing's way.
    pub fn is_adjustment(&self) -> bool {
        matches!(self, Self::Adjust(_))
    }

    /// A cover that is closing is left to finish, as that is the safer place.
    pub fn is_stopped_by_halt(&self) -> bool {
        matches!(self, Self::Roof { .. } | Self::Cover { open: true })
    }

    pub fn is_motion(&self) -> bool {
        self.movement().is_some() || self.is_leg()
    }

    /// Done by the owner, it shows that they are at the rig. Handing a run over to it does not.
    pub fn is_manual_control(&self) -> bool {
        !self.is_leg() && !self.is_adjustment()
    }

    pub fn holds_gear(&self) -> bool {
        self.is_leg() || !matches!(self, Self::Run(_) | Self::Adjust(_))
    }

    /// It is allowed even when no receipt can be written.
    pub fn only_makes_safer(&self) -> bool {
        matches!(self, Self::Park | Self::Run(RunCommand::Pause | RunCommand::Stop))
    }

    /// A run does it so often that its start is not worth a line in the journal.
    pub fn is_routine(&self) -> bool {
        self.moves_optics() || *self == Self::Autofocus
    }

    pub fn ends_guiding(&self) -> bool {
        matches!(self, Self::Slew { .. } | Self::Home | Self::Park | Self::Align(_))
    }

    pub fn uses_camera(&self) -> bool {
        self.is_leg()
            || matches!(
                self,
                Self::Slew { centering: Centering::Wanted, .. }
                    | Self::Autofocus
                    | Self::TakeFrame { .. }
                    | Self::Align(_)
            )
    }

    pub fn uses_focuser(&self) -> bool {
        matches!(self, Self::Autofocus | Self::MoveFocuser { .. })
    }

    pub fn moves_optics(&self) -> bool {
        matches!(self, Self::SetFilter { .. } | Self::MoveFocuser { .. })
    }

    /// Whether `running` would be spoilt by this, or spoil it. The keeper rules on two moves of the mount,
    /// a run on what goes beside it, and only a moving roof stands in the way of a park.
    pub fn clashes_with(&self, running: &Self) -> bool {
        let is_imaging =
            |action: &Self| matches!(action, Self::Autofocus | Self::TakeFrame { .. } | Self::Align(_));
        match (self, running) {
            // A roof that has been told to close still reads as open for a moment.
            (_, Self::Roof { .. }) if self.movement().is_some() => true,
            (_, Self::Align(_)) if self.movement().is_some() => false,
            (Self::Adjust(_), _)
            | (_, Self::Adjust(_))
            | (Self::Run(_), _)
            | (_, Self::Run(_))
            | (Self::Roof { open: false }, Self::Autofocus | Self::TakeFrame { .. }) => false,
            (Self::Park | Self::Unpark, _) | (_, Self::Unpark) => false,
            _ if is_imaging(self) || is_imaging(running) => !matches!(self, Self::Cover { open: false }),
            (Self::Slew { .. }, Self::Slew { .. }) | (Self::Home, _) => false,
            _ => std::mem::discriminant(self) == std::mem::discriminant(running),
        }
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Slew { to, centering }, Self::Slew { to: other, centering: others }) => {
                centering == others
                    && to.position().separation_degrees(other.position()) <= SAME_PLACE_DEGREES
            }
            _ => self == other,
        }
    }

    /// How long its caller is kept waiting for the result, in real time.
    pub fn patience(&self) -> Duration {
        match self {
            Self::Unpark
            | Self::Track
            | Self::Adjust(Adjustment::Panel(_) | Adjustment::Outlet { .. })
            | Self::SetFilter { .. }
            | Self::Run(RunCommand::Stop | RunCommand::QueueAutofocus) => Duration::from_secs(5),
            // It is at once, or else after a frame that may take minutes.
            Self::Run(RunCommand::Pause) => Duration::from_millis(250),
            _ => Duration::ZERO,
        }
    }

    /// Completes "asked to …".
    pub fn wish(&self) -> String {
        match self {
            Self::Slew { to, .. } => format!("slew to {}", to.label()),
            Self::Home => "home the mount".into(),
            Self::Park => "park the mount".into(),
            Self::Unpark => "unpark the mount".into(),
            Self::SetFilter { name, .. } => format!("change the filter to {name}"),
            Self::Autofocus => "run autofocus".into(),
            Self::Run(RunCommand::Start { sequence, .. }) => {
                format!("run the saved sequence {}", shown(&sequence.name))
            }
            Self::Run(RunCommand::Resume { name, .. }) => format!("resume the run of {name}"),
            Self::Run(RunCommand::Pause) => "pause the run".into(),
            Self::Run(RunCommand::Stop) => "stop the run".into(),
            Self::Run(RunCommand::QueueAutofocus) => "queue autofocus".into(),
            Self::Roof { open } => format!("{} the roof", if *open { "open" } else { "close" }),
            Self::Dither(_) => "dither".into(),
            Self::Cover { open } => format!("{} the cover", if *open { "open" } else { "close" }),
            Self::TakeFrame { seconds } => format!("take a {seconds} s frame"),
            Self::MoveFocuser { position } => format!("move the focuser to {position}"),
            Self::Track => "start tracking".into(),
            Self::Adjust(adjustment) => adjustment.wish(),
            Self::Align(_) => "measure the polar alignment".into(),
        }
    }

    /// Completes "busy with …".
    pub fn noun(&self) -> String {
        match self {
            Self::Slew { .. } => format!("the {}", self.wish()),
            Self::Home => "homing".into(),
            Self::Park => "the park".into(),
            Self::Unpark => "the unpark".into(),
            Self::SetFilter { name, .. } => format!("the change of filter to {name}"),
            Self::Autofocus | Self::Run(RunCommand::QueueAutofocus) => "autofocus".into(),
            Self::Run(_) => "the run".into(),
            Self::Roof { .. } => "the roof's move".into(),
            Self::Dither(_) => "the dither".into(),
            Self::Cover { .. } => "the cover's move".into(),
            Self::TakeFrame { .. } => "the owner's frame".into(),
            Self::MoveFocuser { .. } => "the focuser's move".into(),
            Self::Track => "the start of tracking".into(),
            Self::Adjust(adjustment) => adjustment.noun(),
            Self::Align(_) => "polar alignment".into(),
        }
    }

    pub fn purpose_of_frames(&self) -> &'static str {
        match self {
            Self::Slew { .. } => "centering",
            Self::Autofocus => "autofocus",
            Self::Run(_) => "flat trial",
            Self::Align(_) => "polar alignment",
            _ => "snapshot",
        }
    }

    pub fn under_way(&self) -> String {
        match self {
            Self::Run(RunCommand::Pause) => {
                "The run will pause when the frame or step in progress ends.".into()
            }
            Self::Autofocus => "The rig is focusing.".into(),
            _ => format!("The rig has begun to {}.", self.wish()),
        }
    }

    pub fn finished(&self) -> String {
        match self {
            Self::Slew { to, .. } => format!("The mount arrived at {} and is tracking.", to.label()),
            Self::Home => "The mount is at home.".into(),
            Self::Park => "The mount is parked.".into(),
            Self::Unpark => "The mount is unparked.".into(),
            Self::SetFilter { name, .. } => format!("The filter is {name}."),
            Self::Autofocus => "Autofocus is finished.".into(),
            Self::Cover { open } => format!("The cover is {}.", if *open { "open" } else { "closed" }),
            Self::Run(RunCommand::Pause) => "The run is paused.".into(),
            Self::Run(RunCommand::QueueAutofocus) => {
                "Autofocus is queued for the next gap between two lights.".into()
            }
            Self::Run(_) => "The run is over.".into(),
            Self::Roof { open } => format!("The roof is {}.", if *open { "open" } else { "closed" }),
            Self::Dither(_) => "The mount has dithered.".into(),
            Self::TakeFrame { .. } => "The frame is taken.".into(),
            Self::MoveFocuser { position } => format!("The focuser is at {position}."),
            Self::Track => "The mount is tracking.".into(),
            Self::Adjust(adjustment) => adjustment.finished(),
            Self::Align(_) => "Polar alignment is finished.".into(),
        }
    }
}
