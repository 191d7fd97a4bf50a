//! The Library's routes and pages.

use serde_json::{Value, json};

use crate::harness::Served;

pub fn sequence(name: &str) -> Value {
    let frames = json!([{"filter": "L", "seconds": 120.0, "count": 30}]);
    let target = json!({"name": name, "ra_hours": 9.9259, "dec_degrees": 69.0653, "frames": frames});
    json!({"name": name, "before": ["unpark"], "after": ["park"], "targets": [target]})
}

fn with(pointer: &str, value: Value) -> Value {
    let mut sequence = sequence("M81");
    *sequence.pointer_mut(pointer).unwrap() = value;
    sequence
}

impl Served {
    /// The new sequence's address.
    async fn save(&self, sequence: Value) -> String {
        let saved = self.owner("POST", "/api/sequences").json(sequence).await.ok();
        format!("/api/sequences/{}", saved["id"].as_str().unwrap())
    }

    pub async fn sequence_names(&self) -> Vec<String> {
        let page = self.owner("GET", "/api/sequences").await.ok();
        page["sequences"]
            .as_array()
            .unwrap()
            .iter()
            .map(|each| each["name"].as_str().unwrap().into())
            .collect()
    }
}

#[tokio::test(start_paused = true)]
async fn a_sequence_is_saved_replaced_copied_downloaded_and_deleted() {
    let served = Served::claimed().await;
    let path = served.save(sequence("M81")).await;
    let replaced = served.owner("PUT", &path).json(sequence("Bode")).await.ok();
    assert_eq!(replaced["steps"][0], "Unpark");
    assert_eq!(served.owner("GET", &format!("{path}/file")).await.ok(), sequence("Bode"));
    let copy = served.owner("POST", &format!("{path}/copy")).await.ok();
    assert_eq!(copy["sequence"]["targets"], sequence("Bode")["targets"]);

    assert_eq!(served.owner("DELETE", &path).await.status, 204);
    assert_eq!(served.sequence_names().await, ["Bode (copy)"]);
    for (method, rest) in
        [("GET", ""), ("PUT", ""), ("GET", "/file"), ("POST", "/copy"), ("DELETE", "/counts")]
    {
        let call = served.owner(method, &format!("{path}{rest}")).json(sequence("M81"));
        call.await.assert_problem(404, "no such sequence");
    }
}

#[tokio::test(start_paused = true)]
async fn the_longest_name_can_still_be_copied() {
    let served = Served::claimed().await;
    let path = served.save(sequence(&"é".repeat(plans::limits::MOST_NAME_CHARACTERS))).await;
    let copy = served.owner("POST", &format!("{path}/copy")).await.ok();
    assert!(copy["sequence"]["name"].as_str().unwrap().ends_with("é (copy)"));
}

#[tokio::test(start_paused = true)]
async fn a_missing_filter_and_a_target_that_never_rises_are_reported_on_saving() {
    let served = Served::claimed().await;
    for (pointer, value, cause) in [
        ("/targets/0/frames/0/filter", json!("Methane"), "Methane"),
        ("/targets/0/dec_degrees", json!(-80), "never"),
    ] {
        let saved = served.owner("POST", "/api/sequences").json(with(pointer, value)).await.ok();
        assert!(saved["problems"].to_string().contains(cause), "{saved}");
        let page = served.owner("GET", &format!("/library/{}", saved["id"].as_str().unwrap())).await.text;
        assert!(page.contains(cause) && !page.contains("start_sequence"), "{page}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_bad_field_is_refused_with_its_place() {
    let served = Served::claimed().await;
    for (body, place) in [
        (with("/targets/0/frames/0/seconds", json!(0)), "targets[0] \"M81\": frames[0]: seconds"),
        (with("/targets/0/frames/0/count", json!("many")), "targets[0].frames[0].count"),
        (with("/before/0", json!("launch")), "before[0]"),
        (json!({"name": "x", "targets": [], "colour": 1}), "colour"),
        (json!({"horizon": [[0, 20], [180, 30]]}), "horizon"),
    ] {
        served.owner("POST", "/api/sequences").json(body).await.assert_problem(400, place);
    }
    assert_eq!(served.sequence_names().await, [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn what_inspect_prints_can_be_saved() {
    let served = Served::claimed().await;
    let mut printed = sequence("M81");
    printed["skipped"] = json!(["A plug-in was left out"]);
    let saved = served.owner("POST", "/api/sequences").json(printed.clone()).await.ok();
    assert_eq!((&saved["sequence"], &saved["skipped"]), (&sequence("M81"), &printed["skipped"]));
}

#[tokio::test(start_paused = true)]
async fn hostile_names_stay_text_on_pages_and_in_file_names() {
    let served = Served::claimed().await;
    for (name, file) in [
        ("<img src=x onerror=alert(1)>", "img%2Dsrc%2Dx%2Donerror%2Dalert%2D1"),
        ("3I/ATLAS", "3I%2DATLAS"),
        ("../x", "x"),
        ("χ\"\r\nSet-Cookie: a", "%CF%87%2DSet%2DCookie%2Da"),
        ("..", "sequence"),
    ] {
        let path = served.save(sequence(name)).await;
        let download = served.owner("GET", &format!("{path}/file")).await;
        assert_eq!(download.ok()["name"], name);
        assert_eq!(
            download.headers["content-disposition"],
            format!("attachment; filename*=UTF-8''{file}.json")
        );
        assert!(!served.owner("GET", &path.replace("api/sequences", "library")).await.text.contains("<img"));
    }
    for path in ["/library", "/library?search=%3Cimg", "/journal"] {
        let page = served.owner("GET", path).await.text;
        assert!(page.contains("&lt;img src=x") && !page.contains("<img"), "{page}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_agents_key_cannot_edit_the_library() {
    let served = Served::claimed().await;
    let (agent, path) = (served.agent("Scout", "autopilot").await, served.save(sequence("M81")).await);
    let copy = format!("{path}/copy");
    for (method, path) in [
        ("POST", "/api/sequences"),
        ("POST", "/api/import"),
        ("PUT", &path),
        ("DELETE", &path),
        ("POST", &copy),
    ] {
        served
            .anyone(method, path)
            .bearer(&agent.key)
            .json(sequence("Mine"))
            .await
            .assert_problem(403, "owner");
    }
    assert_eq!(served.sequence_names().await, ["M81"]);
}

#[tokio::test(start_paused = true)]
async fn the_library_page_is_searched_and_paged() {
    let served = Served::claimed().await;
    served.save(sequence("Other")).await;
    for number in 0..=50 {
        served.save(json!({"name": format!("h & χ {number}."), "targets": []})).await;
    }
    let first = served.owner("GET", "/library?search=h+%26").await.text;
    assert!(first.contains("χ 50.") && first.contains("Draft") && !first.contains("χ 0."));
    let older = first.split("\">Older").next().unwrap().rsplit('"').next().unwrap().replace("&amp;", "&");
    let second = served.owner("GET", &older).await.text;
    assert!(second.contains("χ 0.") && !second.contains("χ 1.") && !second.contains("Other"), "{second}");
}

#[tokio::test(start_paused = true)]
async fn names_and_typed_coordinates_become_positions() {
    let served = Served::claimed().await;
    let found = served.owner("GET", "/api/targets?name=m81").await.ok();
    assert!((found["position"]["dec_degrees"].as_f64().unwrap() - 69.07).abs() < 0.01, "{found}");
    let near = served.owner("GET", "/api/targets?name=Hart+Nebula").await.ok();
    assert!(near["position"].is_null() && near["near_matches"].to_string().contains("Heart"), "{near}");

    let typed = served.owner("GET", "/api/position?ra_hours=05:30:00&dec_degrees=-00:30:00").await.ok();
    assert_eq!(typed, json!({"ra_hours": 5.5, "dec_degrees": -0.5}));
    for route in ["/api/position", "/library/altitude"] {
        served.owner("GET", &format!("{route}?ra_hours=83&dec_degrees=0")).await.assert_problem(400, "83");
    }
    let chart = async |dec| {
        served.owner("GET", &format!("/library/altitude?ra_hours=10&dec_degrees={dec}")).await.text
    };
    assert!(chart(69).await.contains("66° high") && chart(-80).await.contains("outside the limits"));
}

#[tokio::test(start_paused = true)]
async fn an_unknown_address_gives_the_owner_a_page_and_a_stranger_nothing_of_the_rig() {
    let served = Served::claimed().await;
    let page = served.owner("GET", "/nowhere").await;
    assert!(page.status == 404 && page.text.contains("id=\"halt\""), "{page:?}");
    assert_eq!(served.anyone("GET", "/nowhere").await.headers["location"], "/sign-in");
    served.anyone("GET", "/assets/nowhere").await.assert_problem(404, "nothing at this address");
}
