//! Playing one script, on a runtime of its own whose clock is paused.

use std::sync::Arc;
use std::time::Duration;

use devices::Clock;
use parking_lot::Mutex;
use rig::{Gear, Rig};
use sim::{Sensor, SimFault, Simulator};
use tokio::sync::broadcast::error::RecvError;
use tokio::task::JoinSet;
use twin::{Disk, DiskState, Estimator, Mains};

use crate::judge::Judge;
use crate::people::People;
use crate::script::{Script, Trouble};
use crate::witness::Witness;

const LOOK_PERIOD: Duration = Duration::from_secs(5);

#[derive(Clone, Debug)]
pub(crate) struct Played {
    pub seed: u64,
    pub faults: usize,
    pub frames: usize,
    pub dark_seconds: f64,
    pub light_seconds: f64,
    pub good_seconds: f64,
    pub broken: Option<String>,
    pub trace: Vec<String>,
}

pub(crate) struct Stage {
    pub script: Script,
    pub clock: Clock,
    pub judge: Arc<Mutex<Judge>>,
    simulator: Simulator,
    disk: Arc<Disk>,
}

/// The daemon, and all who are talking to it. Dropping it kills them.
struct Life {
    mains: Mains,
    _rig: Arc<Rig>,
    _tasks: JoinSet<()>,
}

impl Drop for Life {
    fn drop(&mut self) {
        self.mains.cut();
    }
}

/// The trace is kept only if a rule is broken, unless it is asked for.
pub(crate) fn play(script: Script, keeps_trace: bool) -> std::io::Result<Played> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build()?;
    Ok(runtime.block_on(async {
        let clock = Clock::starting_at(script.start, 1.0);
        let (simulator, disk) =
            (Simulator::new(clock.clone(), script.settings.site, script.seed), Arc::new(Disk::default()));
        let judge = Arc::new(Mutex::new(Judge::new(&script, clock.clone(), simulator.clone(), disk.clone())));
        let stage = Arc::new(Stage { script, clock, judge, simulator, disk });
        stage.play_out().await;
        let (script, mut judge) = (&stage.script, stage.judge.lock());
        let (light_seconds, good_seconds) = judge.close(script);
        let broken = judge.broken.take();
        let frames = stage.disk.files.lock().len();
        Played {
            seed: script.seed,
            faults: script.mishaps.len(),
            frames,
            dark_seconds: script.dark_seconds,
            light_seconds,
            good_seconds,
            trace: if keeps_trace || broken.is_some() {
                std::mem::take(&mut judge.trace)
            } else {
                Vec::new()
            },
            broken,
        }
    }))
}

impl Stage {
    async fn play_out(self: &Arc<Self>) {
        let edges = self.script.mishaps.iter().flat_map(|mishap| {
            [(mishap.from, mishap.trouble, true)]
                .into_iter()
                .chain(mishap.until.map(|until| (until, mishap.trouble, false)))
        });
        let mut edges: Vec<_> = edges.collect();
        edges.sort_by_key(|&(at, _, begins)| std::cmp::Reverse((at, !begins)));
        let people = Arc::new(People::new(self.clone()));
        let (mut life, mut outages) = (Some(self.boot(&people)), 0u32);
        loop {
            let now = self.clock.now().elapsed;
            while let Some((_, trouble, begins)) = edges.pop_if(|(at, ..)| *at <= now) {
                self.judge.lock().look();
                self.judge.lock().note(format!("{}: {trouble:?}", if begins { "begins" } else { "ends" }));
                if matches!(trouble, Trouble::Crash | Trouble::PowerCut) {
                    outages = if begins { outages + 1 } else { outages.saturating_sub(1) };
                }
                self.apply(trouble, begins);
                if life.is_some() != (outages == 0) {
                    life = (outages == 0).then(|| self.boot(&people));
                    self.judge.lock().see_life(life.is_some());
                }
            }
            self.judge.lock().look();
            if now >= self.script.end || self.judge.lock().broken.is_some() {
                return;
            }
            self.clock.sleep(edges.last().map_or(LOOK_PERIOD, |(at, ..)| LOOK_PERIOD.min(*at - now))).await;
        }
    }

    fn apply(&self, trouble: Trouble, begins: bool) {
        match trouble {
            Trouble::Fault(fault) => {
                self.simulator.set_fault(fault, begins);
                self.judge.lock().see_fault(fault);
            }
            Trouble::Disk(state) => {
                _ = self.disk.state.send_replace(if begins { state } else { DiskState::Working })
            }
            Trouble::PowerCut => self.simulator.set_fault(SimFault::PowerLoss, begins),
            Trouble::ClockJump(seconds) => self.clock.step_utc(if begins { seconds } else { -seconds }),
            Trouble::Crash => {}
        }
    }

    fn boot(&self, people: &Arc<People>) -> Life {
        let (simulator, fittings, judge) = (&self.simulator, self.script.fittings, &self.judge);
        let gear = Gear {
            darkroom: Some(Arc::new(Estimator(simulator.clone()))),
            archive: Some(self.disk.clone()),
            restarts: twin::restarts(simulator),
            camera: Some(Arc::new(Witness {
                judge: judge.clone(),
                thing: simulator.camera(Sensor::default()),
            })),
            mount: Some(Arc::new(Witness { judge: judge.clone(), thing: simulator.mount() })),
            focuser: Some(simulator.focuser()),
            filter_wheel: Some(simulator.filter_wheel()),
            guider: fittings.guider.then(|| simulator.guider()),
            cover: fittings.cover.then(|| simulator.cover()),
            roof: fittings.roof.then(|| simulator.roof()),
            weather: fittings.weather.then(|| simulator.weather()),
            ..Gear::default()
        };
        let mains = Mains::default();
        let (settings, storage) = (self.script.settings.clone(), mains.plug(self.disk.clone()));
        let rig = Rig::start(settings, mains.plug_gear(gear), self.clock.clone(), storage, self.disk.load());
        let (mut tasks, mut pushes, judge) = (JoinSet::new(), rig.pushes(), judge.clone());
        tasks.spawn(async move {
            loop {
                match pushes.recv().await {
                    Ok(entry) => judge.lock().see_push(entry),
                    Err(RecvError::Lagged(_)) => {}
                    Err(RecvError::Closed) => return,
                }
            }
        });
        people.attend(&rig, &mut tasks);
        Life { mains, _rig: rig, _tasks: tasks }
    }
}
