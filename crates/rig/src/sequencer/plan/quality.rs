//! Whether a frame is poor, judged against earlier frames of its own row.

use plans::FrameKind;

use crate::Developed;

const FEW_STARS_SHARE: f64 = 0.4;
const BLURRED_RATIO: f64 = 1.5;
/// Twice as long as it is wide.
const TRAILED_ECCENTRICITY: f64 = 0.866;
const FRAMES_IN_HFR_BASELINE: u32 = 3;
/// Hot pixels can clump into a few false stars.
const MOST_STARS_IN_A_DARK: usize = 10;
const USABLE_FLAT_LEVELS: std::ops::RangeInclusive<f64> = 0.2..=0.8;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Baseline {
    stars: f64,
    /// The sum over the first good frames since autofocus, and their number.
    hfr: (f64, u32),
    /// The lowest that this has been after any earlier autofocus.
    earlier_hfr: Option<f64>,
}

/// What the rig saw of the mount and the guider while the shutter was open.
#[derive(Clone, Debug, Default)]
pub(crate) struct Circumstances {
    pub guiding_rms_arcseconds: Option<f64>,
    /// A clause.
    pub mishap: Option<String>,
}

impl Developed {
    pub(super) fn is_trailed(&self) -> bool {
        self.eccentricity.is_some_and(|eccentricity| eccentricity > TRAILED_ECCENTRICITY)
    }
}

impl Baseline {
    pub fn hfr(&self) -> Option<f64> {
        let (sum, frames) = self.hfr;
        (frames > 0).then(|| sum / f64::from(frames))
    }

    pub fn best_hfr(&self) -> Option<f64> {
        self.earlier_hfr.into_iter().chain(self.hfr()).reduce(f64::min)
    }

    /// With no usual number yet, any stars are all of them.
    pub fn star_percent(&self, star_count: usize) -> f64 {
        let stars = star_count as f64;
        100.0 * stars / if self.stars > 0.0 { self.stars } else { stars.max(1.0) }
    }

    pub fn forget_focus(&mut self) {
        (self.earlier_hfr, self.hfr) = (self.best_hfr(), (0.0, 0));
    }

    /// Why the frame is poor, as a clause. A good frame becomes part of the baseline.
    pub fn judge(
        &mut self,
        kind: FrameKind,
        frame: &Developed,
        circumstances: &Circumstances,
    ) -> Option<String> {
        match kind {
            FrameKind::Light => self.judge_light(frame, circumstances),
            FrameKind::Flat => (!USABLE_FLAT_LEVELS.contains(&frame.level))
                .then(|| format!("its level is {:.0}% of full scale", frame.level * 100.0)),
            FrameKind::Dark | FrameKind::Bias => {
                (frame.star_count > MOST_STARS_IN_A_DARK).then(|| "it shows stars".into())
            }
        }
    }

    fn judge_light(&mut self, frame: &Developed, circumstances: &Circumstances) -> Option<String> {
        let stars = frame.star_count as f64;
        let swelling = frame.hfr.zip(self.hfr()).map(|(hfr, usual)| hfr / usual);
        let flaw = if frame.star_count == 0 {
            Some("it shows no stars".into())
        } else if stars < self.stars * FEW_STARS_SHARE {
            Some(format!("it shows {:.0}% of the usual stars", stars / self.stars * 100.0))
        } else if frame.is_trailed() {
            Some("its stars are trailed".into())
        } else if let Some(swelling) = swelling.filter(|&swelling| swelling > BLURRED_RATIO) {
            Some(format!("its stars are {swelling:.1} times their usual size"))
        } else {
            circumstances.mishap.clone()
        };
        // Even poor frames pull it down a little, or a risen Moon would condemn the rest of the night.
        let weight = if flaw.is_some() { 0.03 } else { 0.2 };
        self.stars = stars.max(self.stars + (stars - self.stars) * weight);
        if let Some(hfr) = frame.hfr.filter(|_| flaw.is_none() && self.hfr.1 < FRAMES_IN_HFR_BASELINE) {
            self.hfr = (self.hfr.0 + hfr, self.hfr.1 + 1);
        }
        flaw
    }
}
