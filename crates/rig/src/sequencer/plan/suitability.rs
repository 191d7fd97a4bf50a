//! What would stop a sequence on this rig, on any night. It is found on saving, and again at the start.

use std::collections::BTreeSet;

use devices::{Adjustable, CameraState, WheelState};
use plans::{After, Before, FrameKind, Frames, Sequence, Target, TimeOfNight};
use sky::Local;
use trust::Refusal;

use super::RowId;
use super::schedule::shortfall_degrees;
use crate::Settings;
use crate::checks::Preparation;
use crate::sequencer::shown;

const MOST_PROBLEMS: usize = 20;
/// Every five minutes of hour angle.
const LOOKS_IN_A_DAY: u32 = 288;

/// The rig's gear, as it answers now.
pub(crate) struct Outfit {
    pub camera: Result<CameraState, Refusal>,
    pub wheel: Result<WheelState, Refusal>,
    pub has_mount: bool,
    pub has_cover: bool,
    pub has_roof: bool,
}

/// What a run asks of the mount and what stands over it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Needs {
    pub slews: bool,
    pub first: Preparation,
}

impl Needs {
    pub fn of(sequence: &Sequence) -> Self {
        let does = |command| sequence.before.contains(&command);
        let first = Preparation {
            unparks: does(Before::Unpark),
            opens_cover: does(Before::OpenCover),
            opens_roof: does(Before::OpenRoof),
        };
        Self { slews: sequence.has_lights(), first }
    }
}

pub(crate) fn problems(sequence: &Sequence, outfit: &Outfit, settings: &Settings) -> Vec<Refusal> {
    let draft =
        sequence.is_draft().then(|| unsuitable("it is a draft, which lacks a target, a position or frames"));
    let rows = RowId::all(sequence).filter_map(|(_, target, row)| check_row(target, row, outfit).err());
    let targets = sequence.targets.iter().filter(|target| never_rises(target, settings));
    let all = draft
        .into_iter()
        .chain(outfit.camera.clone().err())
        .chain(check_commands(sequence, outfit, settings))
        .chain(rows)
        .chain(targets.map(|target| Refusal::NeverUp { target: shown(&target.name) }));
    let mut found = Vec::new();
    for problem in all {
        if found.len() < MOST_PROBLEMS && !found.contains(&problem) {
            found.push(problem);
        }
    }
    found
}

/// Case tells two filters apart on photometric wheels: R is not r.
pub(crate) fn slot_of(filters: &[String], name: &str) -> Option<usize> {
    let exact = filters.iter().position(|filter| filter == name);
    exact.or_else(|| filters.iter().position(|filter| filter.to_lowercase() == name.to_lowercase()))
}

fn unsuitable(cause: impl Into<String>) -> Refusal {
    Refusal::Unsuitable(cause.into())
}

fn check_commands(sequence: &Sequence, outfit: &Outfit, settings: &Settings) -> Vec<Refusal> {
    let Sequence { before, after, targets, .. } = sequence;
    let Needs { slews, first } = Needs::of(sequence);
    let cools = before.iter().any(|command| matches!(command, Before::CoolToCelsius(_)))
        || after.contains(&After::Warm);
    let waits = before
        .iter()
        .filter_map(|command| if let Before::WaitUntil(time) = command { Some(*time) } else { None });
    let mut times = waits.chain(targets.iter().flat_map(|target| [target.start, target.end]).flatten());
    let filters: BTreeSet<_> = RowId::all(sequence).filter_map(|(.., row)| row.filter.as_ref()).collect();
    let in_the_way = outfit.has_roof && !settings.roof_clears_telescope;
    let findings = [
        (
            !outfit.has_mount && (slews || first.unparks || after.contains(&After::Park)),
            "this rig has no mount",
        ),
        (
            !outfit.has_cover && (first.opens_cover || after.contains(&After::CloseCover)),
            "this rig has no cover to open or close",
        ),
        (
            !outfit.has_roof && (first.opens_roof || after.contains(&After::CloseRoof)),
            "this rig has no roof to open or close",
        ),
        (cools && outfit.camera.as_ref().is_ok_and(|camera| !camera.has_cooler), "the camera has no cooler"),
        (
            in_the_way
                && before
                    .iter()
                    .skip_while(|command| **command != Before::Unpark)
                    .any(|command| *command == Before::OpenRoof),
            "it unparks before it opens the roof",
        ),
        (
            in_the_way
                && (slews || first.unparks)
                && after
                    .iter()
                    .take_while(|command| **command != After::Park)
                    .any(|command| *command == After::CloseRoof),
            "it closes the roof without parking first",
        ),
        // With no wheel, one name is a label for whatever the owner has screwed in.
        (
            matches!(outfit.wheel, Err(Refusal::NotFitted(_))) && filters.len() > 1,
            "it uses several filters, and this rig has no filter wheel",
        ),
        (
            settings.time_zone.is_none() && times.any(|time| matches!(time, TimeOfNight::Clock(_))),
            "it has a time on the clock, and this computer's time zone may not be the site's, so set time_zone in the configuration",
        ),
    ];
    findings.into_iter().filter(|(holds, _)| *holds).map(|(_, cause)| unsuitable(cause)).collect()
}

fn check_row(target: &Target, row: &Frames, outfit: &Outfit) -> Result<(), Refusal> {
    let asks = |what: String| Err(unsuitable(format!("{} asks for {what}", shown(&target.name))));
    match (&row.filter, &outfit.wheel) {
        (Some(name), Ok(wheel)) if slot_of(&wheel.filters, name).is_none() => {
            return asks(format!(
                "the filter {}, and the wheel has {}",
                shown(name),
                wheel.filters.join(", ")
            ));
        }
        (Some(_), Err(silence @ Refusal::NotAnswering { .. })) => return Err(silence.clone()),
        _ => {}
    }
    let Ok(camera) = &outfit.camera else { return Ok(()) };
    for (name, wanted, control) in [("gain", row.gain, &camera.gain), ("offset", row.offset, &camera.offset)]
    {
        match (wanted, control) {
            (Some(value), None) => {
                return asks(format!("{name} {value}, and the camera has no such setting"));
            }
            (Some(value), Some(Adjustable { range, .. })) if !range.contains(&value.into()) => {
                return asks(format!(
                    "{name} {value}, and the camera takes {} to {}",
                    range.start(),
                    range.end()
                ));
            }
            _ => {}
        }
    }
    if let Some((binning, most)) =
        row.binning.zip(camera.most_binning).filter(|(binning, most)| binning > most)
    {
        return asks(format!("binning {binning}, and the camera goes up to {most}"));
    }
    let is_flexible = row.auto_exposure || row.kind == FrameKind::Bias;
    match camera.exposure_seconds.as_ref().filter(|range| !is_flexible && !range.contains(&row.seconds)) {
        Some(range) => {
            asks(format!("{} s, and the camera takes {} to {} s", row.seconds, range.start(), range.end()))
        }
        None => Ok(()),
    }
}

fn never_rises(target: &Target, settings: &Settings) -> bool {
    let Some(position) = target.position().filter(|_| target.has_lights()) else { return false };
    (0..LOOKS_IN_A_DAY).all(|look| {
        let place =
            Local::wrapping(24.0 * f64::from(look) / f64::from(LOOKS_IN_A_DAY), position.dec_degrees());
        shortfall_degrees(place, target, settings).is_some()
    })
}
