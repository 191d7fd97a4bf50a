use serde_json::{Value, json};
use sky::Horizon;
use trust::{Level, Tool};

use super::{rig_with_filters, texts};
use crate::bench::{Bench, NIGHT, NOON, settings};

async fn suggest(bench: &Bench, arguments: Value) -> Value {
    let agent = bench.agent(&format!("Scout {}", bench.rig.agents().len()), Level::Watch).await;
    bench.call(&agent, Tool::SuggestTargets, arguments).await
}

async fn with_focal_length(millimetres: f64) -> Bench {
    Bench::set_for_runs(|settings| settings.optics.focal_length_mm = Some(millimetres)).await
}

#[tokio::test(start_paused = true)]
async fn the_ranking_follows_the_rigs_own_field_and_filters() {
    let wide = suggest(&with_focal_length(135.0).await, json!({})).await;
    assert_eq!((&wide["field_arcminutes"], &wide["narrowband"]), (&json!([196.1, 134.8]), &json!(true)));
    assert!(texts(&wide["targets"], "name").contains(&"M45 (Pleiades)".into()), "{wide}");
    let narrow = suggest(&with_focal_length(1200.0).await, json!({"kind": "galaxy", "limit": 5})).await;
    assert_eq!(texts(&narrow["targets"], "kind"), ["galaxy"; 5]);
    assert!(texts(&narrow["targets"], "name").contains(&"M51 (Whirlpool Galaxy)".into()), "{narrow}");
    for target in wide["targets"].as_array().unwrap() {
        let product: f64 =
            target["factors"].as_object().unwrap().values().map(|each| each.as_f64().unwrap()).product();
        assert!((100.0 * product - target["score"].as_f64().unwrap()).abs() < 1.5, "{target}");
        assert!(target["from_utc"].as_str() >= Some(NIGHT), "only the darkness that is left counts");
    }
}

#[tokio::test(start_paused = true)]
async fn nothing_behind_the_owners_horizon_is_suggested() {
    let wall =
        Horizon::new(vec![(0.0, 20.0), (80.0, 20.0), (80.0, 90.0), (280.0, 90.0), (280.0, 20.0)]).unwrap();
    let bench = Bench::set_for_runs(|settings| settings.limits.horizon = wall).await;
    let answer = suggest(&bench, json!({"limit": 500})).await;
    let targets = answer["targets"].as_array().unwrap();
    assert!(targets.len() == 50 && targets.iter().all(|target| target["dec_degrees"].as_f64() > Some(20.0)));
}

#[tokio::test(start_paused = true)]
async fn an_unknown_field_a_white_night_and_bad_arguments_are_each_said_plainly() {
    let bench = Bench::parked().await;
    let blind = suggest(&bench, json!({"limit": 0, "field_width_degrees": 0, "kind": ""})).await;
    assert!(blind["message"].as_str().unwrap().contains("field is unknown"));
    assert_eq!(
        (&blind["targets"][9]["factors"]["framing"], &blind["field_arcminutes"]),
        (&Value::Null, &Value::Null)
    );
    assert_eq!(suggest(&bench, json!({"night": "2027-08-01"})).await["night"], "2027-08-01");
    for bad in [
        json!({"night": "2026-12-31"}),
        json!({"night": "9999-12-31"}),
        json!({"kind": "comet"}),
        json!({"field_width_degrees": "NaN"}),
    ] {
        assert_eq!(suggest(&bench, bad).await["code"], "bad_argument");
    }
    let arctic = rig::Settings { site: sky::Site::new(70.0, -110.0, 0.0).unwrap(), ..settings() };
    let white = suggest(&Bench::with(arctic, NOON).await, json!({})).await;
    assert!(
        white["targets"] == json!([]) && white["message"].as_str().unwrap().contains("does not get dark")
    );
}

#[tokio::test(start_paused = true)]
async fn narrowband_filters_are_known_by_their_usual_names() {
    let narrow =
        ["Ha", "H-alpha", "H_Alpha", "Hα 3nm", "Ha7nm", "O-III", "S2", "H", "Optolong L-eXtreme", "Duo-Band"];
    let broad = ["L", "Lum", "Red", "UV/IR cut", "L-Pro", "Dark", "Sloan r", "IR 850nm", "Filter #1"];
    for name in narrow.into_iter().chain(broad) {
        let (rig, _) = rig_with_filters(&["Clear", name]);
        assert_eq!(
            rig.suggestions(&Default::default()).await.unwrap().narrowband,
            narrow.contains(&name),
            "{name}"
        );
    }
}
