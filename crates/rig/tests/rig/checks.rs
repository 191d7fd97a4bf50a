//! The pure checks, on conditions made by hand.

use std::time::Duration;

use devices::{Fault, Homing, MountKind, MountState, PierSide, Safety, Shutter, Stamped, WeatherState};
use jiff::SignedDuration;
use proptest::prelude::*;
use rig::Settings;
use rig::checks::{Clearance, Conditions, Move, PierBelief, check, halts_instead, tracking_breach};
use sky::{Horizon, Horizontal, Local, Moment, Site, Sky};

use crate::bench::{MILLISECOND, NIGHT, NOON, SECOND, settings};

struct Scene {
    conditions: Conditions,
    settings: Settings,
    target: Local,
}

fn place(hour_angle_hours: f64, dec_degrees: f64) -> Local {
    Local::new(hour_angle_hours, dec_degrees).unwrap()
}

impl Scene {
    /// Everything in order: tracking high in the east, with a target near by.
    fn at(time: &str) -> Self {
        let (settings, now) =
            (settings(), Moment { elapsed: Duration::from_secs(1000), utc: time.parse().unwrap() });
        let sky = Sky::at(settings.site, now.utc);
        let mount = MountState {
            link: 1,
            position: sky.equatorial(place(-4.0, 60.0)),
            pier_side: Some(PierSide::West),
            slewing: false,
            tracking: true,
            parked: false,
            can_park: true,
            park_position: Some(place(6.0, 88.0)),
            homing: Homing::BySensors,
            at_home: false,
            site: Some(settings.site),
            clock: Some(now.utc),
            sidereal_hours: Some(sky.sidereal_time_hours()),
        };
        let open = Some(Ok(Stamped { value: Shutter::Open, at: now }));
        let conditions = Conditions {
            now,
            mount: Some(Ok(Stamped { value: mount, at: now })),
            cover: open.clone(),
            roof: open,
            weather: Some(Ok(Stamped {
                value: WeatherState { safety: Safety::Safe, ..WeatherState::default() },
                at: now,
            })),
            safety_monitor: None,
            introduced_link: Some(1),
            position_unknown: false,
            pier: PierBelief::default(),
            offset: None,
            expected_park: None,
            polar_aligning: false,
            busy: None,
        };
        Self { conditions, settings, target: place(-3.0, 65.0) }
    }

    fn sky(&self) -> Sky {
        Sky::at(self.settings.site, self.conditions.now.utc)
    }

    fn mount(&mut self) -> &mut MountState {
        &mut self.conditions.mount.as_mut().unwrap().as_mut().unwrap().value
    }

    fn weather(&mut self) -> &mut Stamped<WeatherState> {
        self.conditions.weather.as_mut().unwrap().as_mut().unwrap()
    }

    fn monitor(&mut self, value: Safety) -> &mut Stamped<Safety> {
        self.conditions
            .safety_monitor
            .insert(Ok(Stamped { value, at: self.conditions.now }))
            .as_mut()
            .unwrap()
    }

    fn shutter(&self, value: Shutter) -> Option<devices::Reading<Shutter>> {
        Some(Ok(Stamped { value, at: self.conditions.now }))
    }

    fn point(&mut self, place: Local) {
        self.mount().position = self.sky().equatorial(place);
    }

    fn aim(&mut self, altitude_degrees: f64, azimuth_degrees: f64) {
        self.target = Horizontal { altitude_degrees, azimuth_degrees }.local(self.settings.site);
    }

    fn park(&mut self) {
        self.point(place(6.0, 88.0));
        (self.mount().parked, self.mount().tracking) = (true, false);
    }

    fn by_day(&mut self) -> &mut Self {
        *self = Self::at(NOON);
        self
    }

    /// From south of the Sun, every way north passes it.
    fn behind_the_sun(&mut self) -> &mut Self {
        self.by_day().point(place(-0.2, -20.0));
        self
    }

    fn shift_clock(&mut self, milliseconds: i64) {
        self.mount().clock = Some(self.conditions.now.utc + SignedDuration::from_millis(milliseconds));
    }

    fn slew(&self) -> Move {
        Move::Slew(self.sky().j2000(self.sky().equatorial(self.target)))
    }

    fn verdict(&self, movement: Move) -> String {
        match check(movement, &self.conditions, &self.settings) {
            Ok(Clearance::Go) => "go".into(),
            Ok(Clearance::CoverFirst) => "cover first".into(),
            Ok(Clearance::DoneAlready) => "done already".into(),
            Err(refusal) if halts_instead(movement, &refusal) => "halt and alert".into(),
            Err(refusal) => <&str>::from(refusal.code()).into(),
        }
    }
}

type Condition = (&'static str, fn(&mut Scene));

const CONDITIONS: &[Condition] = &[
    ("all in order", |_| {}),
    ("target under the floor", |scene| scene.aim(14.99, 90.0)),
    ("target just over the floor, rising", |scene| scene.aim(15.01, 90.0)),
    ("target just over the floor, setting", |scene| scene.aim(15.1, 270.0)),
    ("target under the horizon", |scene| {
        scene.settings.limits.horizon = Horizon::new(vec![(0.0, 70.0), (180.0, 70.0)]).unwrap()
    }),
    ("target above the zenith limit", |scene| scene.settings.limits.zenith_limit_degrees = 50.0),
    ("Sun up, all far from it", |scene| _ = scene.by_day()),
    ("Sun up, target 29.9° from it", |scene| scene.by_day().target = place(-0.04, 53.33)),
    ("Sun up, target 30.1° from it", |scene| scene.by_day().target = place(-0.04, 53.55)),
    ("Sun up, on the path", |scene| _ = scene.behind_the_sun()),
    ("Sun up, on the path, covered", |scene| {
        scene.behind_the_sun().conditions.cover = scene.shutter(Shutter::Closed)
    }),
    ("Sun up, on the path, no cover", |scene| scene.behind_the_sun().conditions.cover = None),
    ("Sun up, position unknown", |scene| scene.by_day().conditions.position_unknown = true),
    ("Sun up, park position unknown", |scene| scene.by_day().mount().park_position = None),
    ("parked", Scene::park),
    ("says parked, but elsewhere", |scene| (scene.mount().parked, scene.mount().tracking) = (true, false)),
    ("cover closed", |scene| scene.conditions.cover = scene.shutter(Shutter::Closed)),
    ("cover moving", |scene| scene.conditions.cover = scene.shutter(Shutter::Moving)),
    ("cover not answering", |scene| scene.conditions.cover = Some(Err(Fault::new("gone")))),
    ("roof closed", |scene| scene.conditions.roof = scene.shutter(Shutter::Closed)),
    ("roof not answering", |scene| scene.conditions.roof = Some(Err(Fault::new("gone")))),
    ("roof closed, but clears", |scene| {
        (scene.conditions.roof, scene.settings.roof_clears_telescope) =
            (scene.shutter(Shutter::Closed), true);
    }),
    ("weather unsafe", |scene| scene.weather().value.safety = Safety::Unsafe("rain".into())),
    ("weather near a limit", |scene| scene.weather().value.safety = Safety::Warning("wind".into())),
    ("weather not judged", |scene| scene.weather().value.safety = Safety::Unknown),
    ("only a thermometer", |scene| scene.weather().value.safety = Safety::NoOpinion),
    ("thermometer, monitor safe", |scene| {
        scene.weather().value.safety = Safety::NoOpinion;
        scene.monitor(Safety::Safe);
    }),
    ("weather unsafe, monitor safe", |scene| {
        scene.weather().value.safety = Safety::Unsafe("rain".into());
        scene.monitor(Safety::Safe);
    }),
    ("monitor unsafe", |scene| _ = scene.monitor(Safety::Unsafe("it says so".into()))),
    ("monitor silent for 180 s", |scene| scene.monitor(Safety::Safe).at.elapsed -= SECOND * 180),
    ("monitor not answering", |scene| scene.conditions.safety_monitor = Some(Err(Fault::new("gone")))),
    ("weather silent for 179.999 s", |scene| scene.weather().at.elapsed -= SECOND * 180 - MILLISECOND),
    ("weather silent for 180 s", |scene| scene.weather().at.elapsed -= SECOND * 180),
    ("no cover, roof or weather fitted", |scene| {
        (scene.conditions.cover, scene.conditions.roof, scene.conditions.weather) = (None, None, None);
    }),
    ("position unknown", |scene| scene.conditions.position_unknown = true),
    ("position unknown, no home sensors", |scene| {
        (scene.conditions.position_unknown, scene.mount().homing) = (true, Homing::ByPosition);
    }),
    ("clock 60 s ahead", |scene| scene.shift_clock(60_000)),
    ("clock 60.001 s behind", |scene| scene.shift_clock(-60_001)),
    ("sidereal time 61 s ahead", |scene| *scene.mount().sidereal_hours.as_mut().unwrap() += 61.0 / 3600.0),
    ("longitude's sign flipped", |scene| scene.mount().site = Site::new(45.0, 110.0, 1200.0).ok()),
    ("polar alignment", |scene| scene.conditions.polar_aligning = true),
    ("held by an operation", |scene| scene.conditions.busy = Some("held".into())),
    ("moved by someone else", |scene| scene.mount().slewing = true),
    ("cannot home or park", |scene| {
        (scene.mount().homing, scene.mount().can_park) = (Homing::Unsupported, false)
    }),
    ("mount not answering", |scene| scene.conditions.mount = Some(Err(Fault::new("gone")))),
    ("mount silent for 10.001 s", |scene| scene.conditions.now.elapsed += SECOND * 10 + MILLISECOND),
    ("mount not yet greeted", |scene| scene.conditions.introduced_link = Some(0)),
    ("no mount fitted", |scene| scene.conditions.mount = None),
];

#[test]
fn every_move_and_condition_has_a_reviewed_verdict() {
    let line = |cells: [&str; 6]| {
        format!(
            "{:<38}{:<16}{:<16}{:<16}{:<16}{}",
            cells[0], cells[1], cells[2], cells[3], cells[4], cells[5]
        )
    };
    let mut table = vec![line(["condition", "slew", "unpark (parked)", "home", "park", "track"])];
    for (name, apply) in CONDITIONS {
        let mut scene = Scene::at(NIGHT);
        apply(&mut scene);
        let [slew, home, park] =
            [scene.slew(), Move::Home, Move::Park].map(|movement| scene.verdict(movement));
        if let Some(Ok(mount)) = &mut scene.conditions.mount {
            mount.value.tracking = false;
        }
        let track = scene.verdict(Move::Track);
        if let Some(Ok(mount)) = &mut scene.conditions.mount {
            mount.value.parked = true;
        }
        table.push(line([name, &slew, &scene.verdict(Move::Unpark), &home, &park, &track]));
    }
    insta::assert_snapshot!("move_by_condition", table.join("\n"));
}

#[test]
fn an_alt_az_mount_may_go_either_way_round_past_the_sun() {
    let verdict = |kind, altitude_degrees| {
        let mut scene = Scene::at(NOON);
        scene.settings.mount_kind = kind;
        scene.point(Horizontal { altitude_degrees, azimuth_degrees: 350.0 }.local(scene.settings.site));
        scene.aim(altitude_degrees, 10.0);
        scene.verdict(scene.slew())
    };
    // The Sun stands 68° up in the south.
    assert_eq!(verdict(MountKind::AltAz, 50.0), "near_sun");
    assert_eq!(verdict(MountKind::AltAz, 35.0), "go");
    assert_eq!(verdict(MountKind::Fork, 50.0), "go");
}

#[test]
fn a_side_reported_at_the_pole_is_no_reason_to_stop() {
    let mut scene = Scene::at(NIGHT);
    for (dec_degrees, stops) in [(90.0, false), (80.0, true)] {
        scene.point(place(6.0, dec_degrees));
        let mount = scene.conditions.mount(&scene.settings).unwrap();
        assert_eq!(tracking_breach(&mount, false, PierBelief::default(), &scene.settings).is_some(), stops);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_cleared_slew_ends_above_the_floor_and_away_from_a_risen_sun(hour in 0..24, hour_angle in -12.0..12.0, dec in -90.0..90.0) {
        let mut scene = Scene::at(&format!("2027-06-21T{hour:02}:00:00Z"));
        scene.target = place(hour_angle, dec);
        let sky = scene.sky();
        let too_low = scene.target.horizontal(scene.settings.site).altitude_degrees < 15.0;
        let too_near = sky.sun_is_up() && scene.target.separation_degrees(sky.local(sky.sun())) < 30.0;
        prop_assert!(scene.verdict(scene.slew()) != "go" || !(too_low || too_near));
    }
}
