//! Where to take the three frames. Pure.

use std::time::Duration;

use sky::{J2000, Local, Sky};

use super::LONGEST_ADJUSTING;
use crate::Settings;
use crate::checks::check_target;

/// Toward the visible pole, best first.
const DECLINATIONS_DEGREES: [f64; 7] = [60.0, 70.0, 45.0, 30.0, 15.0, 0.0, -15.0];
/// A longer arc gives a better circle.
const STEPS_HOURS: [f64; 3] = [2.0, 1.5, 1.0];
/// Far enough from the meridian that no mount picks the other side of the pier.
const NEAREST_HOURS: [f64; 3] = [0.75, 1.75, 2.75];
/// Due east, due west and overhead, both bolts move the view the same way, and cannot be told apart.
const LEAST_LEVERAGE: f64 = 0.2;
const SLEWING_TIME: Duration = Duration::from_secs(300);

/// On one declination and one side of the meridian, so that only the polar axis turns between them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Points {
    pub first: J2000,
    places: [Local; 3],
}

impl Points {
    /// `sides` are those of the meridian, best first, with 1 for the west.
    pub fn choose(sides: &[f64], dec_degrees: Option<f64>, sky: &Sky, settings: &Settings) -> Option<Self> {
        let usual = DECLINATIONS_DEGREES.map(|dec| dec * settings.site.latitude().signum());
        let declinations = dec_degrees.map_or(usual.into(), |dec| vec![dec]);
        let is_allowed = |place: Local| check_target(position_of(place, sky), sky, settings).is_ok();
        let has_leverage = |place: Local| {
            let place = place.horizontal(settings.site);
            (place.altitude_degrees.to_radians().cos() * place.azimuth_degrees.to_radians().cos()).abs()
                >= LEAST_LEVERAGE
        };
        for (step, nearest) in
            NEAREST_HOURS.into_iter().flat_map(|nearest| STEPS_HOURS.map(|step| (step, nearest)))
        {
            for (side, dec) in sides.iter().flat_map(|side| declinations.iter().map(move |dec| (side, dec))) {
                let places @ [first, _, last] =
                    [0.0, 1.0, 2.0].map(|steps| Local::wrapping(side * (nearest + steps * step), *dec));
                let ending = [last, last.after(LONGEST_ADJUSTING + SLEWING_TIME)];
                let on_arrival = places.map(|place| place.after(SLEWING_TIME));
                if ending.into_iter().all(has_leverage)
                    && places.into_iter().chain(on_arrival).chain(ending).all(is_allowed)
                {
                    return Some(Self { first: position_of(first, sky), places });
                }
            }
        }
        None
    }

    /// The second and third, at equal steps of right ascension.
    pub(super) fn rest(&self, sky: &Sky) -> [J2000; 2] {
        let [first, rest @ ..] = self.places;
        let late_hours = sky.local(sky.of_date(self.first)).hour_angle_hours() - first.hour_angle_hours();
        rest.map(|place| {
            position_of(Local::wrapping(place.hour_angle_hours() + late_hours, place.dec_degrees()), sky)
        })
    }
}

fn position_of(place: Local, sky: &Sky) -> J2000 {
    sky.j2000(sky.equatorial(place))
}
