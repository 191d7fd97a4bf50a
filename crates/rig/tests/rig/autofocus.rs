use std::sync::atomic::{AtomicUsize, Ordering};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rig::Developed;
use rig::views::AutofocusState;
use serde_json::json;
use sim::{SimFault, Truth};
use trust::{Code, Level, Tool};

use crate::bench::{Bench, MINUTE, SECOND, Sight};

/// Out by this much, the simulated stars are 2% larger than at best focus.
const TWO_PERCENT_STEPS: i32 = 26;

fn focus_error(bench: &Bench) -> i32 {
    (bench.truth().focus_position - bench.truth().best_focus_position).abs()
}

/// Stands in for measuring: `hfr` gets each frame's number, from 0, and how far out of focus it is.
fn measured(hfr: impl Fn(usize, f64) -> Option<f64> + Send + Sync + 'static) -> Sight {
    let frames = AtomicUsize::new(0);
    Sight::scripted(move |truth: &Truth| {
        let hfr = hfr(
            frames.fetch_add(1, Ordering::Relaxed),
            f64::from(truth.focus_position - truth.best_focus_position),
        );
        Developed { hfr, star_count: if hfr.is_some() { 100 } else { 0 }, ..Developed::default() }
    })
}

fn hyperbola(steps_out: f64, steps_per_pixel: f64) -> f64 {
    2.0f64.hypot(steps_out / steps_per_pixel)
}

#[tokio::test(start_paused = true)]
async fn an_agent_focuses_through_80_steps_of_backlash_to_within_5() {
    let bench = Bench::seeing(3, Sight::Pixels(sim::Sensor::default())).await;
    bench.run("slew_to_target", json!({"target": "M45", "skip_centering": true})).await;
    bench.fault(SimFault::FocusDrift, true);
    let agent = bench.agent("Scout", Level::Ask).await;
    let status = || bench.call(&agent, Tool::GetAutofocusStatus, json!({}));
    assert_eq!((&status().await["state"], &status().await["hfr"]), (&json!("idle"), &json!(null)));
    assert_eq!(bench.verdict(&agent, Tool::RunAutofocus, json!({})).await, "started");
    assert_eq!(status().await["state"], "running");
    assert_eq!(bench.verdict(&agent, Tool::RunAutofocus, json!({})).await, "started");
    assert_eq!(bench.verdict(&agent, Tool::SetFilter, json!({"filter": "R"})).await, "busy");
    assert_eq!(bench.verdict(&agent, Tool::SlewToTarget, json!({"target": "M31"})).await, "busy");
    bench.finish().await;
    let status = status().await;
    assert!(
        status["state"] == "succeeded" && focus_error(&bench) <= 5,
        "{} steps out: {status}",
        focus_error(&bench)
    );
    assert_eq!(status["position"], bench.truth().focus_position);
    assert!((1.2..1.5).contains(&status["hfr"].as_f64().unwrap()), "{status}");
}

#[tokio::test(start_paused = true)]
async fn the_sweep_finds_its_own_step_size_on_steep_and_shallow_curves() {
    for (steps_per_pixel, start_out) in [(4.0, 30), (50.0, -2000), (1500.0, 3000), (1500.0, 0)] {
        let bench = Bench::seeing(
            1,
            measured(move |_, out| Some(hyperbola(out, steps_per_pixel)).filter(|hfr| *hfr < 50.0)),
        )
        .await;
        bench.run("move_focuser", json!({"position": bench.truth().best_focus_position + start_out})).await;
        let ending = bench.run("run_autofocus", json!({})).await;
        assert!(f64::from(focus_error(&bench)) <= steps_per_pixel / 20.0, "{ending}");
        assert!(bench.rig.autofocus_status().samples.len() <= 24, "{:?}", bench.rig.autofocus_status());
    }
}

async fn assert_fails_back_at_the_start(sight: Sight, cause: &str) -> Bench {
    let bench = Bench::seeing(1, sight).await;
    let start = bench.truth().focus_position;
    let ending = bench.run("run_autofocus", json!({})).await;
    assert!(ending.contains(cause), "{ending}");
    let status = bench.rig.autofocus_status();
    assert_eq!((status.state, status.position, status.hfr), (AutofocusState::Failed, Some(start), None));
    assert_eq!(bench.truth().focus_position, start);
    bench
}

#[tokio::test(start_paused = true)]
async fn cloud_during_the_sweep_fails_promptly() {
    let bench = assert_fails_back_at_the_start(
        measured(|frame, _| [0, 3].contains(&frame).then_some(6.1)),
        "the stars vanished",
    )
    .await;
    assert!(bench.clock.now().elapsed < MINUTE * 2);
}

#[tokio::test(start_paused = true)]
async fn with_no_stars_at_the_start_the_focuser_is_not_moved() {
    let bench = assert_fails_back_at_the_start(measured(|_, _| None), "shows no stars").await;
    assert!(bench.rig.autofocus_status().samples.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_check_frame_that_is_worse_sends_the_focuser_back() {
    let spoilt = measured(|_, out| Some(if out.abs() < 2.0 { 11.1 } else { hyperbola(out, 70.0) }));
    assert_fails_back_at_the_start(spoilt, "11.10 px is worse than").await;
}

#[tokio::test(start_paused = true)]
async fn a_slipping_focuser_gives_no_curve_and_is_not_driven_to_its_ends() {
    let bench = assert_fails_back_at_the_start(measured(|_, _| Some(3.0)), "hardly changed").await;
    let start = bench.truth().focus_position;
    assert!(
        bench.rig.autofocus_status().samples.iter().all(|sample| (sample.position - start).abs() <= 12_500)
    );
}

#[tokio::test(start_paused = true)]
async fn a_jammed_focuser_is_reported() {
    let bench = Bench::seeing(1, Sight::small()).await;
    bench.fault(SimFault::FocuserJam, true);
    assert!(bench.run("run_autofocus", json!({})).await.contains("Simulated focuser had not finished after"));
}

#[tokio::test(start_paused = true)]
async fn halt_stops_the_focuser_where_it_is() {
    let bench = Bench::seeing(1, Sight::small()).await;
    bench.owner("move_focuser", json!({"position": 0})).await;
    bench.pass(SECOND * 2).await;
    bench.owner("halt", json!({})).await;
    assert_eq!(bench.finish().await, "The focuser's move was halted: the owner pressed Halt.");
    let stopped_at = bench.truth().focus_position;
    bench.pass(MINUTE).await;
    assert!(stopped_at > 15_000 && bench.truth().focus_position == stopped_at);
}

#[tokio::test(start_paused = true)]
async fn autofocus_and_the_focuser_refuse_what_cannot_work() {
    let bench = Bench::seeing(1, Sight::small()).await;
    assert_eq!(bench.owner("move_focuser", json!({"position": 50_001})).await.code, Some(Code::BadArgument));
    bench.fault(SimFault::CoverClosed, true);
    assert_eq!(bench.owner("run_autofocus", json!({})).await.code, Some(Code::CoverClosed));
    assert!(
        Bench::parked()
            .await
            .owner("run_autofocus", json!({}))
            .await
            .message
            .contains("this rig has no focuser")
    );
}

/// Real pixels, at a random place and distance from focus, with cloud arriving in one run in five.
#[tokio::test(start_paused = true)]
async fn two_hundred_seeded_runs_end_within_tolerance_or_fail_cleanly() {
    let (mut centered, mut focused, mut clear_runs) = (0, 0, 0);
    for seed in 0..200 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let bench = Bench::seeing(seed, Sight::small()).await;
        let place = bench.place(
            random.random_range(0.2..3.0) * [-1.0, 1.0][seed as usize % 2],
            random.random_range(0.0..80.0),
        );
        let target =
            sky::J2000::new(place["ra_hours"].as_f64().unwrap(), place["dec_degrees"].as_f64().unwrap())
                .unwrap();
        if bench.run("slew_to_target", place).await.contains("It is centered") {
            let truth = bench.truth();
            let miss = sky::J2000::new(truth.ra_hours, truth.dec_degrees).unwrap().separation_degrees(target)
                * 3600.0;
            assert!(miss < 10.0 * 7.76, "seed {seed}: {miss}″ off");
            centered += 1;
        }

        let start = bench.truth().best_focus_position + random.random_range(-600..600);
        bench.run("move_focuser", json!({"position": start})).await;
        bench.owner("run_autofocus", json!({})).await;
        let is_clear = seed % 5 != 0;
        bench.pass(SECOND * random.random_range(0..60)).await;
        bench.fault(SimFault::Cloud, !is_clear);
        let ending = bench.finish().await;
        clear_runs += u32::from(is_clear);
        if bench.rig.autofocus_status().state == AutofocusState::Succeeded {
            assert!(
                focus_error(&bench) <= TWO_PERCENT_STEPS,
                "seed {seed}: {} steps out. {ending}",
                focus_error(&bench)
            );
            focused += u32::from(is_clear);
        } else {
            assert_eq!(bench.truth().focus_position, start, "seed {seed}: {ending}");
            if is_clear {
                println!("seed {seed}: {ending} {:?}", bench.rig.autofocus_status().samples);
            }
        }
    }
    println!("{centered} of 200 centered; {focused} of {clear_runs} focused under a clear sky");
    assert!(centered >= 190 && focused * 100 >= clear_runs * 95);
}

#[tokio::test(start_paused = true)]
async fn a_park_that_is_over_between_two_frames_still_ends_the_run() {
    let bench = Bench::seeing(1, measured(|_, out| Some(hyperbola(out, 70.0)))).await;
    let start = bench.truth().focus_position;
    bench.owner("run_autofocus", json!({})).await;
    bench.owner("park", json!({})).await;
    bench.finish().await;
    let status = bench.rig.autofocus_status();
    assert!(status.message.contains("the mount was moved") && status.position == Some(start), "{status:?}");
}
