//! The sensor's cooler.

use devices::Fault;

use crate::indi::property::Property;
use crate::indi::remote::Line;
use crate::indi::wire::Write;

pub const TEMPERATURE: &str = "CCD_TEMPERATURE";
const CELSIUS: &str = "CCD_TEMPERATURE_VALUE";
const SWITCH: &str = "CCD_COOLER";
const ON: &str = "COOLER_ON";
const OFF: &str = "COOLER_OFF";

/// A camera with only a thermometer shows the same property, read-only.
pub fn set_point<'a>(line: &'a Line) -> Option<&'a Property> {
    line.get(TEMPERATURE).filter(|property| property.writable)
}

/// None while the driver shows neither, as some do until the switch is first used.
pub fn is_on(line: &Line) -> Option<bool> {
    let (on, off) = (line.is_on(SWITCH, ON), line.is_on(SWITCH, OFF));
    (on != off).then_some(on)
}

/// ToupTek's driver gives it as text, such as "42.5%".
pub fn power_percent(line: &Line) -> Option<f64> {
    const TOUPTEK: &str = "COOLER_POWER";
    let from_text = || line.get(TOUPTEK)?.text(TOUPTEK)?.split('%').next()?.trim().parse().ok();
    let percent =
        line.measurement("CCD_COOLER_POWER").or_else(|| line.measurement(TOUPTEK)).or_else(from_text);
    percent.filter(|percent| (0.0..=100.0).contains(percent))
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
    let off = Write::switch_on(SWITCH, OFF);
    match line.target_of(&off) {
        Ok(_) => line.write(off),
        Err(_) if set_point(line).is_none() => Ok(()),
        Err(lack) => Err(Fault::new(format!("the cooler cannot be turned off: {lack}"))),
    }
}
