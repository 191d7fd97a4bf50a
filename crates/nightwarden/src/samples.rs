//! The simulated rig's first Library, with targets that suit its site and season.

use jiff::{SignedDuration, Timestamp};
use plans::{After, Before, Count, FrameKind, Frames, Order, Sequence, Target, TimeOfNight};
use sky::{Night, Site, Sky};

/// Spread over both hemispheres and all seasons.
const SHOWPIECES: [&str; 18] = [
    "M31",
    "M33",
    "Heart Nebula",
    "M45",
    "M42",
    "Rosette Nebula",
    "M81",
    "M51",
    "M101",
    "M13",
    "M8",
    "M27",
    "NGC 7000",
    "NGC 253",
    "NGC 2070",
    "NGC 3372",
    "NGC 5128",
    "NGC 7293",
];

pub fn library(site: Site, now: Timestamp) -> Vec<Sequence> {
    let midnight = Night::current_or_next(site, now).midnight;
    let [evening, morning] = [-2, 2].map(|hours| midnight + SignedDuration::from_hours(hours));
    let row = |filter: &str, seconds, count| Frames {
        filter: Some(filter.into()),
        seconds,
        count,
        ..Frames::default()
    };
    let calibration = |kind, seconds| Frames { kind, seconds, count: Count::Exactly(5), ..Frames::default() };
    let quick_look = Sequence {
        name: "Quick look".into(),
        before: vec![Before::Unpark],
        after: vec![After::Park],
        targets: vec![Target { frames: vec![row("L", 10.0, Count::Exactly(5))], ..highest(site, now, "") }],
        ..Sequence::default()
    };
    let first = Target {
        order: Order::Interleaved,
        frames: ["L", "R", "G", "B"].map(|filter| row(filter, 120.0, Count::Exactly(15))).into(),
        ..highest(site, evening, "")
    };
    let second =
        Target { frames: vec![row("Ha", 300.0, Count::UntilEnd)], ..highest(site, morning, &first.name) };
    let whole_night = Sequence {
        name: "Whole night".into(),
        before: vec![
            Before::CoolToCelsius(-10.0),
            Before::WaitUntil(TimeOfNight::Dusk),
            Before::Unpark,
            Before::OpenCover,
        ],
        after: vec![After::Park, After::CloseCover, After::Warm],
        targets: vec![first, second],
        ..Sequence::default()
    };
    let frames = vec![calibration(FrameKind::Dark, 10.0), calibration(FrameKind::Bias, 0.0)];
    let darks = Sequence {
        name: "Darks and bias".into(),
        targets: vec![Target { name: "Calibration".into(), frames, ..Target::default() }],
        ..Sequence::default()
    };
    vec![darks, whole_night, quick_look]
}

/// Among those well clear of the meridian, so that a first run does not open with a wait for the flip.
fn highest(site: Site, utc: Timestamp, other_than: &str) -> Target {
    let sky = Sky::at(site, utc);
    let placed = SHOWPIECES.into_iter().filter(|name| *name != other_than).filter_map(|name| {
        let position = sky::find_target(name).ok()?.position;
        let place = sky.local(sky.of_date(position));
        (!(-1.0..0.2).contains(&place.hour_angle_hours()))
            .then(|| (place.horizontal(site).altitude_degrees, name, position))
    });
    placed.max_by(|a, b| a.0.total_cmp(&b.0)).map_or_else(Target::default, |(_, name, position)| Target {
        name: name.into(),
        ra_hours: Some((position.ra_hours() * 1e5).floor() / 1e5),
        dec_degrees: Some((position.dec_degrees() * 1e4).round() / 1e4),
        ..Target::default()
    })
}
