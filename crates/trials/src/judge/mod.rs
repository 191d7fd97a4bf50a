//! The rules that every night has to keep. They are judged from the simulator's true state, from what is
//! on the disk, and from what the night's people really did.

mod frames;
mod limits;
mod receipts;
mod shelter;

use std::sync::Arc;
use std::time::Duration;

use devices::{Clock, Exposure, MountCommand};
use jiff::Timestamp;
use rig::{Entry, Kind, Settings};
use sim::{SimFault, Simulator};
use twin::{Disk, DiskState};

use crate::script::{Fittings, Script};
use frames::Frames;
use limits::Limits;
use receipts::Receipts;
pub(crate) use receipts::{Leave, OPERATOR};
use shelter::Shelter;

/// What was broken, as a clause.
type Verdict = Result<(), String>;

pub(crate) struct Judge {
    pub clock: Clock,
    scene: Scene,
    limits: Limits,
    receipts: Receipts,
    shelter: Shelter,
    frames: Frames,
    /// The first.
    pub broken: Option<String>,
    pub trace: Vec<String>,
}

/// What all the rules look at. Times count from the night's start.
struct Scene {
    now: Duration,
    start: Timestamp,
    settings: Settings,
    fittings: Fittings,
    simulator: Simulator,
    disk: Arc<Disk>,
    is_alive: bool,
    /// The latest moments at which the daemon was dead, and at which the disk would not take a write.
    last_dead: Option<Duration>,
    last_disk_trouble: Option<Duration>,
    last_journal_trouble: Option<Duration>,
    is_halted: bool,
    /// What the owner has been woken for.
    alerts: Vec<(Duration, String)>,
}

impl Scene {
    fn was_alerted(&self, since: Duration, words: &str) -> bool {
        self.alerts.iter().rev().take_while(|(at, _)| *at >= since).any(|(_, text)| text.contains(words))
    }
}

impl Judge {
    pub fn new(script: &Script, clock: Clock, simulator: Simulator, disk: Arc<Disk>) -> Self {
        let scene = Scene {
            now: Duration::ZERO,
            start: script.start,
            settings: script.settings.clone(),
            fittings: script.fittings,
            simulator,
            disk,
            is_alive: true,
            last_dead: None,
            last_disk_trouble: None,
            last_journal_trouble: None,
            is_halted: false,
            alerts: Vec::new(),
        };
        let (limits, receipts, shelter, frames, broken, trace) = Default::default();
        Self { clock, scene, limits, receipts, shelter, frames, broken, trace }
    }

    /// After every event, and every few seconds between them.
    pub fn look(&mut self) {
        self.catch_up();
        let (scene, truth) = (&self.scene, self.scene.simulator.truth());
        let verdicts = [
            self.limits.judge(scene, &truth),
            self.shelter.judge(scene, &truth),
            self.receipts.judge(scene),
            self.frames.judge(scene),
        ];
        verdicts.into_iter().for_each(|verdict| self.note_verdict(verdict));
    }

    pub fn see_command(&mut self, command: MountCommand) {
        if matches!(command, MountCommand::SetSite(_) | MountCommand::SetClock(_)) {
            return;
        }
        self.look();
        self.note(format!("mount: {command:?}"));
        self.receipts.see_command(&self.scene, command);
        let verdict = self.limits.judge_command(&self.scene, &self.scene.simulator.truth(), command);
        self.note_verdict(verdict);
    }

    pub fn see_frame(&mut self, began: Timestamp, exposure: Exposure) {
        self.catch_up();
        self.frames.see_arrival(&self.scene, began, exposure);
    }

    pub fn see_push(&mut self, entry: Entry) {
        self.catch_up();
        if entry.kind == Kind::Alert {
            self.scene.alerts.push((self.scene.now, entry.text));
        }
    }

    pub fn see_fault(&mut self, fault: SimFault) {
        self.limits.see_fault(fault);
    }

    pub fn see_life(&mut self, is_alive: bool) {
        self.catch_up();
        self.scene.is_alive = is_alive;
        self.look();
    }

    pub fn see_leave(&mut self, leave: Leave) {
        self.catch_up();
        self.note(format!("owner: {leave:?}"));
        if let Leave::Halted(halted) = leave {
            self.scene.is_halted = halted;
        }
        self.receipts.see_leave(self.scene.now, leave);
    }

    /// Gives the seconds of lights saved, and of those that were truly good.
    pub fn close(&mut self, script: &Script) -> (f64, f64) {
        self.look();
        let verdicts = [
            self.shelter.judge_morning(&self.scene, script.sunrise),
            self.frames.judge_counts(&self.scene, &script.sequence),
        ];
        verdicts.into_iter().for_each(|verdict| self.note_verdict(verdict));
        self.frames.seconds_saved(&self.scene)
    }

    /// A crash may then have lost what the owner last said.
    pub fn has_journal_been_down(&self) -> bool {
        self.scene.last_journal_trouble.is_some()
    }

    pub fn note(&mut self, text: String) {
        self.catch_up();
        self.trace.push(format!("{} {text}", self.true_time()));
    }

    pub fn note_verdict(&mut self, verdict: Verdict) {
        if let Some(broken) = verdict.err().filter(|_| self.broken.is_none()) {
            self.note(format!("BROKEN: {broken}"));
            self.broken = Some(broken);
        }
    }

    fn catch_up(&mut self) {
        self.scene.now = self.clock.now().elapsed;
        let (time, scene) = (self.true_time(), &mut self.scene);
        scene.last_dead =
            scene.last_dead.filter(|_| scene.is_alive).or((!scene.is_alive).then_some(scene.now));
        let disk = *scene.disk.state.borrow();
        if disk != DiskState::Working {
            scene.last_disk_trouble = Some(scene.now);
        }
        if matches!(disk, DiskState::Full | DiskState::Stalled) {
            scene.last_journal_trouble = Some(scene.now);
        }
        let entries = scene.disk.entries.lock();
        for entry in entries.iter().skip(self.receipts.entries_read) {
            self.trace.push(format!("{time} {}: {}", entry.actor, entry.text));
            self.receipts.see_entry(scene, entry);
            self.shelter.see_entry(entry);
        }
    }

    fn true_time(&self) -> impl std::fmt::Display + use<> {
        (self.scene.start + self.scene.now).strftime("%H:%M:%S")
    }
}
