//! Crashes and restarts.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use trust::{Code, Level, Tool};

use super::*;
use crate::bench::MILLISECOND;

#[tokio::test(start_paused = true)]
async fn a_checkpoint_moves_nothing_refuses_a_start_and_is_the_owners_to_discard() {
    let bench = Bench::mid_run().await.crash_for(MINUTE).await;
    let (agent, slews) = (bench.agent("Ada", Level::Autopilot).await, bench.truth().slews);
    bench.pass(30 * MINUTE).await;
    let progress = bench.call(&agent, Tool::GetSequenceProgress, json!({})).await;
    assert_eq!(
        (&progress["state"], &progress["frames_done"], &progress["frames_total"]),
        (&json!("checkpoint"), &json!(1), &json!(10))
    );
    assert_eq!(
        bench.verdict(&agent, Tool::StartSequence, json!({"sequence": "Test"})).await,
        "checkpoint_waiting"
    );
    assert_eq!(bench.verdict(&agent, Tool::StopSequence, json!({})).await, "checkpoint_waiting");
    assert_eq!(
        bench.owner("start_sequence", json!({"sequence": "Test"})).await.code,
        Some(Code::CheckpointWaiting)
    );
    assert_eq!(bench.truth().slews, slews);
    assert!(bench.owner("stop_sequence", json!({})).await.message.contains("discarded"));
    assert_eq!(bench.verdict(&agent, Tool::StartSequence, json!({"sequence": "Test"})).await, "started");
    assert_eq!(bench.rig.run_progress().frames_done, 0);
}

#[tokio::test(start_paused = true)]
async fn a_crash_at_any_step_of_saving_neither_loses_nor_repeats_a_frame() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(4);
    let mut bench = Bench::for_runs().await;
    let target = bench.target("A", -5.0, 60.0, [lights("R", 2.0, 40), lights("G", 2.0, 40)]);
    bench.start(sequence([with(target, json!({"order": "interleaved"}))])).await;
    let mut landed_uncounted = 0;
    for _ in 0..30 {
        bench.until(|| bench.rig.run_progress().exposure_seconds.is_some()).await;
        bench.pass(random.random_range(2300..3600) * MILLISECOND).await;
        landed_uncounted += bench.captions().len() - bench.disk.records.lock().len();
        bench = bench.crash_for(SECOND).await;
        assert_eq!(bench.rig.run_progress().frames_done as usize, bench.captions().len());
        bench.resume().await;
    }
    bench.ends(RunState::Finished).await;
    assert!(landed_uncounted > 0);
    assert_eq!((bench.filters_saved(), bench.disk.records.lock().len()), (["R G"; 40].join(" "), 80));
}

#[tokio::test(start_paused = true)]
async fn a_resumed_run_keeps_the_sequence_that_it_began_with() {
    let bench = Bench::mid_run().await;
    bench.rig.delete_sequence(&bench.rig.run_progress().sequence_id.unwrap()).await.unwrap();
    let bench = bench.crash_for(MINUTE).await;
    bench.resume().await;
    bench.ends(RunState::Finished).await;
    assert_eq!((bench.captions().len(), bench.rig.run_frames().len()), (10, 10));
}

#[tokio::test(start_paused = true)]
async fn a_run_cut_off_in_its_after_commands_does_not_unpark_again() {
    let bench = Bench::for_runs().await;
    let plan = sequence([bench.target("A", -3.0, 40.0, [lights("L", 60.0, 1)])]);
    bench
        .start(with(plan, json!({"before": [{"cool_to_celsius": -10}, "unpark"], "after": ["park", "warm"]})))
        .await;
    bench.until(|| bench.rig.run_progress().message.contains("warming")).await;
    let bench = bench.crash_for(20 * HOUR).await;
    let slews = bench.truth().slews;
    bench.resume().await;
    bench.ends(RunState::Finished).await;
    assert_eq!((bench.truth().slews, bench.truth().parked, bench.truth().cooler_on), (slews, true, false));
}

#[tokio::test(start_paused = true)]
async fn a_clean_shutdown_leaves_a_checkpoint_and_a_still_mount() {
    let bench = Bench::mid_run().await;
    bench.rig.shut_down().await.unwrap();
    let bench = bench.crash_for(HOUR).await;
    assert_eq!(
        (bench.state(), bench.truth().tracking, bench.rig.guiding().state),
        (RunState::Checkpoint, false, Some("stopped"))
    );
    bench.resume().await;
    bench.ends(RunState::Finished).await;
}
