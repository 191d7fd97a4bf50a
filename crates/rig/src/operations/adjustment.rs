//! Settings that move nothing: the cooler, the flat panel and the switch's outlets.

use std::time::Duration;

use devices::{Outlet, PanelState, SwitchState};
use trust::{Arguments, Refusal};

use super::resolve::number;
use super::{Action, Operation};
use crate::Rig;
use crate::sequencer::shown;

const LIMIT: Duration = Duration::from_secs(30);
const COOLER_CELSIUS: std::ops::RangeInclusive<f64> = -50.0..=30.0;
/// Of an outlet's range. A heater set in percent may work in 255ths.
const OUTLET_TOLERANCE: f64 = 0.01;

/// None is off.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Adjustment {
    Cooler(Option<f64>),
    Panel(Option<f64>),
    Outlet { outlet: Outlet, value: f64 },
}

impl Adjustment {
    pub fn wish(&self) -> String {
        match self {
            Self::Cooler(Some(celsius)) => format!("take the camera to {celsius} °C"),
            Self::Cooler(None) => "warm the camera".into(),
            Self::Panel(Some(percent)) => format!("light the flat panel at {percent}%"),
            Self::Panel(None) => "turn the flat panel off".into(),
            Self::Outlet { outlet, value } => {
                format!("set {} to {}", shown(&outlet.name), level(outlet, *value))
            }
        }
    }

    pub fn noun(&self) -> String {
        match self {
            Self::Cooler(_) => "the cooler's ramp".into(),
            Self::Panel(_) => "the flat panel's change".into(),
            Self::Outlet { outlet, .. } => format!("the change to {}", shown(&outlet.name)),
        }
    }

    pub fn finished(&self) -> String {
        match self {
            Self::Cooler(Some(celsius)) => format!("The camera is at {celsius} °C."),
            Self::Cooler(None) => "The camera is warm, and its cooler has been told to stop.".into(),
            Self::Panel(Some(_)) => "The flat panel is lit.".into(),
            Self::Panel(None) => "The flat panel is off.".into(),
            Self::Outlet { outlet, value } => {
                format!("{} is {}.", shown(&outlet.name), level(outlet, *value))
            }
        }
    }

    /// The later of two such takes over from the earlier.
    pub fn sets_the_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Outlet { outlet, .. }, Self::Outlet { outlet: other, .. }) => outlet.name == other.name,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

fn level(outlet: &Outlet, value: f64) -> String {
    match outlet.is_on_or_off() {
        true => if value == 0.0 { "off" } else { "on" }.into(),
        false => value.to_string(),
    }
}

impl Rig {
    pub(crate) fn resolve_cooling(&self, arguments: &Arguments) -> Result<Action, Refusal> {
        self.cooler(Some(number(arguments, "celsius", COOLER_CELSIUS)?))
    }

    pub(crate) fn cooler(&self, celsius: Option<f64>) -> Result<Action, Refusal> {
        let has_cooler = self.camera_state()?.has_cooler;
        has_cooler.then_some(Action::Adjust(Adjustment::Cooler(celsius))).ok_or(Refusal::NotFitted("cooler"))
    }

    pub(crate) fn resolve_panel(&self, arguments: &Arguments) -> Result<Action, Refusal> {
        self.panel_state()?;
        let percent = number(arguments, "brightness_percent", 0.0..=100.0)?;
        Ok(Action::Adjust(Adjustment::Panel((percent > 0.0).then_some(percent))))
    }

    pub(crate) fn resolve_outlet(&self, arguments: &Arguments) -> Result<Action, Refusal> {
        let mut outlets = self.switch_state()?.outlets;
        outlets.retain(|outlet| outlet.writable);
        let names: Vec<_> = outlets.iter().map(|outlet| shown(&outlet.name)).collect();
        let named = |name: &str| outlets.into_iter().find(|outlet| outlet.name.trim() == name);
        let outlet = arguments.required("outlet", &format!("one of {}", names.join(", ")), named)?;
        let value = number(arguments, "value", outlet.range.clone())?;
        outlet.check(value).map_err(|fault| Refusal::BadArgument(fault.to_string()))?;
        Ok(Action::Adjust(Adjustment::Outlet { outlet, value }))
    }

    /// So that two ramps never pull the cooler two ways.
    pub(crate) fn end_adjustments_like(&self, later: &Adjustment, but: Option<&Operation>) {
        let ledger = self.ledger.lock();
        let others = ledger.running().filter(|other| !but.is_some_and(|own| std::ptr::eq(own, &***other)));
        others
            .filter(
                |other| matches!(&other.action, Action::Adjust(earlier) if later.sets_the_same_as(earlier)),
            )
            .for_each(|other| other.halt("a later setting took over"));
    }

    pub(super) async fn adjust(&self, adjustment: &Adjustment) -> Result<(), String> {
        match *adjustment {
            Adjustment::Cooler(Some(goal)) => match self.cool_camera(goal).await? {
                Some(reached) => {
                    Err(format!("the camera got only to {reached:.1} °C, and the cooler is still trying"))
                }
                None => Ok(()),
            },
            Adjustment::Cooler(None) => self.warm_camera().await,
            Adjustment::Panel(percent) => {
                let panel = self.flat_panel.as_deref().ok_or("no flat panel is fitted")?;
                let is_done = |state: &PanelState| state.on == percent.is_some() && !state.changing;
                self.command_and_confirm(panel, panel.set_light(percent), is_done, LIMIT).await
            }
            Adjustment::Outlet { ref outlet, value } => {
                let switch = self.switch.as_deref().ok_or("no switch is fitted")?;
                let span = outlet.range.end() - outlet.range.start();
                let tolerance = (OUTLET_TOLERANCE * span).max(outlet.step / 2.0);
                let is_done = |state: &SwitchState| {
                    let now = state.outlets.iter().find(|now| now.name == outlet.name);
                    now.and_then(|now| now.value).is_some_and(|now| (now - value).abs() <= tolerance)
                };
                self.command_and_confirm(switch, switch.set(&outlet.name, value), is_done, LIMIT).await
            }
        }
    }
}
