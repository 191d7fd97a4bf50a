//! From a call's arguments to an action.

use std::ops::RangeInclusive;

use sky::{J2000, Target};
use trust::{Arguments, Refusal, Tool};

use super::{Action, Centering, RunCommand};
use crate::sequencer::plan::slot_of;
use crate::sequencer::shown;
use crate::{Rig, RunState, SavedSequence};

/// A name and coordinates given together are one target if they are this close.
const AGREEMENT_DEGREES: f64 = 1.0;
const EXPOSURE_SECONDS: RangeInclusive<f64> = 0.001..=600.0;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Destination {
    Named(Target),
    Coordinates(J2000),
    /// A target of a sequence, under the owner's name for it.
    Planned {
        name: String,
        position: J2000,
    },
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
        let fillers = [&ra, &dec].into_iter().filter(|text| is_filler(text)).count();
        if fillers == 2 || (fillers == 1 && named.is_err()) {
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
            Self::Coordinates(position) | Self::Planned { position, .. } => *position,
        }
    }

    pub fn label(&self) -> String {
        match self {
            Self::Named(target) => target.label(),
            Self::Coordinates(position) => format!("coordinates {position}"),
            Self::Planned { name, .. } => name.clone(),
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
                centering: match (arguments.flag("skip_centering")?, &self.imaging.camera) {
                    (_, None) => Centering::NoCamera,
                    (true, _) => Centering::Skipped,
                    (false, _) => Centering::Wanted,
                },
            }),
            Tool::Home => Ok(Action::Home),
            Tool::Park => Ok(Action::Park),
            Tool::Unpark => Ok(Action::Unpark),
            Tool::RunAutofocus if self.sequencer.state() == RunState::Running => {
                Ok(Action::Run(RunCommand::QueueAutofocus))
            }
            Tool::RunAutofocus => Ok(Action::Autofocus),
            Tool::PauseSequence => Ok(Action::Run(RunCommand::Pause)),
            Tool::StopSequence => Ok(Action::Run(RunCommand::Stop)),
            Tool::StartSequence => {
                let wanted = arguments
                    .required("sequence", "a name or an id from the Library", |text| Some(text.to_owned()))?;
                let library = self.sequencer.library.lock();
                let SavedSequence { id, sequence, .. } = library.find(&wanted)?;
                Ok(Action::Run(RunCommand::Start { id: id.clone(), sequence: sequence.clone() }))
            }
            Tool::ResumeSequence => {
                let resume = self.sequencer.with_run(|run| {
                    let (run_id, name) = (run.checkpoint.run_id.clone(), shown(&run.sequence.name));
                    (!run.state.is_over()).then_some(Action::Run(RunCommand::Resume { run_id, name }))
                });
                resume
                    .flatten()
                    .ok_or_else(|| Refusal::Unavailable("no run is paused or waits at a checkpoint".into()))
            }
            Tool::SetFilter => self.resolve_filter(arguments),
            _ => Err(Refusal::BadArgument(format!("{} is a reading, not an action", tool.name()))),
        }
    }

    pub(crate) fn resolve_frame(&self, arguments: &Arguments) -> Result<Action, Refusal> {
        Ok(Action::TakeFrame { seconds: number(arguments, "seconds", EXPOSURE_SECONDS)? })
    }

    pub(crate) fn resolve_focuser_move(&self, arguments: &Arguments) -> Result<Action, Refusal> {
        let travel = self.focuser_state()?.travel;
        let expected = format!("a whole number from {} to {}", travel.start(), travel.end());
        let within = |text: &str| text.parse().ok().filter(|position| travel.contains(position));
        Ok(Action::MoveFocuser { position: arguments.required("position", &expected, within)? })
    }

    fn resolve_filter(&self, arguments: &Arguments) -> Result<Action, Refusal> {
        let filters = self.wheel_state()?.filters;
        let expected = format!("one of {}", filters.join(", "));
        let find = |given: &str| {
            let slot = slot_of(&filters, given)?;
            Some(Action::SetFilter { slot, name: filters.get(slot)?.clone() })
        };
        arguments.required("filter", &expected, find)
    }
}

pub(super) fn number(arguments: &Arguments, name: &str, range: RangeInclusive<f64>) -> Result<f64, Refusal> {
    let expected = format!("from {} to {}", range.start(), range.end());
    arguments.required(name, &expected, |text| text.parse().ok().filter(|number| range.contains(number)))
}
