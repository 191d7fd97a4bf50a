//! The likely cause of an incident, from the readings, and the playbook that suits it. Both are pure.

use std::time::Duration;

use devices::{Safety, WeatherState};
use trust::Playbook;

use crate::guardian::Readings;
use crate::{Incident, IncidentKind};

const WINDY_KPH: f64 = 20.0;
const CLOUDY_PERCENT: f64 = 40.0;
const DAMP_PERCENT: f64 = 92.0;
const DEW_MARGIN_C: f64 = 1.5;
/// Seeing and wind shake both axes. Something that holds the mount back shows in one.
const ONE_AXIS_RATIO: f64 = 2.5;
const DIMMED_PERCENT: f64 = 70.0;
const DRIFTED_C: f64 = 1.0;
/// A run that has been stuck this long is unlikely to mend itself.
const STUCK_TIME: Duration = Duration::from_secs(30 * 60);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Cloud,
    Wind,
    Dew,
    FocusDrift,
    Snag,
    Seeing,
    GuideCamera,
}

impl Cause {
    pub fn label(self) -> &'static str {
        match self {
            Self::Cloud => "cloud",
            Self::Wind => "wind",
            Self::Dew => "dew on the optics",
            Self::FocusDrift => "focus drift",
            Self::Snag => "a snagged cable or a slipping axis",
            Self::Seeing => "poor seeing",
            Self::GuideCamera => "the guide camera or its star",
        }
    }
}

/// None for an incident that explains itself. The sentence gives the evidence.
pub(super) fn diagnose(kind: IncidentKind, seen: &Readings) -> Option<(Cause, String)> {
    let station = seen.station.as_ref();
    let star_percent = seen.signs().and_then(|signs| signs.star_percent);
    let is_dimmed = star_percent.is_some_and(|percent| percent < DIMMED_PERCENT);
    let (cloud, wind, dew) = (station.and_then(cloud), station.and_then(wind), station.and_then(dew));
    let rms = seen.guider.as_ref().ok().and_then(|guider| guider.rms_arcseconds());
    let snag = rms.filter(|rms| rms.ra.max(rms.dec) > ONE_AXIS_RATIO * rms.ra.min(rms.dec)).map(|rms| {
        (
            Cause::Snag,
            format!("the error is in one axis, {:.1}″ in RA against {:.1}″ in Dec", rms.ra, rms.dec),
        )
    });
    let because = |cause, evidence: &str| Some((cause, evidence.to_owned()));
    let (cause, evidence) = match kind {
        IncidentKind::Cloud => {
            cloud.or(dew).or(because(Cause::Cloud, "the stars have faded, and nothing points to dew"))
        }
        IncidentKind::GuideStarLost if is_dimmed => {
            cloud.or(dew).or(because(Cause::Cloud, "the main camera has lost stars too"))
        }
        IncidentKind::GuideStarLost
            if station.is_some_and(|station| station.cloud_cover_percent.is_some()) =>
        {
            cloud
                .or(dew)
                .or(wind)
                .or(because(Cause::GuideCamera, "the station shows a clear, calm and dry night"))
        }
        IncidentKind::GuideStarLost => dew
            .or(because(Cause::Cloud, "that is what most often takes a star, and no sensor says otherwise")),
        IncidentKind::PoorGuiding => {
            wind.or(snag).or(cloud).or(because(Cause::Seeing, "both axes are unsteady, with no sign of wind"))
        }
        IncidentKind::TrailedFrames | IncidentKind::OffTarget => {
            wind.or(snag).or(because(Cause::Snag, "the stars have moved while the mount says that it tracks"))
        }
        IncidentKind::FocusDrift => dew.filter(|_| is_dimmed).or(wind).or(match seen.focus_drift_c {
            Some(drift) if drift.abs() >= DRIFTED_C => Some((
                Cause::FocusDrift,
                format!("the temperature has changed by {drift:+.1} °C since the last focus"),
            )),
            _ => because(Cause::FocusDrift, "the stars have grown and stayed round"),
        }),
        _ => None,
    }?;
    Some((cause, format!("The likely cause is {}: {evidence}.", cause.label())))
}

fn cloud(station: &WeatherState) -> Option<(Cause, String)> {
    let covered = station.cloud_cover_percent.filter(|&percent| percent >= CLOUDY_PERCENT);
    let warned =
        matches!(&station.safety, Safety::Warning(what) | Safety::Unsafe(what) if what.contains("cloud"));
    let evidence = covered.map(|percent| format!("the station shows {percent:.0}% cover"));
    Some((Cause::Cloud, evidence.or(warned.then(|| "the station warns of it".into()))?))
}

fn wind(station: &WeatherState) -> Option<(Cause, String)> {
    let speed = [station.wind_gust_kph, station.wind_speed_kph].into_iter().flatten().reduce(f64::max)?;
    (speed >= WINDY_KPH).then(|| (Cause::Wind, format!("the station shows {speed:.0} km/h")))
}

fn dew(station: &WeatherState) -> Option<(Cause, String)> {
    let margin = station.temperature_c.zip(station.dew_point_c).map(|(air, dew_point)| air - dew_point);
    let near = margin
        .filter(|&margin| margin <= DEW_MARGIN_C)
        .map(|margin| format!("the air is {margin:.1} °C from its dew point"));
    let damp = station
        .humidity_percent
        .filter(|&percent| percent >= DAMP_PERCENT)
        .map(|percent| format!("the humidity is {percent:.0}%"));
    Some((Cause::Dew, near.or(damp)?))
}

/// Cloud, a lost star and a silent guider are the rescue's, whether Guardian or the operator makes it.
pub(super) fn playbook_for(incident: &Incident, seen: &Readings) -> Option<Playbook> {
    let is_going = seen.run.as_ref().is_some_and(|run| run.is_going);
    let is_stuck = seen.run.as_ref().is_some_and(|run| !run.is_going && run.paused_for >= STUCK_TIME);
    let is_out = seen.mount.as_ref().is_ok_and(|mount| !mount.state.parked);
    match (incident.kind, incident.cause) {
        (IncidentKind::FocusDrift, Some(Cause::FocusDrift)) if is_going => Some(Playbook::RerunAutofocus),
        (IncidentKind::PoorGuiding, Some(Cause::Wind)) if is_going => Some(Playbook::PauseSubs),
        (IncidentKind::PoorGuiding, Some(Cause::Snag)) if is_going => Some(Playbook::ReacquireTarget),
        (IncidentKind::UnsafeWeather | IncidentKind::Sunrise, _) if is_out => Some(Playbook::SafePark),
        (IncidentKind::CameraTrouble | IncidentKind::DiskLow, _) if is_stuck && is_out => {
            Some(Playbook::SafePark)
        }
        _ => None,
    }
}
