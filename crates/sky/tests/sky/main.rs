#![cfg(test)]

mod coordinates;
mod ground;
mod names;
mod nights;
mod oracle;
mod properties;
mod ranking;

use jiff::Timestamp;
use sky::Site;

fn site(latitude: f64, longitude: f64) -> Site {
    Site::new(latitude, longitude, 0.0).unwrap()
}

fn utc(text: &str) -> Timestamp {
    text.parse().unwrap()
}

fn seconds_apart(a: Timestamp, b: Timestamp) -> f64 {
    a.duration_since(b).as_secs_f64().abs()
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}
