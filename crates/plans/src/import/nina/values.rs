//! N.I.N.A.'s targets, times and exposures.

use sky::J2000;

use crate::error::Result;
use crate::frames::Frames;
use crate::import::assemble::{frame_kind, position_angle};
use crate::import::skipped::Skipped;
use crate::sequence::Target;
use crate::time_of_night::TimeOfNight;

use super::graph::Node;

/// A container's own target, with no frames. A template's has no position.
pub fn target(container: Node) -> Result<Option<Target>> {
    let Some(input) = container.child("Target")? else { return Ok(None) };
    let name = input.text("TargetName").trim();
    let position = position(input.required_child("InputCoordinates")?)?;
    let angle = match input.number("PositionAngle")? {
        Some(angle) => Some(angle),
        // Before version 3 the angle ran the other way.
        None => input.number("Rotation")?.map(|rotation| 360.0 - rotation),
    };
    Ok(Some(Target {
        name: if name.is_empty() { container.text("Name").trim() } else { name }.to_owned(),
        ra_hours: position.map(|position| position.ra_hours()),
        dec_degrees: position.map(|position| position.dec_degrees()),
        position_angle_degrees: position.and(angle).map(position_angle),
        ..Target::default()
    }))
}

/// `None` at 0, 0, which is where a position stands until someone fills it in.
pub fn position(coordinates: Node) -> Result<Option<J2000>> {
    let sum = |units: f64, minutes, seconds| -> Result<f64> {
        let [minutes, seconds] =
            [coordinates.required_number(minutes)?, coordinates.required_number(seconds)?];
        Ok(units + minutes.abs() / 60.0 + seconds.abs() / 3_600.0)
    };
    let ra_hours = sum(coordinates.required_number("RAHours")?, "RAMinutes", "RASeconds")?;
    let degrees = coordinates.required_number("DecDegrees")?;
    let size = sum(degrees.abs(), "DecMinutes", "DecSeconds")?;
    // Between 0 and -1 the degrees cannot hold the sign.
    let is_south = degrees.is_sign_negative()
        || coordinates.flag("NegativeDec") == Some(true)
        || coordinates.required_number("DecMinutes")? < 0.0
        || coordinates.required_number("DecSeconds")? < 0.0;
    let position = J2000::new(ra_hours, if is_south { -size } else { size })?;
    Ok((ra_hours != 0.0 || size != 0.0).then_some(position))
}

/// Beside any provider but the plain clock, the stored time is that of the night when the file was saved.
pub fn time(node: Node, skipped: &mut Skipped) -> Result<Option<TimeOfNight>> {
    let provider = node.child("SelectedProvider")?.map_or("TimeProvider", Node::kind);
    let time = match provider {
        "TimeProvider" => {
            let [hours, minutes] = [node.required_whole("Hours")?, node.required_whole("Minutes")?];
            let seconds = node.whole("Seconds")?.unwrap_or(0);
            return format!("{hours:02}:{minutes:02}:{seconds:02}").parse().map(Some);
        }
        "SunsetProvider" => TimeOfNight::Sunset,
        "DuskProvider" | "NauticalDuskProvider" | "CivilDuskProvider" => TimeOfNight::Dusk,
        "DawnProvider" | "NauticalDawnProvider" | "CivilDawnProvider" => TimeOfNight::Dawn,
        "SunriseProvider" => TimeOfNight::Sunrise,
        _ => {
            skipped.unsupported(format_args!("{} at the time of {provider}", node.kind()));
            return Ok(None);
        }
    };
    if let Some(twilight) = ["Nautical", "Civil"].into_iter().find(|word| provider.starts_with(word)) {
        skipped.add(format_args!("{} {time} becomes astronomical {time}", twilight.to_lowercase()));
    }
    if let Some(minutes) = node.number("MinutesOffset")?.filter(|minutes| *minutes != 0.0) {
        skipped.unsupported(format_args!("an offset of {minutes} minutes from {time}"));
    }
    Ok(Some(time))
}

/// One frame. The loops around it make it more.
pub fn exposure(node: Node, filter: Option<String>, skipped: &mut Skipped) -> Result<Option<Frames>> {
    let image_type = if node.has("ImageType") { node.text("ImageType") } else { "LIGHT" };
    let Some(kind) = frame_kind(image_type, skipped) else { return Ok(None) };
    let mut row = Frames {
        filter,
        kind,
        seconds: node.required_number("ExposureTime")?,
        gain: node.whole("Gain")?,
        offset: node.whole("Offset")?,
        ..Frames::default()
    };
    if let Some(binning) = node.child("Binning")? {
        row.set_binning(binning.whole("X")?, binning.whole("Y")?, skipped);
    }
    Ok(Some(row))
}
