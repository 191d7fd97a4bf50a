use rig::views::NightReport;
use rig::{IncidentKind, Kind, RunState, TimeUse};
use serde_json::json;
use sim::SimFault;
use trust::{Level, Tool};

use crate::bench::{Bench, MINUTE, settings};
use crate::runs::{HOUR, lights, sequence};

async fn report(bench: &Bench) -> NightReport {
    bench.rig.night_report(None).await.unwrap()
}

fn minutes_lost(report: &NightReport, cause: TimeUse) -> f64 {
    report.time_lost.iter().flatten().find(|loss| loss.cause == cause).map_or(0.0, |loss| loss.seconds / 60.0)
}

#[track_caller]
fn assert_adds_up(report: &NightReport) {
    let lost: f64 = report.time_lost.iter().flatten().map(|loss| loss.seconds).sum();
    assert!((lost + report.integration_seconds - report.dark_seconds).abs() < 10.0, "{report:#?}");
}

#[tokio::test(start_paused = true)]
async fn a_night_of_two_runs_a_cloud_a_pause_and_a_crash_adds_up_to_its_darkness() {
    let bench = Bench::mid_run().await;
    bench.blip(SimFault::Cloud, 30 * MINUTE).await;
    bench.until(|| bench.rig.run_progress().frames_done >= 4).await;
    let agent = bench.agent("Scout", Level::Ask).await;
    bench.call(&agent, Tool::PauseSequence, json!({})).await;
    bench.ends(RunState::Paused).await;
    bench.pass(20 * MINUTE).await;
    let request = bench.call(&agent, Tool::ResumeSequence, json!({})).await;
    bench.rig.approve(request["request_id"].as_str().unwrap()).await.unwrap();
    assert_eq!(bench.verdict(&agent, Tool::Home, json!({})).await, "sequence_running");
    bench.until_frames(7).await;
    let bench = bench.crash_for(40 * MINUTE).await;
    bench.resume().await;
    bench.ends(RunState::Finished).await;
    bench
        .start(sequence([bench.target("B", -0.3, 20.0, [lights("R", 300.0, 4), lights("G", 120.0, 3)])]))
        .await;
    bench.ends(RunState::Finished).await;

    let report = report(&bench).await;
    assert_adds_up(&report);
    let rows: Vec<_> = report
        .integration
        .iter()
        .map(|row| (&*row.target, row.filter.as_deref().unwrap(), row.frames + row.poor_frames))
        .collect();
    assert_eq!(
        (&rows[..], report.runs, report.frames_saved),
        (&[("A", "L", 10), ("B", "R", 4), ("B", "G", 3)][..], 2, 17)
    );
    assert_eq!(report.integration[2].seconds, 360.0);
    let sky = [IncidentKind::Cloud, IncidentKind::GuideStarLost];
    let clouded: f64 = sky.map(|kind| minutes_lost(&report, TimeUse::Incident(kind))).iter().sum();
    assert!((28.0..40.0).contains(&clouded), "{:#?}", report.time_lost);
    for (cause, minutes) in [
        (TimeUse::Paused, 20.0..20.2),
        (TimeUse::Restart, 40.0..40.2),
        (TimeUse::MeridianFlip, 0.5..6.0),
        (TimeUse::Focusing, 3.0..10.0),
        (TimeUse::Downloads, 0.14..0.3),
        (TimeUse::NoRun, 84.0..86.0),
    ] {
        assert!(minutes.contains(&minutes_lost(&report, cause)), "{cause:?} in {:#?}", report.time_lost);
    }
    assert!(
        report.incidents.iter().any(|incident| sky.contains(&incident.kind) && incident.until_utc.is_some())
    );
    assert_eq!(report.focus.autofocus_count, bench.lines_with("Autofocus moved the focuser"));
    assert!((1.2..1.4).contains(&report.focus.hfr.unwrap().median));
    assert!((0.6..0.8).contains(&report.guiding.rms_arcseconds.unwrap().median));
    let [scout] = &report.agents[..] else { panic!("{:?}", report.agents) };
    assert_eq!([scout.actions, scout.requests, scout.approved, scout.refused, scout.denied], [2, 1, 1, 1, 0]);
}

#[tokio::test(start_paused = true)]
async fn a_frame_in_progress_is_not_lost_until_it_is_cut_short() {
    let bench = Bench::mid_run().await;
    let going = report(&bench).await;
    assert!(going.in_progress && minutes_lost(&going, TimeUse::Downloads) < 0.1);
    assert_eq!(minutes_lost(&going, TimeUse::UnfinishedFrames), 0.0);
    bench.owner("halt", json!({})).await;
    bench.pass(MINUTE).await;
    let halted = report(&bench).await;
    assert!((0.9..1.1).contains(&minutes_lost(&halted, TimeUse::UnfinishedFrames)));
    assert_adds_up(&halted);
}

#[tokio::test(start_paused = true)]
async fn the_summary_is_pushed_once_at_sunrise_or_at_the_next_start() {
    for hours_off in [0, 4, 8] {
        let mut bench = Bench::imaging(settings(), "2027-01-02T12:00:00Z", true).await;
        bench.start(sequence([bench.target("A", -3.0, 40.0, [lights("L", 300.0, 2)])])).await;
        bench.ends(RunState::Finished).await;
        bench = bench.crash_for(hours_off * HOUR).await;
        let mut pushes = bench.rig.pushes();
        if hours_off == 0 {
            bench.pass(2 * HOUR).await;
            assert_eq!(bench.texts(Kind::Report).await, [""; 0]);
            bench.pass(HOUR).await;
            assert!(std::iter::from_fn(|| pushes.try_recv().ok()).any(|entry| entry.kind == Kind::Report));
        }
        for _ in 0..2 {
            bench.pass(MINUTE).await;
            bench = bench.crash_for(MINUTE).await;
        }
        let [entry] = &bench.entries(Kind::Report).await[..] else { panic!("{}", bench.journal_text()) };
        let opening = "The night of 1 January 2027 has given 10 min of good lights, on A. 2 frames saved.";
        assert!(entry.notice && entry.text.starts_with(opening), "{}", entry.text);
        assert_eq!(report(&bench).await.night.to_string(), "2027-01-01");
        assert_adds_up(&report(&bench).await);
    }
}

#[tokio::test(start_paused = true)]
async fn a_night_with_no_run_pushes_nothing_and_one_with_no_record_claims_no_losses() {
    let bench = Bench::with(settings(), "2027-01-02T14:00:00Z").await;
    bench.pass(2 * HOUR).await;
    assert_eq!(bench.texts(Kind::Report).await, [""; 0]);
    let agent = bench.agent("Scout", Level::Watch).await;
    let unknown = bench.call(&agent, Tool::GetNightReport, json!({"night": "2026-06-01"})).await;
    assert_eq!(
        [&unknown["time_lost"], &unknown["focus"]["hfr"], &unknown["frames_saved"]],
        [&json!(null), &json!(null), &json!(0)]
    );
    assert_eq!(
        bench.verdict(&agent, Tool::GetNightReport, json!({"night": "yesterday"})).await,
        "bad_argument"
    );
}
