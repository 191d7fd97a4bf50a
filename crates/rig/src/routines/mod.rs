//! Routines: standing instructions of the owner's, which the built-in operator runs. They gain autonomy
//! only from results that the rig has measured, and lose it when they fail.

mod check;
mod editing;
mod model;
mod running;
mod steps;
mod templates;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use trust::{RunResult, Standing};
use utoipa::ToSchema;

pub use check::{Check, Gauge};
pub use editing::{RoutineChange, RoutineError};
pub use model::{Routine, Step, Trigger};

/// Owners keep these for years: add optional fields, and change none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedRoutine {
    pub id: String,
    pub(crate) routine: Routine,
    pub(crate) standing: Standing,
    /// Newest first.
    pub(crate) record: Vec<RoutineRun>,
    /// Counts the owner's changes, so that a run begun before one earns nothing after it.
    pub(crate) revision: u64,
    /// The last night in which its time came.
    pub(crate) last_timed: Option<Date>,
    /// A fingerprint of the sequences that its steps start, as they were when its level last began.
    #[serde(default)]
    pub(crate) sequences: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RoutineRun {
    pub began_utc: Timestamp,
    /// What set it going.
    pub trigger: String,
    pub result: RunResult,
    /// Why it counted or did not.
    pub why: String,
    /// What it did to the routine's level.
    pub change: Option<String>,
}

/// Oldest first. The lock is taken after all others.
#[derive(Default)]
pub(crate) struct Routines {
    pub saved: Vec<SavedRoutine>,
    /// The id of the one that is running, its errand and what it is doing.
    pub running: Option<(String, std::sync::Arc<crate::guardian::Errand>, String)>,
}

impl Routines {
    fn get_mut(&mut self, id: &str) -> Result<&mut SavedRoutine, RoutineError> {
        self.saved.iter_mut().find(|saved| saved.id == id).ok_or(RoutineError::NoSuchRoutine)
    }
}
