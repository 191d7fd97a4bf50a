//! A safety monitor, or a weather station in that role.

use devices::{Device, Fault, Identity, Reading, Safety, Stamped};
use sky::Moment;

use super::cache::{CONNECTION, CachedDevice, Heard};
use super::hub::Follower;
use super::remote::{Line, Remote};
use super::weather::{self, IndiWeather, SAFETY_STATUS};
use super::wire::State;

pub struct IndiSafetyMonitor {
    station: IndiWeather,
}

impl IndiSafetyMonitor {
    pub fn new(remote: Remote) -> Self {
        Self { station: IndiWeather::new(remote) }
    }

    fn reading(&self, line: &Line) -> Reading<Safety> {
        // A station's own SAFETY_STATUS stays Ok through failed reads, and when it has no limits at all.
        if line.get(weather::PARAMETERS).is_some() || line.get(weather::PERIOD).is_some() {
            let Stamped { value, at } = self.station.reading(line)?;
            let value = if value.safety == Safety::NoOpinion { Safety::Unknown } else { value.safety };
            return Ok(Stamped { value, at });
        }
        let shown = line.get(SAFETY_STATUS).zip(line.get(CONNECTION));
        let (status, connection) = shown.ok_or_else(|| Fault::new("the driver shows no safety status"))?;
        // The vector's state is the verdict, and most drivers leave its one light Idle.
        let value = match weather::causes(status, State::Alert) {
            Some(causes) => Safety::Unsafe(causes),
            None if status.state == State::Idle || line.is_on("SAFETY_OVERRIDE", "OVERRIDE") => {
                Safety::Unknown
            }
            None => weather::causes(status, State::Busy).map_or(Safety::Safe, Safety::Warning),
        };
        Ok(Stamped { value, at: connection.heard_at })
    }
}

impl Follower for IndiSafetyMonitor {
    fn remote(&self) -> &Remote {
        self.station.remote()
    }

    fn hear(&self, device: &CachedDevice, property: &str, how: Heard, now: Moment) {
        self.station.hear(device, property, how, now);
    }

    fn tend(&self, line: &mut Line) {
        self.station.tend(line);
        line.ask_if_quiet(CONNECTION);
    }
}

impl Device<Safety> for IndiSafetyMonitor {
    fn identity(&self) -> Identity {
        self.remote().identity()
    }

    fn read(&self) -> Reading<Safety> {
        self.remote().with(|line| self.reading(line))
    }
}
