//! The weather station and the safety monitor, which gives a verdict and nothing else.

use serde::Serialize;

/// The station's own verdict. Each cause is a few words, such as "rain".
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Safety {
    Safe,
    /// Near a limit, and still within it.
    Warning(String),
    Unsafe(String),
    /// The station measures nothing that it could judge by, like a thermometer.
    NoOpinion,
    /// The station has not judged the weather.
    #[default]
    Unknown,
}

/// A quantity that the station does not measure is None.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct WeatherState {
    #[serde(skip)]
    pub safety: Safety,
    pub temperature_c: Option<f64>,
    pub humidity_percent: Option<f64>,
    pub dew_point_c: Option<f64>,
    pub pressure_hpa: Option<f64>,
    pub wind_speed_kph: Option<f64>,
    pub wind_gust_kph: Option<f64>,
    pub rain_mm_per_hour: Option<f64>,
    pub cloud_cover_percent: Option<f64>,
}
