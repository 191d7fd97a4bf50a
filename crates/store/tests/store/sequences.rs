//! The Library and the run come back as they were saved. The JSON here is the format on owners' disks.

use rig::{Change, Checkpoint, FrameRecord, Saved, SavedRun, SavedSequence, Storage, Tally};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use store::Store;
use tempfile::TempDir;

pub fn read<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

fn saved(id: &str, name: &str) -> SavedSequence {
    let frames =
        json!([{"filter": "Hα", "seconds": 0.1, "count": 20}, {"seconds": 300, "count": "until_end"}]);
    let target =
        json!({"name": "3I/ATLAS", "ra_hours": 6.53, "dec_degrees": -4.95, "end": "dawn", "frames": frames});
    let sequence = json!({"name": name, "before": [{"cool_to_celsius": -10}], "targets": [target]});
    SavedSequence { id: id.into(), sequence: std::sync::Arc::new(read(sequence)), tally: Tally::default() }
}

fn put(saved: &SavedSequence) -> Change {
    Change::Sequence(saved.id.clone(), Some(saved.sequence.clone()))
}

pub fn frame(run_id: &str, number: usize) -> FrameRecord {
    read(json!({
        "run_id": run_id, "night": "2027-02-28", "began_utc": "2027-03-01T04:00:00.25Z", "target": "3I/ATLAS",
        "kind": "light", "filter": "Hα", "seconds": 0.1, "star_count": 412, "hfr": 1.875,
        "guiding_rms_arcseconds": null, "flaw": "its stars are trailed", "path": format!("{number}.fits"),
    }))
}

fn checkpoint(run_id: &str) -> Checkpoint {
    read(json!({
        "run_id": run_id, "sequence_id": "a", "started": "2027-03-01T03:00:00Z", "counts": {"0": {"1": 7}},
        "begun": [0], "frames_done": 7, "frames_total": null, "poor_frames": 1, "closing": false,
        "closed_cover": true, "landing": [{"target": 0, "row": 1}, frame(run_id, 8)],
    }))
}

async fn reopened_after(folder: &TempDir, changes: Vec<Change>) -> Saved {
    Store::open(folder.path()).unwrap().commit(changes).await.unwrap();
    Store::open(folder.path()).unwrap().load().unwrap()
}

#[tokio::test]
async fn an_edit_keeps_a_sequences_place_and_tally_and_a_deletion_takes_both() {
    let folder = TempDir::new().unwrap();
    let tally: Tally = read(json!({r#"["3I/ATLAS","light","Hα",0.1,null,null,1]"#: 7}));
    let (edited, gone, last) = (saved("z", "Edited"), saved("m", "Gone"), saved("a", "Last"));
    let changes = vec![
        put(&saved("z", "First")),
        put(&gone),
        put(&last),
        Change::Tally("z".into(), tally.clone()),
        Change::Tally("m".into(), tally.clone()),
        put(&edited),
        Change::Sequence("m".into(), None),
    ];
    let edited = SavedSequence { tally, ..edited };
    assert_eq!(reopened_after(&folder, changes).await.library, [edited.clone(), last.clone()]);
    assert_eq!(reopened_after(&folder, vec![put(&gone)]).await.library, [edited, last, gone]);
}

#[tokio::test]
async fn a_run_comes_back_with_its_own_latest_frames_until_it_is_over() {
    let folder = TempDir::new().unwrap();
    let sequence = saved("a", "As it began").sequence;
    let mut frames: Vec<_> = (0..=SavedRun::FRAMES_KEPT).map(|number| frame("ours", number)).collect();
    let mut changes = vec![
        Change::RunSequence(sequence.clone()),
        put(&saved("a", "Edited since")),
        Change::Checkpoint(Some(checkpoint("ours").into())),
    ];
    changes.extend(frames.iter().cloned().chain([frame("another", 0)]).map(Change::Frame));
    let run = SavedRun { sequence, checkpoint: checkpoint("ours"), frames: frames.split_off(1) };
    assert_eq!(reopened_after(&folder, changes).await.run, Some(run));
    assert_eq!(reopened_after(&folder, vec![Change::Checkpoint(None)]).await.run, None);
}

#[tokio::test]
async fn drafts_keep_their_order_through_an_answer_and_go_with_their_agent() {
    let draft = |id: &str, agent: &str, state: &str| -> rig::Draft {
        read(json!({
            "id": id, "agent": agent, "filed": "2027-03-01T03:00:00Z", "reason": "It is high.",
            "sequence": saved("", "Drafted").sequence, "placings": [{"text": "M81.", "is_unconfirmed": false}],
            "revises": null, "state": state, "sequence_id": null,
        }))
    };
    let put = |id: &str, agent, state| Change::Draft(id.into(), Some(draft(id, agent, state).into()));
    let changes = vec![
        put("z", "ours", "waiting"),
        put("m", "revoked", "waiting"),
        put("old", "ours", "revised"),
        put("a", "ours", "waiting"),
        put("z", "ours", "discarded"),
        Change::Draft("old".into(), None),
        Change::AgentRevoked(rig::AgentId("revoked".into())),
    ];
    let kept = reopened_after(&TempDir::new().unwrap(), changes).await.drafts;
    assert_eq!(kept, [draft("z", "ours", "discarded"), draft("a", "ours", "waiting")]);
}
