//! How guiding is going.

use devices::{GuideLog, GuiderMode, GuiderState, Reading, Rms};
use serde::Serialize;
use trust::{Refusal, capitalized, spoken};
use utoipa::ToSchema;

use super::{Attention, Trouble, age_seconds, rounded};
use crate::Rig;
use crate::gear::{read, state_of};

const DEVICE: &str = "guider";

/// All but the message is null with no guider, or with one that does not answer. The RMS and the
/// star's signal are null unless guide steps are arriving.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct GuidingView {
    /// `stopped`, `looping`, `calibrating`, `settling`, `guiding`, `paused`, `star_lost` or `unknown`.
    pub state: Option<&'static str>,
    pub message: String,
    pub rms_ra_arcseconds: Option<f64>,
    pub rms_dec_arcseconds: Option<f64>,
    pub rms_total_arcseconds: Option<f64>,
    pub rms_ra_pixels: Option<f64>,
    pub rms_dec_pixels: Option<f64>,
    pub rms_total_pixels: Option<f64>,
    /// How far back the RMS looks.
    pub window_seconds: Option<u64>,
    /// How many steps it rests on, with settling left out.
    pub steps: Option<usize>,
    /// The guide camera's.
    pub arcseconds_per_pixel: Option<f64>,
    pub star_snr: Option<f64>,
    pub star_lost_seconds: Option<f64>,
    pub last_step_age_seconds: Option<f64>,
    pub age_seconds: Option<f64>,
}

impl Rig {
    pub fn guiding(&self) -> GuidingView {
        let Some(reading) = read(&self.instruments.guider) else {
            return GuidingView { message: "This rig has no guider.".into(), ..GuidingView::default() };
        };
        let message = message(&reading);
        let Ok(stamped) = reading else {
            return GuidingView { message, ..GuidingView::default() };
        };
        let state = &stamped.value;
        let [rms_ra_arcseconds, rms_dec_arcseconds, rms_total_arcseconds] = axes(state.rms_arcseconds(), 2);
        let [rms_ra_pixels, rms_dec_pixels, rms_total_pixels] = axes(state.rms_pixels, 3);
        GuidingView {
            state: Some(state.mode.name()),
            message,
            rms_ra_arcseconds,
            rms_dec_arcseconds,
            rms_total_arcseconds,
            rms_ra_pixels,
            rms_dec_pixels,
            rms_total_pixels,
            window_seconds: Some(GuideLog::WINDOW.as_secs()),
            steps: Some(state.steps),
            arcseconds_per_pixel: state.arcseconds_per_pixel.map(|scale| rounded(scale, 3)),
            star_snr: state.star_snr.map(|snr| rounded(snr, 1)),
            star_lost_seconds: state.star_lost_for.map(|time| rounded(time.as_secs_f64(), 1)),
            last_step_age_seconds: state.last_step_age.map(|age| rounded(age.as_secs_f64(), 1)),
            age_seconds: Some(age_seconds(&stamped, self.clock.now())),
        }
    }

    pub(crate) fn guider_state(&self) -> Result<GuiderState, Refusal> {
        state_of(&self.instruments.guider, DEVICE)
    }
}

pub(super) fn attention(reading: &Reading<GuiderState>) -> Option<Attention> {
    let trouble = match reading.as_ref().map(|stamped| &stamped.value) {
        Err(_) => Trouble::NotAnswering,
        Ok(state) if state.mode == GuiderMode::StarLost => Trouble::GuideStarLost,
        Ok(state) if state.stalled => Trouble::GuidingStalled,
        Ok(_) => return None,
    };
    Some(Attention { trouble, message: message(reading) })
}

fn axes(rms: Option<Rms>, decimals: i32) -> [Option<f64>; 3] {
    rms.map_or([None; 3], |rms| [rms.ra, rms.dec, rms.total()].map(|value| Some(rounded(value, decimals))))
}

fn message(reading: &Reading<GuiderState>) -> String {
    let state = match reading {
        Ok(stamped) => &stamped.value,
        Err(fault) => {
            let silence = Refusal::NotAnswering { device: DEVICE, cause: fault.to_string() };
            return capitalized(&format!("{silence}."));
        }
    };
    match state.mode {
        _ if state.stalled => "The guider says that it is guiding, but its steps have ceased.".into(),
        GuiderMode::Guiding => accuracy(state),
        GuiderMode::StarLost => {
            format!("The guide star has been lost for {}.", spoken(state.star_lost_for.unwrap_or_default()))
        }
        GuiderMode::Settling => "The guider is settling, and these steps are left out of the RMS.".into(),
        GuiderMode::Looping => "The guider is taking frames, and is not guiding.".into(),
        GuiderMode::Unknown => "The guider is in a state that the rig does not know.".into(),
        GuiderMode::Stopped | GuiderMode::Calibrating | GuiderMode::Paused => {
            format!("The guider is {}.", state.mode.name())
        }
    }
}

fn accuracy(state: &GuiderState) -> String {
    let over = format!("over {} steps in the last {}", state.steps, spoken(GuideLog::WINDOW));
    match (state.rms_arcseconds(), state.rms_pixels) {
        (Some(rms), _) => format!("Guiding, with a total RMS of {:.2}″ {over}.", rms.total()),
        (None, Some(rms)) => format!(
            "Guiding, with a total RMS of {:.2} px {over}. The guider does not know its pixel scale.",
            rms.total()
        ),
        (None, None) => {
            format!("Guiding, with fewer than the {} steps that an RMS needs.", Rms::FEWEST_STEPS)
        }
    }
}
