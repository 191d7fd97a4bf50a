//! The owner's changes to routines.

use plans::TimeOfNight;
use serde::Deserialize;
use trust::{PlainText, Refusal, RoutineLevel, Standing};
use utoipa::ToSchema;

use super::steps::Values;
use super::templates::templates;
use super::{Routine, SavedRoutine, Trigger};
use crate::journal::{Actor, Receipt};
use crate::{Change, Kind, Rig, StorageError, random_hex};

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
        Self { id, routine, standing: Standing::default(), record: Vec::new(), revision: 0, last_timed: None }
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
                        if is_altered { "changed, and is at Assisted" } else { "renamed" },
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

    /// A new level applies from the routine's next trigger.
    pub async fn change_routine(&self, id: &str, change: RoutineChange) -> Result<(), RoutineError> {
        let failure = self.recorder.failure();
        let receipt = {
            let mut routines = self.routines.lock();
            let saved = routines.get_mut(id)?;
            let before = saved.standing.clone();
            let is_raise = change.level.is_some_and(|level| level > before.level)
                || (change.enabled == Some(true) && !before.enabled);
            failure.filter(|_| is_raise).map_or(Ok(()), Err)?;
            change
                .level
                .filter(|&level| level != before.level)
                .into_iter()
                .for_each(|level| saved.standing.set_level(level));
            change.enabled.into_iter().for_each(|enabled| saved.standing.set_enabled(enabled));
            if saved.standing == before {
                return Ok(());
            }
            saved.revision += 1;
            let how = format!(
                "set by the owner to {}, at {}",
                if saved.standing.enabled { "enabled" } else { "disabled" },
                saved.standing.level.label()
            );
            self.record_routine(saved, &how, saved.to_keep())
        };
        if change.enabled == Some(false) {
            self.call_off_routine(id, "the owner disabled the routine");
        }
        Ok(receipt.on_disk().await?)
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
