#![cfg(test)]

mod arguments;
mod autonomy;
mod budget;
mod gate;
mod rules;
mod words;

use std::time::Duration;

use proptest::test_runner::{Config, RngSeed};
use sky::Moment;

fn at(elapsed: Duration) -> Moment {
    let start: jiff::Timestamp = "2027-03-01T04:00:00Z".parse().unwrap();
    Moment { elapsed, utc: start + elapsed }
}

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, cases: 512, ..Config::default() }
}
