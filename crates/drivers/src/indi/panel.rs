//! A flat panel.

use async_trait::async_trait;
use devices::{Device, Fault, FlatPanel, Identity, PanelState, Reading, Stamped};

use super::hub::Follower;
use super::property::Property;
use super::remote::{Line, Remote};
use super::wire::Write;

pub const LIGHT: &str = "FLAT_LIGHT_CONTROL";
const ON: &str = "FLAT_LIGHT_ON";
const DIMMER: &str = "FLAT_LIGHT_INTENSITY";
const LEVEL: &str = "FLAT_LIGHT_INTENSITY_VALUE";

pub struct IndiPanel {
    remote: Remote,
}

impl IndiPanel {
    pub fn new(remote: Remote) -> Self {
        Self { remote }
    }
}

impl Follower for IndiPanel {
    fn remote(&self) -> &Remote {
        &self.remote
    }

    fn tend(&self, line: &mut Line) {
        line.ask_if_quiet(LIGHT);
    }
}

impl Device<PanelState> for IndiPanel {
    fn identity(&self) -> Identity {
        self.remote.identity()
    }

    fn read(&self) -> Reading<PanelState> {
        self.remote.with(|line| {
            let light = light(line)?;
            let on = light.is_on(ON);
            let percent = |(_, most): (f64, f64)| match on {
                true => Some(100.0 * line.get(DIMMER)?.number(LEVEL)? / most),
                false => Some(0.0),
            };
            let changing = light.is_busy() || line.is_busy(DIMMER);
            let value = PanelState { on, brightness_percent: levels(line).and_then(percent), changing };
            Ok(Stamped { value, at: light.heard_at })
        })
    }
}

#[async_trait]
impl FlatPanel for IndiPanel {
    async fn set_light(&self, percent: Option<f64>) -> Result<(), Fault> {
        self.remote.with(|line| {
            let Some(percent) = percent else { return line.write(Write::switch_on(LIGHT, "FLAT_LIGHT_OFF")) };
            if !(0.0..=100.0).contains(&percent) {
                return Err(Fault::new("its brightness goes from 0 to 100"));
            }
            // The switch goes first, because some panels come on at a brightness of their own.
            if !light(line)?.will_be_on(ON) {
                line.write(Write::switch_on(LIGHT, ON))?;
            }
            let Some((least, most)) = levels(line) else { return Ok(()) };
            // Drivers drop the fraction, and a faint light must not become none.
            let faintest = if percent > 0.0 { least.max(1.0) } else { least };
            let level = (most * percent / 100.0).round().max(faintest).min(most);
            line.write(Write::numbers(DIMMER, [(LEVEL, level)]))
        })
    }
}

fn light<'a>(line: &'a Line) -> Result<&'a Property, Fault> {
    line.get(LIGHT).ok_or_else(|| Fault::new("the driver shows no flat light"))
}

/// The least and the most, which is 255 on one panel and 4096 on another. None if it cannot dim.
fn levels(line: &Line) -> Option<(f64, f64)> {
    let range = line.get(DIMMER).filter(|dimmer| dimmer.writable)?.range(LEVEL)?;
    Some(range.into_inner()).filter(|(_, most)| *most > 0.0)
}
