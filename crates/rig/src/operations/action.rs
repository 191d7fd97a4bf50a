//! An action with every name resolved. Cards are written from it, and only it is run.

use super::Destination;
use crate::checks::Move;

/// Spelling a position another way does not make a new action.
const SAME_PLACE_DEGREES: f64 = 5.0 / 3600.0;

/// No tool resolves to the last three: they are the owner's alone.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action {
    Slew { to: Destination, centering: Centering },
    Home,
    Park,
    Unpark,
    SetFilter { slot: usize, name: String },
    Autofocus,
    Cover { open: bool },
    TakeFrame { seconds: f64 },
    MoveFocuser { position: i32 },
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
            _ => None,
        }
    }

    pub fn ends_guiding(&self) -> bool {
        matches!(self, Self::Slew { .. } | Self::Home | Self::Park)
    }

    pub fn uses_camera(&self) -> bool {
        matches!(
            self,
            Self::Slew { centering: Centering::Wanted, .. } | Self::Autofocus | Self::TakeFrame { .. }
        )
    }

    pub fn uses_focuser(&self) -> bool {
        matches!(self, Self::Autofocus | Self::MoveFocuser { .. })
    }

    pub fn moves_optics(&self) -> bool {
        matches!(self, Self::SetFilter { .. } | Self::MoveFocuser { .. })
    }

    /// Whether `running` would be spoilt by this, or spoil it. The keeper rules on two moves of the mount,
    /// and nothing here stands in the way of a park.
    pub fn clashes_with(&self, running: &Self) -> bool {
        let is_imaging = |action: &Self| matches!(action, Self::Autofocus | Self::TakeFrame { .. });
        match (self, running) {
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

    /// Over in seconds, so its caller is kept waiting for the result.
    pub fn is_brief(&self) -> bool {
        matches!(self, Self::Unpark | Self::SetFilter { .. })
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
            Self::Cover { open } => format!("{} the cover", if *open { "open" } else { "close" }),
            Self::TakeFrame { seconds } => format!("take a {seconds} s frame"),
            Self::MoveFocuser { position } => format!("move the focuser to {position}"),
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
            Self::Autofocus => "autofocus".into(),
            Self::Cover { .. } => "the cover's move".into(),
            Self::TakeFrame { .. } => "the owner's frame".into(),
            Self::MoveFocuser { .. } => "the focuser's move".into(),
        }
    }

    pub fn purpose_of_frames(&self) -> &'static str {
        match self {
            Self::Slew { .. } => "centering",
            Self::Autofocus => "autofocus",
            _ => "snapshot",
        }
    }

    pub fn under_way(&self) -> String {
        format!("The rig has begun to {}.", self.wish())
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
            Self::TakeFrame { .. } => "The frame is taken.".into(),
            Self::MoveFocuser { position } => format!("The focuser is at {position}."),
        }
    }
}
