//! The rig: its checks, the keeper of its mount, its operations and their receipts.
//!
//! A write takes one road. [`desk`] judges who asks, [`checks`] judge the move, [`journal`] takes
//! the receipt, [`operations`] run it, and only [`keeper`] speaks to the mount. A run of the
//! [`sequencer`] is a long operation whose steps take that same road, as do those of [`guardian`],
//! the built-in [`operator`] and the owner's [`routines`].

mod alignment;
pub mod checks;
mod chronicle;
mod desk;
mod gear;
mod guardian;
mod imaging;
mod journal;
mod keeper;
mod operations;
mod operator;
mod planning;
mod routines;
mod secrets;
mod sequencer;
mod settings;
pub mod views;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use devices::{AllSky, Clock, Cover, FilterWheel, FlatPanel, Guider, Switch};
use parking_lot::Mutex;
use tokio::sync::{broadcast, watch};
use trust::Equipment;

pub use chronicle::{FocusRecord, IncidentRecord, NightLog, TimeUse};
pub use desk::{
    Activity, Agent, AgentError, AgentId, AgentMemory, AgentView, Answer, AnswerError, Card, Fact,
    GrantChange, NewAgent, OwnerAction, Reply, Status, When,
};
pub use gear::Gear;
pub use guardian::{Incident, IncidentKind, Policy, PolicyError, Restart, Thresholds};
pub use imaging::{Archive, Darkroom, Developed, FocusSample, Negative, PixelDarkroom, Solved};
pub use journal::{Change, Entry, JournalQuery, Kind, NightRecord, Numbered, Saved, Storage, StorageError};
pub use keeper::MountMemory;
pub use planning::{
    Draft, DraftError, DraftState, DraftSummary, DraftView, Ending, Milestone, MilestoneKind, Outfit,
    Placing, Rehearsal, RehearsedRow, RehearsedTarget, Script, Suggestion, Suggestions, Twin,
};
pub use routines::{
    Check, Gauge, Routine, RoutineChange, RoutineError, RoutineRun, SavedRoutine, Step, Trigger,
};
pub use secrets::{NoRandomness, fingerprint, random_hex};
pub use sequencer::{Checkpoint, FrameRecord, LibraryError, RunState, SavedRun, SavedSequence, Tally};
pub use settings::{AutofocusSettings, CenteringSettings, Limits, Optics, RunSettings, Settings};

use chronicle::Chronicle;
use desk::Ledger;
use gear::Instruments;
use guardian::Guardian;
use imaging::Imaging;
use journal::Recorder;
use keeper::Keeper;
use planning::Planning;
use routines::Routines;
use sequencer::Sequencer;

/// For each operation to stop its gear and leave its receipt.
const SHUTDOWN_PATIENCE: std::time::Duration = std::time::Duration::from_secs(3);

pub struct Rig {
    settings: Arc<Settings>,
    clock: Clock,
    instruments: Instruments,
    wheel: Option<Arc<dyn FilterWheel>>,
    cover: Option<Arc<dyn Cover>>,
    roof: Option<Arc<dyn Cover>>,
    flat_panel: Option<Arc<dyn FlatPanel>>,
    switch: Option<Arc<dyn Switch>>,
    all_sky: Option<Arc<dyn AllSky>>,
    guider: Option<Arc<dyn Guider>>,
    guider_was_started: AtomicBool,
    imaging: Imaging,
    sequencer: Sequencer,
    guardian: Guardian,
    routines: Mutex<Routines>,
    chronicle: Mutex<Chronicle>,
    planning: Planning,
    restarts: BTreeMap<Equipment, Arc<dyn Restart>>,
    keeper: Keeper,
    recorder: Recorder,
    /// Never held across an await, so judging a call and reserving the gear are one step.
    ledger: Mutex<Ledger>,
    /// Answers to requests take turns, so that a later one can be told how the first ended.
    answering: tokio::sync::Mutex<()>,
    /// So do raises of trust. Lowering never waits for a turn.
    raising: tokio::sync::Mutex<()>,
}

impl Rig {
    /// Picks up from what was saved, and moves nothing.
    pub fn start(
        settings: Settings,
        mut gear: Gear,
        clock: Clock,
        storage: Arc<dyn Storage>,
        saved: Saved,
    ) -> Arc<Self> {
        let settings = Arc::new(settings);
        let instruments = gear.instruments();
        let recorder = Recorder::start(storage, clock.clone(), settings.site);
        recorder.mute(saved.policy.muted);
        recorder.write(recorder.entry(Kind::Rig, "The rig started."));
        for noun in &saved.running {
            let text = format!("A restart cut {noun} short, so the rig does not know how it ended.");
            recorder.record([Change::Entry(recorder.entry(Kind::Alert, text)), Change::Running(Vec::new())]);
        }
        let ledger = Mutex::new(Ledger::restore(saved.agents, saved.halted, &recorder, clock.now()));
        let keeper = Keeper::start(&mut gear, saved.mount, settings.clone(), clock.clone(), recorder.clone());
        let rig = Arc::new(Self {
            chronicle: Mutex::new(Chronicle::new(saved.night, &settings, clock.now().utc)),
            planning: Planning::default(),
            settings,
            clock,
            instruments,
            wheel: gear.filter_wheel,
            cover: gear.cover,
            roof: gear.roof,
            flat_panel: gear.flat_panel,
            switch: gear.switch,
            all_sky: gear.all_sky,
            restarts: gear.restarts,
            guardian: Guardian::new(saved.policy, saved.sunrise_due),
            routines: Mutex::default(),
            guider: gear.guider,
            sequencer: Sequencer::new(saved.library, gear.archive),
            guider_was_started: AtomicBool::default(),
            imaging: Imaging::new(gear.camera, gear.focuser, gear.darkroom),
            keeper,
            recorder,
            ledger,
            answering: tokio::sync::Mutex::default(),
            raising: tokio::sync::Mutex::default(),
        });
        saved.run.into_iter().for_each(|run| rig.restore_run(run));
        rig.restore_drafts(saved.drafts);
        rig.restore_routines(saved.routines);
        tokio::spawn(guardian::keep_watch(Arc::downgrade(&rig), rig.clock.clone()));
        tokio::spawn(guardian::watch_disk(Arc::downgrade(&rig), rig.clock.clone()));
        tokio::spawn(chronicle::keep_chronicle(Arc::downgrade(&rig), rig.changes(), rig.clock.clone()));
        rig
    }

    /// Returns once a mount that answers at the start has been greeted, so that the first reading is
    /// a real one. That takes a moment at most; a mount that connects later is not waited for.
    pub async fn ready(&self) {
        self.keeper.settled().await;
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    /// Signals each new receipt and each change to agents, requests, frames or focus.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.recorder.changes()
    }

    /// Each request and notice that is worth waking the owner for, unless Guardian is muted.
    pub fn pushes(&self) -> broadcast::Receiver<Entry> {
        self.recorder.pushes()
    }

    /// As [`Self::pushes`], and for its first caller also those raised before the call, such as that a run
    /// waits at its checkpoint.
    pub fn pushes_since_the_start(&self) -> broadcast::Receiver<Entry> {
        self.recorder.pushes_since_the_start()
    }

    /// Newest first, with everything recorded before this call.
    pub async fn journal(&self, query: JournalQuery) -> Result<Vec<Numbered>, StorageError> {
        self.recorder.read(query).await
    }

    /// Journals something that happened outside the rig proper, such as a password reset.
    pub async fn note(&self, kind: Kind, text: &str) -> Result<(), StorageError> {
        self.recorder.write(self.recorder.entry(kind, text)).on_disk().await
    }

    /// Stops the mount, since nothing will watch its limits from here on, and writes what is left.
    pub async fn shut_down(&self) -> Result<(), StorageError> {
        let running: Vec<_> = self.ledger.lock().running().cloned().collect();
        let because = "the rig is shutting down";
        self.call_off(&self.ledger.lock(), |_| true, because);
        self.guardian.state.lock().protection.halt(because);
        running.iter().for_each(|operation| operation.halt(because));
        tokio::join!(self.keeper.close(), self.stop_guiding_if_heard("the shutdown"));
        for operation in running {
            operation.wait(SHUTDOWN_PATIENCE).await;
        }
        self.ledger.lock().write_held_repeats(&self.recorder);
        self.recorder.record([
            self.night_to_keep(),
            Change::Entry(self.recorder.entry(Kind::Rig, "The rig shut down.")),
        ]);
        self.recorder.flush().await
    }
}
