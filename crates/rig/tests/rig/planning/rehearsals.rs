use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use devices::MountKind;
use rig::{AgentId, Fact, Kind, Rehearsal, RunState, Script, Twin};
use serde_json::{Value, json};
use tokio::sync::Mutex;
use trust::{Level, Tool};

use super::{rig_with_filters, texts};
use crate::bench::{Bench, MINUTE, NIGHT, SECOND, settings};
use crate::runs::{lights, sequence, with};

/// Waits while its lock is held. A twin has its own thread, and a short night could end before the next call.
struct HeldTwin(Arc<Mutex<()>>);

impl Twin for HeldTwin {
    fn rehearse(&self, script: Script, called_off: &AtomicBool) -> Result<Rehearsal, String> {
        drop(self.0.blocking_lock());
        twin::Understudy.rehearse(script, called_off)
    }
}

async fn twinned(bench: Bench) -> (Bench, AgentId) {
    bench.rig.fit_twin(Arc::new(twin::Understudy));
    let agent = bench.agent("Planner", Level::Ask).await;
    (bench, agent)
}

async fn rehearse(bench: &Bench, agent: &AgentId, sequence: Value) -> Value {
    let id = bench.save(sequence).await;
    bench.call(agent, Tool::RehearseSequence, json!({"sequence": id})).await
}

fn dark(seconds: f64, count: u32) -> Value {
    json!({"name": "Darks", "targets": [{"name": "Dark", "frames": [{"kind": "dark", "seconds": seconds, "count": count}]}]})
}

#[tokio::test(start_paused = true)]
async fn a_whole_night_comes_within_a_twentieth_of_its_rehearsal_which_touches_nothing() {
    let (bench, agent) = twinned(Bench::imaging(settings(), "2027-01-01T20:00:00Z", true).await).await;
    let in_turns = [lights("R", 120.0, 20), lights("B", 120.0, 20)];
    let targets = [
        bench.target("Setting", -4.0, 5.0, [lights("L", 60.0, 400)]),
        with(bench.target("Flipping", -9.5, 30.0, in_turns), json!({"order": "interleaved"})),
        bench.target("Last", 9.0, 50.0, [lights("Ha", 300.0, "until_end")]),
    ];
    let commands = json!({"before": [{"cool_to_celsius": -10}, "unpark"], "after": ["park", "warm"]});
    let id = bench.save(with(sequence(targets), commands)).await;
    let journal = bench.journal_text();
    let rehearsal = bench.call(&agent, Tool::RehearseSequence, json!({"sequence": id})).await;
    assert_eq!((bench.journal_text(), bench.truth().slews, bench.state()), (journal, 0, RunState::Idle));
    let timeline = rehearsal["timeline"].as_array().unwrap().iter();
    let lines: Vec<_> =
        timeline.map(|each| format!("{} {} {}", each["time_utc"], each["kind"], each["text"])).collect();
    insta::assert_snapshot!(format!("{}\n{}", rehearsal["message"], lines.join("\n")).replace('"', ""));

    bench.owner("start_sequence", json!({"sequence": id})).await;
    bench.ends(RunState::Finished).await;
    for target in rehearsal["targets"].as_array().unwrap() {
        let taken =
            bench.captions().iter().filter(|caption| target["name"] == *caption.object).count() as f64;
        assert!(
            taken > 20.0 && (taken - target["frames_done"].as_f64().unwrap()).abs() <= taken / 20.0,
            "{taken} {target}"
        );
    }
    assert_eq!(rehearsal["flips"], bench.lines_with("is flipping the mount"));
    let setting = &rehearsal["targets"][0];
    assert_eq!(setting["limit"], "the altitude floor of 15°");
    assert_eq!(
        setting["frames_done"].as_u64().unwrap() + setting["frames_not_fitting"].as_u64().unwrap(),
        400
    );
    assert_eq!(
        (&rehearsal["targets"][2]["limit"], &rehearsal["frames_total"]),
        (&json!("dawn"), &Value::Null)
    );
}

#[tokio::test(start_paused = true)]
async fn the_twin_has_the_rigs_mount_kind_and_its_counts_from_earlier_nights() {
    for (kind, flips) in [(MountKind::German, 1), (MountKind::Fork, 0)] {
        let (bench, agent) = twinned(Bench::set_for_runs(|settings| settings.mount_kind = kind).await).await;
        let rows = [lights("L", 300.0, 12)];
        let id = bench
            .save(with(sequence([bench.target("A", -0.6, 20.0, rows)]), json!({"carry_counts": true})))
            .await;
        bench.owner("start_sequence", json!({"sequence": id})).await;
        bench.until_frames(2).await;
        bench.owner("stop_sequence", json!({})).await;
        let rehearsal = bench.call(&agent, Tool::RehearseSequence, json!({"sequence": "test"})).await;
        let found = [&rehearsal["frames_done"], &rehearsal["frames_total"], &rehearsal["flips"]];
        assert_eq!(found, [10, 10, flips], "{rehearsal}");
    }
}

#[tokio::test(start_paused = true)]
async fn it_says_what_would_refuse_the_start_and_what_ends_each_target() {
    let (bench, agent) = twinned(Bench::for_runs().await).await;
    let long = || [lights("L", 300.0, 100)];
    let targets = [
        with(bench.target("Fussy", 2.0, 20.0, long()), json!({"min_altitude_degrees": 50})),
        with(bench.target("Brief", -3.0, 40.0, long()), json!({"end": "dusk"})),
    ];
    let left_parked = rehearse(&bench, &agent, with(sequence(targets), json!({"before": []}))).await;
    assert_eq!(texts(&left_parked["targets"], "limit"), ["its minimum altitude of 50°", "its end time"]);
    assert!(left_parked["start_refused_now"].as_str().unwrap().contains("parked"), "{left_parked}");
    let unfit =
        rehearse(&bench, &agent, sequence([bench.target("A", 0.0, 40.0, [lights("Z", 1.0, 1)])])).await;
    assert_eq!((&unfit["ending"], &unfit["frames_done"]), (&json!("refused"), &json!(0)));
    assert!(unfit["message"].as_str().unwrap().contains("the wheel has L, R, G, B"));
    assert_eq!(
        bench.verdict(&agent, Tool::RehearseSequence, json!({"sequence": "None"})).await,
        "bad_argument"
    );
}

#[tokio::test(start_paused = true)]
async fn flats_and_darks_are_rehearsed_and_so_is_a_later_night() {
    let (bench, agent) = twinned(Bench::for_runs().await).await;
    let flats = json!({"kind": "flat", "filter": "Ha", "seconds": 1, "count": 5, "auto_exposure": true});
    let rows = json!([flats, {"kind": "bias", "seconds": 0, "count": 7}]);
    let calibration =
        rehearse(&bench, &agent, json!({"name": "C", "targets": [{"name": "C", "frames": rows}]})).await;
    assert_eq!((&calibration["frames_done"], &calibration["integration_seconds"]), (&json!(12), &json!(0.0)));
    let id = bench.save(sequence([bench.target("Winter", -3.0, 0.0, [lights("L", 60.0, 3)])])).await;
    for (night, ending) in [("2027-02-01", "finished"), ("2027-06-20", "refused")] {
        let later = bench.call(&agent, Tool::RehearseSequence, json!({"sequence": id, "night": night})).await;
        assert_eq!([&later["night"], &later["ending"]], [night, ending]);
    }
}

#[tokio::test(start_paused = true)]
async fn rehearsals_are_bounded_in_size_length_number_and_rate_for_each_agent() {
    let (bench, hold) = (Bench::imaging(settings(), NIGHT, false).await, Arc::new(Mutex::new(())));
    bench.rig.fit_twin(Arc::new(HeldTwin(hold.clone())));
    let agent = bench.agent("Planner", Level::Ask).await;
    let many = sequence((0..201).map(|_| bench.target("A", 0.0, 40.0, [lights("L", 1.0, 1)])));
    assert!(
        rehearse(&bench, &agent, many).await["message"].as_str().unwrap().contains("at most 200 targets")
    );
    let endless = rehearse(&bench, &agent, dark(3500.0, 1000)).await;
    assert_eq!((&endless["ending"], &endless["frames_done"]), (&json!("cut_short"), &json!(30)));

    let asked = json!({"sequence": bench.save(dark(1.0, 1)).await});
    let again = async |agent| bench.call(agent, Tool::RehearseSequence, asked.clone()).await;
    let held = hold.lock().await;
    let (first, second, ()) = tokio::join!(biased; again(&agent), again(&agent), async { drop(held) });
    assert_eq!((&first["frames_done"], &second["code"]), (&json!(1), &json!("busy")));
    for _ in 3..30 {
        assert_eq!(again(&agent).await["ending"], "finished");
    }
    assert!(again(&agent).await["message"].as_str().unwrap().contains("30 rehearsals in 10 minutes"));
    let other = bench.agent("Other", Level::Watch).await;
    assert_eq!(again(&other).await["ending"], "finished");
    bench.pass(10 * MINUTE).await;
    assert_eq!(again(&agent).await["ending"], "finished");
}

#[tokio::test(start_paused = true)]
async fn a_card_comes_at_once_and_gains_its_rehearsal() {
    let (bench, agent) = twinned(Bench::for_runs().await).await;
    let id = bench.save(sequence([bench.target("West", 4.0, 20.0, [lights("L", 300.0, 50)])])).await;
    assert_eq!(bench.verdict(&agent, Tool::StartSequence, json!({"sequence": id})).await, "waiting");
    let lines = || {
        let facts = bench.rig.waiting_requests().remove(0).facts.into_iter();
        facts.filter(|fact| fact.label == Fact::REHEARSAL).map(|fact| fact.value).collect::<Vec<_>>()
    };
    assert_eq!(lines(), ["Being worked out…"]);
    bench.pass(SECOND).await;
    let frames = bench.rig.rehearsal(&id, None).await.unwrap().unwrap().frames_done;
    assert!(
        (10..25).contains(&frames) && lines()[0].contains(&format!("takes {frames} of 50 frames")),
        "{:?}",
        lines()
    );
    assert_eq!(lines()[1], format!("West: {frames} of 50 frames, ended by the altitude floor of 15°."));
    assert_eq!(bench.texts(Kind::Request).await.len(), 1);
}

#[tokio::test(start_paused = true)]
async fn the_twin_has_the_rigs_own_filters_and_works_while_the_gear_is_switched_off() {
    for is_off in [false, true] {
        let (rig, mains) = rig_with_filters(&["Clear", "Duo"]);
        let rows = [with(lights("Duo", 60.0, 4), json!({"gain": 300})), lights("Clear", 60.0, 2)];
        let target = json!({"name": "M81", "ra_hours": 9.93, "dec_degrees": 69.07, "frames": rows});
        let id = rig.save_sequence(None, serde_json::from_value(sequence([target])).unwrap()).await.unwrap();
        rig.ready().await;
        if is_off {
            mains.cut();
        }
        let rehearsal = rig.rehearsal(&id, None).await.unwrap().unwrap();
        assert_eq!(
            (rehearsal.frames_done, rehearsal.start_refused_now.is_some()),
            (6, is_off),
            "{rehearsal:?}"
        );
    }
}
