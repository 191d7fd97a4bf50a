//! Gain and offset, which INDI does not standardise.

use devices::{Adjustable, Fault};

use crate::indi::property::Property;
use crate::indi::remote::Line;
use crate::indi::wire::Write;

/// Where ZWO, Player One and ToupTek cameras keep a control among many others.
const SHARED: &str = "CCD_CONTROLS";

pub const GAIN: Control = Control { name: "gain", own_property: "CCD_GAIN" };
pub const OFFSET: Control = Control { name: "offset", own_property: "CCD_OFFSET" };

pub struct Control {
    name: &'static str,
    own_property: &'static str,
}

impl Control {
    pub fn read(&self, line: &Line) -> Option<Adjustable> {
        let (_, property, member) = self.find(line)?;
        Some(Adjustable { value: property.number(member)?, range: property.range(member)? })
    }

    /// The write names one member only, since a stale or out-of-range neighbour would void it.
    pub fn write(&self, line: &Line, value: u32) -> Result<Write, Fault> {
        let name = self.name;
        let lack = || Fault::new(format!("the camera has no {name} that can be set"));
        let (property_name, property, member) = self.find(line).ok_or_else(lack)?;
        match property.range(member) {
            Some(range) if !range.contains(&value.into()) => {
                let (least, most) = range.into_inner();
                Err(Fault::new(format!("the camera's {name} goes from {least} to {most}, not to {value}")))
            }
            _ => Ok(Write::numbers(property_name, [(member, value.into())])),
        }
    }

    fn find<'a>(&self, line: &'a Line) -> Option<(&'static str, &'a Property, &'a str)> {
        [self.own_property, SHARED].into_iter().find_map(|name| {
            let property = line.get(name).filter(|property| property.writable)?;
            let member = match property.members.as_slice() {
                [only] if name != SHARED => only,
                members => members.iter().find(|member| member.name.eq_ignore_ascii_case(self.name))?,
            };
            Some((name, property, member.name.as_str()))
        })
    }
}
