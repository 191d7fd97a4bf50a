use devices::MountCommand;
use rig::{Darkroom, Developed, PixelDarkroom, Solved, Status};
use serde_json::json;
use sim::SimFault;
use sky::J2000;
use trust::{Code, Level, Tool};

use crate::bench::{Bench, MINUTE, SECOND, Sight};

/// Stands in for the solver: the telescope is seen this far from where it truly points.
fn seen_off_by(ra_hours: f64, dec_degrees: f64) -> Sight {
    Sight::scripted(move |truth| {
        let center =
            J2000::new((truth.ra_hours + ra_hours).rem_euclid(24.0), truth.dec_degrees + dec_degrees)
                .unwrap();
        let solved = Solved { center, arcseconds_per_pixel: 2.0, rotation_degrees: 0.0 };
        Developed { solution: Some(Ok(solved)), ..Developed::default() }
    })
}

#[tokio::test(start_paused = true)]
async fn an_approved_slew_ends_centered_and_counts_as_one_motion() {
    let bench = Bench::seeing(1, Sight::Pixels(sim::Sensor::default())).await;
    let agent = bench.agent("Scout", Level::Ask).await;
    let id = bench.ask(&agent, "M45").await;
    assert!(
        bench.rig.waiting_requests()[0]
            .facts
            .iter()
            .any(|fact| fact.value.starts_with("Centered by plate solving"))
    );
    bench.rig.approve(&id).await.unwrap();
    let ending = bench.finish().await;
    assert!(ending.contains("It is centered to"), "{ending}");
    assert!(bench.degrees_from("M45") * 3600.0 < 30.0 && bench.truth().slews == 2);
    assert_eq!(bench.rig.agents()[0].motions_left_this_hour, 9);

    let mount = bench.rig.status().mount;
    let shown = J2000::new(mount.ra_hours.unwrap(), mount.dec_degrees.unwrap()).unwrap();
    assert!(shown.separation_degrees(sky::find_target("M45").unwrap().position) * 3600.0 < 5.0);

    let image = bench.rig.call(&agent, Tool::GetLastImage, Default::default()).await;
    let jpeg = image.jpeg.unwrap();
    assert!(jpeg.starts_with(&[0xFF, 0xD8]) && jpeg.len() < 200_000);
    assert!(
        image.body["star_count"].as_u64().unwrap() > 30 && image.body["purpose"] == "centering",
        "{}",
        image.body
    );
    assert!((image.body["arcseconds_per_pixel"].as_f64().unwrap() - 2.585).abs() < 0.01);
}

#[tokio::test(start_paused = true)]
async fn skipping_centering_takes_no_frame() {
    let bench = Bench::seeing(1, Sight::small()).await;
    bench.run("slew_to_target", json!({"target": "M45", "skip_centering": "true"})).await;
    assert!(bench.truth().slews == 1 && bench.rig.last_frame().is_none());
}

#[tokio::test(start_paused = true)]
async fn under_cloud_the_slew_says_it_is_not_centered_and_the_frame_has_no_hfr() {
    let bench = Bench::seeing(1, Sight::small()).await;
    bench.fault(SimFault::Cloud, true);
    let ending = bench.run("slew_to_target", json!({"target": "M45"})).await;
    assert!(ending.contains("arrived but is not centered") && ending.contains("stars"), "{ending}");
    assert!(bench.truth().slews == 1 && bench.truth().tracking);
    let frame = bench.rig.last_frame().unwrap();
    assert_eq!((frame.star_count, frame.hfr, frame.ra_hours), (0, None, None));
}

#[tokio::test(start_paused = true)]
async fn a_correction_that_would_cross_the_meridian_is_not_sent() {
    // The mount says five minutes past the meridian; the frame says seven before it.
    let bench = Bench::seeing(1, seen_off_by(12.0 / 60.0, 0.0)).await;
    let ending = bench.run("slew_to_target", bench.place(4.5 / 60.0, 30.0)).await;
    assert!(ending.contains("would cross the meridian"), "{ending}");
    assert_eq!(bench.truth().slews, 1);
}

#[tokio::test(start_paused = true)]
async fn a_correction_that_is_too_large_or_breaks_a_limit_is_not_sent() {
    for (off, (hour_angle, dec), cause) in
        [(5.2, (-2.0, 30.0), "over the limit of 5°"), (4.0, (-0.5, -28.0), "altitude floor")]
    {
        let bench = Bench::seeing(1, seen_off_by(0.0, off)).await;
        let ending = bench.run("slew_to_target", bench.place(hour_angle, dec)).await;
        assert!(ending.contains(cause), "{ending}");
        assert_eq!(bench.truth().slews, 1);
    }
}

#[tokio::test(start_paused = true)]
async fn rain_that_begins_during_centering_stops_the_correction() {
    let bench = Bench::seeing(1, seen_off_by(0.0, 0.5)).await;
    bench.policy(json!({"protection": false})).await;
    bench.owner("slew_to_target", json!({"target": "M45"})).await;
    bench.pass(SECOND * 5).await;
    bench.fault(SimFault::Rain, true);
    assert!(bench.finish().await.contains("the weather is not safe"));
    assert_eq!(bench.truth().slews, 1);
}

#[tokio::test(start_paused = true)]
async fn centering_gives_up_after_five_corrections_and_never_syncs() {
    let center = J2000::new(3.79, 24.2).unwrap();
    let solved = Solved { center, arcseconds_per_pixel: 2.0, rotation_degrees: 0.0 };
    let stuck = Sight::scripted(move |_| Developed { solution: Some(Ok(solved)), ..Developed::default() });
    let bench = Bench::seeing(1, stuck).await;
    let ending = bench.run("slew_to_target", json!({"ra_hours": 3.79, "dec_degrees": 24.1})).await;
    assert!(ending.ends_with("it is still 360″ off after 5 corrections."), "{ending}");
    assert_eq!(
        bench.sent().iter().filter(|(command, _)| matches!(command, MountCommand::Goto(_))).count(),
        6
    );
}

#[tokio::test(start_paused = true)]
async fn the_tolerance_is_30_arcseconds_or_10_pixels_for_a_mount_that_does_no_better() {
    for (arcseconds_per_pixel, miss, slews) in
        [(1.0, 29.9, 1), (1.0, 30.1, 6), (8.0, 79.9, 2), (8.0, 80.1, 6)]
    {
        let center = J2000::new(3.79, 24.0 + miss / 3600.0).unwrap();
        let solved = Solved { center, arcseconds_per_pixel, rotation_degrees: 0.0 };
        let sight =
            Sight::scripted(move |_| Developed { solution: Some(Ok(solved)), ..Developed::default() });
        let bench = Bench::seeing(1, sight).await;
        bench.run("slew_to_target", json!({"ra_hours": 3.79, "dec_degrees": 24.0})).await;
        assert_eq!(bench.truth().slews, slews, "{miss}″ at {arcseconds_per_pixel}″ a pixel");
    }
}

#[tokio::test(start_paused = true)]
async fn after_centering_the_floor_holds_for_where_the_telescope_really_points() {
    let bench = Bench::seeing(1, seen_off_by(0.0, -2.0)).await;
    bench.track(4.0, 0.0).await;
    bench.pass(MINUTE * 60).await;
    let altitude = bench.rig.status().mount.altitude_degrees.unwrap();
    assert!(!bench.truth().tracking && (15.0..15.3).contains(&altitude), "{altitude}");
}

#[tokio::test(start_paused = true)]
async fn a_hung_camera_does_not_hold_up_the_owners_park() {
    let bench = Bench::seeing(1, Sight::small()).await;
    bench.fault(SimFault::CameraHang, true);
    bench.owner("slew_to_target", json!({"target": "M45"})).await;
    bench.pass(SECOND * 40).await;
    assert!(bench.rig.status().mount.busy && !bench.truth().slewing);
    assert_eq!(bench.owner("run_autofocus", json!({})).await.code, Some(Code::Busy));
    let began = bench.clock.now().elapsed;
    assert_eq!(bench.owner("park", json!({})).await.status, Status::Started);
    assert!(bench.clock.now().elapsed - began < SECOND * 3);
    assert_eq!(bench.finish().await, "The mount is parked.");
}

#[tokio::test(start_paused = true)]
async fn a_frame_that_never_comes_fails_at_its_deadline_and_the_camera_works_again() {
    let bench = Bench::seeing(1, Sight::small()).await;
    bench.fault(SimFault::CameraHang, true);
    assert!(
        bench
            .run("take_frame", json!({"seconds": 5}))
            .await
            .ends_with("the camera had sent no frame after 65 seconds.")
    );
    bench.fault(SimFault::CameraHang, false);
    assert!(bench.run("take_frame", json!({"seconds": 2})).await.contains("stars with an HFR of"));
    assert_eq!(bench.owner("take_frame", json!({"seconds": 0})).await.code, Some(Code::BadArgument));
}

#[tokio::test(start_paused = true)]
async fn revoking_an_agent_ends_its_centering() {
    let bench = Bench::seeing(1, seen_off_by(0.0, 0.5)).await;
    let agent = bench.agent("Pilot", Level::Autopilot).await;
    bench.call(&agent, Tool::SlewToTarget, json!({"target": "M45"})).await;
    while !bench.rig.status().running[0].message.contains("centering") {
        bench.pass(SECOND).await;
    }
    bench.rig.revoke(&agent).await.unwrap();
    assert!(bench.finish().await.contains("was halted"));
    assert_eq!((bench.truth().slews, bench.rig.last_frame().is_some()), (1, false));
}

#[tokio::test(start_paused = true)]
async fn centering_waits_for_a_focuser_move_made_during_the_slew_and_then_shuts_others_out() {
    let bench = Bench::seeing(1, Sight::small()).await;
    let best = bench.truth().best_focus_position;
    bench.run("move_focuser", json!({"position": best + 15_000})).await;
    bench.owner("slew_to_target", json!({"target": "M45"})).await;
    assert_eq!(bench.owner("move_focuser", json!({"position": best})).await.status, Status::Started);
    bench.pass(SECOND * 26).await;
    assert_eq!(bench.owner("set_filter", json!({"filter": "Ha"})).await.code, Some(Code::Busy));
    bench.finish().await;
    assert!(bench.degrees_from("M45") * 3600.0 < 30.0);
    assert_eq!(bench.rig.last_frame().unwrap().number, 2);
}

#[tokio::test(start_paused = true)]
async fn a_field_too_narrow_for_the_catalogue_says_so_or_goes_to_the_owners_solver() {
    let bench = Bench::parked().await;
    let camera = bench.sim.camera(sim::Sensor::default());
    // Said to be a tenth of a degree wide, and far from where it is.
    let hints =
        solver::Hints { position: J2000::new(12.5, 20.0).ok(), radius_degrees: Some(0.1), scale: Some(0.2) };
    let path = Some("no-such-astap".into());
    let missing =
        solver::External { program: solver::Program::Astap, path, data: None, arguments: Vec::new() };
    for (external, cause) in
        [(None, "can be named as the external solver"), (Some(missing), "ASTAP could not be run")]
    {
        let image = camera.expose(devices::Exposure::light(3.0)).await.unwrap();
        let frame = PixelDarkroom { external }.develop(image, Some(hints)).await.unwrap();
        let unsolved = frame.solution.unwrap().unwrap_err();
        assert!(unsolved.contains(cause), "{unsolved}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_floor_holds_for_the_solved_position_when_the_correction_is_refused() {
    let bench = Bench::seeing(1, seen_off_by(0.0, -6.0)).await;
    assert!(bench.run("slew_to_target", bench.place(3.8, 0.0)).await.contains("over the limit of 5°"));
    bench.pass(MINUTE * 30).await;
    let altitude = bench.rig.status().mount.altitude_degrees.unwrap();
    assert!(!bench.truth().tracking && (15.0..15.3).contains(&altitude), "{altitude}");
}
