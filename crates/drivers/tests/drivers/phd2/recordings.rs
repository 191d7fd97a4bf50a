//! The client against what a real PHD2 sent.

use std::path::Path;

use devices::{Device, GuiderMode, GuiderState};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use super::mock::{Phd2, copied, events};

const FIRST_RUN: &str = "01-connect-calibrate-guide.jsonl";

/// Each mode that the client passes through. On the way, it has to agree with every answer that the
/// real PHD2 gave about its state, though it hears none of them.
async fn modes(path: &Path) -> Vec<GuiderMode> {
    let (phd2, mut modes) = (Phd2::start().await, Vec::new());
    phd2.replay(path, |row| {
        let Ok(reading) = phd2.client.read() else { return };
        let mode = reading.value.mode;
        modes.push(mode);
        let allowed: &[GuiderMode] = match row.fields()["result"].as_str() {
            Some("Stopped") => &[GuiderMode::Stopped],
            Some("Looping" | "Selected") => &[GuiderMode::Looping],
            Some("Calibrating") => &[GuiderMode::Calibrating],
            Some("Guiding") => &[GuiderMode::Guiding, GuiderMode::Settling],
            Some("Paused") => &[GuiderMode::Paused],
            Some("LostLock") => &[GuiderMode::StarLost],
            _ => return,
        };
        assert!(allowed.contains(&mode), "{path:?} at {} s: {mode:?}, but {}", row.t, row.line);
    })
    .await;
    modes.dedup();
    modes
}

#[tokio::test(start_paused = true)]
async fn the_modes_follow_the_recordings() {
    use GuiderMode::*;
    for (name, expected) in [
        (FIRST_RUN, &[Stopped, Looping, Calibrating, Guiding, Settling, Guiding][..]),
        ("02c-second-client-sees-dither.jsonl", &[Guiding, Settling, Guiding]),
        ("05-pause-resume-stop.jsonl", &[Guiding, Paused, Guiding, Paused, Guiding, Stopped]),
        ("06-star-lost.jsonl", &[Guiding, StarLost, Guiding]),
    ] {
        assert_eq!(modes(&copied(name)).await, expected, "{name}");
    }
}

#[tokio::test(start_paused = true)]
#[ignore = "needs the shared folder beside the workspace"]
async fn the_state_agrees_with_phd2s_own_in_every_recording() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/phd2");
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
    assert!(paths.len() > 20);
    for path in paths {
        assert!(!modes(&path).await.is_empty(), "{path:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_rms_is_that_of_the_steps_after_settling() {
    let phd2 = Phd2::start().await;
    phd2.replay(&copied(FIRST_RUN), |_| {}).await;
    let expected: Value = serde_json::from_slice(&std::fs::read(copied("01-rms.json")).unwrap()).unwrap();
    let state = phd2.state();
    assert_eq!(expected["steps"], state.steps);
    for (unit, rms) in [("px", state.rms_pixels.unwrap()), ("arcsec", state.rms_arcseconds().unwrap())] {
        for (axis, value) in [("ra", rms.ra), ("dec", rms.dec), ("total", rms.total())] {
            let wanted = expected["rms_about_mean"][unit][axis].as_f64().unwrap();
            assert!((value - wanted).abs() < 1e-6, "{axis} is {value} {unit}, not {wanted}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn another_clients_dither_is_left_out() {
    let phd2 = Phd2::start().await;
    phd2.replay(&copied("02c-second-client-sees-dither.jsonl"), |_| {}).await;
    assert_eq!((phd2.state().steps, phd2.state().rms_pixels), (2, None));
}

#[tokio::test(start_paused = true)]
async fn a_lost_star_is_timed_and_has_no_figures_until_it_is_back() {
    let (phd2, mut longest) = (Phd2::start().await, 0.0);
    phd2.replay(&copied("06-star-lost.jsonl"), |row| {
        if row.fields()["Event"] == "StarLost" {
            let state = phd2.state();
            assert_eq!((state.rms_pixels, state.star_snr), (None, None));
            longest = state.star_lost_for.unwrap().as_secs_f64();
        }
    })
    .await;
    assert!((9.0..11.0).contains(&longest), "{longest}");
    let state = phd2.state();
    assert!(state.star_lost_for.is_none() && state.rms_pixels.is_some() && state.star_snr.is_some());
}

/// The first run, in pieces of these lengths and then the rest.
fn state_after(lengths: &[usize]) -> GuiderState {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
    runtime.unwrap().block_on(async {
        let (phd2, stream) = (Phd2::start().await, events(FIRST_RUN, f64::MAX));
        let mut rest = &stream[..];
        for &length in lengths.iter().chain([&usize::MAX]) {
            let (piece, later) = rest.split_at(length.min(rest.len()));
            phd2.send(piece).await;
            rest = later;
        }
        // Each piece takes a moment to send.
        GuiderState { last_step_age: None, ..phd2.state() }
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(4400),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_split_of_the_stream_gives_the_same_reading(
        lengths in vec(prop_oneof![1..4usize, 1..600usize], 1..400),
    ) {
        let whole = state_after(&[]);
        prop_assert!(whole.rms_pixels.is_some());
        prop_assert_eq!(state_after(&lengths), whole);
    }
}
