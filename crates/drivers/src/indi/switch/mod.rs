//! The sockets, dew heaters and gauges of a power box, or of any other device that has some.

mod spellings;

use std::collections::BTreeSet;

use async_trait::async_trait;
use devices::{Device, Fault, Identity, Outlet, Reading, Stamped, Switch, SwitchState};

use self::spellings::{SPELLINGS, Shape, Spelling};
use super::cache::{CONNECTION, CachedDevice};
use super::hub::Follower;
use super::property::Property;
use super::remote::{Line, Remote};
use super::wire::{Member, Value, Write};

pub struct IndiSwitch {
    remote: Remote,
}

impl IndiSwitch {
    pub fn new(remote: Remote) -> Self {
        Self { remote }
    }
}

impl Follower for IndiSwitch {
    fn remote(&self) -> &Remote {
        &self.remote
    }

    fn tend(&self, line: &mut Line) {
        line.ask_if_quiet(CONNECTION);
    }
}

impl Device<SwitchState> for IndiSwitch {
    fn identity(&self) -> Identity {
        self.remote.identity()
    }

    fn read(&self) -> Reading<SwitchState> {
        self.remote.with(|line| {
            let outlets: Vec<Outlet> = ports(line).into_iter().map(|port| port.outlet).collect();
            let connection = line.get(CONNECTION).filter(|_| !outlets.is_empty());
            let none = || Fault::new("the driver shows no outlets or dew heaters that this client knows");
            Ok(Stamped { value: SwitchState { outlets }, at: connection.ok_or_else(none)?.heard_at })
        })
    }
}

#[async_trait]
impl Switch for IndiSwitch {
    async fn set(&self, outlet: &str, value: f64) -> Result<(), Fault> {
        self.remote.with(|line| {
            let port = ports(line).into_iter().find(|port| port.outlet.name == outlet);
            let port = port.ok_or_else(|| Fault::new("it has no such outlet"))?;
            port.outlet.check(value)?;
            port.writes(line, value)?.into_iter().try_for_each(|write| line.write(write))
        })
    }
}

pub fn has_outlets(device: &CachedDevice) -> bool {
    ports(device).iter().any(|port| port.outlet.writable)
}

/// An outlet, and where the driver keeps it.
struct Port<'a> {
    outlet: Outlet,
    shape: Shape,
    property_name: &'a str,
    property: &'a Property,
    member: &'a str,
}

impl Port<'_> {
    fn writes(&self, device: &CachedDevice, value: f64) -> Result<Vec<Write>, Fault> {
        let Self { property_name: name, property, member, .. } = *self;
        let level = || property.write_whole(name, member, Value::Number(value));
        Ok(match self.shape {
            Shape::Toggles => vec![property.write_whole(name, member, Value::Switch(value == 1.0))?],
            Shape::Levels => vec![level()?],
            Shape::GatedLevels(gate_name) => match device.get(gate_name) {
                Some(gate) if gate.member(member).is_some() => {
                    vec![level()?, gate.write_whole(gate_name, member, Value::Switch(value > 0.0))?]
                }
                _ => vec![level()?],
            },
            Shape::Steps => {
                let step = steps(property).into_iter().nth(value as usize).filter(|_| value.fract() == 0.0);
                let step =
                    step.ok_or_else(|| Fault::new(format!("{} goes in steps of 1", self.outlet.name)))?;
                vec![Write::switch_on(name, &step.name)]
            }
            Shape::Control(_) => vec![Write::numbers(name, [(member, value)])],
        })
    }
}

fn ports(device: &CachedDevice) -> Vec<Port<'_>> {
    let mut ports = Vec::new();
    let mut taken = BTreeSet::new();
    for spelling in SPELLINGS {
        for (property_name, property) in device.properties.iter().filter(|(name, _)| spelling.matches(name)) {
            for (member, mut outlet) in outlets(device, spelling, property_name, property) {
                // Owners choose the labels, and a box starts with a "Channel 1" of each kind.
                let label = outlet.name;
                let titled = format!("{label} ({})", spelling.title);
                let names = [label.clone(), titled, format!("{label} ({property_name}.{member})")];
                let Some(name) = names.into_iter().find(|name| taken.insert(name.clone())) else { continue };
                outlet.name = name;
                ports.push(Port { outlet, shape: spelling.shape, property_name, property, member });
            }
        }
    }
    ports
}

fn outlets<'a>(
    device: &CachedDevice,
    spelling: &Spelling,
    property_name: &str,
    property: &'a Property,
) -> Vec<(&'a str, Outlet)> {
    let (is_dew_heater, writable) = (spelling.is_dew_heater, property.writable);
    let outlet =
        |name: String, value, range| Outlet { name, value, range, step: 1.0, writable, is_dew_heater };
    if spelling.shape == Shape::Steps {
        let steps = steps(property);
        let label = device.get("DIGITAL_OUTPUT_LABELS").and_then(|labels| labels.text(property_name));
        let name = label.filter(|label| !label.is_empty()).unwrap_or(spelling.title).to_owned();
        let value = steps.iter().position(|step| step.value == Value::Switch(true)).map(|step| step as f64);
        let most = steps.len().checked_sub(1).filter(|most| *most > 0);
        return most.map(|most| ("", outlet(name, value, 0.0..=most as f64))).into_iter().collect();
    }
    let of_member = |member: &'a Member| {
        let name = match spelling.shape {
            Shape::Control(control) => (member.name == control).then(|| spelling.title.to_owned())?,
            _ => name_of(member, spelling),
        };
        let value = match (spelling.shape, &member.value) {
            (Shape::Toggles, Value::Switch(on)) => {
                return Some((member.name.as_str(), outlet(name, Some(f64::from(*on)), 0.0..=1.0)));
            }
            (Shape::Toggles, _) => return None,
            (Shape::GatedLevels(gate), _) if is_off(device, gate, &member.name) => Some(0.0),
            (_, Value::Number(number)) => Some(*number),
            _ => None,
        };
        let range = member.min?..=member.max?;
        let step = if is_dew_heater { 1.0 } else { 0.0 };
        Some((member.name.as_str(), Outlet { step, ..outlet(name, value, range) }))
    };
    property.members.iter().filter_map(of_member).collect()
}

fn is_off(device: &CachedDevice, gate: &str, member: &str) -> bool {
    device.get(gate).and_then(|gate| gate.member(member)).is_some_and(|it| it.value == Value::Switch(false))
}

fn name_of(member: &Member, spelling: &Spelling) -> String {
    let label = member.label.trim_end_matches("(%)").trim();
    let label = if label.is_empty() { &member.name } else { label };
    let says_so = ["dew", "heat"].iter().any(|word| label.to_lowercase().contains(word));
    if spelling.is_dew_heater && !says_so { format!("{} {label}", spelling.title) } else { label.to_owned() }
}

/// Off comes first, wherever the driver has it. None at all unless one of them is off.
fn steps(property: &Property) -> Vec<&Member> {
    let (mut off, on): (Vec<_>, Vec<_>) =
        property.members.iter().partition(|step| step.name.ends_with("OFF") || step.name == "INDI_DISABLED");
    if off.len() != 1 {
        return Vec::new();
    }
    off.extend(on);
    off
}
