//! Guardian, the built-in operator and the routines.

use std::sync::Arc;

use serde::Serialize;
use trust::{Equipment, Standing};
use utoipa::ToSchema;

use crate::routines::{Routine, RoutineRun};
use crate::{Incident, Policy, Rig, SavedRoutine};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct GuardianView {
    #[serde(flatten)]
    #[schema(value_type = Policy)]
    pub policy: Arc<Policy>,
    pub incidents: Vec<Incident>,
    /// Why agents' motion is refused, if it is.
    pub hold: Option<String>,
    /// What is left of the time for which recovery stands back after the owner's manual control.
    pub manual_hold_seconds: Option<u64>,
    /// Which recoveries would wait for the owner.
    pub summary: String,
    /// The devices that have a restart command.
    pub restartable: Vec<Equipment>,
    pub shared: Vec<Equipment>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RoutineView {
    pub id: String,
    #[serde(flatten)]
    pub routine: Routine,
    #[serde(flatten)]
    pub standing: Standing,
    /// Verified runs that its next level takes. Null at Zero-touch.
    pub runs_needed: Option<u32>,
    /// What it is doing, if it is running.
    pub running: Option<String>,
    /// Why it cannot work on the rig as it now is.
    pub problem: Option<String>,
    /// Newest first.
    pub record: Vec<RoutineRun>,
}

impl Rig {
    pub fn guardian(&self) -> GuardianView {
        GuardianView {
            policy: self.policy(),
            incidents: self.incidents(),
            hold: self.check_no_hold().err().map(|hold| format!("{hold}.")),
            manual_hold_seconds: self
                .guardian
                .manual_hold_left(self.clock.now().elapsed)
                .map(|left| left.as_secs() + 1),
            summary: self.what_would_wait(),
            restartable: self.restarts.keys().copied().collect(),
            shared: self.settings.shared.iter().copied().collect(),
        }
    }

    /// Those that are open, the gravest first.
    pub fn incidents(&self) -> Vec<Incident> {
        self.guardian.state.lock().incidents.all().cloned().collect()
    }

    /// Oldest first.
    pub fn routines(&self) -> Vec<RoutineView> {
        let saved = self.routines.lock().saved.clone();
        saved.into_iter().map(|saved| self.view_of_routine(saved)).collect()
    }

    pub fn routine(&self, id: &str) -> Option<RoutineView> {
        let saved = self.routines.lock().saved.iter().find(|saved| saved.id == id).cloned();
        saved.map(|saved| self.view_of_routine(saved))
    }

    pub fn is_fitted(&self, device: Equipment) -> bool {
        self.instruments.has(device)
    }

    fn view_of_routine(&self, saved: SavedRoutine) -> RoutineView {
        let running = self.routines.lock().running.clone().filter(|(id, ..)| *id == saved.id);
        RoutineView {
            runs_needed: self.policy().promotion.after(saved.standing.level).map(|(_, needed)| needed),
            running: running.map(|(.., doing)| doing),
            problem: self.check_routine(&saved.routine).err(),
            id: saved.id,
            routine: saved.routine,
            standing: saved.standing,
            record: saved.record,
        }
    }
}
