//! The settings that an exposure depends on. All clients share them, so any may have been left otherwise.

use devices::Fault;

use super::sensor_pixels;
use crate::indi::property::Property;
use crate::indi::remote::Line;
use crate::indi::wire::{State, Value, Write};

/// Drivers round a frame down to the multiple of pixels that their sensor can read.
const FRAME_SLACK_PIXELS: f64 = 16.0;

struct Setting {
    write: Write,
    slack: f64,
    /// False if the right image comes even when the driver will not have it.
    essential: bool,
}

impl Setting {
    fn essential(write: Write) -> Self {
        Self { write, slack: 0.01, essential: true }
    }

    fn preferred(write: Write) -> Self {
        Self { essential: false, ..Self::essential(write) }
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
    focal_length_mm: Option<f64>,
    written: Vec<&'static str>,
}

impl Setup {
    pub fn new(focal_length_mm: Option<f64>) -> Self {
        Self { focal_length_mm, written: Vec::new() }
    }

    /// Returns the property that the driver has yet to confirm, or None when all is set.
    pub fn advance(&mut self, line: &mut Line) -> Result<Option<&'static str>, Fault> {
        for setting in self.settings(line) {
            // What a driver does not offer, nobody can have changed.
            let Ok(property) = line.target_of(&setting.write) else { continue };
            let name = setting.write.property;
            let is_set = setting.is_shown_by(property);
            let is_written = self.written.contains(&name);
            if property.is_unanswered() || (is_written && !is_set && property.state == State::Busy) {
                return Ok(Some(name));
            }
            if !is_set && !is_written {
                line.write(setting.write)?;
                self.written.push(name);
                return Ok(Some(name));
            }
            if !is_set && setting.essential {
                return Err(line.fault(&format!("the driver refused to change {name}")));
            }
        }
        Ok(None)
    }

    fn settings(&self, line: &Line) -> Vec<Setting> {
        let mut settings = vec![
            Setting::essential(Write::switch_on("CCD_FAST_TOGGLE", "INDI_DISABLED")),
            Setting::essential(Write::switch_on("UPLOAD_MODE", "UPLOAD_CLIENT")),
            Setting::essential(Write::switch_on("CCD_TRANSFER_FORMAT", "FORMAT_FITS")),
            Setting::preferred(Write::switch_on("CCD_COMPRESSION", "INDI_DISABLED")),
            Setting::essential(Write::switch_on("CCD_FRAME_TYPE", "FRAME_LIGHT")),
            Setting::essential(Write::numbers("CCD_BINNING", [("HOR_BIN", 1.0), ("VER_BIN", 1.0)])),
        ];
        settings.extend(sensor_pixels(line).map(whole_frame));
        settings.extend(self.focal_length_mm.and_then(|millimetres| optics(line, millimetres)));
        settings
    }
}

fn whole_frame((width, height): (u32, u32)) -> Setting {
    let members = [("X", 0.0), ("Y", 0.0), ("WIDTH", width.into()), ("HEIGHT", height.into())];
    Setting { slack: FRAME_SLACK_PIXELS, ..Setting::essential(Write::numbers("CCD_FRAME", members)) }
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
