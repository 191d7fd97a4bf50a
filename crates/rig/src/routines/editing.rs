//! The owner's changes to routines.

use std::sync::Arc;

use plans::TimeOfNight;
use serde::Deserialize;
use trust::{PlainText, Refusal, RoutineLevel, Standing};
use utoipa::ToSchema;

use super::steps::{Resolved, Values};
use super::templates::templates;
use super::{Routine, SavedRoutine, Trigger};
use crate::journal::{Actor, Receipt};
use crate::operations::{Action, RunCommand};
use crate::{Change, Entry, Kind, Rig, StorageError, fingerprint, random_hex};

const MOST_ROUTINES: usize = 200;
const MOST_STEPS: usize = 30;
const LONGEST_NAME: usize = 80;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RoutineError {
    #[error("There is no such routine.")]
    NoSuchRoutine,
    #[error("The routine was not saved: {0}.")]
    Invalid(String),
    #[error("The built-in operator is busy with something else.")]
    Busy,
    #[error("The journal cannot be written ({0}), so no routine can be given more trust.")]
    Unwritten(#[from] StorageError),
}

/// What is left out stays as it is.
#[derive(Clone, Copy, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RoutineChange {
    pub enabled: Option<bool>,
    pub level: Option<RoutineLevel>,
}

impl SavedRoutine {
    fn new(id: String, routine: Routine) -> Self {
        Self {
            id,
            routine,
            standing: Standing::default(),
            record: Vec::new(),
            revision: 0,
            last_timed: None,
            sequences: String::new(),
        }
    }

    pub(super) fn to_keep(&self) -> Change {
        Change::Routine(self.id.clone(), Some(Box::new(self.clone())))
    }
}

impl Rig {
    /// A rig that has never had routines is given the templates that suit it.
    pub(crate) fn restore_routines(&self, saved: Option<Vec<SavedRoutine>>) {
        let routines = saved.unwrap_or_else(|| {
            let suitable = templates().into_iter().filter(|(_, routine)| self.check_routine(routine).is_ok());
            let given: Vec<_> = suitable.map(|(id, routine)| SavedRoutine::new(id.into(), routine)).collect();
            self.recorder.record(given.iter().map(SavedRoutine::to_keep));
            given
        });
        self.routines.lock().saved = routines;
    }

    /// Adds a routine, disabled, or replaces one. A change to anything but its name returns it to Assisted.
    pub async fn save_routine(&self, id: Option<&str>, mut routine: Routine) -> Result<String, RoutineError> {
        let name = PlainText::clean(&routine.name).filter(|name| name.chars().count() <= LONGEST_NAME);
        routine.name = name
            .ok_or_else(|| RoutineError::Invalid(format!("its name needs 1 to {LONGEST_NAME} characters")))?
            .to_string();
        self.check_routine(&routine).map_err(RoutineError::Invalid)?;
        let (id, receipt, is_altered) = {
            let mut routines = self.routines.lock();
            let (saved, how, is_altered) = match id {
                Some(id) => {
                    let saved = routines.get_mut(id)?;
                    let is_altered = !saved.routine.does_the_same_as(&routine);
                    if is_altered {
                        saved.standing.set_level(RoutineLevel::Assisted);
                        saved.revision += 1;
                    }
                    saved.routine = routine;
                    (
                        saved.clone(),
                        if is_altered { "changed, and is at Assisted" } else { "saved, and does as it did" },
                        is_altered,
                    )
                }
                None if routines.saved.len() >= MOST_ROUTINES => {
                    return Err(RoutineError::Invalid(format!("there are {MOST_ROUTINES} already")));
                }
                None => {
                    let id = random_hex::<8>().map_err(|error| RoutineError::Invalid(error.to_string()))?;
                    let saved = SavedRoutine::new(id, routine);
                    routines.saved.push(saved.clone());
                    (saved, "added, and is disabled", false)
                }
            };
            (saved.id.clone(), self.record_routine(&saved, how, saved.to_keep()), is_altered)
        };
        if is_altered {
            self.call_off_routine(&id, "the owner changed the routine");
        }
        receipt.on_disk().await?;
        Ok(id)
    }

    /// A new level applies from the routine's next trigger. More trust applies only once it is on disk.
    pub async fn change_routine(
        self: &Arc<Self>,
        id: &str,
        change: RoutineChange,
    ) -> Result<(), RoutineError> {
        let id = id.to_owned();
        self.to_the_end(async move |rig| rig.change_routine_now(&id, change).await).await
    }

    async fn change_routine_now(&self, id: &str, change: RoutineChange) -> Result<(), RoutineError> {
        let before = self.routines.lock().get_mut(id)?.clone();
        let sequences = self.fingerprint_of_sequences(&before.routine);
        let alter = |saved: &mut SavedRoutine| {
            if let Some(level) = change.level.filter(|&level| level != saved.standing.level) {
                saved.standing.set_level(level);
                saved.sequences.clone_from(&sequences);
            }
            change.enabled.into_iter().for_each(|enabled| saved.standing.set_enabled(enabled));
            saved.revision += 1;
        };
        let mut after = before.clone();
        alter(&mut after);
        if after.standing == before.standing {
            return Ok(());
        }
        let (level, enabled) = (after.standing.level, after.standing.enabled);
        let how = format!(
            "set by the owner to {}, at {}",
            if enabled { "enabled" } else { "disabled" },
            level.label()
        );
        if !enabled || (level <= before.standing.level && before.standing.enabled) {
            let receipt = {
                let mut routines = self.routines.lock();
                let saved = routines.get_mut(id)?;
                alter(saved);
                self.record_routine(saved, &how, saved.to_keep())
            };
            if change.enabled == Some(false) {
                self.call_off_routine(id, "the owner disabled the routine");
            }
            return Ok(receipt.on_disk().await?);
        }
        self.recorder.failure().map_or(Ok(()), Err)?;
        let written = self.record_routine(&after, &how, after.to_keep()).on_disk().await;
        let mut routines = self.routines.lock();
        let saved = routines.get_mut(id)?;
        if written.is_ok() && saved.revision == before.revision {
            alter(saved);
            self.recorder.record([saved.to_keep()]);
            return Ok(());
        }
        self.record_routine(saved, "not given more trust after all", saved.to_keep());
        Err(written.map_or_else(RoutineError::Unwritten, |()| {
            RoutineError::Invalid("it was changed again meanwhile".into())
        }))
    }

    /// A level was earned with the sequences as they were, so an edit to one returns it to Assisted.
    pub(super) fn with_sequences_reviewed(&self, triggered: SavedRoutine) -> SavedRoutine {
        let sequences = self.fingerprint_of_sequences(&triggered.routine);
        let mut routines = self.routines.lock();
        let Some(saved) = routines.get_mut(&triggered.id).ok().filter(|saved| saved.sequences != sequences)
        else {
            return triggered;
        };
        let text = format!(
            "The routine {} is back at Assisted, as a sequence that it starts has changed.",
            saved.routine.name
        );
        let entry = Entry { notice: true, ..self.recorder.entry(Kind::Trust, text).by(&Actor::Operator) };
        let entry = (saved.standing.level != RoutineLevel::Assisted).then_some(Change::Entry(entry));
        saved.standing.set_level(RoutineLevel::Assisted);
        saved.sequences = sequences;
        self.recorder.record(entry.into_iter().chain([saved.to_keep()]));
        saved.clone()
    }

    fn fingerprint_of_sequences(&self, routine: &Routine) -> String {
        let started = routine.steps.iter().filter_map(|step| match self.resolve_step(step, &Values::new()) {
            Ok(Resolved::Action(Action::Run(RunCommand::Start { sequence, .. }))) => {
                Some(fingerprint(&serde_json::json!(sequence).to_string()))
            }
            _ => None,
        });
        started.collect()
    }

    pub async fn delete_routine(&self, id: &str) -> Result<(), RoutineError> {
        let receipt = {
            let mut routines = self.routines.lock();
            let receipt =
                self.record_routine(routines.get_mut(id)?, "deleted", Change::Routine(id.into(), None));
            routines.saved.retain(|saved| saved.id != id);
            receipt
        };
        self.call_off_routine(id, "the owner deleted the routine");
        Ok(receipt.on_disk().await?)
    }

    /// Why the routine could never work on this rig.
    pub(crate) fn check_routine(&self, routine: &Routine) -> Result<(), String> {
        if !(1..=MOST_STEPS).contains(&routine.steps.len()) {
            return Err(format!("it needs 1 to {MOST_STEPS} steps"));
        }
        if matches!(routine.trigger, Trigger::Time(TimeOfNight::Clock(_)))
            && self.settings.time_zone.is_none()
        {
            return Err("a time on the clock needs time_zone to be set in the configuration".into());
        }
        for (number, step) in (1..).zip(&routine.steps) {
            step.check_form().map_err(|cause| format!("step {number}: {cause}"))?;
            match self.resolve_step(step, &Values::new()) {
                // These can be told only when it runs.
                Err(Refusal::Unavailable(_)) if step.has_blanks() => {}
                Ok(_) | Err(Refusal::NotAnswering { .. }) => {}
                Err(refusal) => return Err(format!("step {number}: {refusal}")),
            }
        }
        routine.check.validate()?;
        let (gauge, device) = (routine.check.reading, routine.check.reading.device());
        let has_no_probe = gauge == super::Gauge::SensorCelsius
            && self.camera_state().is_ok_and(|camera| camera.temperature_c.is_none());
        match self.instruments.has(device) {
            false => {
                Err(format!("{} can never be read, as this rig has no {}", gauge.name(), device.label()))
            }
            true if has_no_probe => {
                Err(format!("{} can never be read, as the camera gives no temperature", gauge.name()))
            }
            true => Ok(()),
        }
    }

    fn call_off_routine(&self, id: &str, because: &str) {
        let running = self.routines.lock().running.clone().filter(|(running, ..)| running == id);
        if let Some((_, errand, _)) = running {
            self.call_off(&self.ledger.lock(), |each| std::ptr::eq(each, &*errand), because);
        }
    }

    fn record_routine(&self, saved: &SavedRoutine, how: &str, change: Change) -> Receipt {
        let text = format!("The routine {} was {how}.", saved.routine.name);
        self.recorder
            .record([Change::Entry(self.recorder.entry(Kind::Trust, text).by(&Actor::Owner)), change])
    }
}
