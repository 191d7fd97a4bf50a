//! Polar alignment.

use rig::views::Stage;
use rig::{Kind, Settings, Status};
use serde_json::json;
use sim::SimFault;
use sky::{Horizon, Site};
use trust::{Level, Tool};

use crate::bench::{Bench, MINUTE, NIGHT, SECOND, Sight, settings};

/// Where it is night at the bench's start.
fn at_latitude(latitude: f64) -> Settings {
    Settings { site: Site::new(latitude, -60.0, 600.0).unwrap(), ..settings() }
}

impl Bench {
    async fn misaligned(settings: Settings) -> Self {
        let bench = Self::imaging(settings, NIGHT, false).await.unpark().await;
        bench.sim.turn_bolts(18.0, -24.0);
        bench
    }

    async fn begin_aligning(&self, arguments: serde_json::Value) {
        let reply = self.owner("start_polar_alignment", arguments).await;
        assert_eq!(reply.status, Status::Started, "{}", reply.message);
    }

    /// How far to raise the axis and turn it east, and the whole error.
    async fn readout(&self) -> [f64; 3] {
        let view = || self.rig.polar_alignment().unwrap();
        self.until(|| view().error_arcminutes.is_some() || view().state != Stage::Running).await;
        let view = view();
        assert_eq!((view.state, view.unsolved_because), (Stage::Running, None), "{}", view.message);
        [view.raise_arcminutes, view.turn_east_arcminutes, view.error_arcminutes].map(Option::unwrap)
    }

    async fn aligning() -> Self {
        let bench = Self::misaligned(settings()).await;
        bench.begin_aligning(json!({})).await;
        bench.readout().await;
        bench
    }
}

#[track_caller]
fn assert_near(measured: [f64; 3], truth: [f64; 3], within: f64) {
    assert!(
        measured.iter().zip(truth).all(|(one, other)| (one - other).abs() < within),
        "{measured:?} for {truth:?}"
    );
}

#[tokio::test(start_paused = true)]
async fn half_a_degree_is_measured_to_an_arcminute_from_real_pixels_in_both_hemispheres() {
    for (seed, latitude) in [(1, 45.0_f64), (2, -34.0)] {
        let bench = Bench::seeing_with(at_latitude(latitude), seed, Sight::small()).await;
        // A turn about the vertical moves the axis less the higher it stands.
        let east = -24.0 / latitude.to_radians().cos();
        bench.sim.turn_bolts(18.0, east);
        assert!((bench.truth().polar_error_arcminutes - 30.0).abs() < 0.1);
        bench.begin_aligning(json!({})).await;
        let measured = bench.readout().await;
        println!("latitude {latitude}: {measured:?} for {east:.2}");
        assert_near(measured, [-18.0, -east, 30.0], 1.0);
    }
}

#[tokio::test(start_paused = true)]
async fn the_readout_follows_the_bolts_to_zero_at_any_latitude_on_either_side() {
    for latitude in [65.0, 45.0, 20.0, 3.0, 0.0, -8.0, -34.0, -50.0] {
        for side in ["east", "west"] {
            let bench = Bench::misaligned(at_latitude(latitude)).await;
            bench.begin_aligning(json!({"side": side})).await;
            let [raise, east, _] = bench.readout().await;
            assert_near(bench.readout().await, [-18.0, 24.0, bench.truth().polar_error_arcminutes], 0.3);
            assert_eq!(bench.truth().hour_angle_hours > 0.0, side == "west");

            bench.sim.turn_bolts(raise, 0.0);
            bench.pass(5 * MINUTE).await;
            assert_near(bench.readout().await, [0.0, 24.0, bench.truth().polar_error_arcminutes], 0.3);
            bench.sim.turn_bolts(0.0, east);
            bench.pass(10 * SECOND).await;
            assert_near(bench.readout().await, [0.0; 3], 0.3);
            assert!(bench.truth().polar_error_arcminutes < 0.3);
            assert_eq!(bench.truth().slews, 3);
        }
    }
}

#[test]
fn an_axis_that_is_high_and_east_puts_the_home_position_there() {
    for (latitude, azimuth) in [(45.0_f64, 2.0), (-34.0, 178.0)] {
        let site = at_latitude(latitude).site;
        let error = devices::PolarError { high_degrees: 1.0, east_degrees: 2.0 };
        let home =
            error.on_the_sky(sky::Local::wrapping(0.0, 90.0 * latitude.signum()), site).horizontal(site);
        assert!((home.altitude_degrees - latitude.abs() - 1.0).abs() < 1e-6, "{home:?}");
        assert!((home.azimuth_degrees - azimuth).abs() < 1e-6, "{home:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn nothing_else_moves_the_mount_while_the_owner_turns_its_bolts() {
    let bench = Bench::aligning().await;
    let agent = bench.agent("Bot", Level::Autopilot).await;
    for (tool, arguments) in
        [(Tool::SlewToTarget, bench.place(-2.0, 40.0)), (Tool::Home, json!({})), (Tool::Unpark, json!({}))]
    {
        assert_eq!(bench.verdict(&agent, tool, arguments).await, "polar_aligning");
    }
    let id = bench
        .save(crate::runs::sequence([bench.target("A", -2.0, 40.0, [crate::runs::lights("L", 60.0, 1)])]))
        .await;
    assert_eq!(bench.verdict(&agent, Tool::StartSequence, json!({"sequence": id})).await, "polar_aligning");
    assert_eq!(bench.verdict(&agent, Tool::Park, json!({})).await, "busy");
    assert_eq!(bench.truth().slews, 3);

    let ended = bench.owner("stop_polar_alignment", json!({})).await.message;
    assert!(ended.starts_with("Polar alignment is finished. The polar axis is 24."), "{ended}");
    assert!(bench.truth().tracking);
    assert_eq!(bench.verdict(&agent, Tool::Home, json!({})).await, "started");
    assert_eq!(bench.texts(Kind::Alert).await, [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn rain_and_the_owners_park_and_halt_each_end_it() {
    for ending in ["rain", "park", "halt"] {
        let bench = Bench::aligning().await;
        match ending {
            "rain" => bench.fault(SimFault::Rain, true),
            tap => assert_ne!(bench.owner(tap, json!({})).await.status, Status::Refused),
        }
        bench.pass(2 * MINUTE).await;
        assert_ne!(bench.rig.polar_alignment().unwrap().state, Stage::Running);
        assert_eq!((bench.truth().parked, bench.truth().tracking), (ending != "halt", false), "{ending}");
    }
}

#[tokio::test(start_paused = true)]
async fn ending_it_in_mid_slew_stops_the_mount() {
    let bench = Bench::misaligned(settings()).await;
    bench.begin_aligning(json!({})).await;
    bench.pass(5 * SECOND).await;
    assert!(bench.truth().slewing);
    bench.owner("stop_polar_alignment", json!({})).await;
    bench.pass(MINUTE).await;
    assert_eq!((bench.truth().slews, bench.truth().slewing), (1, false));
    assert_eq!(bench.rig.polar_alignment().unwrap().error_arcminutes, None);
}

#[tokio::test(start_paused = true)]
async fn cloud_marks_the_figures_as_old_and_in_the_end_fails_it() {
    let bench = Bench::aligning().await;
    bench.fault(SimFault::Cloud, true);
    bench.pass(MINUTE).await;
    let view = bench.rig.polar_alignment().unwrap();
    assert!(view.unsolved_because.is_some() && view.age_seconds > Some(55.0), "{view:?}");
    assert!(bench.finish().await.contains("no frame has been solved for 5 minutes"));
}

#[tokio::test(start_paused = true)]
async fn a_mount_that_stops_tracking_or_is_moved_ends_the_readout() {
    for fault in [SimFault::TrackingStops, SimFault::HandController] {
        let bench = Bench::aligning().await;
        bench.fault(fault, true);
        assert!(bench.finish().await.starts_with("Polar alignment failed"), "{fault:?}");
        assert!((bench.rig.polar_alignment().unwrap().raise_arcminutes.unwrap() + 18.0).abs() < 0.3);
    }
}

#[tokio::test(start_paused = true)]
async fn a_declination_axis_that_slips_between_two_points_gives_no_figure() {
    let bench = Bench::misaligned(settings()).await;
    bench.begin_aligning(json!({})).await;
    bench.until(|| bench.truth().slews == 3).await;
    while bench.truth().slewing {
        bench.pass(SECOND / 10).await;
    }
    bench.fault(SimFault::Knock, true);
    assert!(bench.finish().await.contains("did not turn about one axis alone"));
    assert_eq!(bench.rig.polar_alignment().unwrap().error_arcminutes, None);
}

#[tokio::test(start_paused = true)]
async fn it_keeps_to_the_open_sky_or_says_that_there_is_none() {
    let behind = |points: &[[f64; 2]]| {
        let mut settings = settings();
        settings.limits.horizon = serde_json::from_value::<Horizon>(json!(points)).unwrap();
        Bench::misaligned(settings)
    };
    let balcony = behind(&[[0.0, 89.0], [179.0, 89.0], [180.0, 10.0], [270.0, 10.0], [271.0, 89.0]]).await;
    balcony.begin_aligning(json!({})).await;
    assert_near(balcony.readout().await, [-18.0, 24.0, balcony.truth().polar_error_arcminutes], 0.5);

    let well = behind(&[[0.0, 85.0], [180.0, 85.0]]).await;
    assert!(well.run("start_polar_alignment", json!({})).await.contains("no two hours of open sky"));
    assert!(well.run("start_polar_alignment", json!({"side": "up"})).await.contains("east or west"));
    assert_eq!(well.truth().slews, 0);
}
