//! Frames of each kind, and what becomes of them.

use sim::SimFault;
use vision::FrameKind;

use super::*;
use crate::bench::{DiskState, NOON};

fn calibration(rows: Value) -> Value {
    json!({"name": "Calibration", "targets": [{"name": "C", "frames": rows}]})
}

#[tokio::test(start_paused = true)]
async fn the_next_exposure_starts_while_the_last_is_saved_and_captions_say_how_each_was_taken() {
    let bench = Bench::for_runs().await;
    let row = with(lights("Ha", 10.0, 3), json!({"gain": 200, "binning": 2}));
    bench.start(sequence([bench.target("3I/ATLAS", -3.0, 40.0, [row])])).await;
    bench.finishes_quietly().await;
    let captions = bench.captions();
    // The simulated download takes half a second, and saving longer still.
    assert_eq!(captions[1].began.duration_since(captions[0].began).as_millis(), 10_500);
    let first = &captions[0];
    assert_eq!(
        (first.object.as_str(), first.gain, first.offset, first.binning),
        ("3I/ATLAS", Some(200.0), Some(50.0), 2)
    );
}

#[tokio::test(start_paused = true)]
async fn a_disk_that_fills_during_a_frame_pauses_the_run_and_the_frame_is_taken_again() {
    for state in [DiskState::NoRoomForFrames, DiskState::Full] {
        let bench = Bench::mid_run().await;
        bench.until_frames(2).await;
        bench.pass(MINUTE).await;
        bench.disk.state.send_replace(state);
        assert!(bench.ends(RunState::Paused).await.contains("no space left"));
        assert_eq!((bench.rig.run_progress().frames_done, bench.captions().len()), (2, 2));
        assert_eq!(bench.run("park", json!({})).await, "The mount is parked.");
        bench.disk.state.send_replace(DiskState::Working);
        bench.pass(MINUTE).await;
        assert!(bench.alerted("A frame is lost").await);
        bench.resume().await;
        bench.ends(RunState::Finished).await;
        assert_eq!(bench.captions().len(), 10);
    }
}

#[tokio::test(start_paused = true)]
async fn a_last_frame_that_cannot_be_saved_does_not_finish_the_run() {
    let bench = Bench::for_runs().await;
    bench.start(calibration(json!([{"kind": "dark", "seconds": 60, "count": 1}]))).await;
    bench.pass(30 * SECOND).await;
    bench.disk.state.send_replace(DiskState::NoRoomForFrames);
    bench.ends(RunState::Paused).await;
}

#[tokio::test(start_paused = true)]
async fn a_camera_that_hangs_is_tried_three_times_and_then_pauses_the_run() {
    let bench = Bench::mid_run().await;
    bench.fault(SimFault::CameraHang, true);
    assert!(bench.ends(RunState::Paused).await.contains("had sent no frame after 6 minutes"));
    assert_eq!((bench.lines_with("is taken again"), bench.captions().len()), (2, 2));
}

#[tokio::test(start_paused = true)]
async fn a_poor_frame_is_kept_and_marked() {
    let bench = Bench::imaging(settings(), NIGHT, false).await;
    bench.start(sequence([bench.target("A", -3.0, 40.0, [lights("L", 60.0, 3)])])).await;
    bench.until_frames(1).await;
    bench.blip(SimFault::Cloud, MINUTE).await;
    bench.ends(RunState::Finished).await;
    let flaws: Vec<_> = bench.captions().into_iter().map(|caption| caption.flaw).collect();
    assert_eq!(
        (flaws, bench.rig.run_progress().poor_frames),
        (vec![None, Some("it shows no stars".into()), None], 1)
    );
}

#[tokio::test(start_paused = true)]
async fn darks_and_bias_run_by_day_in_the_rain_with_the_cover_closed_and_the_mount_untouched() {
    let bench = Bench::imaging(settings(), NOON, true).await;
    bench.fault(SimFault::LinkLoss, true);
    bench.fault(SimFault::Rain, true);
    bench
        .start(calibration(
            json!([{"kind": "dark", "seconds": 60, "count": 2}, {"kind": "bias", "seconds": 0, "count": 1}]),
        ))
        .await;
    bench.ends(RunState::Finished).await;
    let taken: Vec<_> =
        bench.captions().iter().map(|caption| (caption.kind, caption.exposure_seconds)).collect();
    assert_eq!(taken, [(FrameKind::Dark, 60.0), (FrameKind::Dark, 60.0), (FrameKind::Bias, 0.001)]);
    assert_eq!((bench.truth().cover, bench.truth().slews), ("closed", 0));
}

#[tokio::test(start_paused = true)]
async fn a_cover_that_the_run_closed_for_darks_is_opened_again_for_lights_even_after_a_crash() {
    let bench = Bench::for_runs().await;
    let darks = json!({"name": "D", "frames": [{"kind": "dark", "seconds": 60, "count": 2}]});
    bench.start(sequence([darks, bench.target("A", -3.0, 40.0, [lights("L", 60.0, 1)])])).await;
    bench.until_frames(1).await;
    let bench = bench.crash_for(MINUTE).await;
    bench.resume().await;
    bench.ends(RunState::Finished).await;
    assert_eq!((bench.objects_saved().as_str(), bench.rig.run_progress().poor_frames), ("DDA", 0));
}

#[tokio::test(start_paused = true)]
async fn flats_find_their_exposure_for_each_filter_and_a_row_with_too_little_light_is_skipped() {
    let bench = Bench::for_runs().await;
    bench.fault(SimFault::FlatPanel, true);
    let flat = |filter, seconds| json!({"kind": "flat", "filter": filter, "seconds": seconds, "count": 2, "auto_exposure": true});
    bench.start(calibration(json!([flat("L", 30.0), flat("Ha", 1.0), flat("R", 0.01)]))).await;
    bench.ends(RunState::Finished).await;
    assert_eq!(bench.filters_saved(), "L L R R");
    for (caption, right) in bench.captions().iter().zip([1.61, 1.61, 4.89, 4.89]) {
        assert!(
            (caption.exposure_seconds / right - 1.0).abs() < 0.17 && caption.flaw.is_none(),
            "{caption:?}"
        );
    }
    assert!(bench.alerted("flats in Ha: 60 s gives 37% of full scale, so the light is too faint").await);
}

#[tokio::test(start_paused = true)]
async fn sky_flats_follow_the_twilight() {
    let bench = Bench::imaging(settings(), "2027-01-02T00:10:00Z", true).await;
    bench
        .start(calibration(
            json!([{"kind": "flat", "filter": "L", "seconds": 1, "count": 200, "auto_exposure": true}]),
        ))
        .await;
    bench.finishes_quietly().await;
    let captions = bench.captions();
    assert!(captions[199].exposure_seconds > 1.5 * captions[0].exposure_seconds);
    assert_eq!(bench.rig.run_progress().poor_frames, 0);
}

#[tokio::test(start_paused = true)]
async fn darks_resume_in_the_rain_and_after_lights_are_taken_with_the_mount_at_rest() {
    let bench = Bench::for_runs().await;
    let darks = json!({"name": "D", "frames": [{"kind": "dark", "seconds": 60, "count": 3}]});
    bench.start(sequence([bench.target("A", -3.0, 40.0, [lights("L", 300.0, 1)]), darks.clone()])).await;
    bench.pass(4 * MINUTE).await;
    bench.owner("pause_sequence", json!({})).await;
    bench.ends(RunState::Paused).await;
    bench.resume().await;
    bench.until_frames(2).await;
    assert_eq!((bench.truth().tracking, bench.rig.guiding().state), (false, Some("stopped")));

    let bench = Bench::for_runs().await;
    bench.start(json!({"name": "Darks", "targets": [darks]})).await;
    bench.until_frames(1).await;
    bench.fault(SimFault::Rain, true);
    let bench = bench.crash_for(SECOND).await;
    bench.resume().await;
    bench.ends(RunState::Finished).await;
}
