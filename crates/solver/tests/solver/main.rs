#![cfg(test)]

mod bad_input;
#[cfg(unix)]
mod external;
mod real_frames;
mod real_solvers;
mod scene;
mod solving;
mod wcs;
mod wrong_answers;

use sky::J2000;

fn at(ra_degrees: f64, dec_degrees: f64) -> J2000 {
    J2000::new(ra_degrees.rem_euclid(360.0) / 15.0, dec_degrees).unwrap()
}

/// The place some degrees away, on a bearing from north through east.
fn moved(from: J2000, degrees: f64, bearing_degrees: f64) -> J2000 {
    let (sin_step, cos_step) = degrees.to_radians().sin_cos();
    let (east, north) = bearing_degrees.to_radians().sin_cos();
    let (sin_dec, cos_dec) = from.dec_degrees().to_radians().sin_cos();
    let ra_step = (east * sin_step).atan2(cos_dec * cos_step - sin_dec * sin_step * north);
    let dec = (sin_dec * cos_step + cos_dec * sin_step * north).asin();
    at(from.ra_hours() * 15.0 + ra_step.to_degrees(), dec.to_degrees())
}

fn never() -> bool {
    false
}
