//! The weather station.

use std::sync::Arc;
use std::time::Duration;

use devices::{Device, Safety, WeatherState};

use crate::assert_fault;
use crate::mock::{DEVICE, Server, pass};

const PARAMETERS: &str = "WEATHER_PARAMETERS";
const STATUS: &str = "WEATHER_STATUS";

type Station = Arc<dyn Device<WeatherState>>;

/// Already running, so all it sends is definitions.
async fn running_station() -> (Server, Station) {
    let server = Server::connected();
    server.define("Number", "WEATHER_UPDATE", "Idle", "PERIOD=60");
    server.define("Switch", "WEATHER_REFRESH", "Idle", "REFRESH=Off");
    server.define("Light", STATUS, "Ok", "WEATHER_RAIN_HOUR=Ok,WEATHER_WIND_SPEED=Ok");
    server.define("Number ro", PARAMETERS, "Ok", "WEATHER_TEMPERATURE=8");
    let station = server.client().weather(DEVICE);
    pass(0.5).await;
    (server, station)
}

async fn measuring_station() -> (Server, Station) {
    let (server, station) = running_station().await;
    server.set(PARAMETERS, "Ok", "").await;
    (server, station)
}

#[tokio::test(start_paused = true)]
async fn the_worst_light_decides_whatever_an_override_does_to_the_vector() {
    let (server, station) = measuring_station().await;
    for (vector, rain, wind, expected) in [
        ("Ok", "Ok", "Ok", Safety::Safe),
        ("Busy", "Ok", "Busy", Safety::Warning("wind speed".into())),
        ("Ok", "Alert", "Busy", Safety::Unsafe("rain".into())),
        ("Alert", "Alert", "Alert", Safety::Unsafe("rain, wind speed".into())),
        ("Ok", "Alert", "Idle", Safety::Unsafe("rain".into())),
        ("Alert", "Ok", "Ok", Safety::Unsafe("the station gives no reason".into())),
        ("Ok", "Idle", "Ok", Safety::Unknown),
        ("Busy", "Idle", "Busy", Safety::Unknown),
        ("Ok", "Purple", "Ok", Safety::Unknown),
    ] {
        server.set(STATUS, vector, &format!("WEATHER_RAIN_HOUR={rain},WEATHER_WIND_SPEED={wind}")).await;
        assert_eq!(station.read().unwrap().value.safety, expected, "{vector} {rain} {wind}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_station_with_no_limits_has_no_opinion_though_its_safety_status_is_ok() {
    let (server, station) = measuring_station().await;
    server.delete(STATUS).await;
    server.define("Light", "SAFETY_STATUS", "Ok", "SAFETY=Ok");
    server.set(PARAMETERS, "Ok", "").await;
    assert_eq!(station.read().unwrap().value.safety, Safety::NoOpinion);
    server.set("SAFETY_STATUS", "Alert", "").await;
    assert!(matches!(station.read().unwrap().value.safety, Safety::Unsafe(_)));
}

#[tokio::test(start_paused = true)]
async fn a_failed_read_is_a_fault_until_the_next_good_one_though_the_lights_stay_green() {
    let (server, station) = measuring_station().await;
    for state in ["Alert", "Busy"] {
        server.set(PARAMETERS, state, "").await;
        assert_fault(station.read(), "cannot read the weather");
    }
    server.set(PARAMETERS, "Ok", "").await;
    assert_eq!(station.read().unwrap().value.safety, Safety::Safe);
}

#[tokio::test(start_paused = true)]
async fn a_station_that_fails_in_the_rain_still_says_rain_with_its_old_stamp() {
    let (server, station) = measuring_station().await;
    server.set(STATUS, "Alert", "WEATHER_RAIN_HOUR=Alert").await;
    let raining = station.read().unwrap();
    pass(60.0).await;
    server.set(PARAMETERS, "Alert", "").await;
    assert_eq!(station.read().unwrap(), raining);
}

#[tokio::test(start_paused = true)]
async fn only_a_measurement_renews_the_stamp() {
    let (server, station) = measuring_station().await;
    pass(200.0).await;
    server.define("Number ro", PARAMETERS, "Ok", "WEATHER_TEMPERATURE=8");
    server.set(STATUS, "Ok", "").await;
    server.set(PARAMETERS, "Busy", "").await;
    assert!(station.read().unwrap().age(server.clock.now()) > Duration::from_secs(200));
    server.set(PARAMETERS, "Ok", "").await;
    assert!(station.read().unwrap().age(server.clock.now()) < Duration::from_secs(1));
}

#[tokio::test(start_paused = true)]
async fn a_running_station_is_asked_to_measure_once_however_often_the_link_drops() {
    let (server, station) = running_station().await;
    for _ in 0..20 {
        pass(20.0).await;
        assert_fault(station.read(), "has not measured");
        server.hang_up().await;
    }
    assert_eq!(server.writes().await, ["WEATHER_REFRESH REFRESH=On"]);
}

#[tokio::test(start_paused = true)]
async fn a_station_that_measures_too_seldom_says_what_to_change_and_is_not_pressed() {
    for (period, cause) in [("900", "only every 900 s (set its driver's update period"), ("0", "turned off")]
    {
        let (server, station) = measuring_station().await;
        server.set("WEATHER_UPDATE", "Ok", &format!("PERIOD={period}")).await;
        assert!(station.read().is_ok());
        pass(800.0).await;
        assert_fault(station.read(), cause);
        assert!(server.writes().await.is_empty());
    }
}

#[tokio::test(start_paused = true)]
async fn quantities_are_converted_by_their_labels_and_left_out_if_the_unit_is_unknown() {
    let (server, station) = running_station().await;
    let members = "WEATHER_TEMPERATURE=-3.5,WEATHER_HUMIDITY=80,WEATHER_DEWPOINT=-6,WEATHER_BAROMETER=1013,\
                   WEATHER_WIND_SPEED|Wind (m/s)=10,WEATHER_WIND_GUST|Gust=30,\
                   WEATHER_RAIN_HOUR|Precip (mm)=2,WEATHER_CLOUD_COVER|Clouds (%)=40";
    server.define("Number ro", PARAMETERS, "Ok", members);
    server.set(PARAMETERS, "Ok", "").await;
    let expected = WeatherState {
        safety: Safety::Safe,
        temperature_c: Some(-3.5),
        humidity_percent: Some(80.0),
        dew_point_c: Some(-6.0),
        pressure_hpa: Some(1013.0),
        wind_speed_kph: Some(36.0),
        wind_gust_kph: None,
        rain_mm_per_hour: Some(2.0),
        cloud_cover_percent: Some(40.0),
    };
    assert_eq!(station.read().unwrap().value, expected);
}

#[tokio::test(start_paused = true)]
async fn a_safety_monitor_goes_by_its_vector_and_an_override_hides_nothing() {
    let server = Server::connected();
    server.define("Light", "SAFETY_STATUS", "Idle", "UPS=Idle");
    server.define("Switch", "SAFETY_OVERRIDE", "Idle", "OVERRIDE=Off");
    let monitor = server.client().safety_monitor(DEVICE);
    pass(60.0).await;
    assert!(monitor.read().unwrap().age(server.clock.now()) < Duration::from_secs(2));
    for (vector, light, overridden, expected) in [
        ("Idle", "Idle", "Off", Safety::Unknown),
        ("Ok", "Idle", "Off", Safety::Safe),
        ("Busy", "Busy", "Off", Safety::Warning("ups".into())),
        ("Alert", "Idle", "Off", Safety::Unsafe("the station gives no reason".into())),
        ("Ok", "Alert", "On", Safety::Unsafe("ups".into())),
        ("Ok", "Idle", "On", Safety::Unknown),
    ] {
        server.set("SAFETY_OVERRIDE", "Ok", &format!("OVERRIDE={overridden}")).await;
        server.set("SAFETY_STATUS", vector, &format!("UPS={light}")).await;
        assert_eq!(monitor.read().unwrap().value, expected);
    }
}

#[tokio::test(start_paused = true)]
async fn a_station_as_safety_monitor_is_not_safe_without_limits_or_after_a_failed_read() {
    let (server, _) = running_station().await;
    server.define("Light", "SAFETY_STATUS", "Ok", "SAFETY=Idle");
    let monitor = server.client().safety_monitor(DEVICE);
    pass(0.5).await;
    server.set(PARAMETERS, "Ok", "").await;
    assert_eq!(monitor.read().unwrap().value, Safety::Safe);
    server.delete(STATUS).await;
    assert_eq!(monitor.read().unwrap().value, Safety::Unknown);
    server.set(PARAMETERS, "Alert", "").await;
    assert_fault(monitor.read(), "cannot read the weather");
}
