//! The Library.

use rig::LibraryError;
use trust::{Code, Level, Tool};

use super::*;

#[tokio::test(start_paused = true)]
async fn what_does_not_suit_the_rig_is_reported_on_saving_and_refused_at_the_start() {
    let bench = Bench::for_runs().await;
    let good = || bench.target("A", -3.0, 40.0, [lights("L", 60.0, 1)]);
    let row = |more| sequence([good(), bench.target("B", -3.0, 40.0, [with(lights("L", 60.0, 1), more)])]);
    let cases = [
        (row(json!({"filter": "Lum"})), "the filter Lum, and the wheel has L, R", Code::BadArgument),
        (row(json!({"gain": 9000})), "gain 9000", Code::BadArgument),
        (row(json!({"binning": 8})), "binning 8", Code::BadArgument),
        (row(json!({"seconds": 7200})), "7200 s", Code::BadArgument),
        (
            sequence([good(), bench.target("South", 0.0, -60.0, [lights("L", 60.0, 1)])]),
            "South never rises",
            Code::BelowFloor,
        ),
        (sequence([with(good(), json!({"start": "22:00"}))]), "time_zone", Code::BadArgument),
        (
            with(sequence([good()]), json!({"after": ["close_roof", "park"]})),
            "without parking",
            Code::BadArgument,
        ),
        (sequence([]), "draft", Code::BadArgument),
    ];
    for (plan, words, code) in cases {
        let id = bench.save(plan).await;
        let problems = bench.rig.sequence(&id).unwrap().problems;
        assert!(problems.len() == 1 && problems[0].contains(words), "{problems:?}");
        let reply = bench.owner("start_sequence", json!({"sequence": id})).await;
        assert!(reply.code == Some(code) && reply.message.contains(words), "{reply:?}");
    }
    assert!(bench.truth().parked);
    let zero = serde_json::from_value(row(json!({"seconds": 0}))).unwrap();
    assert!(
        matches!(bench.rig.save_sequence(None, zero).await, Err(LibraryError::Invalid(cause)) if cause.contains("longer than 0"))
    );
    let set = sequence([bench.target("Set", 6.0, -10.0, [lights("L", 60.0, 1)])]);
    assert_eq!(bench.try_start(set).await.code, Some(Code::BelowFloor));
}

#[tokio::test(start_paused = true)]
async fn a_name_that_two_sequences_share_starts_neither() {
    let bench = Bench::for_runs().await;
    let plan = sequence([bench.target("A", -3.0, 40.0, [lights("L", 60.0, 1)])]);
    let ids = [bench.save(plan.clone()).await, bench.save(plan).await];
    let agent = bench.agent("Ada", Level::Autopilot).await;
    for name in ["Test", "Tess"] {
        assert_eq!(
            bench.verdict(&agent, Tool::StartSequence, json!({"sequence": name})).await,
            "bad_argument"
        );
    }
    assert_eq!(bench.verdict(&agent, Tool::StartSequence, json!({"sequence": ids[1]})).await, "started");
    assert_eq!(bench.rig.run_progress().sequence_id.as_ref(), Some(&ids[1]));
}

#[tokio::test(start_paused = true)]
async fn agents_page_through_the_library_and_get_its_names_as_plain_text() {
    let bench = Bench::for_runs().await;
    for number in 0..120 {
        let plan = sequence([bench.target("A\u{202e}\nB", -3.0, 40.0, [lights("L", 60.0, 30)])]);
        bench.save(with(plan, json!({"name": format!("Plan {number}")}))).await;
    }
    let agent = bench.agent("Ada", Level::Watch).await;
    let (mut names, mut cursor) = (Vec::new(), json!(""));
    while !cursor.is_null() {
        let page = bench.call(&agent, Tool::ListSavedSequences, json!({"cursor": cursor})).await;
        names.extend(
            page["sequences"]
                .as_array()
                .unwrap()
                .iter()
                .map(|each| each["name"].as_str().unwrap().to_owned()),
        );
        cursor = page["next_cursor"].clone();
    }
    assert_eq!(names, (0..120).rev().map(|number| format!("Plan {number}")).collect::<Vec<_>>());
    let found = bench.call(&agent, Tool::ListSavedSequences, json!({"search": "plan 119"})).await;
    let target = &found["sequences"][0]["targets"][0];
    assert_eq!((&target["name"], &target["frames"]), (&json!("A B"), &json!(["L, 30 x 60 s"])));
}
