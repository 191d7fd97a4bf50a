//! The weather with the all-sky picture beside it.

use devices::{Fault, SkyPicture};
use jiff::Timestamp;
use serde::Serialize;

use super::WeatherView;
use crate::{Answer, Rig};

/// How far a camera's clock may run ahead of ours before the picture's age counts as unknown.
const CLOCK_SLACK_SECONDS: i64 = 60;
/// Well past the longest exposure and pause of an all-sky camera.
const STALE_SECONDS: i64 = 600;

#[derive(Serialize)]
struct WeatherAndPicture {
    #[serde(flatten)]
    weather: WeatherView,
    picture: PictureView,
}

#[derive(Serialize)]
struct PictureView {
    message: String,
    taken: Option<Timestamp>,
    age_seconds: Option<i64>,
}

impl PictureView {
    fn of(picture: &Result<SkyPicture, Fault>, now: Timestamp) -> Self {
        let taken = picture.as_ref().ok().and_then(|picture| picture.taken);
        let age = taken.map(|taken| now.duration_since(taken).as_secs());
        let age_seconds = age.filter(|age| *age >= -CLOCK_SLACK_SECONDS).map(|age| age.max(0));
        let message = match (picture, age_seconds) {
            (Err(fault), _) => format!("There is no all-sky picture: {fault}."),
            (_, None) => {
                "The all-sky picture's age is unknown, so it may not show the sky as it is now.".into()
            }
            (_, Some(age @ STALE_SECONDS..)) => {
                format!(
                    "The all-sky picture is {} minutes old, so it does not show the sky as it is now.",
                    age / 60
                )
            }
            (_, Some(age)) => format!("The all-sky picture is {age} s old."),
        };
        Self { message, taken, age_seconds }
    }
}

impl Rig {
    pub fn has_all_sky(&self) -> bool {
        self.all_sky.is_some()
    }

    /// None with no all-sky camera. It can take seconds.
    pub async fn sky_picture(&self) -> Option<Result<SkyPicture, Fault>> {
        Some(self.all_sky.as_ref()?.picture().await)
    }

    pub(super) async fn weather_and_picture(&self) -> Answer {
        let picture = self.sky_picture().await;
        // Read after the wait for the picture, so that it is fresh.
        let weather = self.weather();
        let Some(picture) = picture else { return Answer::of(weather) };
        let view = WeatherAndPicture { weather, picture: PictureView::of(&picture, self.clock.now().utc) };
        Answer { jpeg: picture.ok().map(|picture| picture.jpeg), ..Answer::of(view) }
    }
}
