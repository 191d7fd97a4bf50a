use std::sync::Arc;

use rig::{AgentId, DraftError, Kind, RunState};
use serde_json::{Value, json};
use trust::{Level, Tool};

use super::texts;
use crate::bench::{Bench, DiskState, MINUTE, NIGHT, SECOND, settings};

async fn planner() -> (Bench, AgentId) {
    let bench = Bench::imaging(settings(), NIGHT, true).await;
    bench.rig.fit_twin(Arc::new(twin::Understudy));
    let agent = bench.agent("Planner", Level::Autopilot).await;
    (bench, agent)
}

fn night_on(mut target: Value, count: u32) -> Value {
    target["frames"] = json!([{"filter": "L", "seconds": 120, "count": count}]);
    json!({"name": "Bode", "before": ["unpark"], "targets": [target]})
}

fn bode(count: u32) -> Value {
    night_on(json!({"name": "M81"}), count)
}

async fn propose(bench: &Bench, agent: &AgentId, sequence: Value, revises: &str) -> Value {
    bench.call(agent, Tool::ProposeSequence, json!({"sequence": sequence, "revises": revises})).await
}

async fn file(bench: &Bench, agent: &AgentId, sequence: Value, revises: &str) -> String {
    let reply = propose(bench, agent, sequence, revises).await;
    reply["draft_id"].as_str().unwrap_or_else(|| panic!("{reply}")).into()
}

async fn listed(bench: &Bench, agent: &AgentId) -> Value {
    bench.call(agent, Tool::ListSavedSequences, json!({})).await["drafts"].take()
}

#[tokio::test(start_paused = true)]
async fn a_draft_is_rehearsed_by_its_own_agent_and_runs_only_once_the_owner_has_saved_it() {
    let (bench, agent) = planner().await;
    let asked = json!({"sequence": trust::SEQUENCE_EXAMPLE, "reason": "It is high."});
    let reply = bench.call(&agent, Tool::ProposeSequence, asked).await;
    assert_eq!((&reply["status"], &reply["problems"]), (&json!("done"), &json!([])), "{reply}");
    let receipt = bench.disk.entries.lock().last().cloned().unwrap();
    assert_eq!((receipt.notice, receipt.reason.as_deref()), (true, Some("It is high.")));
    assert!(!receipt.text.contains("Bode"), "{receipt:?}");

    let (id, other) = (reply["draft_id"].as_str().unwrap(), bench.agent("Other", Level::Ask).await);
    let by_id = json!({"sequence": id});
    assert_eq!(bench.call(&agent, Tool::RehearseSequence, by_id.clone()).await["frames_done"], 30);
    assert_eq!(bench.verdict(&other, Tool::RehearseSequence, by_id).await, "bad_argument");
    assert_eq!(propose(&bench, &other, bode(1), id).await["code"], "bad_argument");
    assert_eq!(listed(&bench, &other).await, json!([]));
    for wanted in [json!({"sequence": id}), json!({"sequence": "Bode"})] {
        assert_eq!(bench.verdict(&agent, Tool::StartSequence, wanted.clone()).await, "bad_argument");
        assert!(bench.owner("start_sequence", wanted).await.message.contains("no sequence with that name"));
    }
    assert_eq!((bench.state(), bench.truth().slews), (RunState::Idle, 0));

    let saved = bench.rig.save_draft(id).await.unwrap();
    assert_eq!(listed(&bench, &agent).await[0]["sequence_id"], saved);
    bench.call(&agent, Tool::StartSequence, json!({"sequence": saved})).await;
    bench.pass(10 * MINUTE).await;
    assert!(bench.degrees_from("M81") < 0.1);
    bench.ends(RunState::Finished).await;
    assert_eq!(bench.captions().len(), 30);
}

#[tokio::test(start_paused = true)]
async fn the_owner_saves_the_draft_that_was_shown_once_and_beside_a_sequence_of_the_same_name() {
    let (bench, agent) = planner().await;
    let mut own = night_on(json!({"name": "Mine", "ra_hours": 5, "dec_degrees": 20}), 7);
    own["name"] = json!("BODE");
    let own = bench.save(own).await;
    let shown = file(&bench, &agent, bode(2), "").await;
    let revised = file(&bench, &agent, bode(900), &shown).await;
    assert_eq!(bench.rig.draft(&shown).unwrap().summary.revised_as.as_ref(), Some(&revised));

    let (first, second) = tokio::join!(bench.rig.save_draft(&shown), bench.rig.save_draft(&shown));
    assert_eq!(second, Err(DraftError::Saved));
    let library = bench.rig.library(None, None).sequences.into_iter();
    let library: Vec<_> = library.map(|each| (each.id, each.name, each.frames_total)).collect();
    assert_eq!(library, [(first.unwrap(), "Bode (2)".into(), Some(2)), (own, "BODE".into(), Some(7))]);
    bench.rig.discard_draft(&revised).await.unwrap();
    assert_eq!(bench.rig.save_draft(&revised).await, Err(DraftError::Discarded));
    assert_eq!(texts(&listed(&bench, &agent).await, "state"), ["discarded", "saved"]);
}

#[tokio::test(start_paused = true)]
async fn a_resent_call_gives_the_first_draft_through_a_restart_and_revoking_takes_it_away() {
    let (bench, agent) = planner().await;
    let as_text = json!(bode(2).to_string());
    let (first, again) = tokio::join!(file(&bench, &agent, bode(2), ""), file(&bench, &agent, as_text, ""));
    assert_eq!(first, again);
    let revised = file(&bench, &agent, bode(3), &first).await;
    let bench = bench.crash_for(SECOND).await;
    assert_eq!(file(&bench, &agent, bode(3), &first).await, revised);
    assert_eq!(texts(&listed(&bench, &agent).await, "id"), [&*revised]);
    assert_eq!(bench.entries(Kind::Action).await.len(), 2);

    bench.rig.revoke(&agent).await.unwrap();
    assert_eq!(bench.rig.save_draft(&revised).await, Err(DraftError::NoSuchDraft));
    assert_eq!(bench.disk.load().drafts, []);
}

#[tokio::test(start_paused = true)]
async fn a_name_is_never_passed_off_as_an_object_that_is_somewhere_else() {
    let (bench, agent) = planner().await;
    let at = |name: &str, ra: f64, dec: f64| {
        night_on(json!({"name": name, "ra_hours": ra, "dec_degrees": dec}), 1)
    };
    let refused = propose(&bench, &agent, at("M\u{200B}31", 9.93, 69.07), "").await;
    assert!(refused["message"].as_str().unwrap().contains("° from M31"), "{refused}");
    for (sequence, words, is_unconfirmed) in [
        (at("M31", 0.0, 0.0), "M31 (Andromeda Galaxy), at the catalogue's position", false),
        (at("M81", 9.926, 69.07), "0.0° from M81", false),
        (at("M31 north pane", 9.93, 69.07), "° from M31", true),
        (at("My comet", 9.93, 69.07), "not in the catalogue", true),
    ] {
        let placing = bench.rig.draft(&file(&bench, &agent, sequence, "").await).unwrap().placings.remove(0);
        assert!(placing.text.contains(words) && placing.is_unconfirmed == is_unconfirmed, "{placing:?}");
    }
    let unruly = at(&format!("a\n\u{202E}{}", "b".repeat(500)), 5.0, 20.0);
    let draft = bench.rig.draft(&file(&bench, &agent, unruly, "").await).unwrap();
    assert_eq!(draft.sequence.targets[0].name, format!("a {}…", "b".repeat(67)));
}

#[tokio::test(start_paused = true)]
async fn a_bad_draft_is_told_its_place_and_cause_and_an_unsuitable_one_its_problems() {
    let (bench, agent) = planner().await;
    let rows = |rows: Value| json!({"name": "A", "targets": [{"name": "M81", "frames": rows}]});
    for (sequence, words) in [
        (Value::Null, trust::SEQUENCE_EXAMPLE),
        (json!("[".repeat(30_000)), "must be JSON like"),
        (json!("x".repeat(40_000)), "longer than 32 KiB"),
        (rows(json!([{"exposure": 5}])), "frames[0].exposure: unknown field `exposure`, expected one of"),
        (rows(json!([{"seconds": 5, "count": 0}])), "count is 0"),
        (rows(json!([])), "frames needs a row"),
        (json!({"name": "A", "targets": []}), "1 to 30 targets"),
        (night_on(json!({"name": "Andromeda Galaxi"}), 1), "near matches"),
    ] {
        let reply = propose(&bench, &agent, sequence, "").await;
        assert!(
            reply["code"] == "bad_argument" && reply["message"].as_str().unwrap().contains(words),
            "{reply}"
        );
    }
    assert!(bench.rig.waiting_drafts().is_empty());
    assert!(bench.texts(Kind::Refused).await[0].ends_with("arguments were not valid."));
    let reply = propose(&bench, &agent, rows(json!([{"filter": "K", "seconds": 5, "count": 1}])), "").await;
    assert!(reply["problems"][0].as_str().unwrap().contains("the filter K"), "{reply}");
}

#[tokio::test(start_paused = true)]
async fn drafts_are_bounded_in_number_and_rate_through_a_restart() {
    let (bench, agent) = planner().await;
    let mut last = String::new();
    for count in 1..=10 {
        last = file(&bench, &agent, bode(count), "").await;
    }
    assert_eq!(propose(&bench, &agent, bode(11), "").await["code"], "busy");
    for count in 11..=30 {
        last = file(&bench, &agent, bode(count), &last).await;
    }
    let bench = bench.crash_for(59 * MINUTE).await;
    assert_eq!(propose(&bench, &agent, bode(31), &last).await["code"], "busy");
    bench.pass(2 * MINUTE).await;
    for count in 31..=60 {
        last = file(&bench, &agent, bode(count), &last).await;
    }
    assert_eq!(propose(&bench, &agent, bode(61), &last).await["code"], "busy");
    assert_eq!((bench.rig.waiting_drafts().len(), bench.disk.load().drafts.len()), (10, 40));
}

#[tokio::test(start_paused = true)]
async fn nothing_is_filed_without_a_receipt_or_with_the_switch_off() {
    let (bench, agent) = planner().await;
    let first = file(&bench, &agent, bode(1), "").await;
    let before = bench.disk.load().drafts;
    bench.disk.state.send_replace(DiskState::Full);
    assert_eq!(propose(&bench, &agent, bode(2), &first).await["code"], "unavailable");
    bench.disk.state.send_replace(DiskState::Working);
    bench.pass(5 * SECOND).await;
    assert_eq!(bench.disk.load().drafts, before);

    let off = serde_json::from_value(json!({"switches": {"drafts": false}})).unwrap();
    bench.rig.change_grant(&agent, off).await.unwrap();
    assert_eq!(propose(&bench, &agent, bode(2), "").await["code"], "switched_off");
    assert_eq!(texts(&listed(&bench, &agent).await, "id"), [first]);
}
