//! The properties in which drivers keep their sockets, dew heaters and gauges.

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// Each switch is an outlet.
    Toggles,
    /// Each number is an outlet.
    Levels,
    /// As `Levels`, but each is dead unless the switch of the same name in this other property is on.
    GatedLevels(&'static str),
    /// One outlet, with a switch for off and one for each of its steps.
    Steps,
    /// This one number, among others that are not outlets.
    Control(&'static str),
}

pub struct Spelling {
    /// One that ends in an underscore is followed by a number.
    property: &'static str,
    pub shape: Shape,
    /// What its outlets are, for those whose labels do not say.
    pub title: &'static str,
    pub is_dew_heater: bool,
}

impl Spelling {
    pub fn matches(&self, property: &str) -> bool {
        match property.strip_prefix(self.property) {
            Some(number) if self.property.ends_with('_') => number.parse::<u8>().is_ok(),
            rest => rest == Some(""),
        }
    }
}

const fn heater(property: &'static str, shape: Shape, title: &'static str) -> Spelling {
    Spelling { property, shape, title, is_dew_heater: true }
}

const fn other(property: &'static str, shape: Shape, title: &'static str) -> Spelling {
    Spelling { property, shape, title, is_dew_heater: false }
}

pub const SPELLINGS: &[Spelling] = &[
    // INDI's power and output interfaces.
    heater("DEW_DUTY_CYCLES", Shape::GatedLevels("DEW_CHANNELS"), "Dew heater"),
    other("POWER_CHANNELS", Shape::Toggles, "Power"),
    other("USB_PORTS", Shape::Toggles, "USB"),
    other("VARIABLE_CHANNELS", Shape::Toggles, "Variable output"),
    other("VARIABLE_VOLTAGES", Shape::Levels, "Variable output"),
    other("DIGITAL_OUTPUT_", Shape::Steps, "Relay"),
    // Pegasus, before those interfaces.
    heater("DEW_PWM", Shape::Levels, "Dew heater"),
    other("POWER_CONTROL", Shape::Toggles, "Power"),
    other("USB_PORT_CONTROL", Shape::Toggles, "USB"),
    other("QUADOUT_POWER", Shape::Steps, "Quad output"),
    other("DSLR_POWER", Shape::Steps, "DSLR power"),
    // Pegasus's panel, Wanderer's cover, AstroLink and Alluna.
    heater("DEW_HEATER", Shape::Levels, "Dew heater"),
    heater("Heater", Shape::Levels, "Dew heater"),
    heater("PWM", Shape::Levels, "Dew heater"),
    heater("PRIMARY_HEATER", Shape::Steps, "Primary mirror heater"),
    heater("SECONDARY_HEATER", Shape::Steps, "Secondary mirror heater"),
    // Cameras by ZWO, Player One and ToupTek.
    heater("CCD_CONTROLS", Shape::Control("AntiDewHeater"), "Camera window heater"),
    heater("CCD_CONTROLS", Shape::Control("LensHeaterPowerPerc"), "Camera window heater"),
    heater("TC_HEAT_CONTROL", Shape::Steps, "Camera window heater"),
    other("POWER_SENSORS", Shape::Levels, "Supply"),
];
