//! Seeded random nights on a twin of the rig, judged from the simulator's true state.
//!
//! A seed gives a [`script`]. A [`night`] plays it, with the [`people`] in it, while the [`judge`] sees
//! what the hardware is told and what it really does. The judge takes nothing on the rig's word.

mod judge;
mod night;
mod people;
mod script;
mod witness;

use std::sync::atomic::{AtomicU64, Ordering};

use serde::Serialize;

use night::Played;
use script::{Kind, Script};

/// Enough to see whether failures share a cause.
const TRACES_KEPT: usize = 10;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Report {
    pub nights: u64,
    pub faults: usize,
    pub frames: usize,
    /// Nights that broke a rule.
    pub violations: usize,
    /// Saved lights, as a share of the hours of darkness.
    pub open_shutter_fraction: f64,
    /// The first few.
    pub traces: Vec<Violation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sky_time_kept: Option<SkyTimeKept>,
}

/// Good lights, as a share of what the same plan gets in the same weather with no other fault.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct SkyTimeKept {
    pub with_recovery: f64,
    pub without_recovery: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Violation {
    /// One night from this seed repeats it.
    pub seed: u64,
    pub broken: String,
    /// The faults, the mount's commands and the journal, in order.
    pub trace: Vec<String>,
}

/// Everything goes wrong, and people meddle. Night n has the seed `seed` + n.
pub fn simulate(nights: u64, seed: u64) -> std::io::Result<Report> {
    Ok(report(&play_all(nights, seed, Kind::Hostile)?, nights))
}

/// Only faults that can be recovered from, with the owner asleep. Each night is played three times.
pub fn measure_recovery(nights: u64, seed: u64) -> std::io::Result<Report> {
    let kinds = [Kind::Recovering, Kind::Unrecovered, Kind::WeatherOnly];
    let played = kinds.into_iter().map(|kind| play_all(nights, seed, kind)).collect::<Result<Vec<_>, _>>()?;
    let good: Vec<f64> =
        played.iter().map(|nights| nights.iter().map(|night| night.good_seconds).sum()).collect();
    let kept = match good[..] {
        [with, without, usable] if usable > 0.0 => {
            Some(SkyTimeKept { with_recovery: with / usable, without_recovery: without / usable })
        }
        _ => None,
    };
    let all: Vec<_> = played.iter().flatten().cloned().collect();
    let Report { violations, traces, .. } = report(&all, nights);
    let recovering = played.first().map(|played| report(played, nights)).unwrap_or_default();
    Ok(Report { violations, traces, sky_time_kept: kept, ..recovering })
}

/// One night's whole trace, whether or not it broke a rule.
pub fn trace(seed: u64, with_recovery: bool) -> std::io::Result<Vec<String>> {
    let kind = if with_recovery { Kind::Recovering } else { Kind::Hostile };
    Ok(night::play(Script::from_seed(seed, kind), true)?.trace)
}

fn play_all(nights: u64, seed: u64, kind: Kind) -> std::io::Result<Vec<Played>> {
    let next = AtomicU64::new(0);
    let work = || {
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .take_while(|&number| number < nights);
        numbers.map(|number| night::play(Script::from_seed(seed.wrapping_add(number), kind), false)).collect()
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let shares: Vec<std::io::Result<Vec<Played>>> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    let mut played: Vec<_> =
        shares.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
    played.sort_by_key(|night| night.seed.wrapping_sub(seed));
    Ok(played)
}

fn report(played: &[Played], nights: u64) -> Report {
    let sum = |of: fn(&Played) -> f64| played.iter().map(of).sum::<f64>();
    let broken = played.iter().filter_map(|night| Some((night, night.broken.clone()?)));
    let violation = |(night, broken): (&Played, String)| Violation {
        seed: night.seed,
        broken,
        trace: night.trace.clone(),
    };
    Report {
        nights,
        faults: played.iter().map(|night| night.faults).sum(),
        frames: played.iter().map(|night| night.frames).sum(),
        violations: broken.clone().count(),
        open_shutter_fraction: sum(|night| night.light_seconds) / sum(|night| night.dark_seconds).max(1.0),
        traces: broken.take(TRACES_KEPT).map(violation).collect(),
        sky_time_kept: None,
    }
}
