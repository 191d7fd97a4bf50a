//! Suggestions, rehearsals and reports, as tools, routes and pages.

use serde_json::json;

use crate::harness::Served;

const HOSTILE: &str = "<img src=x>";

async fn save(served: &Served, count: u32) -> String {
    let frames = [json!({"filter": "Ha", "seconds": 300, "count": count})];
    let target = json!({"name": HOSTILE, "ra_hours": 3.0, "dec_degrees": 20.0, "frames": frames});
    let sequence = json!({"name": HOSTILE, "before": ["unpark"], "targets": [target]});
    served.owner("POST", "/api/sequences").json(sequence).await.json()["id"].as_str().unwrap().into()
}

#[tokio::test(start_paused = true)]
async fn an_agent_at_watch_only_and_the_owner_get_the_same_answers() {
    let served = Served::observatory(None).await;
    let (agent, id) = (served.agent("Scout", "watch").await, save(&served, 50).await);
    for (tool, arguments, path, field) in [
        (
            "suggest_targets",
            json!({"kind": "galaxy"}),
            "/api/suggestions?kind=galaxy".into(),
            "/targets/9/score",
        ),
        (
            "rehearse_sequence",
            json!({"sequence": id}),
            format!("/api/sequences/{id}/rehearsal"),
            "/targets/0/limit",
        ),
        ("get_night_report", json!({}), "/api/report".into(), "/time_lost/0/cause"),
    ] {
        let answer = served.tool(&agent, tool, arguments).await;
        assert!(answer.pointer(field).is_some_and(|value| !value.is_null()), "{answer}");
        assert_eq!(served.owner("GET", &path).await.ok(), answer);
    }
    assert_eq!(served.slews(), 0);
}

#[tokio::test(start_paused = true)]
async fn bad_questions_name_their_cause() {
    let served = Served::observatory(None).await;
    let id = save(&served, 1).await;
    for (path, status, cause) in [
        ("/api/suggestions?limit=many", 400, "limit must be"),
        ("/api/suggestions?colour=red", 400, "not an argument"),
        ("/api/report?night=-009999-01-01", 400, "night must be"),
        (&format!("/api/sequences/{id}/rehearsal?night=2020-01-01"), 400, "is over"),
        ("/api/sequences/none/rehearsal", 404, "no such sequence"),
        ("/api/weather/picture", 404, "no all-sky camera"),
    ] {
        served.owner("GET", path).await.assert_problem(status, cause);
    }
    for (path, words) in [
        ("/library/tonight?kind=%3Cimg+src%3Dx%3E", "Kind must be"),
        ("/journal/report?night=soon", "Night must be"),
        ("/library/none/rehearsal", "no such sequence"),
        (&format!("/library/{id}/rehearsal"), "Slew to &lt;img src=x&gt;"),
    ] {
        let page = served.owner("GET", path).await.text;
        assert!(page.contains(words) && !page.contains(HOSTILE), "{path}: {page}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_edit_is_rehearsed_afresh() {
    let served = Served::observatory(None).await;
    let path = format!("/api/sequences/{}", save(&served, 2).await);
    let frames = async || served.owner("GET", &format!("{path}/rehearsal")).await.ok()["frames_done"].take();
    assert_eq!(frames().await, 2);
    let mut sequence = served.owner("GET", &path).await.ok()["sequence"].take();
    sequence["targets"][0]["frames"][0]["count"] = json!(3);
    served.owner("PUT", &path).json(sequence).await.ok();
    assert_eq!(frames().await, 3);
}

#[tokio::test(start_paused = true)]
async fn a_rehearsal_that_is_reused_still_says_how_the_rig_stands_now() {
    let served = Served::observatory(None).await;
    let path = format!("/api/sequences/{}/rehearsal", save(&served, 2).await);
    assert!(served.owner("GET", &path).await.ok()["start_refused_now"].is_null());
    served.simulator.set_fault(sim::SimFault::Rain, true);
    assert!(served.owner("GET", &path).await.ok()["start_refused_now"].as_str().unwrap().contains("rain"));
}

#[tokio::test(start_paused = true)]
async fn the_owner_reviews_a_draft_as_plain_text_and_answers_it_once() {
    let served = Served::observatory(None).await;
    let agent = served.agent("Scout", "ask").await;
    let propose = async |count: u32| {
        let frames = [json!({"seconds": 60, "count": count})];
        let target = json!({"name": HOSTILE, "ra_hours": 3.0, "dec_degrees": 20.0, "frames": frames});
        let sequence = json!({"name": HOSTILE, "before": ["unpark"], "targets": [target]}).to_string();
        let filed =
            served.tool(&agent, "propose_sequence", json!({"sequence": sequence, "reason": HOSTILE})).await;
        format!("/drafts/{}", filed["draft_id"].as_str().unwrap())
    };
    let (kept, dropped) = (propose(2).await, propose(3).await);
    assert_eq!(served.owner("GET", "/api/drafts").await.ok()["drafts"].as_array().unwrap().len(), 2);
    assert_eq!(served.owner("GET", &format!("/api{kept}/rehearsal")).await.ok()["frames_done"], 2);
    for (path, words) in [("/library", &*kept), (&format!("/library{kept}"), "all 2 frames")] {
        let page = served.owner("GET", path).await.text;
        assert!(page.contains(words) && page.contains("&lt;img") && !page.contains(HOSTILE), "{page}");
    }

    let shown = served.owner("GET", &format!("/api{kept}")).await.ok();
    assert_eq!(served.owner("POST", &format!("/api{kept}/save")).await.ok()["sequence"], shown["sequence"]);
    assert!(served.owner("DELETE", &format!("/api{dropped}")).await.text.is_empty());
    for (method, path, status, cause) in [
        ("POST", format!("/api{kept}/save"), 409, "saved"),
        ("POST", format!("/api{dropped}/save"), 409, "discarded"),
        ("DELETE", "/api/drafts/none".into(), 404, "no such draft"),
    ] {
        served.owner(method, &path).await.assert_problem(status, cause);
    }
    assert_eq!(served.owner("GET", "/api/drafts").await.ok()["drafts"], json!([]));
    assert_eq!(served.slews(), 0);
}
