//! What goes wrong in a random night, and when.

use std::ops::Range;
use std::time::Duration;

use rand::RngExt;
use sim::SimFault::{self, *};
use twin::DiskState;

use super::{Fittings, Random, pick};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Trouble {
    Fault(SimFault),
    Disk(DiskState),
    /// The daemon dies, and starts again when this ends.
    Crash,
    /// The same, and the mount loses its power too.
    PowerCut,
    /// The computer's clock is this many seconds out.
    ClockJump(i64),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Mishap {
    pub trouble: Trouble,
    pub from: Duration,
    /// None lasts until it is mended, or for good.
    pub until: Option<Duration>,
}

/// Each with the least and the most seconds that it lasts.
type Choice = (Trouble, Option<(u64, u64)>);

const fn fault(fault: SimFault, least: u64, most: u64) -> Choice {
    (Trouble::Fault(fault), Some((least, most)))
}

const fn lasting(fault: SimFault) -> Choice {
    (Trouble::Fault(fault), None)
}

fn place(random: &mut Random, (trouble, seconds): Choice, hours: &Range<Duration>) -> Option<Mishap> {
    let from = (!hours.is_empty()).then(|| {
        Duration::from_millis(random.random_range(hours.start.as_millis()..hours.end.as_millis()) as u64)
    })?;
    let until = seconds
        .map(|(least, most)| (from + Duration::from_secs(random.random_range(least..=most))).min(hours.end));
    Some(Mishap { trouble, from, until })
}

pub(super) fn weather(random: &mut Random, fittings: Fittings, hours: Range<Duration>) -> Vec<Mishap> {
    let spells = [
        (if fittings.weather { 0.3 } else { 0.0 }, fault(Rain, 60, 5400)),
        (0.5, fault(Cloud, 60, 3600)),
        (0.25, fault(Cloud, 30, 900)),
        (0.15, fault(Wind, 300, 2400)),
        (0.05, fault(Dew, 600, 3600)),
        (0.3, lasting(ColdSnap)),
    ];
    let mut place_some =
        |(chance, choice)| random.random_bool(chance).then(|| place(random, choice, &hours)).flatten();
    spells.into_iter().filter_map(&mut place_some).collect()
}

/// One to three in a night. Those with no end last until the rig mends them.
pub(super) fn recoverable(random: &mut Random, fittings: Fittings, hours: Range<Duration>) -> Vec<Mishap> {
    let of_guider = [fault(GuideStarLost, 5, 300), lasting(GuiderHang), fault(GuidingUnsettled, 60, 300)];
    let of_any_rig = [
        lasting(TrackingStops),
        lasting(CableSnag),
        lasting(Knock),
        lasting(FocusDrift),
        fault(LinkLoss, 5, 180),
        fault(CameraHang, 30, 300),
        fault(WheelJam, 30, 300),
        (Trouble::Disk(DiskState::NoRoomForFrames), Some((60, 300))),
    ];
    (0..random.random_range(1..=3))
        .filter_map(|_| {
            let choice = if fittings.guider && random.random_bool(0.4) {
                pick(random, of_guider)
            } else {
                pick(random, of_any_rig)
            };
            place(random, choice, &hours)
        })
        .collect()
}

pub(super) fn any(random: &mut Random, hours: Range<Duration>) -> Vec<Mishap> {
    // One lie about the side of the pier at a time. A mount that both hides its side and picks the wrong
    // one gives the rig nothing to go by.
    let about_its_side = pick(random, [PierSideBackwards, PierSideUnknown, FlipLate]);
    let jump = pick(random, [-86_400, -3600, -600, -5, 5, 600, 7200]);
    let choices = [
        fault(GuideStarLost, 5, 1800),
        fault(GuiderHang, 30, 3600),
        fault(GuidingUnsettled, 60, 1800),
        fault(GuidingRunaway, 30, 600),
        fault(WeatherSilent, 30, 1800),
        fault(CameraHang, 30, 3600),
        fault(WheelJam, 30, 1800),
        fault(FocuserJam, 30, 1800),
        fault(CoverJam, 600, 3600),
        fault(FocusDrift, 600, 7200),
        fault(LinkLoss, 2, 900),
        fault(PowerLoss, 2, 600),
        fault(Brownout, 1, 1),
        fault(MountClock, 300, 3600),
        fault(SlewStartsLate, 600, 7200),
        fault(SlewStopsShort, 300, 3600),
        fault(SlewHang, 60, 1800),
        fault(IgnoresTrackingOff, 600, 14_400),
        fault(IgnoresEveryStop, 600, 7200),
        fault(TrackingFlagStuck, 300, 3600),
        fault(FalsePark, 600, 14_400),
        fault(about_its_side, 3600, 36_000),
        fault(CableSnag, 300, 3600),
        lasting(TrackingStops),
        lasting(Knock),
        lasting(HandController),
        (Trouble::Disk(DiskState::NoRoomForFrames), Some((60, 3600))),
        (Trouble::Disk(DiskState::Full), Some((10, 1800))),
        (Trouble::Disk(DiskState::Stalled), Some((2, 300))),
        (Trouble::Crash, Some((1, 120))),
        (Trouble::Crash, Some((1, 10))),
        (Trouble::PowerCut, Some((30, 900))),
        (Trouble::ClockJump(jump), Some((60, 2400))),
    ];
    (0..random.random_range(0..=8))
        .filter_map(|_| {
            let choice = pick(random, choices);
            place(random, choice, &hours)
        })
        .collect()
}
