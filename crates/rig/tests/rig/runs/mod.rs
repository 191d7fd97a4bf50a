//! Runs of saved sequences, with measurements in place of pixels.

mod checkpoints;
mod control;
mod flips;
mod frames;
mod library;
mod night;
mod schedule;
mod upkeep;

use std::time::Duration;

use rig::{Kind, RunState, Settings, Status};
use serde_json::{Value, json};
use vision::Caption;

use crate::bench::{Bench, MINUTE, NIGHT, SECOND, settings};

pub const HOUR: Duration = Duration::from_secs(3600);

pub fn lights(filter: &str, seconds: f64, count: impl Into<Value>) -> Value {
    json!({"filter": filter, "seconds": seconds, "count": count.into()})
}

pub fn sequence(targets: impl IntoIterator<Item = Value>) -> Value {
    json!({"name": "Test", "before": ["unpark"], "after": ["park"], "targets": Vec::from_iter(targets)})
}

pub fn with(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

impl Bench {
    pub async fn for_runs() -> Self {
        Self::imaging(settings(), NIGHT, true).await
    }

    pub async fn set_for_runs(change: impl FnOnce(&mut Settings)) -> Self {
        let mut settings = settings();
        change(&mut settings);
        Self::imaging(settings, NIGHT, true).await
    }

    /// In the middle of the second of ten five-minute frames, far from any limit.
    pub async fn mid_run() -> Self {
        let bench = Self::for_runs().await;
        bench.start(sequence([bench.target("A", -3.0, 40.0, [lights("L", 300.0, 10)])])).await;
        bench.until_frames(1).await;
        bench.pass(MINUTE).await;
        bench
    }

    /// At this hour angle now.
    pub fn target(
        &self,
        name: &str,
        hour_angle_hours: f64,
        dec_degrees: f64,
        rows: impl IntoIterator<Item = Value>,
    ) -> Value {
        with(self.place(hour_angle_hours, dec_degrees), json!({"name": name, "frames": Vec::from_iter(rows)}))
    }

    pub async fn save(&self, sequence: Value) -> String {
        self.rig.save_sequence(None, serde_json::from_value(sequence).unwrap()).await.unwrap()
    }

    pub async fn try_start(&self, sequence: Value) -> rig::Reply {
        let id = self.save(sequence).await;
        self.owner("start_sequence", json!({"sequence": id})).await
    }

    pub async fn start(&self, sequence: Value) {
        let reply = self.try_start(sequence).await;
        assert_eq!(reply.status, Status::Started, "{}", reply.message);
    }

    pub async fn resume(&self) {
        let reply = self.owner("resume_sequence", json!({})).await;
        assert_eq!(reply.status, Status::Started, "{}", reply.message);
    }

    pub fn state(&self) -> RunState {
        self.rig.run_progress().state
    }

    pub async fn until(&self, holds: impl Fn() -> bool) {
        let mut changes = self.rig.changes();
        let held = async {
            while !holds() {
                let _ = self.clock.within(5 * SECOND, changes.changed()).await;
            }
        };
        if self.clock.within(30 * HOUR, held).await.is_none() {
            panic!("it never came to that:\n{}", self.journal_text());
        }
    }

    pub async fn until_frames(&self, count: u32) {
        self.until(|| self.rig.run_progress().frames_done >= count || self.state() != RunState::Running)
            .await;
        assert_eq!(self.rig.run_progress().frames_done, count, "{}", self.journal_text());
    }

    /// Waits for the run to stop running, and checks how it did.
    pub async fn ends(&self, state: RunState) -> String {
        self.until(|| self.state() != RunState::Running).await;
        self.pass(SECOND).await;
        assert_eq!(self.state(), state, "{}", self.journal_text());
        self.rig.run_progress().message
    }

    /// Finishes, with nothing to wake the owner for.
    pub async fn finishes_quietly(&self) {
        self.ends(RunState::Finished).await;
        assert_eq!(self.texts(Kind::Alert).await, [""; 0]);
    }

    pub fn captions(&self) -> Vec<Caption> {
        self.disk.files.lock().iter().map(|file| file.caption.clone()).collect()
    }

    pub fn filters_saved(&self) -> String {
        self.captions().into_iter().map(|caption| caption.filter.unwrap()).collect::<Vec<_>>().join(" ")
    }

    pub fn objects_saved(&self) -> String {
        self.captions().into_iter().map(|caption| caption.object).collect()
    }

    pub fn lines_with(&self, words: &str) -> usize {
        self.disk.entries.lock().iter().filter(|entry| entry.text.contains(words)).count()
    }

    pub fn journal_text(&self) -> String {
        let entries = self.disk.entries.lock();
        let line = |entry: &rig::Entry| {
            format!("{} {:8} {}\n", entry.time.strftime("%H:%M:%S"), <&str>::from(entry.kind), entry.text)
        };
        entries.iter().map(line).collect()
    }
}
