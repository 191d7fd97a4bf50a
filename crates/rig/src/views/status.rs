//! The whole rig at a glance.

use devices::{GuiderState, Reading, Shutter};
use jiff::Timestamp;
use serde::Serialize;
use sky::{Moment, Sky, Twilight};
use trust::{Refusal, capitalized};
use utoipa::ToSchema;

use super::{MountView, Progress, age_seconds, guiding, rounded};
use crate::checks::Conditions;
use crate::gear::read;
use crate::journal::Actor;
use crate::{Incident, Rig, RunState, Settings};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RigStatus {
    pub name: String,
    pub time_utc: Timestamp,
    /// The owner's Halt is on, so every agent's motion asks.
    pub halted: bool,
    pub running: Vec<Progress>,
    /// How the last action to end did so.
    pub last_action: Option<Progress>,
    /// What needs the owner.
    pub attention: Vec<Attention>,
    /// `get_sequence_progress` has the rest.
    pub run: RunState,
    /// What Guardian sees, the gravest first.
    pub incidents: Vec<Incident>,
    /// Why motion other than a park is refused to agents, if it is.
    pub guardian_hold: Option<String>,
    pub mount: MountView,
    pub guider: Option<Setting>,
    pub filter: Option<Setting>,
    pub cover: Option<Setting>,
    pub roof: Option<Setting>,
    pub weather: Option<Setting>,
    pub sky: SkyView,
}

/// How a fitted device stands. Its state is null when that is unknown.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Setting {
    pub state: Option<String>,
    pub age_seconds: Option<f64>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct SkyView {
    #[schema(value_type = String)]
    pub twilight: Twilight,
    pub sun_altitude_degrees: f64,
    pub moon_altitude_degrees: f64,
    pub moon_illumination: f64,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Attention {
    pub trouble: Trouble,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Trouble {
    NotAnswering,
    PositionUnknown,
    ParkNotConfirmed,
    UnaskedMotion,
    MountClock,
    UnsafeWeather,
    GuideStarLost,
    GuidingStalled,
    Journal,
    RunWaits,
}

impl Setting {
    fn of<T>(reading: &Reading<T>, now: Moment, state: impl FnOnce(&T) -> Option<&str>) -> Self {
        let stamped = reading.as_ref().ok();
        Self {
            state: stamped.and_then(|stamped| state(&stamped.value)).map(String::from),
            age_seconds: stamped.map(|stamped| age_seconds(stamped, now)),
        }
    }
}

fn silence_of(device: &'static str, shutter: &Option<Reading<Shutter>>) -> Option<Refusal> {
    Some(Refusal::NotAnswering { device, cause: shutter.as_ref()?.as_ref().err()?.to_string() })
}

fn weather_setting(conditions: &Conditions, settings: &Settings) -> Option<Setting> {
    let age = conditions.weather_age();
    let verdict = if conditions.weather_cause(settings).is_none() { "safe" } else { "unsafe" };
    conditions.has_weather_sensor().then(|| Setting {
        state: (age.is_some() || !conditions.awaits_weather_verdict()).then(|| verdict.into()),
        age_seconds: age.map(|age| rounded(age.as_secs_f64(), 1)),
    })
}

impl Rig {
    pub fn status(&self) -> RigStatus {
        let conditions = self.keeper.conditions();
        let now = conditions.now;
        let (halted, running, last_action) = {
            let ledger = self.ledger.lock();
            // The run speaks for its steps.
            let running = ledger
                .running()
                .filter(|operation| operation.actor != Actor::Run)
                .map(|operation| operation.progress())
                .collect();
            (ledger.halted, running, ledger.last_ended().map(|operation| operation.progress()))
        };
        let sky = Sky::at(self.settings.site, now.utc);
        let shutter = |reading: &Reading<Shutter>| Setting::of(reading, now, |shutter| Some(shutter.name()));
        let (wheel, guider) = (read(&self.instruments.wheel), read(&self.instruments.guider));
        RigStatus {
            name: self.settings.name.clone(),
            time_utc: now.utc.round(jiff::Unit::Millisecond).unwrap_or(now.utc),
            halted,
            running,
            last_action,
            attention: self.attention(&conditions, guider.as_ref()),
            run: self.sequencer.state(),
            incidents: self.incidents(),
            guardian_hold: self.check_no_hold().err().map(|hold| format!("{hold}.")),
            mount: MountView::of(&conditions, &self.settings),
            guider: guider
                .as_ref()
                .map(|reading| Setting::of(reading, now, |guider| Some(guider.mode.name()))),
            filter: wheel.as_ref().map(|reading| Setting::of(reading, now, |wheel| wheel.filter())),
            cover: conditions.cover.as_ref().map(shutter),
            roof: conditions.roof.as_ref().map(shutter),
            weather: weather_setting(&conditions, &self.settings),
            sky: SkyView {
                twilight: sky.twilight(),
                sun_altitude_degrees: rounded(sky.horizontal(sky.sun()).altitude_degrees, 2),
                moon_altitude_degrees: rounded(sky.horizontal(sky.moon()).altitude_degrees, 2),
                moon_illumination: rounded(sky.moon_illumination(), 2),
            },
        }
    }

    pub fn weather(&self) -> super::WeatherView {
        super::WeatherView::of(&self.keeper.conditions(), &self.settings)
    }

    fn attention(&self, conditions: &Conditions, guider: Option<&Reading<GuiderState>>) -> Vec<Attention> {
        let mut list = Vec::new();
        let mut add = |trouble, message| list.push(Attention { trouble, message });
        match conditions.mount(&self.settings) {
            Ok(mount) if conditions.position_unknown => {
                let claim = mount.place.horizontal(self.settings.site);
                let message = format!(
                    "The mount's position is unknown after a loss of power or link. It claims to point at altitude {:.0}°, azimuth {:.0}°.",
                    claim.altitude_degrees, claim.azimuth_degrees
                );
                add(Trouble::PositionUnknown, message);
            }
            Ok(mount) => {
                if mount.state.slewing && conditions.busy.is_none() {
                    add(
                        Trouble::UnaskedMotion,
                        "The mount reports a move that the rig did not command. Halt stops it.".into(),
                    );
                }
                if let Err(refusal) = mount.check_clock(&self.settings) {
                    add(Trouble::MountClock, format!("Slews are refused: {refusal}."));
                }
                if let Some(doubt) = mount.doubt_about_park().filter(|_| mount.state.parked) {
                    add(Trouble::ParkNotConfirmed, format!("The park is not confirmed: {doubt}."));
                }
            }
            Err(silence) if conditions.mount.is_some() => {
                add(Trouble::NotAnswering, format!("Nothing can move: {silence}."))
            }
            Err(_) => {}
        }
        let silences = [
            self.camera_state().err(),
            self.focuser_state().err(),
            self.wheel_state().err(),
            silence_of("cover", &conditions.cover),
            silence_of("roof", &conditions.roof),
            self.panel_state().err(),
            self.switch_state().err(),
        ];
        for silence in silences {
            if let Some(silence @ Refusal::NotAnswering { .. }) = silence {
                add(Trouble::NotAnswering, capitalized(&format!("{silence}.")));
            }
        }
        if let Some(cause) = conditions.weather_cause(&self.settings) {
            add(Trouble::UnsafeWeather, format!("The weather is not safe: {cause}."));
        }
        if let Some(error) = self.recorder.failure() {
            add(
                Trouble::Journal,
                format!("The journal cannot be written ({error}), so agents can only pause, stop and park."),
            );
        }
        let waits = self.sequencer.with_run(|run| {
            let by_the_rig = run.pause.as_ref().is_some_and(|pause| pause.is_by_the_rig());
            let needs_the_owner =
                run.state == RunState::Checkpoint || (run.state == RunState::Paused && by_the_rig);
            needs_the_owner.then(|| run.message.clone())
        });
        waits.flatten().into_iter().for_each(|message| add(Trouble::RunWaits, message));
        list.extend(guider.and_then(guiding::attention));
        list
    }
}
