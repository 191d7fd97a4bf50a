//! A random night's sequence.

use jiff::Timestamp;
use plans::{After, Before, Count, FrameKind, Frames, Order, Sequence, Target, TimeOfNight};
use rand::RngExt;
use rig::Settings;
use sky::{Horizontal, Sky};

use super::{Fittings, Random, pick};

/// The targets share the dark hours between them, and the last goes on until dawn. `is_odd` adds what a
/// careful owner would not write: targets low in the sky, darks among the lights, and no park.
pub(super) fn sequence(
    random: &mut Random,
    settings: &Settings,
    fittings: Fittings,
    (dusk, dawn): (Timestamp, Timestamp),
    is_odd: bool,
) -> Sequence {
    let count = random.random_range(1..=4);
    let share = dawn.duration_since(dusk) / count;
    let mut targets: Vec<_> = (0..count)
        .map(|number| {
            let sky = Sky::at(settings.site, dusk + share * number + share / 2);
            let lowest = if is_odd { 32.0 } else { 55.0 };
            let place = Horizontal {
                altitude_degrees: random.random_range(lowest..88.0),
                azimuth_degrees: random.random_range(0.0..360.0),
            };
            let position = sky.j2000(sky.equatorial(place.local(settings.site)));
            let (seconds, rows) = (pick(random, [60.0, 120.0, 180.0, 300.0]), random.random_range(1..=3));
            let each = Count::Exactly(((share.as_secs_f64() / seconds) as u32 / rows).max(1));
            let is_last = number + 1 == count;
            let row = |filter: &str| Frames {
                filter: Some(filter.into()),
                seconds,
                count: if is_last { Count::UntilEnd } else { each },
                ..Frames::default()
            };
            Target {
                name: format!("Target {}", number + 1),
                ra_hours: Some(position.ra_hours()),
                dec_degrees: Some(position.dec_degrees()),
                order: if is_last || random.random() { Order::Interleaved } else { Order::ByFilter },
                frames: ["L", "R", "Ha"].into_iter().take(rows as usize).map(row).collect(),
                ..Target::default()
            }
        })
        .collect();
    let mut is_so = |chance| random.random_bool(chance) && is_odd;
    let (has_darks, forgets_to_park, repeat_targets) = (is_so(0.15), is_so(0.2), is_so(0.1));
    if has_darks {
        let darks =
            Frames { kind: FrameKind::Dark, seconds: 60.0, count: Count::Exactly(5), ..Frames::default() };
        targets.insert(
            targets.len() - 1,
            Target { name: "Darks".into(), frames: vec![darks], ..Target::default() },
        );
    }
    let before = [
        (true, Before::CoolToCelsius(-10.0)),
        (random.random(), Before::WaitUntil(TimeOfNight::Dusk)),
        (fittings.roof, Before::OpenRoof),
        (true, Before::Unpark),
        (fittings.cover, Before::OpenCover),
    ];
    let after = [
        (!forgets_to_park, After::Park),
        (fittings.cover, After::CloseCover),
        (fittings.roof && !forgets_to_park, After::CloseRoof),
        (true, After::Warm),
    ];
    Sequence {
        name: "Tonight".into(),
        before: wanted(before),
        after: wanted(after),
        targets,
        repeat_targets,
        carry_counts: false,
    }
}

fn wanted<Command>(commands: impl IntoIterator<Item = (bool, Command)>) -> Vec<Command> {
    commands.into_iter().filter_map(|(is_wanted, command)| is_wanted.then_some(command)).collect()
}
