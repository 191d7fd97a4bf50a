//! A rig on the simulator and the virtual clock, with a disk and a mount cable that tests can pull.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use devices::{Clock, Device, Fault, Identity, Image, Mount, MountCommand, MountState, Reading};
use parking_lot::Mutex;
use rig::{
    AgentId, Darkroom, Developed, Entry, Gear, GrantChange, JournalQuery, Kind, Negative, OwnerAction, Reply,
    Rig, Settings, Status,
};
use serde_json::{Value, json};
use sim::{Sensor, SimFault, Simulator, Truth};
use sky::{J2000, Local, Site, Sky};
use trust::{Level, Tool};
pub use twin::DiskState;
use twin::{Disk, Estimator, Mains};

/// An hour and a half after dusk at the test site.
pub const NIGHT: &str = "2027-01-02T03:00:00Z";
pub const NOON: &str = "2027-06-21T19:20:00Z";
pub const MILLISECOND: Duration = Duration::from_millis(1);
pub const SECOND: Duration = Duration::from_secs(1);
pub const MINUTE: Duration = Duration::from_secs(60);

pub fn settings() -> Settings {
    Settings::new("Test rig", Site::new(45.0, -110.0, 1200.0).unwrap())
}

/// Keeps each command to the mount, with the text of the last journal entry on disk when it went out.
struct Cable {
    disk: Arc<Disk>,
    mount: Arc<dyn Mount>,
    sent: Mutex<Vec<(MountCommand, String)>>,
}

impl Device<MountState> for Cable {
    fn identity(&self) -> Identity {
        self.mount.identity()
    }

    fn read(&self) -> Reading<MountState> {
        self.mount.read()
    }
}

#[async_trait]
impl Mount for Cable {
    async fn send(&self, command: MountCommand) -> Result<(), Fault> {
        let last_entry = self.disk.entries.lock().last().map(|entry| entry.text.clone());
        self.sent.lock().push((command, last_entry.unwrap_or_default()));
        self.mount.send(command).await
    }
}

/// What the rig sees through its camera.
pub enum Sight {
    Pixels(Sensor),
    /// No pixels: the measurement is made up from the simulator's true state.
    Scripted(Box<dyn Fn(&Truth) -> Developed + Send + Sync>),
}

impl Sight {
    /// The same field as the standard camera, in a ninth of the pixels.
    pub fn small() -> Self {
        Self::Pixels(Sensor { width: 680, height: 470, focal_length_mm: 100.0, ..Sensor::default() })
    }

    pub fn scripted(script: impl Fn(&Truth) -> Developed + Send + Sync + 'static) -> Self {
        Self::Scripted(Box::new(script))
    }
}

struct Script(Simulator, Box<dyn Fn(&Truth) -> Developed + Send + Sync>);

#[async_trait]
impl Darkroom for Script {
    async fn develop(&self, _: Image, _: Option<solver::Hints>) -> Result<Developed, String> {
        Ok(self.1(&self.0.truth()))
    }

    async fn develop_to_keep(
        &self,
        _: Image,
        _: Option<solver::Hints>,
    ) -> Result<(Developed, Negative), String> {
        Ok((self.1(&self.0.truth()), Box::new(|_, _| Ok(()))))
    }
}

pub struct Bench {
    pub rig: Arc<Rig>,
    pub sim: Simulator,
    pub clock: Clock,
    pub disk: Arc<Disk>,
    cable: Arc<Cable>,
    mains: Mains,
    more: Gear,
}

impl Bench {
    pub async fn parked() -> Self {
        Self::with(settings(), NIGHT).await
    }

    pub async fn unparked() -> Self {
        Self::parked().await.unpark().await
    }

    pub async fn with(settings: Settings, start: &str) -> Self {
        let clock = Clock::starting_at(start.parse().unwrap(), 1.0);
        let sim = Simulator::new(clock.clone(), settings.site, 1);
        Self::boot(settings, sim, clock, Arc::default(), Gear::default()).await
    }

    /// Unparked, with a guider that is stopped.
    pub async fn guided() -> Self {
        let (settings, clock) = (settings(), Clock::starting_at(NIGHT.parse().unwrap(), 1.0));
        let sim = Simulator::new(clock.clone(), settings.site, 1);
        let gear = Gear { guider: Some(sim.guider()), ..Gear::default() };
        Self::boot(settings, sim, clock, Arc::default(), gear).await.unpark().await
    }

    /// Unparked, with a safety monitor beside the station.
    pub async fn monitored() -> Self {
        let (settings, clock) = (settings(), Clock::starting_at(NIGHT.parse().unwrap(), 1.0));
        let sim = Simulator::new(clock.clone(), settings.site, 1);
        let gear = Gear { safety_monitor: Some(sim.safety_monitor()), ..Gear::default() };
        Self::boot(settings, sim, clock, Arc::default(), gear).await.unpark().await
    }

    /// Unparked, with a camera and a focuser.
    pub async fn seeing(seed: u64, sight: Sight) -> Self {
        Self::seeing_with(settings(), seed, sight).await
    }

    pub async fn seeing_with(mut settings: Settings, seed: u64, sight: Sight) -> Self {
        let clock = Clock::starting_at(NIGHT.parse().unwrap(), 1.0);
        let sim = Simulator::new(clock.clone(), settings.site, seed);
        let (sensor, darkroom) = match sight {
            Sight::Pixels(sensor) => (sensor, None),
            Sight::Scripted(script) => (Sensor::default(), Some(Arc::new(Script(sim.clone(), script)) as _)),
        };
        settings.optics.focal_length_mm = Some(sensor.focal_length_mm);
        let gear = Gear {
            camera: Some(sim.camera(sensor)),
            focuser: Some(sim.focuser()),
            darkroom,
            ..Gear::default()
        };
        Self::boot(settings, sim, clock, Arc::default(), gear).await.unpark().await
    }

    /// Parked, with all the gear for a night, and measurements in place of pixels.
    pub async fn imaging(settings: Settings, start: &str, is_guided: bool) -> Self {
        let clock = Clock::starting_at(start.parse().unwrap(), 1.0);
        let sim = Simulator::new(clock.clone(), settings.site, 1);
        let gear = Gear {
            camera: Some(sim.camera(Sensor::default())),
            focuser: Some(sim.focuser()),
            guider: is_guided.then(|| sim.guider()),
            restarts: twin::restarts(&sim),
            darkroom: Some(Arc::new(Estimator(sim.clone()))),
            ..Gear::default()
        };
        Self::boot(settings, sim, clock, Arc::default(), gear).await
    }

    /// The daemon dies without a word, and starts again after `gap`. The hardware carries on.
    pub async fn crash_for(self, gap: Duration) -> Self {
        self.pass(MILLISECOND).await;
        self.mains.cut();
        self.pass(gap).await;
        Self::boot(self.rig.settings().clone(), self.sim, self.clock, self.disk, self.more).await
    }

    async fn boot(settings: Settings, sim: Simulator, clock: Clock, disk: Arc<Disk>, more: Gear) -> Self {
        sim.set_mount_kind(settings.mount_kind);
        let cable = Arc::new(Cable { disk: disk.clone(), mount: sim.mount(), sent: Mutex::default() });
        let gear = Gear {
            archive: Some(disk.clone()),
            mount: Some(cable.clone()),
            filter_wheel: Some(sim.filter_wheel()),
            cover: Some(sim.cover()),
            roof: Some(sim.roof()),
            flat_panel: Some(sim.flat_panel()),
            switch: Some(sim.switch()),
            weather: Some(sim.weather()),
            ..more.clone()
        };
        let mains = Mains::default();
        let rig =
            Rig::start(settings, mains.plug_gear(gear), clock.clone(), mains.plug(disk.clone()), disk.load());
        rig.ready().await;
        Self { rig, sim, clock, disk, cable, mains, more }
    }

    pub async fn policy(&self, patch: Value) {
        self.rig.change_policy(patch).await.unwrap();
    }

    pub async fn unpark(self) -> Self {
        assert_eq!(self.owner("unpark", json!({})).await.status, Status::Done);
        self
    }

    pub async fn pass(&self, time: Duration) {
        self.clock.sleep(time).await;
    }

    pub async fn agent(&self, name: &str, level: Level) -> AgentId {
        let id = self.rig.add_agent(name).await.unwrap().agent.id;
        self.dial(&id, level).await;
        id
    }

    pub async fn dial(&self, agent: &AgentId, level: Level) {
        self.rig
            .change_grant(agent, GrantChange { trust: Some(level), ..GrantChange::default() })
            .await
            .unwrap();
    }

    pub async fn call(&self, agent: &AgentId, tool: Tool, arguments: Value) -> Value {
        let answer = self.rig.call(agent, tool, arguments.as_object().unwrap().clone().into()).await;
        assert_eq!(
            answer.is_refusal,
            answer.body["status"] == "refused"
                && answer.body["code"].is_string()
                && tool != Tool::GetApprovalStatus
        );
        answer.body
    }

    /// The refusal's code, or else the status.
    pub async fn verdict(&self, agent: &AgentId, tool: Tool, arguments: Value) -> String {
        let reply = self.call(agent, tool, arguments).await;
        reply["code"].as_str().or(reply["status"].as_str()).unwrap().to_owned()
    }

    /// The id of the request that a slew to `target` files.
    pub async fn ask(&self, agent: &AgentId, target: &str) -> String {
        let reply =
            self.call(agent, Tool::SlewToTarget, json!({"target": target, "reason": "a fine sight"})).await;
        assert_eq!(reply["status"], "waiting", "{reply}");
        reply["request_id"].as_str().unwrap().to_owned()
    }

    pub async fn request_status(&self, agent: &AgentId) -> Value {
        self.call(agent, Tool::GetApprovalStatus, json!({})).await
    }

    pub async fn owner(&self, action: &str, arguments: Value) -> Reply {
        self.rig.act(OwnerAction::named(action).unwrap(), arguments.as_object().unwrap().clone().into()).await
    }

    /// The owner's action, run to its end. Gives how it ended, or why it was refused.
    pub async fn run(&self, action: &str, arguments: Value) -> String {
        let reply = self.owner(action, arguments).await;
        if reply.status != Status::Started {
            return reply.message;
        }
        self.finish().await
    }

    pub async fn finish(&self) -> String {
        for _ in 0..3600 {
            let status = self.rig.status();
            if status.running.is_empty() {
                return status.last_action.unwrap().message;
            }
            self.pass(SECOND).await;
        }
        panic!("still running after an hour");
    }

    /// Slews to the point now at this hour angle and declination.
    pub async fn track(&self, hour_angle_hours: f64, dec_degrees: f64) {
        let ending = self.run("slew_to_target", self.place(hour_angle_hours, dec_degrees)).await;
        assert!(ending.starts_with("The mount arrived"), "{ending}");
    }

    pub fn place(&self, hour_angle_hours: f64, dec_degrees: f64) -> Value {
        let sky = Sky::at(self.rig.settings().site, self.clock.now().utc);
        let position = sky.j2000(sky.equatorial(Local::new(hour_angle_hours, dec_degrees).unwrap()));
        json!({"ra_hours": position.ra_hours(), "dec_degrees": position.dec_degrees()})
    }

    pub fn truth(&self) -> Truth {
        self.sim.truth()
    }

    pub fn degrees_from(&self, target: &str) -> f64 {
        let truth = self.truth();
        J2000::new(truth.ra_hours, truth.dec_degrees)
            .unwrap()
            .separation_degrees(sky::find_target(target).unwrap().position)
    }

    pub fn fault(&self, fault: SimFault, on: bool) {
        self.sim.set_fault(fault, on);
    }

    pub async fn blip(&self, fault: SimFault, lasting: Duration) {
        self.fault(fault, true);
        self.pass(lasting).await;
        self.fault(fault, false);
    }

    pub fn sent(&self) -> Vec<(MountCommand, String)> {
        self.cable.sent.lock().clone()
    }

    /// Oldest first.
    pub async fn entries(&self, kind: Kind) -> Vec<Entry> {
        let all =
            self.rig.journal(JournalQuery { limit: usize::MAX, ..JournalQuery::default() }).await.unwrap();
        all.into_iter().rev().map(|numbered| numbered.entry).filter(|entry| entry.kind == kind).collect()
    }

    pub async fn texts(&self, kind: Kind) -> Vec<String> {
        self.entries(kind).await.into_iter().map(|entry| entry.text).collect()
    }

    pub async fn alerted(&self, words: &str) -> bool {
        self.texts(Kind::Alert).await.iter().any(|text| text.contains(words))
    }
}
