use std::sync::Arc;

use async_trait::async_trait;
use devices::{AllSky, Clock, Fault, SkyPicture};
use jiff::{SignedDuration, Timestamp};
use rig::{Answer, Gear, Rig, Saved};
use serde_json::{Value, json};
use sim::Simulator;
use trust::{Arguments, Tool};
use twin::Disk;

use crate::bench::{NIGHT, settings};

struct Fixed(Result<SkyPicture, Fault>);

#[async_trait]
impl AllSky for Fixed {
    async fn picture(&self) -> Result<SkyPicture, Fault> {
        self.0.clone()
    }
}

async fn weather(picture: Option<Result<SkyPicture, Fault>>) -> Answer {
    let clock = Clock::starting_at(NIGHT.parse().unwrap(), 1.0);
    let weather = Some(Simulator::new(clock.clone(), settings().site, 1).weather());
    let gear =
        Gear { weather, all_sky: picture.map(|picture| Arc::new(Fixed(picture)) as _), ..Gear::default() };
    let rig = Rig::start(settings(), gear, clock, Arc::new(Disk::default()), Saved::default());
    let agent = rig.add_agent("Scout").await.unwrap().agent.id;
    let answer = rig.call(&agent, Tool::GetWeatherAllsky, Arguments::default()).await;
    assert_eq!((&answer.body["safe"], answer.is_refusal), (&json!(true), false));
    answer
}

#[tokio::test(start_paused = true)]
async fn the_picture_comes_with_its_age_and_an_old_or_undated_one_says_so() {
    for (age, given, words) in [
        (Some(40), json!(40), "is 40 s old"),
        (Some(7200), json!(7200), "120 minutes old, so it does not show"),
        (Some(-3600), Value::Null, "age is unknown"),
        (None, Value::Null, "age is unknown"),
    ] {
        let taken = age.map(|age| NIGHT.parse::<Timestamp>().unwrap() - SignedDuration::from_secs(age));
        let answer = weather(Some(Ok(SkyPicture { jpeg: [1, 2].into(), taken }))).await;
        assert_eq!(
            (answer.jpeg.as_deref(), &answer.body["picture"]["age_seconds"]),
            (Some(&[1, 2][..]), &given)
        );
        assert!(answer.body["picture"]["message"].as_str().unwrap().contains(words), "{}", answer.body);
    }
}

#[tokio::test(start_paused = true)]
async fn the_weather_arrives_with_a_picture_that_fails_and_with_no_camera() {
    let failed = weather(Some(Err(Fault::new("it is damaged")))).await;
    assert_eq!(failed.body["picture"]["message"], "There is no all-sky picture: it is damaged.");
    let plain = weather(None).await;
    assert_eq!((failed.jpeg, plain.jpeg, plain.body.get("picture")), (None, None, None));
}
