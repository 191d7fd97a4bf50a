//! Guardian, the built-in operator, the owner's rules and routines.

mod incidents;
mod operator;
mod protection;
mod recovery;
mod routines;
mod rules;

use devices::MountCommand;
use rig::{Card, IncidentKind, Kind, RunState, Status};
use serde_json::{Value, json};
use sim::SimFault;
use trust::{Code, Level, Tool};

use crate::bench::{Bench, DiskState, MINUTE, NIGHT, SECOND, settings};
use crate::runs::{HOUR, lights, sequence, with};

impl Bench {
    /// One-minute frames until dawn, of a target that is far from any limit for five hours.
    async fn begin_long_run(self) -> Self {
        self.start(sequence([self.target("A", -5.5, 60.0, [lights("L", 60.0, "until_end")])])).await;
        self.until_frames(4).await;
        self
    }

    async fn long_run(policy: Value) -> Self {
        let bench = Self::for_runs().await;
        bench.policy(policy).await;
        bench.begin_long_run().await
    }

    fn has(&self, kind: IncidentKind) -> bool {
        self.rig.incidents().iter().any(|incident| incident.kind == kind)
    }

    fn times_sent(&self, wanted: MountCommand) -> usize {
        self.sent().iter().filter(|(command, _)| *command == wanted).count()
    }

    fn cards(&self) -> Vec<String> {
        self.rig.waiting_requests().iter().map(|card| format!("{}: {}", card.agent, card.tool)).collect()
    }

    async fn within(&self, limit: std::time::Duration, holds: impl Fn() -> bool) {
        assert!(self.clock.within(limit, self.until(holds)).await.is_some(), "{}", self.journal_text());
    }

    async fn next_card(&self) -> Card {
        self.within(HOUR, || !self.cards().is_empty()).await;
        self.rig.waiting_requests().remove(0)
    }

    async fn approve_next(&self) -> Card {
        let card = self.next_card().await;
        assert_eq!(self.rig.approve(&card.id).await.unwrap().status, Status::Approved);
        card
    }

    async fn takes_a_good_frame_within(&self, limit: std::time::Duration) {
        let good = || self.rig.run_progress().frames_done - self.rig.run_progress().poor_frames;
        let before = good();
        self.within(limit, || good() > before).await;
    }

    fn is_put_away(&self) -> bool {
        let truth = self.truth();
        (truth.parked, truth.cover, truth.roof) == (true, "closed", "closed")
    }
}
