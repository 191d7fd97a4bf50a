use devices::MountCommand;
use rig::{Kind, Status};
use serde_json::json;
use sim::SimFault;

use crate::bench::{Bench, MINUTE, NOON, SECOND, settings};

fn m45() -> serde_json::Value {
    json!({"target": "M45"})
}

#[tokio::test(start_paused = true)]
async fn starting_and_reconnecting_give_the_site_and_move_nothing() {
    let bench = Bench::parked().await;
    bench.blip(SimFault::LinkLoss, MINUTE).await;
    bench.pass(MINUTE * 60).await;
    let sent: Vec<_> = bench.sent().into_iter().map(|(command, _)| command).collect();
    assert_eq!(sent, [MountCommand::SetSite(settings().site); 2]);
    assert!(bench.truth().parked);
}

#[tokio::test(start_paused = true)]
async fn a_slew_takes_real_time_and_reaches_the_driver_as_a_position_of_date() {
    let bench = Bench::with(settings(), "2026-10-01T06:00:00Z").await.unpark().await;
    let began = bench.clock.now().elapsed;
    bench.run("slew_to_target", json!({"ra_hours": 10.6847 / 15.0, "dec_degrees": 41.2690})).await;
    assert!((SECOND * 15..SECOND * 40).contains(&(bench.clock.now().elapsed - began)));
    let Some((MountCommand::Goto(aim), _)) = bench.sent().pop() else { panic!("no goto") };
    assert!((aim.ra_hours() - 0.737291).abs() < 1e-4 && (aim.dec_degrees() - 41.41814).abs() < 1e-3, "{aim}");
    assert!((1.0..4.0).contains(&(bench.degrees_from("M31") * 60.0)), "the pointing error shows");
}

#[tokio::test(start_paused = true)]
async fn a_mount_that_is_slow_to_say_it_slews_is_not_taken_to_have_arrived() {
    let bench = Bench::unparked().await;
    bench.fault(SimFault::SlewStartsLate, true);
    for _ in 0..2 {
        assert!(bench.run("slew_to_target", m45()).await.starts_with("The mount arrived"));
        assert!(!bench.truth().slewing && bench.degrees_from("M45") < 0.1);
    }
}

#[tokio::test(start_paused = true)]
async fn a_slew_that_stops_short_fails_and_is_not_resent() {
    let bench = Bench::unparked().await;
    bench.fault(SimFault::SlewStopsShort, true);
    let ending = bench.run("slew_to_target", m45()).await;
    assert!(ending.contains("° from the target"), "{ending}");
    bench.pass(MINUTE * 10).await;
    assert!(
        bench.truth().slews == 1
            && !bench.truth().tracking
            && bench.alerted("The slew to M45 (Pleiades) failed").await
    );
}

#[tokio::test(start_paused = true)]
async fn a_slew_that_never_ends_is_aborted_at_its_deadline() {
    let bench = Bench::unparked().await;
    bench.fault(SimFault::SlewHang, true);
    let ending = bench.run("slew_to_target", m45()).await;
    assert!(ending.contains("had not finished after 3 minutes"), "{ending}");
    assert!(bench.sent().iter().any(|(command, _)| *command == MountCommand::Abort));
    assert_eq!((bench.rig.status().mount.slewing, bench.truth().tracking), (Some(false), false));
}

#[tokio::test(start_paused = true)]
async fn a_slew_that_never_ends_cannot_track_through_the_floor() {
    let bench = Bench::unparked().await;
    bench.fault(SimFault::SlewHang, true);
    let ending = bench.run("slew_to_target", bench.place(4.535, 0.0)).await;
    assert!(ending.contains("altitude floor"), "{ending}");
    assert!(bench.truth().altitude_degrees >= 15.0 && !bench.truth().tracking);
}

#[tokio::test(start_paused = true)]
async fn a_mount_that_says_parked_somewhere_else_is_not_believed() {
    let bench = Bench::unparked().await;
    bench.track(1.0, 20.0).await;
    bench.fault(SimFault::FalsePark, true);
    let ending = bench.run("park", json!({})).await;
    assert!(ending.contains("the park is not confirmed"), "{ending}");
    assert_eq!(bench.rig.status().mount.parked, None);
    assert_eq!(bench.owner("park", json!({})).await.status, Status::Refused);
    bench.fault(SimFault::FalsePark, false);
    let bench = bench.unpark().await;
    assert_eq!(bench.run("park", json!({})).await, "The mount is parked.");
    assert!(bench.truth().parked);
}

#[tokio::test(start_paused = true)]
async fn a_park_under_a_closed_roof_halts_and_alerts_instead() {
    let bench = Bench::unparked().await;
    bench.track(1.0, 20.0).await;
    bench.fault(SimFault::RoofClosed, true);
    assert_eq!(bench.owner("park", json!({})).await.code, Some(trust::Code::RoofClosed));
    bench.pass(SECOND).await;
    assert!(
        !bench.truth().tracking
            && bench.truth().slews == 1
            && bench.alerted("halting the mount instead").await
    );
}

#[tokio::test(start_paused = true)]
async fn the_cover_closes_before_a_park_that_passes_the_sun_and_a_jam_does_not_strand_the_mount() {
    for jammed in [false, true] {
        // The mount is left pointing where the Sun will be in a few hours.
        let bench = Bench::with(settings(), "2027-06-21T08:00:00Z").await.unpark().await;
        bench.policy(json!({"protection": false})).await;
        bench.track(-4.0, 20.0).await;
        bench.owner("halt", json!({})).await;
        bench.pass(MINUTE * 440).await;
        bench.fault(SimFault::CoverJam, jammed);
        bench.owner("park", json!({})).await;
        bench.pass(SECOND * 7).await;
        assert_eq!((bench.truth().cover, bench.truth().slews), ("moving", 1));
        assert_eq!(bench.finish().await, "The mount is parked.");
        assert_eq!(bench.alerted("The cover did not close").await, jammed);
    }
}

#[tokio::test(start_paused = true)]
async fn the_cover_opens_only_in_safe_weather_and_away_from_the_sun() {
    let mut wary = settings();
    wary.limits.sun_distance_degrees = 80.0;
    let bench = Bench::with(wary, NOON).await;
    assert_eq!(bench.run("close_cover", json!({})).await, "The cover is closed.");
    assert_eq!(bench.owner("open_cover", json!({})).await.code, Some(trust::Code::NearSun));
    bench.pass(MINUTE * 600).await;
    bench.fault(SimFault::Rain, true);
    assert_eq!(bench.owner("open_cover", json!({})).await.code, Some(trust::Code::UnsafeWeather));
    bench.fault(SimFault::Rain, false);
    assert_eq!(bench.run("open_cover", json!({})).await, "The cover is open.");
}

#[tokio::test(start_paused = true)]
async fn a_jammed_wheel_holds_off_a_second_change_and_fails_at_its_deadline() {
    let bench = Bench::parked().await;
    bench.fault(SimFault::WheelJam, true);
    assert_eq!(bench.owner("set_filter", json!({"filter": "R"})).await.status, Status::Started);
    assert_eq!(bench.owner("set_filter", json!({"filter": "G"})).await.code, Some(trust::Code::Busy));
    assert!(bench.finish().await.contains("had not finished after 60 seconds"));
    assert_eq!(bench.rig.status().filter.unwrap().state, None);
    assert_eq!(bench.texts(Kind::Alert).await.len(), 1);
}
