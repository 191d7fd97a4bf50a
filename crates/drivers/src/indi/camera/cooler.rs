//! The sensor's cooler.

use devices::Fault;

use crate::indi::property::Property;
use crate::indi::remote::Line;
use crate::indi::wire::Write;

pub const TEMPERATURE: &str = "CCD_TEMPERATURE";
const CELSIUS: &str = "CCD_TEMPERATURE_VALUE";
const SWITCH: &str = "CCD_COOLER";
const ON: &str = "COOLER_ON";

/// A camera with only a thermometer shows the same property, read-only.
pub fn set_point<'a>(line: &'a Line) -> Option<&'a Property> {
    line.get(TEMPERATURE).filter(|property| property.writable)
}

pub fn aim_at(line: &mut Line, celsius: f64) -> Result<(), Fault> {
    let set_point = set_point(line).ok_or_else(|| Fault::new("the camera has no cooler"))?;
    if !celsius.is_finite() || !set_point.allows(CELSIUS, celsius) {
        return Err(Fault::new(format!("the cooler takes no set point of {celsius} °C")));
    }
    // Some drivers leave the cooler off for a set point near the present temperature. The switch goes
    // first because others answer it with a set point of their own.
    let on = Write::switch_on(SWITCH, ON);
    if line.target_of(&on).is_ok_and(|switch| !switch.is_on(ON) || switch.is_unanswered()) {
        line.write(on)?;
    }
    line.write(Write::numbers(TEMPERATURE, [(CELSIUS, celsius)]))
}

pub fn turn_off(line: &mut Line) -> Result<(), Fault> {
    let off = Write::switch_on(SWITCH, "COOLER_OFF");
    match line.target_of(&off) {
        Ok(_) => line.write(off),
        Err(_) if set_point(line).is_none() => Ok(()),
        Err(lack) => Err(Fault::new(format!("the cooler cannot be turned off: {lack}"))),
    }
}
