//! All that a twin needs to know of the real rig, and the playing of it on the twin.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use devices::{CameraState, WheelState};
use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use trust::{Refusal, capitalized};

use super::{Ending, Rehearsal, Timeline};
use crate::journal::Actor;
use crate::operations::{Action, Leash, RunCommand, Setback};
use crate::sequencer::plan::{Needs, RowId, Schedule};
use crate::{Policy, Rig, RunState, Saved, SavedSequence, Settings};

const MOST_TARGETS: usize = 200;
const MOST_ROWS: usize = 2000;
const MOST_FRAMES: u32 = 10_000;
const MOST_HOURS: u64 = 30;
/// Long enough before sunset to cool any camera. The rest of a day's wait is not worth simulating.
const LEAD: SignedDuration = SignedDuration::from_hours(1);
const LOOK_PERIOD: Duration = Duration::from_secs(10);

/// Builds a rig on simulated gear and a virtual clock, and has it [play](Rig::play_script) the script.
pub trait Twin: Send + Sync {
    /// Blocks. It gives up soon after `called_off` is set.
    fn rehearse(&self, script: Script, called_off: &AtomicBool) -> Result<Rehearsal, String>;
}

pub struct Script {
    pub settings: Settings,
    pub outfit: Outfit,
    pub start: Timestamp,
    /// It need not be in the real rig's Library.
    pub(super) sequence: SavedSequence,
    pub(super) start_refused_now: Option<String>,
    policy: Policy,
    bound_by_rules: bool,
}

/// The real rig's gear.
pub struct Outfit {
    pub has_mount: bool,
    pub has_camera: bool,
    /// None unless the camera answers.
    pub camera: Option<CameraState>,
    /// Beyond each exposure, as its latest frames have needed.
    pub download: Option<Duration>,
    /// One that is not answering is taken to hold the sequence's filters.
    pub wheel: Option<WheelState>,
    pub has_focuser: bool,
    pub has_guider: bool,
    pub has_cover: bool,
    pub has_roof: bool,
    pub has_flat_panel: bool,
    pub has_switch: bool,
}

impl Script {
    /// What the twin wakes up to. It has no agents and no routines.
    pub fn saved(&self) -> Saved {
        let (library, policy) = (vec![self.sequence.clone()], self.policy.clone());
        Saved { library, policy, routines: Some(Vec::new()), ..Saved::default() }
    }
}

impl Rig {
    /// `bound_by_rules` is for a run that an agent would start.
    pub(super) fn script(
        &self,
        saved: SavedSequence,
        night: Option<Date>,
        bound_by_rules: bool,
    ) -> Result<Script, Refusal> {
        let sequence = &*saved.sequence;
        if sequence.targets.len() > MOST_TARGETS || RowId::all(sequence).count() > MOST_ROWS {
            return Err(Refusal::Unsuitable(format!(
                "a rehearsal takes at most {MOST_TARGETS} targets and {MOST_ROWS} rows of frames"
            )));
        }
        let (tonight, from) = self.night_to_plan(night)?;
        let opens =
            Schedule::new(sequence, &self.settings, &tonight, from, saved.carried()).opening_waits_until();
        let wheel = self.wheel.as_ref().map(|_| {
            self.wheel_state().unwrap_or_else(|_| {
                let mut filters: Vec<_> =
                    RowId::all(sequence).filter_map(|(.., row)| row.filter.clone()).collect();
                filters.sort();
                filters.dedup();
                WheelState { filters, slot: None, moving: false }
            })
        });
        let outfit = Outfit {
            has_mount: self.instruments.mount.is_some(),
            has_camera: self.imaging.camera.is_some(),
            camera: self.camera_state().ok(),
            download: self.chronicle.lock().download,
            wheel,
            has_focuser: self.imaging.focuser.is_some(),
            has_guider: self.guider.is_some(),
            has_cover: self.cover.is_some(),
            has_roof: self.roof.is_some(),
            has_flat_panel: self.flat_panel.is_some(),
            has_switch: self.switch.is_some(),
        };
        Ok(Script {
            settings: (*self.settings).clone(),
            outfit,
            start: opens.map_or(from, |opens| from.max(opens - LEAD)),
            start_refused_now: self.start_refused_now(&saved, bound_by_rules),
            sequence: saved,
            policy: (*self.guardian.policy()).clone(),
            bound_by_rules,
        })
    }

    pub(super) fn start_refused_now(&self, saved: &SavedSequence, bound_by_rules: bool) -> Option<String> {
        let refusal = self.obstacle_to_start(saved, bound_by_rules)?;
        Some(format!("{}.", capitalized(refusal.to_string().trim_end_matches('.'))))
    }

    fn obstacle_to_start(&self, saved: &SavedSequence, bound_by_rules: bool) -> Option<Refusal> {
        if !self.sequencer.state().is_over() {
            return Some(Refusal::SequenceRunning("another run is not over".into()));
        }
        let ruled_out = bound_by_rules.then(|| self.check_rules(&start_of(saved)).err()).flatten();
        ruled_out.or_else(|| self.check_can_run(&saved.sequence, Needs::of(&saved.sequence)).err())
    }

    /// For a rig that was started from [`Script::saved`] on a virtual clock. None if it is called off.
    pub async fn play_script(
        self: &Arc<Self>,
        script: &Script,
        called_off: &AtomicBool,
    ) -> Option<Rehearsal> {
        let (leash, needs) = (Leash::default(), Needs::of(&script.sequence.sequence));
        if needs.slews && !needs.first.unparks {
            // If this fails, the start's refusal says why.
            self.step(&leash, &Actor::Owner, Action::Unpark).await.ok();
        }
        *self.planning.timeline.lock() = Some(Timeline::default());
        let (ending, cause) = match self.step(&leash, &Actor::Owner, start_of(&script.sequence)).await {
            Ok(()) => {
                self.sequencer.with_run(|run| run.checkpoint.bound_by_rules = script.bound_by_rules);
                self.follow_run(called_off).await?
            }
            Err(Setback::Refused { refusal, .. }) => {
                (Ending::Refused, format!("It would not start: {refusal}."))
            }
            Err(setback) => (Ending::Refused, format!("It would not start: {setback}.")),
        };
        let timeline = self.planning.timeline.lock().take()?;
        Some(Rehearsal::of(script, timeline, ending, &cause, self.clock.now().utc))
    }

    async fn follow_run(&self, called_off: &AtomicBool) -> Option<(Ending, String)> {
        while !called_off.load(Ordering::Relaxed) {
            self.clock.sleep(LOOK_PERIOD).await;
            let is_overlong = self.clock.now().elapsed.as_secs() > MOST_HOURS * 3600;
            let ended = self.sequencer.with_run(|run| match run.state {
                RunState::Running if is_overlong || run.checkpoint.frames_done >= MOST_FRAMES => Some((
                    Ending::CutShort,
                    format!("A rehearsal stops at {MOST_FRAMES} frames or {MOST_HOURS} hours, and the run would go on."),
                )),
                RunState::Running => None,
                RunState::Finished => Some((Ending::Finished, run.message.clone())),
                _ => Some((Ending::Interrupted, run.message.clone())),
            })?;
            if ended.is_some() {
                return ended;
            }
        }
        None
    }
}

fn start_of(saved: &SavedSequence) -> Action {
    Action::Run(RunCommand::Start { id: saved.id.clone(), sequence: saved.sequence.clone() })
}
