//! From an agent's text to a sequence that is whole, clean and placed on the sky.

use plans::{Sequence, Target};
use trust::{Arguments, PlainText, Refusal, Tool};

use super::Placing;

const MOST_BYTES: usize = 32 << 10;
/// As many as a start's card lists.
const MOST_TARGETS: usize = 30;
/// Leaves room for the number that a clash of names adds.
const LONGEST_NAME: usize = 70;
const LONGEST_ERROR: usize = 700;
/// Further than this from an object, a position is not that object's.
const AGREEMENT_DEGREES: f64 = 1.0;
/// Of a name such as "NGC 7000 north pane".
const MOST_LEADING_WORDS: usize = 3;

pub(super) struct Proposal {
    pub sequence: Sequence,
    pub placings: Vec<Placing>,
    pub revises: Option<String>,
}

impl Proposal {
    pub fn read(arguments: &Arguments) -> Result<Self, Refusal> {
        arguments.check_names(Tool::ProposeSequence)?;
        arguments.reason()?;
        let (sequence, placings) =
            read(&arguments.json("sequence")?.unwrap_or_default()).map_err(|cause| {
                let cause = PlainText::capped(&cause, LONGEST_ERROR);
                Refusal::BadArgument(cause.as_deref().unwrap_or_default().into())
            })?;
        Ok(Self { sequence, placings, revises: arguments.text("revises")? })
    }
}

fn read(text: &str) -> Result<(Sequence, Vec<Placing>), String> {
    if text.len() > MOST_BYTES {
        return Err(format!("sequence is longer than {} KiB", MOST_BYTES >> 10));
    }
    let mut sequence = parse(text).map_err(|cause| {
        format!("sequence must be JSON like {}, and this is not: {cause}", trust::SEQUENCE_EXAMPLE)
    })?;
    if !(1..=MOST_TARGETS).contains(&sequence.targets.len()) {
        return Err(format!("a draft needs 1 to {MOST_TARGETS} targets"));
    }
    clean(&mut sequence.name);
    for target in &mut sequence.targets {
        clean(&mut target.name);
        target.frames.iter_mut().filter_map(|row| row.filter.as_mut()).for_each(clean);
        // Models fill the fields that they do not use with zeros and empty strings.
        for row in &mut target.frames {
            row.filter.take_if(|filter| filter.is_empty());
        }
        if [target.ra_hours, target.dec_degrees].iter().all(|each| each.is_none_or(|value| value == 0.0)) {
            (target.ra_hours, target.dec_degrees) = (None, None);
        }
    }
    sequence.check().map_err(|error| error.to_string())?;
    let placings = sequence.targets.iter_mut().enumerate().map(|(index, target)| {
        place(target).map_err(|cause| format!("targets[{index}] \"{}\": {cause}", target.name))
    });
    let placings = placings.collect::<Result<_, _>>()?;
    Ok((sequence, placings))
}

fn parse(text: &str) -> Result<Sequence, String> {
    let mut reader = serde_json::Deserializer::from_str(text);
    let sequence = serde_path_to_error::deserialize(&mut reader).map_err(|error| error.to_string())?;
    reader.end().map(|()| sequence).map_err(|error| error.to_string())
}

fn clean(name: &mut String) {
    *name = PlainText::capped(name, LONGEST_NAME).as_deref().unwrap_or_default().into();
}

/// Gives a target that has only a name the catalogue's position.
fn place(target: &mut Target) -> Result<Placing, String> {
    let confirmed = |text| Ok(Placing { text, is_unconfirmed: false });
    if target.frames.is_empty() {
        return Err("frames needs a row, such as {\"seconds\":120,\"count\":30}".into());
    }
    if !target.has_lights() {
        return confirmed("Calibration frames, with no slew.".into());
    }
    match (sky::find_target(&target.name), target.position()) {
        (Ok(object), None) => {
            target.ra_hours = Some(object.position.ra_hours());
            target.dec_degrees = Some(object.position.dec_degrees());
            confirmed(format!("{}, at the catalogue's position: {}.", object.label(), object.position))
        }
        (Err(unknown), None) => {
            let near = match unknown.near_matches.as_slice() {
                [] => String::new(),
                names => format!(" (near matches: {})", names.join(", ")),
            };
            Err(format!(
                "the catalogue has no such name{near}, so use another or give ra_hours and dec_degrees"
            ))
        }
        (named, Some(position)) => {
            let is_its_whole_name = named.is_ok();
            let Some(object) = named.ok().or_else(|| leading_object(&target.name)) else {
                let text = format!("Coordinates {position}, under a name that is not in the catalogue.");
                return Ok(Placing { text, is_unconfirmed: true });
            };
            let (apart, label) = (object.position.separation_degrees(position), object.label());
            let is_unconfirmed = apart > AGREEMENT_DEGREES;
            if is_unconfirmed && is_its_whole_name {
                return Err(format!(
                    "the coordinates are {apart:.1}° from {label}, so leave them out or give the target another name"
                ));
            }
            Ok(Placing {
                text: format!("Coordinates {position}, {apart:.1}° from {label}."), is_unconfirmed
            })
        }
    }
}

fn leading_object(name: &str) -> Option<sky::Target> {
    let ends: Vec<_> = name.match_indices(' ').take(MOST_LEADING_WORDS).collect();
    ends.iter().rev().find_map(|&(end, _)| sky::find_target(name.get(..end)?).ok())
}
