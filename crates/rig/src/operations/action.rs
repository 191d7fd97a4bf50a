//! An action with every name resolved. Cards are written from it, and only it is run.

use sky::{J2000, Target};
use trust::{Arguments, Refusal, Tool};

use crate::Rig;
use crate::checks::Move;

/// A name and coordinates given together are one target if they are this close.
const AGREEMENT_DEGREES: f64 = 1.0;
/// Spelling a position another way does not make a new action.
const SAME_PLACE_DEGREES: f64 = 5.0 / 3600.0;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action {
    Slew {
        to: Destination,
        skip_centering: bool,
    },
    Home,
    Park,
    Unpark,
    SetFilter {
        slot: usize,
        name: String,
    },
    /// The owner's alone: no tool resolves to it.
    Cover {
        open: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Destination {
    Named(Target),
    Coordinates(J2000),
}

impl Destination {
    pub fn from_arguments(arguments: &Arguments) -> Result<Self, Refusal> {
        let (ra, dec) = (arguments.text("ra_hours")?, arguments.text("dec_degrees")?);
        let coordinates = || match (&ra, &dec) {
            (Some(ra), Some(dec)) => {
                J2000::parse(ra, dec).map_err(|invalid| Refusal::BadArgument(invalid.to_string()))
            }
            _ => Err(Refusal::BadArgument("it needs a target, or both ra_hours and dec_degrees".into())),
        };
        let Some(name) = arguments.text("target")? else { return coordinates().map(Self::Coordinates) };
        let named = sky::find_target(&name)
            .map_err(|unknown| Refusal::UnknownTarget { near_matches: unknown.near_matches });
        // Models fill the fields that they do not use with zeros.
        let is_filler = |text: &Option<String>| {
            text.as_deref().is_none_or(|text| sky::parse_sexagesimal(text) == Some(0.0))
        };
        if is_filler(&ra) && is_filler(&dec) {
            return named.map(Self::Named);
        }
        let position = coordinates()?;
        // A label of the caller's own, such as a comet's name, is dropped: the rig cannot vouch for it.
        let Ok(target) = named else { return Ok(Self::Coordinates(position)) };
        match target.position.separation_degrees(position) {
            apart if apart <= AGREEMENT_DEGREES => Ok(Self::Named(target)),
            apart => Err(Refusal::BadArgument(format!(
                "the coordinates are {apart:.1}° from {}, so give the target or the coordinates, not both",
                target.label()
            ))),
        }
    }

    pub fn position(&self) -> J2000 {
        match self {
            Self::Named(target) => target.position,
            Self::Coordinates(position) => *position,
        }
    }

    pub fn label(&self) -> String {
        match self {
            Self::Named(target) => target.label(),
            Self::Coordinates(position) => format!("coordinates {position}"),
        }
    }
}

impl Action {
    pub fn movement(&self) -> Option<Move> {
        match self {
            Self::Slew { to, .. } => Some(Move::Slew(to.position())),
            Self::Home => Some(Move::Home),
            Self::Park => Some(Move::Park),
            Self::Unpark => Some(Move::Unpark),
            Self::SetFilter { .. } | Self::Cover { .. } => None,
        }
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Slew { to, skip_centering }, Self::Slew { to: other, skip_centering: other_skips }) => {
                skip_centering == other_skips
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
            Self::Cover { open } => format!("{} the cover", if *open { "open" } else { "close" }),
        }
    }

    pub fn title(&self) -> String {
        let mut title = self.wish();
        if let Some(first) = title.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        title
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
            Self::Cover { open } => format!("The cover is {}.", if *open { "open" } else { "closed" }),
        }
    }
}

impl Rig {
    pub(crate) fn resolve(&self, tool: Tool, arguments: &Arguments) -> Result<Action, Refusal> {
        arguments.check_names(tool)?;
        arguments.reason()?;
        match tool {
            Tool::SlewToTarget => Ok(Action::Slew {
                to: Destination::from_arguments(arguments)?,
                skip_centering: arguments.flag("skip_centering")?,
            }),
            Tool::Home => Ok(Action::Home),
            Tool::Park => Ok(Action::Park),
            Tool::Unpark => Ok(Action::Unpark),
            Tool::SetFilter => self.resolve_filter(arguments),
            _ => Err(Refusal::BadArgument(format!("{} is a reading, not an action", tool.name()))),
        }
    }

    fn resolve_filter(&self, arguments: &Arguments) -> Result<Action, Refusal> {
        let filters = self.wheel_state()?.filters;
        let expected = format!("one of {}", filters.join(", "));
        let find = |given: &str| {
            let slots = || filters.iter().enumerate();
            // Case tells two filters apart on photometric wheels: R is not r.
            let exact = slots().find(|(_, name)| *name == given);
            let (slot, name) =
                exact.or_else(|| slots().find(|(_, name)| name.to_lowercase() == given.to_lowercase()))?;
            Some(Action::SetFilter { slot, name: name.clone() })
        };
        let action = arguments.parsed("filter", &expected, find)?;
        action.ok_or_else(|| Refusal::BadArgument(format!("it needs a filter, {expected}")))
    }
}
