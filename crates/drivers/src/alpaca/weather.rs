//! Observing conditions, which measure and do not judge, and the safety monitor, which only judges.

use std::time::Duration;

use async_trait::async_trait;
use devices::{Safety, WeatherState};
use sky::Moment;

use super::follower::Kind;
use super::http::Call;
use super::management::{CONDITIONS, DeviceType, SAFETY_MONITOR};
use super::reply::Failure;
use super::session::Session;

const KPH_PER_METRE_A_SECOND: f64 = 3.6;
/// A stamp cannot lie before the daemon's start, so a measurement from then must not be older than this.
const OLDEST_AT_START: Duration = Duration::from_secs(180);

pub struct Conditions;

#[async_trait]
impl Kind for Conditions {
    type State = WeatherState;
    type Facts = ();
    const PERIOD: Duration = Duration::from_secs(3);

    fn device_type(&self) -> DeviceType {
        CONDITIONS
    }

    async fn learn(&self, _: &mut Session) -> Result<(), Failure> {
        Ok(())
    }

    async fn poll(&self, session: &mut Session, (): &mut ()) -> Result<WeatherState, Failure> {
        // A rain sensor that fails is not the same as none.
        let rain = session.optional::<f64>("RainRate").await?;
        let safety = match rain {
            None => Safety::NoOpinion,
            Some(rate) if rate > 0.0 => Safety::Unsafe("rain".into()),
            Some(0.0) => Safety::Safe,
            Some(_) => Safety::Unknown,
        };
        match measured_at(session, rain.is_some()).await {
            Ok(at) => session.at = at,
            // Rain stands, however old.
            Err(failure) if !failure.ends_session() && matches!(safety, Safety::Unsafe(_)) => {}
            Err(failure) => return Err(failure),
        }
        let kph = |speed: Option<f64>| speed.map(|speed| speed * KPH_PER_METRE_A_SECOND);
        Ok(WeatherState {
            safety,
            temperature_c: session.lenient("Temperature").await?,
            humidity_percent: session.lenient("Humidity").await?,
            dew_point_c: session.lenient("DewPoint").await?,
            pressure_hpa: session.lenient("Pressure").await?,
            wind_speed_kph: kph(session.lenient("WindSpeed").await?),
            wind_gust_kph: kph(session.lenient("WindGust").await?),
            rain_mm_per_hour: rain.filter(|rate| *rate >= 0.0),
            cloud_cover_percent: session.lenient("CloudCover").await?,
        })
    }
}

/// By the rain sensor, since the verdict is its. With no name, a driver answers for its newest sensor.
async fn measured_at(session: &mut Session, senses_rain: bool) -> Result<Moment, Failure> {
    let of = |sensor| Call::get("TimeSinceLastUpdate").with("SensorName", sensor);
    let mut seconds = if senses_rain { session.optional(of("RainRate")).await? } else { None };
    if seconds.is_none() {
        seconds = session.optional(of("")).await?;
    }
    let age = Duration::try_from_secs_f64(seconds.unwrap_or(0.0))
        .map_err(|_| Failure::unfit("the station has not measured anything yet"))?;
    let Moment { elapsed, utc } = session.at;
    if age > elapsed && age >= OLDEST_AT_START {
        return Err(Failure::unfit(format!(
            "the station's last measurement is over {} s old",
            OLDEST_AT_START.as_secs()
        )));
    }
    Ok(Moment { elapsed: elapsed.saturating_sub(age), utc: utc.checked_sub(age).unwrap_or(utc) })
}

pub struct Monitor;

#[async_trait]
impl Kind for Monitor {
    type State = Safety;
    type Facts = ();

    fn device_type(&self) -> DeviceType {
        SAFETY_MONITOR
    }

    async fn learn(&self, _: &mut Session) -> Result<(), Failure> {
        Ok(())
    }

    async fn poll(&self, session: &mut Session, (): &mut ()) -> Result<Safety, Failure> {
        match session.get("IsSafe").await {
            Ok(true) => Ok(Safety::Safe),
            Ok(false) => Ok(Safety::Unsafe("the safety monitor says so".into())),
            Err(failure) if failure.ends_session() => Err(failure),
            Err(failure) => Ok(Safety::Unsafe(failure.fault().to_string())),
        }
    }
}
