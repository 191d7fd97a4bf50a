//! A capture queue (.esq): rows of frames, with no position.

use crate::check::check_length;
use crate::error::{Result, require};
use crate::frames::{Count, FrameKind, Frames, whole_number};
use crate::import::assemble::frame_kind;
use crate::import::skipped::Skipped;
use crate::limits::MOST_ROWS;
use crate::sequence::{Before, Sequence};

use super::xml::Element;

/// The rows. An enforced temperature goes into the sequence's commands before.
pub fn read(root: &Element, sequence: &mut Sequence, skipped: &mut Skipped) -> Result<Vec<Frames>> {
    require!(root.name == "SequenceQueue", "the XML holds <{}>, which is no Ekos queue or list", root.name);
    let (jobs, settings): (Vec<_>, Vec<_>) = root.children.iter().partition(|child| child.name == "Job");
    check_length("the queue", jobs.len(), MOST_ROWS)?;
    settings.iter().for_each(|setting| setting.skip(skipped));
    let mut rows = Vec::new();
    for (job, number) in jobs.into_iter().zip(1..) {
        rows.extend(
            row(job, sequence, skipped).map_err(|error| error.at(format_args!("capture job {number}")))?,
        );
    }
    Ok(rows)
}

fn row(job: &Element, sequence: &mut Sequence, skipped: &mut Skipped) -> Result<Option<Frames>> {
    let Some(kind) = frame_kind(job.required("Type")?.text(), skipped) else { return Ok(None) };
    let mut row = Frames {
        kind,
        seconds: job.required("Exposure")?.number()?,
        count: Count::Exactly(job.required("Count")?.whole()?),
        ..Frames::default()
    };
    for setting in &job.children {
        match setting.name.as_str() {
            "Type" | "Exposure" | "Count" => {}
            "Delay" if setting.text() == "0" => {}
            // Ekos writes two dashes for a camera with no wheel.
            "Filter" => {
                row.filter = Some(setting.text()).filter(|name| !["", "--"].contains(name)).map(String::from)
            }
            "Binning" => {
                row.set_binning(
                    Some(setting.required("X")?.whole()?),
                    Some(setting.required("Y")?.whole()?),
                    skipped,
                );
            }
            "Temperature" if setting.attribute("force") == "true" => {
                sequence.add_before(Before::CoolToCelsius(setting.number()?), skipped);
            }
            "Temperature" => {}
            "GuideDitherPerJob" if kind != FrameKind::Light => {}
            "GuideDitherPerJob" => match whole_number(setting.number()?) {
                Some(0) => skipped.add(
                    "dithering follows an Ekos setting that is not in the file, so the rig's own applies",
                ),
                every => row.dither_every = every,
            },
            "Properties" => read_properties(setting, &mut row, skipped),
            "Calibration" => read_calibration(setting, &mut row, skipped),
            "Frame" => {
                let [width, height] = ["W", "H"].map(|side| setting.text_of(side));
                skipped.add(format_args!("a frame of {width} x {height} pixels becomes the whole sensor"));
            }
            _ => setting.skip(skipped),
        }
    }
    Ok(Some(row))
}

/// Drivers disagree on which property holds the gain and the offset.
fn read_properties(properties: &Element, row: &mut Frames, skipped: &mut Skipped) {
    for vector in &properties.children {
        let property: String = vector.attribute("name").chars().take(64).collect();
        for element in &vector.children {
            let name = element.attribute("name");
            let field = match (property.as_str(), name.to_ascii_lowercase().as_str()) {
                ("CCD_CONTROLS" | "CCD_GAIN", "gain") => Some(&mut row.gain),
                ("CCD_CONTROLS" | "CCD_OFFSET", "offset") => Some(&mut row.offset),
                _ => None,
            };
            match field.zip(element.whole().ok()) {
                Some((field, value)) => *field = Some(value),
                None => {
                    skipped.unsupported(format_args!("the camera's {property} {name} ({})", element.text()))
                }
            }
        }
    }
}

fn read_calibration(calibration: &Element, row: &mut Frames, skipped: &mut Skipped) {
    for setting in &calibration.children {
        match (setting.name.as_str(), setting.text_of("Type")) {
            ("FlatDuration", "ADU") if row.kind == FrameKind::Flat => {
                row.expose_automatically();
                skipped
                    .left_to_the_rig(format_args!("the level of flats ({} ADU)", setting.text_of("Value")));
            }
            ("FlatDuration", _) if setting.attribute("dark") == "true" => {
                skipped.add("darks for flats keep their stored exposure, and do not follow the flats'");
            }
            // Ekos writes these for lights too, where they do nothing.
            _ if row.kind == FrameKind::Light => {}
            (_, "Manual") => {}
            _ if setting.text() == "False" => {}
            _ => setting.skip(skipped),
        }
    }
}
