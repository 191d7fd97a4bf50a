use devices::Safety;
use drivers::alpaca::Which;
use serde_json::json;

use super::mock::{Mock, Reply, http, pass, state};
use crate::assert_fault;

const STATION: &str = "observingconditions/0";
const RAIN_AGE: &str = "timesincelastupdate SensorName=RainRate";

#[tokio::test(start_paused = true)]
async fn only_a_working_rain_sensor_gives_a_verdict() {
    let mock = Mock::new().with(STATION, json!({"windspeed": 10, "temperature": 4.5}));
    let nan = br#"{"Value": NaN, "ErrorNumber": 0}"#;
    mock.reply("GET observingconditions/0/humidity", Reply::Raw(http("200 OK", "application/json", nan)));
    let dry = state(&*mock.settled(mock.client().weather(Which::default())).await);
    assert_eq!(dry.safety, Safety::NoOpinion);
    assert_eq!((dry.wind_speed_kph, dry.temperature_c, dry.humidity_percent), (Some(36.0), Some(4.5), None));

    let station = mock.client().weather(Which::default());
    for (rate, verdict) in
        [(0.0, Safety::Safe), (0.1, Safety::Unsafe("rain".into())), (-1.0, Safety::Unknown)]
    {
        mock.set(STATION, json!({"rainrate": rate}));
        pass(4.0).await;
        assert_eq!(state(&*station).safety, verdict);
    }
    mock.reply("GET observingconditions/0/rainrate", Reply::Error(0x500, "Sensor unplugged"));
    pass(4.0).await;
    assert_fault(station.read(), "Sensor unplugged");
}

#[tokio::test(start_paused = true)]
async fn a_rain_sensor_that_has_answered_keeps_its_say_after_a_bad_request() {
    let mock = Mock::new().with(STATION, json!({"rainrate": 0}));
    let station = mock.settled(mock.client().weather(Which::default())).await;
    let refusal = http("400 Bad Request", "text/plain", b"Reloading");
    mock.reply("GET observingconditions/0/rainrate", Reply::Raw(refusal));
    pass(4.0).await;
    assert_fault(station.read(), "Reloading");
    mock.set(STATION, json!({"rainrate": 2}));
    pass(4.0).await;
    assert_eq!(state(&*station).safety, Safety::Unsafe("rain".into()));
}

#[tokio::test(start_paused = true)]
async fn a_reading_is_as_old_as_the_rain_sensors_last_update_even_from_before_the_start() {
    let ages = json!({"rainrate": 0, RAIN_AGE: 3600, "timesincelastupdate SensorName=": 1});
    let mock = Mock::new().with(STATION, ages);
    let station = mock.settled(mock.client().weather(Which::default())).await;
    assert_fault(station.read(), "over 180 s old");
    mock.set(STATION, json!({RAIN_AGE: 200}));
    pass(300.0).await;
    assert!((200..204).contains(&station.read().unwrap().age(mock.clock.now()).as_secs()));
    mock.set(STATION, json!({RAIN_AGE: -1}));
    pass(4.0).await;
    assert_fault(station.read(), "has not measured anything yet");
    mock.set(STATION, json!({"rainrate": 2}));
    pass(4.0).await;
    assert_eq!(state(&*station).safety, Safety::Unsafe("rain".into()));
}

#[tokio::test(start_paused = true)]
async fn a_safety_monitor_that_fails_is_unsafe_and_one_that_is_gone_is_unknown() {
    let mock = Mock::new().with("safetymonitor/0", json!({"issafe": true}));
    let monitor = mock.settled(mock.client().safety_monitor(Which::default())).await;
    assert_eq!(state(&*monitor), Safety::Safe);
    for reply in [Reply::Value(json!(false)), Reply::Error(0x500, "No sensor"), Reply::Value(json!("true"))] {
        mock.reply("GET safetymonitor/0/issafe", reply);
        pass(2.0).await;
        assert!(matches!(state(&*monitor), Safety::Unsafe(_)));
    }
    mock.set_down(true);
    pass(2.0).await;
    assert_fault(monitor.read(), "is the Alpaca server running?");
}
