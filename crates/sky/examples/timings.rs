//! Prints what the calls on the daemon's hot paths cost.

#![expect(clippy::disallowed_methods, reason = "a benchmark has to read the clock")]

use std::hint::black_box;
use std::time::Instant;

use jiff::{SignedDuration, Timestamp};
use sky::{J2000, Night, Site, Sky, Visibility, find_target, night_of};

const REPEATS: u32 = 2_000;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let site = Site::new(48.0, 11.0, 500.0)?;
    let target = J2000::new(0.712, 41.27)?;
    let evening: Timestamp = "2026-10-01T18:00Z".parse()?;
    let tick = |seconds| evening + SignedDuration::from_secs(i64::from(seconds));

    measure("Sky::at", |n| Sky::at(site, tick(n)));
    let sky = Sky::at(site, evening);
    measure("of_date", |_| sky.of_date(black_box(target)));
    measure("sun", |_| black_box(&sky).sun());
    measure("moon", |_| black_box(&sky).moon());
    measure("night_of", |n| night_of(site, tick(n)));
    measure("Visibility::of", |n| Visibility::of(target, site, tick(n)));
    measure("Night::current_or_next", |n| Night::current_or_next(site, tick(n)));
    measure("find_target", |_| find_target("the andromeda galaxy"));
    measure("find_target, misspelt", |_| find_target("Andromeda Galxy"));
    Ok(())
}

fn measure<T>(name: &str, call: impl Fn(u32) -> T) {
    let mean = |repeats| {
        let start = Instant::now();
        (0..repeats).for_each(|n| drop(black_box(call(n))));
        start.elapsed() / repeats
    };
    println!("{name:<24} first {:>9.1?}, then {:>9.1?}", mean(1), mean(REPEATS));
}
