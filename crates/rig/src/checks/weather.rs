//! Whether the weather counts as safe. A station and a safety monitor each have a veto.

use std::time::Duration;

use devices::{Fault, Reading, Safety};

use super::Conditions;
use crate::Settings;

/// What one fitted sensor last said, and how long ago.
struct Witness<'a> {
    name: &'static str,
    word: Result<(&'a Safety, Duration), &'a Fault>,
}

impl Witness<'_> {
    fn objection(&self, settings: &Settings) -> Option<String> {
        let (name, silence) = (self.name, settings.limits.weather_silence_seconds);
        match self.word {
            Err(fault) => Some(format!("the {name} is not answering: {fault}")),
            Ok((_, age)) if age.as_secs_f64() >= silence => {
                Some(format!("the {name} has been silent for {silence} s or more"))
            }
            Ok((Safety::Safe | Safety::Warning(_), _)) => None,
            Ok((Safety::Unsafe(cause), _)) => Some(cause.clone()),
            Ok((Safety::Unknown, _)) => Some(format!("the {name} has given no verdict")),
            Ok((Safety::NoOpinion, _)) => {
                Some(format!("the {name} has nothing to judge the weather by, and no safety monitor does"))
            }
        }
    }

    fn is_undecided(&self) -> bool {
        matches!(self.word, Err(_) | Ok((Safety::Unknown, _)))
    }
}

impl Conditions {
    /// Why the weather does not count as safe. A rig with no sensor has no such cause.
    pub fn weather_cause(&self, settings: &Settings) -> Option<String> {
        let objection = |is_undecided: bool| {
            let mut witnesses = self.witnesses().filter(|witness| witness.is_undecided() == is_undecided);
            witnesses.find_map(|witness| witness.objection(settings))
        };
        objection(false).or_else(|| objection(true))
    }

    /// A fitted sensor is connecting, or has not judged the weather, and no other objects to it.
    pub fn awaits_weather_verdict(&self) -> bool {
        let says_unsafe = |witness: Witness| matches!(witness.word, Ok((Safety::Unsafe(_), _)));
        self.witnesses().any(|witness| witness.is_undecided()) && !self.witnesses().any(says_unsafe)
    }

    /// What is near its limit.
    pub fn weather_warning(&self) -> Option<&str> {
        self.witnesses().find_map(|witness| match witness.word {
            Ok((Safety::Warning(cause), _)) => Some(cause.as_str()),
            _ => None,
        })
    }

    pub fn has_weather_sensor(&self) -> bool {
        self.weather.is_some() || self.safety_monitor.is_some()
    }

    /// That of the sensor heard from longest ago. None if one gives no reading.
    pub fn weather_age(&self) -> Option<Duration> {
        let ages = self.witnesses().map(|witness| witness.word.ok().map(|(_, age)| age));
        ages.reduce(|one, other| Some(one?.max(other?)))?
    }

    /// A thermometer has no say beside a safety monitor.
    fn witnesses(&self) -> impl Iterator<Item = Witness<'_>> {
        let station = self.witness("station", &self.weather, |weather| &weather.safety);
        let monitor = self.witness("safety monitor", &self.safety_monitor, |safety| safety);
        let has_a_say =
            |station: &Witness| monitor.is_none() || !matches!(station.word, Ok((Safety::NoOpinion, _)));
        station.filter(has_a_say).into_iter().chain(monitor)
    }

    fn witness<'a, State>(
        &self,
        name: &'static str,
        reading: &'a Option<Reading<State>>,
        safety: impl FnOnce(&State) -> &Safety,
    ) -> Option<Witness<'a>> {
        let word = reading.as_ref()?.as_ref().map(|stamped| (safety(&stamped.value), stamped.age(self.now)));
        Some(Witness { name, word })
    }
}
