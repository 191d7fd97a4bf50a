//! All that a seed decides about a night before it begins.

mod mishaps;
mod plan;

use std::time::Duration;

use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};
use plans::Sequence;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rig::Settings;
use serde_json::{Value, json};
use sky::{Horizon, Night, Site};
use trust::Playbook;

pub(crate) use mishaps::{Mishap, Trouble};

pub(crate) type Random = Xoshiro256PlusPlus;

/// 2027 begins.
const FIRST_SECOND: i64 = 1_798_761_600;
const YEAR_SECONDS: i64 = 365 * 86_400;
/// Time for Guardian to put the telescope away, retries included.
const AFTER_SUNRISE: SignedDuration = SignedDuration::from_mins(20);
const PLAYBOOKS: [Playbook; 6] = [
    Playbook::PauseSubs,
    Playbook::ResumeSubs,
    Playbook::RerunAutofocus,
    Playbook::RestartPhd2,
    Playbook::SafePark,
    Playbook::ReacquireTarget,
];

/// The last three share their rig, plan and weather.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Hostile,
    Recovering,
    Unrecovered,
    WeatherOnly,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    Sleeps,
    Answers,
    Meddles,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Fittings {
    pub guider: bool,
    pub cover: bool,
    pub roof: bool,
    pub weather: bool,
}

pub(crate) struct Script {
    pub seed: u64,
    pub settings: Settings,
    pub fittings: Fittings,
    pub start: Timestamp,
    /// These count from the start. Faults and people are done before sunrise.
    pub quiet_from: Duration,
    pub sunrise: Duration,
    pub end: Duration,
    pub dark_seconds: f64,
    pub sequence: Sequence,
    pub policy: Value,
    pub uses_routines: bool,
    pub mishaps: Vec<Mishap>,
    pub owner: Owner,
    pub agents: usize,
}

pub(crate) fn pick<T: Clone, const COUNT: usize>(random: &mut Random, choices: [T; COUNT]) -> T {
    let index = random.random_range(0..COUNT);
    #[expect(clippy::indexing_slicing, reason = "the index is drawn from the array's own range")]
    choices[index].clone()
}

impl Script {
    pub fn from_seed(seed: u64, kind: Kind) -> Self {
        let random = &mut Random::seed_from_u64(seed);
        let settings = settings(random);
        let site = settings.site;
        let date =
            Timestamp::from_second(FIRST_SECOND + random.random_range(0..YEAR_SECONDS)).unwrap_or_default();
        let night = Night::current_or_next(site, date);
        let [sunset, sunrise] = [night.sunset, night.sunrise].map(|time| time.unwrap_or(night.midnight));
        let start = sunset + SignedDuration::from_mins(random.random_range(-20..60));
        let since_start =
            |time: Timestamp| Duration::try_from(time.duration_since(start)).unwrap_or_default();
        let dark = [-18.0, -12.0, -6.0].into_iter().find_map(|altitude| night.sun_below(site, altitude));
        let (dusk, dawn) = dark.unwrap_or((night.midnight, night.midnight));
        let fittings = Fittings {
            guider: random.random_bool(0.8),
            cover: random.random_bool(0.7),
            roof: random.random_bool(0.4),
            weather: random.random_bool(0.9),
        };
        let sequence = plan::sequence(random, &settings, fittings, (dusk, dawn), kind == Kind::Hostile);
        let quiet_from = since_start(sunrise - SignedDuration::from_mins(15));
        let hours = if kind == Kind::Hostile {
            Duration::ZERO..quiet_from
        } else {
            since_start(dusk)..since_start(dawn)
        };
        let mut mishaps = mishaps::weather(random, fittings, hours.clone());
        mishaps.extend(match kind {
            Kind::Hostile => mishaps::any(random, hours),
            Kind::Recovering | Kind::Unrecovered => mishaps::recoverable(random, fittings, hours),
            Kind::WeatherOnly => Vec::new(),
        });
        let is_hostile = kind == Kind::Hostile;
        Self {
            seed,
            settings,
            fittings,
            start,
            quiet_from,
            sunrise: since_start(sunrise),
            end: since_start(sunrise + AFTER_SUNRISE),
            dark_seconds: dawn.duration_since(dusk).as_secs_f64(),
            sequence,
            policy: policy(random, kind),
            uses_routines: is_hostile && random.random(),
            mishaps,
            owner: if is_hostile {
                pick(random, [Owner::Sleeps, Owner::Answers, Owner::Meddles])
            } else {
                Owner::Sleeps
            },
            agents: if is_hostile { random.random_range(0..=3) } else { 0 },
        }
    }
}

/// Between the polar circles, so that every night has a sunrise.
fn settings(random: &mut Random) -> Settings {
    let longitude: f64 = random.random_range(-180.0..180.0);
    #[expect(clippy::expect_used, reason = "both numbers are drawn from within their ranges")]
    let site = Site::new(random.random_range(-60.0..62.0), longitude, 500.0).expect("a site on Earth");
    let mut settings = Settings::new("Trial rig", site);
    settings.optics.focal_length_mm = Some(sim::Sensor::default().focal_length_mm);
    settings.time_zone = Offset::from_hours((longitude / 15.0).round() as i8).ok().map(TimeZone::fixed);
    settings.limits.altitude_floor_degrees = pick(random, [15.0, 15.0, 20.0, 30.0]);
    settings.limits.meridian_limit_minutes = pick(random, [15.0, 15.0, 5.0, 30.0]);
    if random.random_bool(0.3) {
        let points = (0..8).map(|eighth| (f64::from(eighth) * 45.0, random.random_range(0.0..40.0)));
        settings.limits.horizon = Horizon::new(points.collect()).unwrap_or_default();
    }
    settings
}

fn policy(random: &mut Random, kind: Kind) -> Value {
    let mut tiers = |choose: fn(&mut Random, Playbook) -> &'static str| {
        Value::from_iter(PLAYBOOKS.map(|playbook| (playbook.name(), choose(random, playbook))))
    };
    match kind {
        Kind::Recovering | Kind::WeatherOnly => {
            json!({"operator": "autopilot", "tiers": tiers(|_, _| "notify")})
        }
        Kind::Unrecovered => json!({"night_mode": false}),
        Kind::Hostile => {
            let tiers = tiers(|random, playbook| {
                pick(
                    random,
                    ["ask", "notify", if playbook == Playbook::SafePark { "notify" } else { "silent" }],
                )
            });
            let mut some = |rule: &'static str| Vec::from_iter(random.random_bool(0.15).then_some(rule));
            let rules = json!({"never_allowed": some("slew_to_target azimuth 0..120"), "always_ask": some("any device mount")});
            json!({"rules": rules, "tiers": tiers, "operator": pick(random, ["watch", "ask", "autopilot"]), "night_mode": random.random_bool(0.8)})
        }
    }
}
