//! Actions as the owner's rules see them.

use plans::{After, Before, FrameKind, Sequence};
use sky::{J2000, Sky};
use trust::{Deed, DeedTime, Equipment, Playbook, Refusal, Tool};

use crate::Rig;
use crate::guardian::Part;
use crate::operations::{Action, Centering, RunCommand};
use crate::sequencer::plan::{Needs, RowId};

impl Rig {
    pub(crate) fn check_rules(&self, action: &Action) -> Result<(), Refusal> {
        let rules = &self.guardian.policy().rules;
        if rules.never_allowed.is_empty() {
            return Ok(());
        }
        rules
            .forbidding(&self.deeds_of(action))
            .map_or(Ok(()), |rule| Err(Refusal::NeverAllowed(rule.text().into())))
    }

    pub(crate) fn is_always_asked(&self, action: &Action) -> bool {
        let rules = &self.guardian.policy().rules;
        !rules.always_ask.is_empty() && rules.asking(&self.deeds_of(action)).is_some()
    }

    /// A start or a resume is also everything that the run will go on to do.
    pub(crate) fn deeds_of(&self, action: &Action) -> Vec<Deed> {
        let sequence = match action {
            Action::Run(RunCommand::Start { sequence, .. }) => Some(sequence.clone()),
            Action::Run(RunCommand::Resume { .. }) => self.sequencer.with_run(|run| run.sequence.clone()),
            _ => None,
        };
        let mut own = deed_of(action).map(|deed| self.now(deed));
        if let Some(own) =
            own.as_mut().filter(|_| sequence.as_ref().is_some_and(|sequence| sequence.has_lights()))
        {
            own.devices = self.gear_for_lights();
        }
        own.into_iter()
            .chain(
                sequence
                    .iter()
                    .flat_map(|sequence| deeds_in(sequence).into_iter().chain(self.upkeep_in(sequence))),
            )
            .collect()
    }

    fn gear_for_lights(&self) -> Vec<Equipment> {
        [Equipment::Mount, Equipment::Camera]
            .into_iter()
            .chain(self.guider.as_ref().map(|_| Equipment::Guider))
            .collect()
    }

    /// What a run does that its sequence does not spell out.
    fn upkeep_in(&self, sequence: &Sequence) -> Vec<Deed> {
        let has_darks =
            RowId::all(sequence).any(|(.., row)| matches!(row.kind, FrameKind::Dark | FrameKind::Bias));
        let covers = has_darks && self.cover.is_some();
        let actions = [
            (sequence.has_lights() && self.imaging.focuser.is_some(), Action::Autofocus),
            (covers, Action::Cover { open: false }),
            (covers && sequence.has_lights(), Action::Cover { open: true }),
        ];
        actions.iter().filter(|(is_done, _)| *is_done).filter_map(|(_, action)| deed_of(action)).collect()
    }

    /// What a resume would open, as it goes through the run's before-commands again.
    fn openings_on_resuming(&self) -> Vec<Action> {
        let Some(first) = self.sequencer.with_run(|run| Needs::of(&run.sequence).first) else {
            return Vec::new();
        };
        let conditions = self.keeper.conditions();
        let parts =
            [(first.opens_roof, Part::Roof), (first.unparks, Part::Mount), (first.opens_cover, Part::Cover)];
        parts
            .into_iter()
            .filter(|&(opens, part)| opens && self.is_shut(part, &conditions))
            .map(|(_, part)| part.action(true))
            .collect()
    }

    /// A playbook is also the actions that it is made of.
    pub(crate) fn deeds_of_playbook(&self, playbook: Playbook) -> Vec<Deed> {
        let parts = match playbook {
            Playbook::PauseSubs => vec![Action::Run(RunCommand::Pause)],
            Playbook::RerunAutofocus => vec![Action::Autofocus],
            Playbook::SafePark => vec![Action::Park],
            Playbook::ReacquireTarget => [self.reopenings(), self.openings_on_resuming()].concat(),
            Playbook::ResumeSubs => self.openings_on_resuming(),
            Playbook::RestartPhd2 => Vec::new(),
        };
        let mut deeds: Vec<_> = parts.iter().filter_map(deed_of).collect();
        match playbook {
            Playbook::RestartPhd2 => deeds.push(restart(Equipment::Guider)),
            Playbook::ResumeSubs | Playbook::ReacquireTarget => {
                deeds.push(plain(Tool::ResumeSequence.name(), &self.gear_for_lights()));
                deeds.extend(self.target_in_hand().map(|(_, position)| slew(position)));
            }
            _ => {}
        }
        let devices: Vec<_> = deeds.iter().flat_map(|deed| deed.devices.clone()).collect();
        deeds.push(plain(playbook.name(), &devices));
        deeds.into_iter().map(|deed| self.now(deed)).collect()
    }

    pub(crate) fn deeds_of_restart(&self, device: Equipment) -> Vec<Deed> {
        let as_playbook =
            (device == Equipment::Guider).then(|| plain(Playbook::RestartPhd2.name(), &[device]));
        as_playbook.into_iter().chain([restart(device)]).map(|deed| self.now(deed)).collect()
    }

    fn now(&self, deed: Deed) -> Deed {
        let utc = self.clock.now().utc;
        let sky = Sky::at(self.settings.site, utc);
        Deed {
            place: deed.position.map(|position| sky.horizontal(sky.of_date(position))),
            clock: DeedTime::Now(self.settings.time_zone.as_ref().map(|zone| zone.to_datetime(utc).time())),
            ..deed
        }
    }
}

fn plain(action: &'static str, devices: &[Equipment]) -> Deed {
    Deed { action, devices: devices.into(), ..Deed::default() }
}

fn restart(device: Equipment) -> Deed {
    plain("restart", &[device])
}

fn slew(position: J2000) -> Deed {
    Deed { position: Some(position), ..plain(Tool::SlewToTarget.name(), &[Equipment::Mount]) }
}

fn set_filter(name: &str) -> Deed {
    Deed { filter: Some(name.into()), ..plain(Tool::SetFilter.name(), &[Equipment::FilterWheel]) }
}

/// None for what only the owner, or a run within one of its other deeds, can do.
fn deed_of(action: &Action) -> Option<Deed> {
    use Equipment::{Camera, Cover, Focuser, Mount, Roof};
    Some(match action {
        Action::Slew { to, centering: Centering::Wanted } => {
            Deed { devices: vec![Mount, Camera], ..slew(to.position()) }
        }
        Action::Slew { to, .. } => slew(to.position()),
        Action::Home => plain(Tool::Home.name(), &[Mount]),
        Action::Park => plain(Tool::Park.name(), &[Mount]),
        Action::Unpark => plain(Tool::Unpark.name(), &[Mount]),
        Action::SetFilter { name, .. } => set_filter(name),
        Action::Autofocus | Action::Run(RunCommand::QueueAutofocus) => {
            plain(Tool::RunAutofocus.name(), &[Focuser, Camera])
        }
        Action::Run(RunCommand::Start { .. }) => plain(Tool::StartSequence.name(), &[Camera]),
        Action::Run(RunCommand::Resume { .. }) => plain(Tool::ResumeSequence.name(), &[Camera]),
        Action::Run(RunCommand::Pause) => plain(Tool::PauseSequence.name(), &[]),
        Action::Run(RunCommand::Stop) => plain(Tool::StopSequence.name(), &[]),
        Action::Cover { open } => plain(if *open { "open_cover" } else { "close_cover" }, &[Cover]),
        Action::Roof { open } => plain(if *open { "open_roof" } else { "close_roof" }, &[Roof]),
        Action::TakeFrame { .. } => plain("take_frame", &[Camera]),
        Action::Dither(_)
        | Action::MoveFocuser { .. }
        | Action::Track
        | Action::Adjust(_)
        | Action::Align(_) => return None,
    })
}

fn deeds_in(sequence: &Sequence) -> Vec<Deed> {
    let before = sequence.before.iter().filter_map(|command| match command {
        Before::Unpark => Some(Action::Unpark),
        Before::OpenRoof => Some(Action::Roof { open: true }),
        Before::OpenCover => Some(Action::Cover { open: true }),
        Before::CoolToCelsius(_) | Before::WaitUntil(_) => None,
    });
    let after = sequence.after.iter().filter_map(|command| match command {
        After::Park => Some(Action::Park),
        After::CloseCover => Some(Action::Cover { open: false }),
        After::CloseRoof => Some(Action::Roof { open: false }),
        After::Warm => None,
    });
    let slews = sequence
        .targets
        .iter()
        .filter(|target| target.has_lights())
        .filter_map(|target| target.position().map(slew));
    let filters: std::collections::BTreeSet<_> =
        RowId::all(sequence).filter_map(|(.., row)| row.filter.as_deref()).collect();
    before
        .chain(after)
        .filter_map(|action| deed_of(&action))
        .chain(slews)
        .chain(filters.into_iter().map(set_filter))
        .collect()
}
