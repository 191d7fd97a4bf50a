use serde_json::{Value, json};
use sim::SimFault;
use trust::{Level, Tool};

use crate::bench::{Bench, MILLISECOND, SECOND};

#[tokio::test(start_paused = true)]
async fn a_mount_that_does_not_answer_reads_as_null_with_the_cause() {
    let bench = Bench::parked().await;
    let agent = bench.agent("Scout", Level::Watch).await;
    let mount = bench.call(&agent, Tool::GetMountState, json!({})).await;
    assert_eq!((&mount["parked"], &mount["age_seconds"]), (&json!(true), &json!(0.0)));
    bench.fault(SimFault::LinkLoss, true);
    let mount = bench.call(&agent, Tool::GetMountState, json!({})).await;
    for field in [
        "ra_hours",
        "dec_degrees",
        "altitude_degrees",
        "azimuth_degrees",
        "pier_side",
        "parked",
        "tracking",
        "slewing",
    ] {
        assert_eq!(mount.get(field), Some(&Value::Null), "{field}");
    }
    assert_eq!(mount["fault"], "the mount is not answering (no reply on its serial line)");
    assert_eq!(
        bench.call(&agent, Tool::GetRigStatus, json!({})).await["attention"][0]["trouble"],
        "not_answering"
    );
    assert_eq!(bench.call(&agent, Tool::GetEquipment, json!({})).await["mount"]["connected"], false);
}

#[tokio::test(start_paused = true)]
async fn a_weather_station_counts_as_unsafe_after_exactly_180_silent_seconds() {
    let bench = Bench::parked().await;
    let agent = bench.agent("Pilot", Level::Autopilot).await;
    let weather = || bench.call(&agent, Tool::GetWeatherAllsky, json!({}));
    assert_eq!(weather().await.get("pressure_hpa"), Some(&Value::Null));
    bench.fault(SimFault::WeatherSilent, true);
    bench.pass(SECOND * 180 - MILLISECOND).await;
    assert_eq!(weather().await["safe"], true);
    bench.pass(MILLISECOND).await;
    assert_eq!((&weather().await["safe"], &weather().await["age_seconds"]), (&json!(false), &json!(180.0)));
    assert_eq!(bench.verdict(&agent, Tool::Unpark, json!({})).await, "unsafe_weather");
}

#[tokio::test(start_paused = true)]
async fn the_mounts_position_is_given_in_j2000() {
    let bench = Bench::unparked().await;
    bench.run("slew_to_target", json!({"ra_hours": 3.5, "dec_degrees": 24.0})).await;
    let mount = bench.rig.status().mount;
    assert!(
        (mount.ra_hours.unwrap() - 3.5).abs() < 1e-4 && (mount.dec_degrees.unwrap() - 24.0).abs() < 1e-3,
        "{mount:?}"
    );
    assert!((mount.altitude_degrees.unwrap() - bench.truth().altitude_degrees).abs() < 0.1);
    assert_eq!(mount.pier_side, Some("west"));
}

#[tokio::test(start_paused = true)]
async fn explain_rig_gives_the_callers_own_standing_and_the_rules() {
    let bench = Bench::unparked().await;
    bench.agent("Other", Level::Autopilot).await;
    let agent = bench.agent("Scout", Level::Ask).await;
    let id = bench.ask(&agent, "M45").await;
    let told = bench.call(&agent, Tool::ExplainRig, json!({})).await;
    let standing = ["name", "agent", "trust", "motions_left_this_hour", "waiting_request_id"]
        .map(|field| told[field].clone());
    assert_eq!(standing, [json!("Test rig"), json!("Scout"), json!("ask"), json!(9), json!(id)]);
    assert_eq!(told["rules"], json!(trust::guide::rules()));
}

#[tokio::test(start_paused = true)]
async fn visibility_says_whether_the_rigs_limits_allow_the_target_now() {
    let bench = Bench::parked().await;
    let agent = bench.agent("Scout", Level::Watch).await;
    let high = bench.call(&agent, Tool::CheckTargetVisibility, json!({"target": "m 45"})).await;
    assert!(
        high["within_limits_now"] == true && high["hours_above_30_in_darkness"].as_f64().unwrap() > 7.0,
        "{high}"
    );
    let low = bench.call(&agent, Tool::CheckTargetVisibility, json!({"target": "M8"})).await;
    assert!(
        low["limit"].as_str().unwrap().contains("altitude floor") && low["hours_above_30_in_darkness"] == 0.0,
        "{low}"
    );
}

#[tokio::test(start_paused = true)]
async fn the_journal_is_paged_newest_first_and_by_night() {
    let bench = Bench::parked().await;
    let agent = bench.agent("Scout", Level::Ask).await;
    let page = |arguments| bench.call(&agent, Tool::ReadSessionJournal, arguments);
    let ids = |page: &Value| {
        page["entries"]
            .as_array()
            .unwrap()
            .iter()
            .map(|entry| entry["id"].as_i64().unwrap())
            .collect::<Vec<_>>()
    };
    let first = page(json!({"limit": "2", "cursor": "", "night": "2027-01-01"})).await;
    let second = page(json!({"limit": 2, "cursor": first["next_cursor"]})).await;
    assert_eq!((ids(&first), ids(&second), &second["next_cursor"]), (vec![3, 2], vec![1], &Value::Null));
    assert!(ids(&page(json!({"night": "2027-01-02"})).await).is_empty());
    assert_eq!(page(json!({"night": "last"})).await["code"], "bad_argument");
}
