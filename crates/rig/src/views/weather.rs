//! The weather, with the rig's verdict on it.

use devices::{Safety, WeatherState};
use serde::Serialize;
use utoipa::ToSchema;

use super::age_seconds;
use crate::Settings;
use crate::checks::Conditions;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct WeatherView {
    /// Null with no station. False when a fitted one is silent.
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
        let readings = stamped.map(|stamped| stamped.value.clone()).unwrap_or_default();
        let (safe, message) = match (conditions.weather_cause(settings), &readings.safety) {
            _ if conditions.weather.is_none() => {
                (None, "This rig has no weather station, so the weather is unknown.".into())
            }
            (Some(cause), _) => (Some(false), format!("The weather is not safe: {cause}.")),
            (None, Safety::Warning(cause)) => {
                (Some(true), format!("The weather is safe, but near a limit: {cause}."))
            }
            (None, _) => (Some(true), "The weather is safe.".into()),
        };
        Self {
            safe,
            message,
            age_seconds: stamped.map(|stamped| age_seconds(stamped, conditions.now)),
            readings,
        }
    }
}
