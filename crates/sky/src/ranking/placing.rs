//! What a stretch of darkness is worth to one subject, by its altitude and the Moon.

use jiff::{SignedDuration, Timestamp};
use sofars::vm::pdp;

use super::subjects::{Brightness, Light, Subject};
use crate::ephemeris::Vector;
use crate::equatorial::direction;
use crate::{Local, Site, Sky};

const STEP: SignedDuration = SignedDuration::from_mins(10);
/// Magnitudes for each airmass.
const EXTINCTION: f64 = 0.2;
/// In nanolamberts: a rural sky of magnitude 21 to the square arcsecond.
const MOONLESS_SKY: f64 = 135.0;
/// The share of moonlight that a narrowband filter lets by.
const NARROWBAND_LEAK: f64 = 0.04;
/// Nearer the Moon than this, gradients and reflections do more harm than its even glow.
const GLARE_DEGREES: f64 = 40.0;

/// The darkness, sampled.
pub(super) struct Darkness {
    middle: Sky,
    looks: Vec<Look>,
    step: SignedDuration,
}

struct Look {
    time: Timestamp,
    sidereal_hours: f64,
    zenith: Vector,
    moon: Vector,
    /// What reaches the air overhead, in foot-candles. Zero while the Moon is down.
    moonlight: f64,
}

/// Where a subject stands in the part of the darkness in which it may be imaged.
#[derive(Clone, Debug, PartialEq)]
pub struct Placing {
    pub from: Timestamp,
    pub until: Timestamp,
    /// Less than the time between those two if something comes in the way.
    pub hours: f64,
    pub hours_above_30: f64,
    pub best_time: Timestamp,
    pub best_altitude_degrees: f64,
    /// At the best time.
    pub moon_distance_degrees: f64,
    /// The hours at the zenith that would be worth as much.
    pub(super) zenith_hours: f64,
    /// From 0 to 1, which is no harm from the Moon.
    pub(super) moon_factor: f64,
}

impl Darkness {
    pub fn between(site: Site, from: Timestamp, until: Timestamp) -> Self {
        let length = until.duration_since(from).clamp(SignedDuration::ZERO, SignedDuration::from_hours(24));
        let count = length.div_duration_f64(STEP).ceil() as i32;
        let step = length / count.max(1);
        let look = |index: i32| {
            let time = from + step * index + step / 2;
            let sky = Sky::at(site, time);
            let (zenith, moon) =
                (direction(sky.sidereal_time_hours(), site.latitude()), sky.moon().direction());
            let moonlight = moonlight(sky.moon_illumination(), pdp(&zenith, &moon));
            Look { time, sidereal_hours: sky.sidereal_time_hours(), zenith, moon, moonlight }
        };
        Self { middle: Sky::at(site, from + length / 2), looks: (0..count).map(look).collect(), step }
    }

    pub fn moonless_hours(&self) -> f64 {
        self.hours(self.looks.iter().filter(|look| look.moonlight == 0.0).count() as f64)
    }

    pub fn moon_illumination(&self) -> f64 {
        self.middle.moon_illumination()
    }

    /// None if it is never allowed.
    pub fn placing(
        &self,
        subject: &Subject,
        narrowband: bool,
        allows: &dyn Fn(Local) -> bool,
    ) -> Option<Placing> {
        let position = self.middle.of_date(subject.target.position);
        let towards = position.direction();
        let usable: Vec<_> = (self.looks.iter().map(|look| (look, pdp(&look.zenith, &towards))))
            .filter(|&(look, sine)| {
                sine > 0.0
                    && allows(Local::wrapping(
                        look.sidereal_hours - position.ra_hours(),
                        position.dec_degrees(),
                    ))
            })
            .collect();
        let &(best, best_sine) = usable.iter().max_by(|one, other| one.1.total_cmp(&other.1))?;
        let (mut weights, mut moonlit_weights) = (0.0, 0.0);
        for &(look, sine) in &usable {
            // Low down the air dims and blurs, and the sky is brighter.
            let weight = sine.powf(1.3);
            weights += weight;
            moonlit_weights += weight * look.moon_factor(subject, narrowband, &towards, sine);
        }
        Some(Placing {
            from: usable.first()?.0.time - self.step / 2,
            until: usable.last()?.0.time + self.step / 2,
            hours: self.hours(usable.len() as f64),
            hours_above_30: self.hours(usable.iter().filter(|&&(_, sine)| sine >= 0.5).count() as f64),
            best_time: best.time,
            best_altitude_degrees: best_sine.min(1.0).asin().to_degrees(),
            moon_distance_degrees: best.moon_degrees(&towards),
            zenith_hours: self.hours(weights),
            moon_factor: moonlit_weights / weights,
        })
    }

    fn hours(&self, looks: f64) -> f64 {
        looks * self.step.as_secs_f64() / 3600.0
    }
}

impl Look {
    fn moon_degrees(&self, towards: &Vector) -> f64 {
        pdp(&self.moon, towards).clamp(-1.0, 1.0).acos().to_degrees()
    }

    /// The sky's brightness follows Krisciunas and Schaefer's model of moonlight (1991).
    fn moon_factor(&self, subject: &Subject, narrowband: bool, towards: &Vector, altitude_sine: f64) -> f64 {
        if self.moonlight == 0.0 {
            return 1.0;
        }
        let degrees = self.moon_degrees(towards);
        let scattering =
            10f64.powf(5.36) * (1.06 + pdp(&self.moon, towards).powi(2)) + 10f64.powf(6.15 - degrees / 40.0);
        let glow = scattering * self.moonlight * (1.0 - transmission(altitude_sine)) / MOONLESS_SKY;
        let leak = if narrowband && subject.light.is_in_lines() { NARROWBAND_LEAK } else { 1.0 };
        let tenderness = match (subject.light, subject.brightness) {
            (Light::Cluster, _) => 0.12,
            (Light::Planetary, Brightness::Bright) => 0.2,
            (Light::Emission, Brightness::Bright) => 0.3,
            (_, Brightness::Bright) => 0.45,
            (_, Brightness::Plain) => 0.55,
            (_, Brightness::Faint) => 0.8,
        };
        let glare = (1.0 - degrees / GLARE_DEGREES).max(0.0) * glow / (1.0 + glow);
        (1.0 + leak * glow).powf(-tenderness) * (1.0 - glare)
    }
}

fn moonlight(illumination: f64, altitude_sine: f64) -> f64 {
    if altitude_sine <= 0.0 {
        return 0.0;
    }
    let phase_degrees = (2.0 * illumination - 1.0).clamp(-1.0, 1.0).acos().to_degrees();
    10f64.powf(-0.4 * (3.84 + 0.026 * phase_degrees + 4e-9 * phase_degrees.powi(4)))
        * transmission(altitude_sine)
}

fn transmission(altitude_sine: f64) -> f64 {
    let airmass = (0.04 + 0.96 * altitude_sine * altitude_sine).sqrt().recip();
    10f64.powf(-0.4 * EXTINCTION * airmass)
}
