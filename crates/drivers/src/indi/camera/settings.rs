//! The settings that an exposure depends on. All clients share them, so any may have been left otherwise.

use devices::{Exposure, Fault};
use vision::FrameKind;

use super::controls::{GAIN, OFFSET};
use super::{BINNING, most_binning, sensor_pixels};
use crate::indi::property::Property;
use crate::indi::remote::Line;
use crate::indi::wire::{State, Value, Write};

/// Drivers round a frame down to the multiple of binned pixels that their sensor can read.
const FRAME_SLACK_PIXELS: f64 = 16.0;
const EXACT: f64 = 0.01;
const FRAME: &str = "CCD_FRAME";

struct Setting {
    write: Write,
    slack: f64,
    /// False if the right image comes even when the driver will not have it.
    essential: bool,
}

impl Setting {
    fn essential(write: Write) -> Self {
        Self { write, slack: EXACT, essential: true }
    }

    fn preferred(write: Write) -> Self {
        Self { essential: false, ..Self::essential(write) }
    }

    /// With its first member, since gain and offset can share a property.
    fn name(&self) -> String {
        let member = self.write.members.first().map_or("", |member| &member.name);
        format!("{}.{member}", self.write.property)
    }

    fn is_shown_by(&self, property: &Property) -> bool {
        self.write.members.iter().all(|wanted| match wanted.value {
            Value::Number(number) => {
                property.number(&wanted.name).is_some_and(|shown| (shown - number).abs() <= self.slack)
            }
            _ => property.is_on(&wanted.name),
        })
    }
}

/// Puts the settings right one at a time, because a change of binning may change the frame.
pub struct Setup {
    exposure: Exposure,
    focal_length_mm: Option<f64>,
    /// Within a run, what the driver may decline is not tried again at the cost of a round trip.
    essentials_only: bool,
    written: Vec<String>,
}

impl Setup {
    pub fn new(exposure: Exposure, focal_length_mm: Option<f64>, essentials_only: bool) -> Self {
        Self { exposure, focal_length_mm, essentials_only, written: Vec::new() }
    }

    /// Returns the setting that the driver has yet to confirm, or None when all is set.
    pub fn advance(&mut self, line: &mut Line) -> Result<Option<String>, Fault> {
        for setting in self.settings(line)? {
            // What a driver does not offer, nobody can have changed.
            let Ok(property) = line.target_of(&setting.write) else { continue };
            let name = setting.name();
            let is_written = self.written.contains(&name);
            // Some drivers show a value that the camera refused. After a later write, an Alert is that one's.
            let is_refused =
                property.state == State::Alert && (!is_written || self.written.last() == Some(&name));
            let is_set = setting.is_shown_by(property) && !is_refused;
            // A rounded answer never matches its write.
            if is_written && is_set && setting.slack > EXACT {
                continue;
            }
            if property.is_unanswered() || (is_written && !is_set && property.state == State::Busy) {
                return Ok(Some(name));
            }
            if !is_set && !is_written {
                line.write(setting.write)?;
                self.written.push(name.clone());
                return Ok(Some(name));
            }
            if !is_set && setting.essential {
                return Err(line.fault(&format!("the driver refused to change {name}")));
            }
        }
        Ok(None)
    }

    fn settings(&self, line: &Line) -> Result<Vec<Setting>, Fault> {
        let Exposure { kind, gain, offset, binning: factor, .. } = self.exposure;
        let mut settings = vec![
            Setting::essential(Write::switch_on("CCD_FAST_TOGGLE", "INDI_DISABLED")),
            Setting::essential(Write::switch_on("UPLOAD_MODE", "UPLOAD_CLIENT")),
            Setting::essential(Write::switch_on("CCD_TRANSFER_FORMAT", "FORMAT_FITS")),
            Setting::preferred(Write::switch_on("CCD_COMPRESSION", "INDI_DISABLED")),
            Setting::essential(frame_type(line, kind)?),
            Setting::essential(binning(line, factor)?),
        ];
        settings.extend(sensor_pixels(line).map(|sensor| self.whole_frame(sensor)));
        for (control, value) in [(GAIN, gain), (OFFSET, offset)] {
            if let Some(value) = value {
                settings.push(Setting::essential(control.write(line, value)?));
            }
        }
        settings.extend(self.focal_length_mm.and_then(|millimetres| optics(line, millimetres)));
        settings.retain(|setting| setting.essential || !self.essentials_only);
        Ok(settings)
    }

    fn whole_frame(&self, (width, height): (u32, u32)) -> Setting {
        let members = [("X", 0.0), ("Y", 0.0), ("WIDTH", width.into()), ("HEIGHT", height.into())];
        let wrote = |property| self.written.iter().any(|name| name.starts_with(&format!("{property}.")));
        // What was rounded off for the last binning would otherwise stay lost, and darks would not match.
        let slack = match wrote(BINNING) && !wrote(FRAME) {
            true => EXACT,
            false => FRAME_SLACK_PIXELS * f64::from(self.exposure.binning),
        };
        Setting { slack, ..Setting::essential(Write::numbers(FRAME, members)) }
    }
}

fn frame_type(line: &Line, kind: FrameKind) -> Result<Write, Fault> {
    let member = match kind {
        FrameKind::Light => "FRAME_LIGHT",
        FrameKind::Dark => "FRAME_DARK",
        FrameKind::Flat => "FRAME_FLAT",
        FrameKind::Bias => "FRAME_BIAS",
    };
    let write = Write::switch_on("CCD_FRAME_TYPE", member);
    match line.target_of(&write) {
        Err(lack) if kind != FrameKind::Light => {
            Err(Fault::new(format!("the camera takes only light frames: {lack}")))
        }
        _ => Ok(write),
    }
}

fn binning(line: &Line, factor: u32) -> Result<Write, Fault> {
    let write = Write::numbers(BINNING, [("HOR_BIN", factor.into()), ("VER_BIN", factor.into())]);
    let cause = match (line.target_of(&write), most_binning(line)) {
        _ if factor == 1 => return Ok(write),
        _ if factor == 0 => "the least is 1".into(),
        (Err(lack), _) => lack.to_string(),
        (_, Some(most)) if factor > most => format!("the most is {most}"),
        _ => return Ok(write),
    };
    Err(Fault::new(format!("the camera cannot bin by {factor}: {cause}")))
}

fn optics(line: &Line, focal_length_mm: f64) -> Option<Setting> {
    const OPTICS: &str = "SCOPE_INFO";
    let property = line.get(OPTICS)?;
    let focal_length = ("FOCAL_LENGTH", focal_length_mm);
    if !property.allows(focal_length.0, focal_length_mm) {
        return None;
    }
    // The aperture starts at zero, below its own minimum, and sending that back would void the whole write.
    let aperture = property.number("APERTURE").filter(|aperture| property.allows("APERTURE", *aperture));
    Some(Setting::preferred(match aperture {
        Some(aperture) => Write::numbers(OPTICS, [focal_length, ("APERTURE", aperture)]),
        None => Write::numbers(OPTICS, [focal_length]),
    }))
}
