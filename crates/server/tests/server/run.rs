//! What the pages offer of a run and a roof.

use serde_json::json;

use crate::harness::Served;

#[tokio::test(start_paused = true)]
async fn after_a_restart_the_run_page_offers_resume_and_discard() {
    let before = Served::observatory(None).await;
    let target = json!({"name": "Bias", "frames": [{"kind": "bias", "seconds": 0, "count": 5}]});
    let sequence = json!({"name": "<img src=x>", "before": [{"wait_until": "dawn"}], "targets": [target]});
    let id = before.owner("POST", "/api/sequences").json(sequence).await.ok()["id"].take();
    let start = before.owner("POST", "/api/actions/start_sequence").json(json!({"sequence": id}));
    let started = start.await.ok();
    assert_eq!(started["status"], "started", "{started}");
    let running = before.owner("GET", "/run").await.text;
    assert!(running.contains("pause_sequence") && !running.contains("Discard"), "{running}");
    assert!(running.contains("&lt;img src=x") && !running.contains("<img"), "{running}");

    let after = Served::observatory(Some(before.store.load().unwrap())).await;
    let waiting = after.owner("GET", "/run").await.text;
    assert!(waiting.contains("resume_sequence") && waiting.contains("Discard the run"), "{waiting}");
    assert!(after.owner("GET", "/").await.text.contains("At a checkpoint"));
    after.owner("POST", "/api/actions/stop_sequence").await.ok();
    let over = after.owner("GET", "/run").await.text;
    assert!(over.contains("discarded") && !over.contains("resume_sequence"), "{over}");
}

#[tokio::test(start_paused = true)]
async fn only_a_rig_with_a_roof_is_offered_its_buttons_and_commands() {
    for (served, has_roof) in [(Served::observatory(None).await, true), (Served::claimed().await, false)] {
        for (page, offer) in
            [("/", "/api/actions/open_roof"), ("/library/new", "data-command=\"close_roof\"")]
        {
            assert_eq!(served.owner("GET", page).await.text.contains(offer), has_roof, "{page}");
        }
    }
}
