//! Ranks the catalogue for one telescope and one stretch of darkness.
//!
//! A score is the product of four factors from 0 to 1: appeal, framing, time and Moon.

mod placing;
mod subjects;

use jiff::Timestamp;
pub use placing::Placing;
pub use subjects::{Light, Subject, subjects};

use crate::{Local, Site};
use placing::Darkness;
use subjects::Brightness;

/// The share of the frame that a subject fills when it is well framed.
const GOOD_FILL: (f64, f64) = (0.45, 1.0);
/// Hours at the zenith that earn two thirds of the time factor.
const USEFUL_HOURS: f64 = 2.0;
/// Stands in for an unknown field, only to tell neighbours from parts of one picture.
const USUAL_FIELD_ARCMINUTES: (f64, f64) = (90.0, 60.0);
const BATCH: usize = 256;

pub struct Brief<'a> {
    pub site: Site,
    pub from: Timestamp,
    pub until: Timestamp,
    /// The long and the short side. None leaves framing out of the score.
    pub field_arcminutes: Option<(f64, f64)>,
    pub narrowband: bool,
    /// Whether the telescope may point there.
    pub allows: &'a dyn Fn(Local) -> bool,
    pub wants: &'a dyn Fn(Light) -> bool,
    pub count: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ranking {
    /// The best first. No two would make the same picture.
    pub picks: Vec<Pick>,
    pub considered: usize,
    pub moon_illumination: f64,
    pub moonless_hours: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pick {
    pub subject: Subject,
    pub placing: Placing,
    /// Of the frame, with the camera turned to suit. Over 1, it does not fit.
    pub fill: Option<f64>,
    /// With the filters at hand.
    pub appeal: f64,
    pub framing: Option<f64>,
    pub time: f64,
    pub moon: f64,
}

impl Pick {
    pub fn score(&self) -> f64 {
        self.appeal * self.framing.unwrap_or(1.0) * self.time * self.moon
    }
}

pub fn rank(brief: &Brief) -> Ranking {
    let darkness = Darkness::between(brief.site, brief.from, brief.until);
    let subjects = subjects();
    let wanted = subjects.iter().filter(|subject| (brief.wants)(subject.light));
    let mut by_promise: Vec<_> = wanted
        .map(|subject| (brief.appeal(subject) * brief.framing(subject).unwrap_or(1.0), subject))
        .collect();
    by_promise.sort_by(|one, other| other.0.total_cmp(&one.0));
    let (mut placed, mut picks) = (Vec::new(), Vec::new());
    for batch in by_promise.chunks(BATCH) {
        // Time and the Moon only lower a score, so nothing from here on can beat the last pick.
        let to_beat = picks.last().filter(|_| picks.len() == brief.count).map_or(0.0, Pick::score);
        if batch.first().is_some_and(|&(promise, _)| promise <= to_beat) {
            break;
        }
        placed.extend(batch.iter().filter_map(|(_, subject)| brief.pick(subject, &darkness)));
        placed.sort_by(|one, other| other.score().total_cmp(&one.score()));
        picks = brief.distinct(&placed);
    }
    Ranking {
        picks,
        considered: by_promise.len(),
        moon_illumination: darkness.moon_illumination(),
        moonless_hours: darkness.moonless_hours(),
    }
}

impl Brief<'_> {
    fn pick(&self, subject: &Subject, darkness: &Darkness) -> Option<Pick> {
        let placing = darkness.placing(subject, self.narrowband, self.allows)?;
        Some(Pick {
            subject: subject.clone(),
            fill: self.fill(subject),
            appeal: self.appeal(subject),
            framing: self.framing(subject),
            time: 1.0 - (-placing.zenith_hours / USEFUL_HOURS).exp(),
            moon: placing.moon_factor,
            placing,
        })
    }

    fn appeal(&self, subject: &Subject) -> f64 {
        let needs_filters = subject.light.is_in_lines() && !self.narrowband;
        subject.appeal
            * match subject.brightness {
                Brightness::Faint if needs_filters => 0.55,
                Brightness::Plain if needs_filters => 0.88,
                // Few would spend a dark night on stars alone.
                _ if subject.light == Light::Cluster => 0.85,
                _ => 1.0,
            }
    }

    fn fill(&self, subject: &Subject) -> Option<f64> {
        let ((long, short), (width, height)) = (subject.arcminutes, self.field_arcminutes?);
        Some((long / width).max(short / height))
    }

    fn framing(&self, subject: &Subject) -> Option<f64> {
        let (fill, (least, most)) = (self.fill(subject)?, GOOD_FILL);
        // A small, bright shell bears a hard crop. Part of a nebula is a picture, and part of a galaxy is not.
        let when_small = if subject.light == Light::Planetary { 0.5 } else { 0.65 };
        let when_large = if matches!(subject.light, Light::Emission | Light::Dust) { 0.7 } else { 1.2 };
        Some((fill / least).powf(when_small).min((most / fill).powf(when_large)).min(1.0))
    }

    /// Drops whatever is in the same picture as a better pick.
    fn distinct(&self, best_first: &[Pick]) -> Vec<Pick> {
        let (width, height) = self.field_arcminutes.unwrap_or(USUAL_FIELD_ARCMINUTES);
        let is_same_picture = |one: &Subject, other: &Subject| {
            let reach = (one.arcminutes.0.max(other.arcminutes.0) / 2.0).min(width).max(height / 2.0);
            60.0 * one.target.position.separation_degrees(other.target.position) < reach
        };
        let mut picks: Vec<Pick> = Vec::new();
        for next in best_first {
            if picks.len() == self.count {
                break;
            }
            if !picks.iter().any(|pick| is_same_picture(&pick.subject, &next.subject)) {
                picks.push(next.clone());
            }
        }
        picks
    }
}
