//! Whether each condition that Guardian watches looks bad, good or neither, at this moment.

use std::time::Duration;

use devices::GuiderMode;
use trust::{Refusal, spoken};

use super::readings::DiskRoom;
use super::{IncidentKind, Readings, Thresholds, minutes};
use crate::Limits;

const CLOUDY_FRAMES: u32 = 2;
const TRAILED_FRAMES: u32 = 3;
/// Drivers reconnect by themselves within this.
const SILENCE_GRACE: Duration = Duration::from_secs(30);
const MOMENT: Duration = Duration::from_secs(10);
const GUST: Duration = Duration::from_secs(60);

/// Each `Duration` is how long it has to last.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Signal {
    /// With a clause that says what is seen.
    Bad(String, Duration),
    Good(Duration),
    Between,
}

use Signal::{Bad, Between, Good};

const AT_ONCE: Duration = Duration::ZERO;

pub(super) fn signal(kind: IncidentKind, seen: &Readings, at: &Thresholds, limits: &Limits) -> Signal {
    let safe_time = minutes(at.safe_minutes);
    let silence = |refusal: Option<&Refusal>| match refusal {
        Some(silence @ Refusal::NotAnswering { .. }) => Bad(silence.to_string(), SILENCE_GRACE),
        _ => Good(MOMENT),
    };
    let signs = seen.signs();
    match kind {
        IncidentKind::UnsafeWeather => match &seen.weather_cause {
            None => Good(safe_time),
            // A station that is connecting, or has only just dropped out, gets the time of a silent one.
            Some(cause) if seen.awaits_weather_verdict => {
                Bad(cause.clone(), Duration::from_secs_f64(limits.weather_silence_seconds))
            }
            Some(cause) => Bad(cause.clone(), AT_ONCE),
        },
        IncidentKind::Sunrise if seen.is_sunrise => Bad("the Sun is up".into(), AT_ONCE),
        IncidentKind::Sunrise => Good(AT_ONCE),
        IncidentKind::Cloud => match signs
            .filter(|_| seen.sees_sky)
            .and_then(|signs| Some((signs.star_percent?, signs.cloudy_frames)))
        {
            None => Good(AT_ONCE),
            Some((percent, frames)) if frames >= CLOUDY_FRAMES => {
                Bad(format!("frames show {percent:.0}% of the usual stars"), AT_ONCE)
            }
            Some((percent, _)) if percent >= at.cloud_clear_percent => Good(safe_time),
            Some(_) => Between,
        },
        IncidentKind::GuideStarLost => {
            match seen.guider.as_ref().map(|guider| (guider.mode, guider.star_lost_for)) {
                Ok(_) if !seen.is_tracking() => Good(AT_ONCE),
                Ok((_, Some(lost))) if lost.as_secs_f64() >= at.star_lost_seconds => {
                    Bad("the guider cannot see its star".into(), AT_ONCE)
                }
                Ok((_, Some(lost))) if lost >= MOMENT => Between,
                // A guider drops a frame now and then under the clearest sky.
                Ok((GuiderMode::Guiding | GuiderMode::StarLost, _)) => {
                    Good(if seen.run.is_some() { safe_time } else { 2 * MOMENT })
                }
                // Between two tries at finding the star, the guider says nothing of it.
                Ok(_) if seen.run.is_some() => Between,
                _ => Good(AT_ONCE),
            }
        }
        IncidentKind::PoorGuiding => {
            match seen.guider.as_ref().ok().map(|guider| (guider.mode.may_pulse(), guider.rms_arcseconds())) {
                Some((_, Some(rms))) if rms.total() > at.guiding_trip_arcseconds => {
                    Bad(format!("the guiding RMS is {:.1}″", rms.total()), GUST)
                }
                Some((_, Some(rms))) if rms.total() < at.guiding_clear_arcseconds => Good(GUST),
                Some((true, _)) => Between,
                _ => Good(2 * GUST),
            }
        }
        // A guider that is not running is no news unless a run needs it.
        IncidentKind::GuiderSilent => match &seen.guider {
            Ok(guider) if guider.stalled => Bad("the guider's steps have ceased".into(), AT_ONCE),
            guider => {
                silence(guider.as_ref().err().filter(|_| seen.run.as_ref().is_some_and(|run| run.has_lights)))
            }
        },
        IncidentKind::FocusDrift => {
            let growth = signs.and_then(|signs| signs.hfr_growth_percent);
            between(growth, at.focus_trip_percent, at.focus_clear_percent, |percent| {
                format!("the stars have grown by {percent:.0}%")
            })
        }
        IncidentKind::OffTarget => {
            let miss = signs.and_then(|signs| signs.off_target_arcminutes);
            between(miss, at.drift_trip_arcminutes, at.drift_clear_arcminutes, |miss| {
                format!("the field has drifted by {miss:.0}′")
            })
        }
        IncidentKind::TrailedFrames => match signs.map_or(0, |signs| signs.trailed_frames) {
            0 => Good(AT_ONCE),
            frames if frames >= TRAILED_FRAMES => {
                Bad(format!("{frames} frames in a row are trailed"), AT_ONCE)
            }
            _ => Between,
        },
        IncidentKind::LimitReached => {
            seen.limit.map_or(Good(AT_ONCE), |breach| Bad(breach.to_string(), AT_ONCE))
        }
        IncidentKind::UnaskedMotion
            if !seen.is_mount_held && seen.mount.as_ref().is_ok_and(|mount| mount.state.slewing) =>
        {
            Bad("the mount is moving on no command from this rig".into(), AT_ONCE)
        }
        IncidentKind::UnaskedMotion => Good(MOMENT),
        IncidentKind::MountSilent => silence(seen.mount.as_ref().err()),
        IncidentKind::PositionUnknown if seen.position_unknown => {
            Bad("the mount has lost its position".into(), AT_ONCE)
        }
        IncidentKind::PositionUnknown => Good(AT_ONCE),
        IncidentKind::CameraTrouble => match signs.and_then(|signs| signs.camera_fault.clone()) {
            Some(fault) => Bad(fault, AT_ONCE),
            None => silence(seen.imaging_silence.as_ref().filter(|_| seen.run.is_some())),
        },
        IncidentKind::DiskLow => match (&seen.journal_failure, seen.disk) {
            (Some(failure), _) => {
                Bad(format!("the journal has not been writable for {} ({failure})", spoken(MOMENT)), MOMENT)
            }
            (None, DiskRoom::Ample) => Good(AT_ONCE),
            (None, DiskRoom::Modest) => Between,
            (None, _) => {
                Bad(format!("the disk for frames has under {} GB to spare", at.disk_trip_gigabytes), AT_ONCE)
            }
        },
    }
}

fn between(value: Option<f64>, trip: f64, clear: f64, worded: impl FnOnce(f64) -> String) -> Signal {
    match value {
        Some(value) if value >= trip => Bad(worded(value), AT_ONCE),
        Some(value) if value > clear => Between,
        _ => Good(AT_ONCE),
    }
}
