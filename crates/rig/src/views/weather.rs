//! The weather, with the rig's verdict on it.

use devices::WeatherState;
use serde::Serialize;
use utoipa::ToSchema;

use super::rounded;
use crate::Settings;
use crate::checks::Conditions;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct WeatherView {
    /// Null with no station or safety monitor. False when a fitted one is silent.
    pub safe: Option<bool>,
    pub message: String,
    pub age_seconds: Option<f64>,
    #[serde(flatten)]
    #[schema(value_type = Object)]
    pub readings: WeatherState,
}

impl WeatherView {
    pub(super) fn of(conditions: &Conditions, settings: &Settings) -> Self {
        let stamped = conditions.weather.as_ref().and_then(|reading| reading.as_ref().ok());
        let (safe, message) = match (conditions.weather_cause(settings), conditions.weather_warning()) {
            _ if !conditions.has_weather_sensor() => {
                (None, "This rig has no weather station, so the weather is unknown.".into())
            }
            (Some(cause), _) => (Some(false), format!("The weather is not safe: {cause}.")),
            (None, Some(cause)) => (Some(true), format!("The weather is safe, but near a limit: {cause}.")),
            (None, None) => (Some(true), "The weather is safe.".into()),
        };
        // Of the numbers too, which may come from a station that has no say.
        let age = conditions.weather_age().max(stamped.map(|stamped| stamped.age(conditions.now)));
        Self {
            safe,
            message,
            age_seconds: age.map(|age| rounded(age.as_secs_f64(), 1)),
            readings: stamped.map(|stamped| stamped.value.clone()).unwrap_or_default(),
        }
    }
}
