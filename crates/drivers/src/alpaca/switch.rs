//! A bank of switches.

use async_trait::async_trait;
use devices::{Fault, Outlet, Switch, SwitchState};

use super::follower::{Follower, Kind};
use super::http::Call;
use super::management::{DeviceType, SWITCH};
use super::reply::{Failure, tidy};
use super::session::Session;

const MAX_OUTLETS: usize = 256;

pub struct Bank;

#[async_trait]
impl Kind for Bank {
    type State = SwitchState;
    /// In the order of their numbers, with no values.
    type Facts = Vec<Outlet>;

    fn device_type(&self) -> DeviceType {
        SWITCH
    }

    async fn learn(&self, session: &mut Session) -> Result<Vec<Outlet>, Failure> {
        let count: usize = session.get("MaxSwitch").await?;
        if count > MAX_OUTLETS {
            return Err(Failure::unfit(format!("the driver claims over {MAX_OUTLETS} switches")));
        }
        let mut outlets: Vec<Outlet> = Vec::new();
        for id in 0..count {
            let mut outlet = describe(session, id).await?;
            while outlets.iter().any(|other| other.name == outlet.name) {
                outlet.name += &format!(" ({id})");
            }
            outlets.push(outlet);
        }
        Ok(outlets)
    }

    async fn poll(&self, session: &mut Session, facts: &mut Vec<Outlet>) -> Result<SwitchState, Failure> {
        let mut outlets = facts.clone();
        for (id, outlet) in outlets.iter_mut().enumerate() {
            outlet.value = session.lenient(of("GetSwitchValue", id)).await?;
            if outlet.value.is_none() && outlet.is_on_or_off() {
                outlet.value = session.lenient::<bool>(of("GetSwitch", id)).await?.map(f64::from);
            }
        }
        Ok(SwitchState { outlets })
    }
}

fn of(member: &'static str, id: usize) -> Call {
    Call::get(member).with("Id", id)
}

/// The first interface version has only a name, and on or off.
async fn describe(session: &mut Session, id: usize) -> Result<Outlet, Failure> {
    let name = session.optional::<String>(of("GetSwitchName", id)).await?.map(|name| tidy(&name));
    let name = name.filter(|name| !name.is_empty()).unwrap_or_else(|| format!("Switch {id}"));
    let description: String = session.lenient(of("GetSwitchDescription", id)).await?.unwrap_or_default();
    let least = session.optional(of("MinSwitchValue", id)).await?.unwrap_or(0.0);
    let most = session.optional(of("MaxSwitchValue", id)).await?.unwrap_or(1.0);
    let step = session.optional::<f64>(of("SwitchStep", id)).await?.unwrap_or(1.0).max(0.0);
    let writable = session.optional(of("CanWrite", id)).await?.unwrap_or(true);
    let is_dew_heater = writable && names_a_heater(&format!("{name} {description}").to_lowercase());
    Ok(Outlet { name, value: None, range: least..=most, step, writable, is_dew_heater })
}

/// The standard has no types of switch. A box's "auto dew" is a mode, and its "dew point" a setting.
fn names_a_heater(words: &str) -> bool {
    let has = |any: &[&str]| any.iter().any(|word| words.contains(word));
    has(&["dew", "heater"]) && !has(&["auto", "point"])
}

#[async_trait]
impl Switch for Follower<Bank> {
    async fn set(&self, name: &str, value: f64) -> Result<(), Fault> {
        let (mut order, outlets) = self.order().await?;
        let found = outlets.iter().enumerate().find(|(_, outlet)| outlet.name == name);
        let (id, outlet) = found.ok_or_else(|| Fault::new(format!("there is no outlet named {name}")))?;
        outlet.check(value)?;
        let call = match outlet.is_on_or_off() {
            true => Call::put("SetSwitch").with("State", value == 1.0),
            false => Call::put("SetSwitchValue").with("Value", value),
        };
        Ok(order.set(call.with("Id", id)).await?)
    }
}
