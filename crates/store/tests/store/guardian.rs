//! Guardian's policy, its note of a sunrise, and the routines.

use std::sync::Arc;

use rig::{Change, Policy, Saved, SavedRoutine, Storage};
use serde_json::json;
use store::Store;
use tempfile::TempDir;

/// What the next start finds.
async fn saved_after(folder: &TempDir, changes: impl Into<Vec<Change>>) -> Saved {
    Store::open(folder.path()).unwrap().commit(changes.into()).await.unwrap();
    Store::open(folder.path()).unwrap().load().unwrap()
}

/// Spelt as it is stored, so that a change which owners' routines would not survive shows here.
fn routine(id: &str, verified_runs: u32) -> SavedRoutine {
    let stored = json!({
        "id": id,
        "routine": {
            "name": "Refocus for 星",
            "trigger": {"incident": "focus_drift"},
            "steps": [
                {"do": "set_filter", "with": {"filter": "{filter}"}, "ask": true, "limit_minutes": 2.5},
                {"do": "rerun_autofocus"},
            ],
            "check": {"reading": "hfr", "below": 3.1, "above": 0.7, "hold_minutes": 5, "within_minutes": 12},
        },
        "standing": {
            "level": "trusted",
            "enabled": true,
            "verified_runs": verified_runs,
            "failures_in_a_row": 1,
            "stepped_in": [true, false],
        },
        "record": [{
            "began_utc": "2027-03-01T04:00:00.25Z",
            "trigger": "soft focus",
            "result": "failed",
            "why": "the stars stayed large",
            "change": "It dropped to Trusted.",
        }],
        "revision": 4,
        "last_timed": "2027-02-28",
    });
    serde_json::from_value(stored).unwrap()
}

fn keep(routine: &SavedRoutine) -> Change {
    Change::Routine(routine.id.clone(), Some(Box::new(routine.clone())))
}

fn delete(id: &str) -> Change {
    Change::Routine(id.into(), None)
}

#[tokio::test]
async fn the_latest_policy_comes_back_with_its_rules() {
    let policy = json!({
        "protection": false,
        "night_mode": false,
        "muted": true,
        "operator": "autopilot",
        "tiers": {"safe_park": "notify", "pause_subs": "silent"},
        "thresholds": {"guiding_trip_arcseconds": 2.3, "safe_minutes": 12},
        "promotion": {"to_trusted": 5, "to_zero_touch": 20},
        "rules": {"never_allowed": ["slew_to_target azimuth 90..180"], "always_ask": ["any device roof"]},
    });
    let policy: Policy = serde_json::from_value(policy).unwrap();
    let changes = [Policy::default(), policy.clone()].map(|policy| Change::Policy(Arc::new(policy)));
    assert_eq!(saved_after(&TempDir::new().unwrap(), changes).await.policy, policy);
}

#[tokio::test]
async fn a_sunrise_stays_due_until_it_is_struck_off() {
    let folder = TempDir::new().unwrap();
    for night in [Some("2027-02-28".parse().unwrap()), None] {
        assert_eq!(saved_after(&folder, [Change::SunriseDue(night)]).await.sunrise_due, night);
    }
}

#[tokio::test]
async fn routines_come_back_oldest_first_with_their_standing_and_record() {
    let folder = TempDir::new().unwrap();
    let [first, second, changed] = [routine("zenith", 0), routine("azimuth", 1), routine("zenith", 2)];
    let saved = saved_after(&folder, [&first, &second, &changed].map(keep)).await;
    assert_eq!(saved.routines, Some(vec![changed, second]));
}

#[tokio::test]
async fn deleted_routines_stay_deleted_and_do_not_make_the_rig_look_new() {
    let folder = TempDir::new().unwrap();
    // The rig offers its templates only when it is given None.
    assert_eq!(saved_after(&folder, []).await.routines, None);
    let (gone, kept) = (routine("gone", 0), routine("kept", 0));
    let saved = saved_after(&folder, [keep(&gone), keep(&kept), delete("gone")]).await;
    assert_eq!(saved.routines, Some(vec![kept]));
    assert_eq!(saved_after(&folder, [delete("kept")]).await.routines, Some(Vec::new()));
}
