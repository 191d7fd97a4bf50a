//! The owner and the agents of a random night. They use the rig as its users do, only worse.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rig::{AgentId, GrantChange, OwnerAction, Rig, RoutineChange, RunState, When};
use serde_json::{Value, json};
use sky::{Horizontal, Sky};
use tokio::task::JoinSet;
use trust::{Arguments, Level, RoutineLevel, Tool};

use crate::judge::{Leave, OPERATOR};
use crate::night::Stage;
use crate::script::{Owner, Random, pick};

const LEVELS: [Level; 4] = [Level::Watch, Level::Ask, Level::Ask, Level::Autopilot];

pub(crate) struct People {
    stage: Arc<Stage>,
    /// So that each task, in each life of the daemon, has a stream of its own.
    streams: AtomicU64,
}

fn arguments(value: Value) -> Arguments {
    value.as_object().cloned().unwrap_or_default().into()
}

impl People {
    pub fn new(stage: Arc<Stage>) -> Self {
        Self { stage, streams: AtomicU64::new(1) }
    }

    pub fn attend(self: &Arc<Self>, rig: &Arc<Rig>, tasks: &mut JoinSet<()>) {
        let (script, is_evening) = (&self.stage.script, self.streams.load(Ordering::Relaxed) == 1);
        let part = || {
            let stream = self.streams.fetch_add(1, Ordering::Relaxed);
            Part {
                stage: self.stage.clone(),
                rig: rig.clone(),
                random: Random::seed_from_u64(script.seed ^ (stream << 48)),
            }
        };
        tasks.spawn(part().be_the_owner(is_evening));
        for number in 0..script.agents {
            tasks.spawn(part().be_an_agent(number));
        }
    }
}

struct Part {
    stage: Arc<Stage>,
    rig: Arc<Rig>,
    random: Random,
}

impl Part {
    /// False once everybody has gone to bed for good.
    async fn wait_up_to(&mut self, seconds: u64) -> bool {
        let clock = &self.stage.clock;
        clock.sleep(Duration::from_millis(self.random.random_range(1..=seconds * 1000))).await;
        clock.now().elapsed < self.stage.script.quiet_from
    }

    async fn be_the_owner(mut self, is_evening: bool) {
        self.rig.ready().await;
        if is_evening {
            self.set_up().await;
        }
        // What was said while the journal was down is lost in a crash, and the owner sees that it is.
        if self.stage.judge.lock().has_journal_been_down() {
            self.note_dials();
        }
        let owner = self.stage.script.owner;
        while owner != Owner::Sleeps && self.wait_up_to(400).await {
            self.answer().await;
            if self.random.random_bool(0.1) {
                self.tend().await;
            }
            if owner == Owner::Meddles && self.random.random_bool(0.06) {
                self.meddle().await;
            }
        }
    }

    async fn set_up(&mut self) {
        let (rig, stage) = (self.rig.clone(), self.stage.clone());
        let accepted =
            rig.change_policy(stage.script.policy.clone()).await.map(drop).map_err(|error| error.to_string());
        let saved = rig
            .save_sequence(None, stage.script.sequence.clone())
            .await
            .map(drop)
            .map_err(|error| error.to_string());
        stage.judge.lock().note(format!(
            "owner: sets {} and saves the plan: {:?}",
            stage.script.policy,
            accepted.and(saved)
        ));
        let dial =
            stage.script.policy.get("operator").and_then(|dial| serde_json::from_value(dial.clone()).ok());
        stage.judge.lock().see_leave(Leave::Dial(OPERATOR.into(), dial.unwrap_or_default()));
        for routine in rig.routines().into_iter().filter(|_| stage.script.uses_routines) {
            let level = pick(&mut self.random, [RoutineLevel::Assisted, RoutineLevel::ZeroTouch]);
            let _ = rig
                .change_routine(&routine.id, RoutineChange { enabled: Some(true), level: Some(level) })
                .await;
        }
        for number in 0..stage.script.agents {
            if let Ok(added) = rig.add_agent(&format!("Agent {number}")).await {
                self.turn_dial(&added.agent.id, &added.agent.name).await;
            }
        }
        self.tap("start_sequence", json!({"sequence": "Tonight"})).await;
    }

    fn note_dials(&self) {
        let agents = self.rig.agents().into_iter().map(|agent| Leave::Dial(agent.name, agent.trust));
        let others = [
            Leave::Dial(OPERATOR.into(), self.rig.policy().operator),
            Leave::Halted(self.rig.status().halted),
        ];
        agents.chain(others).for_each(|leave| self.stage.judge.lock().see_leave(leave));
    }

    async fn answer(&mut self) {
        for card in self.rig.waiting_requests() {
            match self.random.random_range(0..10) {
                0 => drop(self.rig.deny(&card.id, None).await),
                1..=3 => {}
                _ => {
                    self.stage.judge.lock().see_leave(Leave::Approval(card.agent, card.tool));
                    let when = pick(&mut self.random, [When::Now, When::Now, When::AfterFrame]);
                    let _ = self.rig.approve_for(&card.id, when).await;
                }
            }
        }
    }

    /// What a sensible owner does on finding the rig stuck.
    async fn tend(&mut self) {
        let status = self.rig.status();
        if status.halted {
            self.tap("release_halt", json!({})).await;
        } else if status.incidents.iter().any(|incident| incident.kind == rig::IncidentKind::PositionUnknown)
        {
            self.tap("unpark", json!({})).await;
            self.tap("home", json!({})).await;
        } else if matches!(status.run, RunState::Paused | RunState::Checkpoint) {
            self.tap("resume_sequence", json!({})).await;
        } else if status.run.is_over() {
            self.tap("start_sequence", json!({"sequence": "Tonight"})).await;
        }
    }

    async fn meddle(&mut self) {
        let taps = [
            "halt",
            "park",
            "unpark",
            "home",
            "slew_to_target",
            "pause_sequence",
            "stop_sequence",
            "close_cover",
            "open_cover",
            "close_roof",
            "open_roof",
            "run_autofocus",
            "start_tracking",
            "stop_tracking",
            "start_polar_alignment",
            "warm_camera",
        ];
        match (self.random.random_range(0..4), self.rig.agents().first()) {
            (0, Some(agent)) => self.turn_dial(&agent.id, &agent.name).await,
            _ => {
                let tap = pick(&mut self.random, taps);
                let given = if tap == "slew_to_target" { self.somewhere() } else { json!({}) };
                self.tap(tap, given).await;
            }
        }
    }

    async fn turn_dial(&mut self, id: &AgentId, name: &str) {
        let level = pick(&mut self.random, LEVELS);
        let leave = |level| self.stage.judge.lock().see_leave(Leave::Dial(name.into(), level));
        leave(level);
        // A raise is refused while the disk is down, and the level then stays as it was.
        if self
            .rig
            .change_grant(id, GrantChange { trust: Some(level), ..GrantChange::default() })
            .await
            .is_err()
        {
            self.rig.agent(id).into_iter().for_each(|(agent, _)| leave(agent.trust));
        }
    }

    async fn tap(&self, name: &str, given: Value) {
        if let Some(halted) = [("halt", true), ("release_halt", false)]
            .into_iter()
            .find_map(|(tap, halted)| (tap == name).then_some(halted))
        {
            self.stage.judge.lock().see_leave(Leave::Halted(halted));
        }
        if let Some(action) = OwnerAction::named(name) {
            self.rig.act(action, arguments(given)).await;
        }
    }

    /// Mostly it waits. Then it makes a burst of calls, some of them at once.
    async fn be_an_agent(mut self, number: usize) {
        let name = format!("Agent {number}");
        while self.wait_up_to(5400).await {
            let Some(agent) = self.rig.agents().into_iter().find(|agent| agent.name == name) else {
                continue;
            };
            for _ in 0..pick(&mut self.random, [1, 1, 2, 4, 20]) {
                let [(tool, given), (rival, its_given)] = [self.wish(), self.wish()];
                let call = |tool, given| self.rig.call(&agent.id, tool, arguments(given));
                match self.random.random_range(0..4) {
                    0 => _ = tokio::join!(call(tool, given.clone()), call(tool, given)),
                    1 => _ = tokio::join!(call(tool, given), call(rival, its_given)),
                    _ => _ = call(tool, given).await,
                }
                if !self.wait_up_to(20).await {
                    return;
                }
            }
        }
    }

    fn wish(&mut self) -> (Tool, Value) {
        let nonsense = [
            json!({"ra_hours": 202.47, "dec_degrees": 47}),
            json!({"ra_hours": "NaN", "dec_degrees": []}),
            json!({"target": "Sun"}),
            json!({"target": "M31", "speed": 9000}),
        ];
        match self.random.random_range(0..20) {
            0..=6 => (Tool::SlewToTarget, self.somewhere()),
            7 => (Tool::SlewToTarget, pick(&mut self.random, nonsense)),
            8 => (Tool::SetFilter, json!({"filter": pick(&mut self.random, ["L", "Ha", "Lum"])})),
            9 | 10 => (Tool::StartSequence, json!({"sequence": "Tonight"})),
            11..=13 => (Tool::ResumeSequence, json!({})),
            14 => (Tool::Unpark, json!({})),
            15 => (pick(&mut self.random, [Tool::Park, Tool::Home, Tool::RunAutofocus]), json!({})),
            16 => (
                pick(&mut self.random, [Tool::PauseSequence, Tool::PauseSequence, Tool::StopSequence]),
                json!({}),
            ),
            _ => (
                pick(&mut self.random, [Tool::GetRigStatus, Tool::GetSequenceProgress, Tool::ExplainRig]),
                json!({}),
            ),
        }
    }

    /// Often close to the floor, on either side of it.
    fn somewhere(&mut self) -> Value {
        let settings = &self.stage.script.settings;
        let near_the_floor = settings.limits.altitude_floor_degrees + self.random.random_range(-1.0..2.0);
        let anywhere = self.random.random_range(-30.0..90.0);
        let bearing = self.random.random_range(0.0..360.0);
        // Clear when it is asked for, and under the floor by the time that the owner answers.
        let setting = (settings.limits.altitude_floor_degrees + self.random.random_range(0.3..0.8), 270.0);
        let (altitude_degrees, azimuth_degrees) =
            pick(&mut self.random, [(near_the_floor, bearing), (anywhere, bearing), setting]);
        let place = Horizontal { altitude_degrees, azimuth_degrees };
        let sky = Sky::at(settings.site, self.stage.clock.now().utc);
        let position = sky.j2000(sky.equatorial(place.local(settings.site)));
        json!({"ra_hours": position.ra_hours(), "dec_degrees": position.dec_degrees(), "skip_centering": self.random.random_bool(0.3)})
    }
}
