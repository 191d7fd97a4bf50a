//! A night's records come back as they were saved. The JSON here is the format on owners' disks.

use rig::{Change, Entry, NightLog, Storage};
use serde_json::json;
use store::Store;
use tempfile::TempDir;

use crate::sequences::{frame, read};
use crate::{entry, outsider};

fn log(id: &str, night: &str, had_lights: bool) -> NightLog {
    let time = "2027-03-01T04:00:00Z";
    read(json!({
        "id": id, "night": night, "had_lights": had_lights, "until": time, "doing": "focusing",
        "seconds": [["slewing", 30.5], ["cloud", 600.0]], "is_summed_up": false,
        "incidents": [{"kind": "cloud", "since_utc": time, "until_utc": null, "message": "few stars", "diagnosis": null}],
        "focus": [{"time_utc": time, "succeeded": true, "filter": "L", "position": 7, "hfr_before": 2.0, "hfr_after": 1.5, "temperature_c": null}],
    }))
}

#[tokio::test]
async fn a_night_keeps_each_of_its_logs_and_a_restart_gets_the_one_written_last() {
    let folder = TempDir::new().unwrap();
    let store = Store::open(folder.path()).unwrap();
    assert_eq!(store.latest_night().await.unwrap(), None);
    let logs = [
        log("a", "2027-02-28", false),
        log("b", "2027-02-28", true),
        log("c", "2027-03-01", false),
        log("a", "2027-02-28", true),
    ];
    let entries = [entry("Its own"), Entry { agent: None, ..entry("The rig's") }].map(Change::Entry);
    store
        .commit(logs.iter().map(|log| Change::Night(Box::new(log.clone()))).chain(entries).collect())
        .await
        .unwrap();
    drop(store);

    let store = Store::open(folder.path()).unwrap();
    assert_eq!(store.load().unwrap().night.as_ref(), Some(&logs[3]));
    let night = store.latest_night().await.unwrap().unwrap();
    let record = store.night(night).await.unwrap();
    assert_eq!(
        (record.logs, record.agent_entries),
        (vec![logs[1].clone(), logs[3].clone()], vec![entry("Its own")])
    );
}

#[tokio::test]
async fn frames_from_the_third_format_are_still_their_nights() {
    let folder = TempDir::new().unwrap();
    let (database, old) = (outsider(&folder), frame("run", 1));
    for migration in [
        include_str!("../../migrations/1.sql"),
        include_str!("../../migrations/2.sql"),
        include_str!("../../migrations/3.sql"),
    ] {
        database.execute_batch(migration).unwrap();
    }
    database.pragma_update(None, "user_version", 3).unwrap();
    database
        .execute("INSERT INTO frames VALUES (NULL, 'run', '2027-02-28', ?)", [json!(old).to_string()])
        .unwrap();
    drop(database);

    let store = Store::open(folder.path()).unwrap();
    assert_eq!(store.latest_night().await.unwrap(), Some(old.night));
    let record = store.night(old.night).await.unwrap();
    assert_eq!((record.frames, record.logs, store.load().unwrap().night), (vec![old], vec![], None));
}
