//! Which device takes a role.

use server::setup::{Candidate, NO_DEVICE, Role};
use trust::{Equipment, PlainText};

use super::search::Found;
use crate::config::{Handle, Place};

const LONGEST_NAME: usize = 80;

pub struct Choice {
    pub role: Equipment,
    candidates: Vec<Found>,
    /// An error is a sentence that says what the owner has to settle.
    pub chosen: Result<Option<Found>, String>,
}

impl Choice {
    pub fn new(role: Equipment, found: &[Found], configured: Option<&Place>, answer: Option<&str>) -> Self {
        let mut candidates: Vec<_> = found.iter().filter(|device| device.role == role).cloned().collect();
        // One that is switched off today is still the rig's.
        let present =
            configured.map(|place| match candidates.iter_mut().find(|it| is_at(&it.place, place)) {
                Some(device) => {
                    device.place = place.clone();
                    device.clone()
                }
                None => {
                    candidates.insert(0, Found::at(role, place));
                    Found::at(role, place)
                }
            });
        let chosen = match answer.map(str::trim) {
            Some(answer) if answer.eq_ignore_ascii_case(NO_DEVICE) => Ok(None),
            Some(answer) => named(role, &candidates, answer).map(Some),
            None if present.is_some() => Ok(present),
            None => obvious(role, &candidates, found),
        };
        Self { role, candidates, chosen }
    }

    /// None if there is nothing to choose from.
    pub fn offer(&self) -> Option<Role> {
        let candidates = self.candidates.iter().map(|it| Candidate { id: it.id(), label: it.label() });
        let chosen = self.chosen.as_ref().ok().map(|it| it.as_ref().map_or(NO_DEVICE.into(), Found::id));
        (!self.candidates.is_empty()).then(|| Role {
            role: self.role,
            candidates: candidates.collect(),
            chosen,
        })
    }
}

fn named(role: Equipment, candidates: &[Found], answer: &str) -> Result<Found, String> {
    let is_meant = |device: &&Found| device.id().trim() == answer || device.name.eq_ignore_ascii_case(answer);
    match Vec::from_iter(candidates.iter().filter(is_meant)).as_slice() {
        [only] => Ok((*only).clone()),
        [] if candidates.is_empty() => Err(format!("No {} was found.", role.label())),
        [] => Err(format!("No such {} was found. {}", role.label(), ask(role, candidates))),
        _ => Err(format!("Several have that name. {}", ask(role, candidates))),
    }
}

/// The only one, leaving aside a camera's or mount's own claim to the role if another has it.
fn obvious(role: Equipment, candidates: &[Found], found: &[Found]) -> Result<Option<Found>, String> {
    let is_a_sideline = |device: &Found| {
        let is_main = |other: &Found| matches!(other.role, Equipment::Mount | Equipment::Camera);
        matches!(device.place.handle, Handle::Indi { .. })
            && found.iter().any(|other| other.place == device.place && other.role != role && is_main(other))
    };
    // Alone, a thermometer would have every slew refused.
    let has_monitor = found.iter().any(|other| other.role == Equipment::SafetyMonitor && !other.is_overheard);
    let is_of_use = |device: &&Found| has_monitor || !device.hints.has_no_opinion;
    let ours: Vec<_> = candidates.iter().filter(is_of_use).filter(|device| !device.is_overheard).collect();
    let dedicated: Vec<_> = ours.iter().filter(|device| !is_a_sideline(device)).collect();
    match (ours.as_slice(), dedicated.as_slice()) {
        _ if !candidates.iter().any(|device| is_of_use(&device)) => Ok(None),
        ([only], _) | (_, &[only]) => Ok(Some((*only).clone())),
        _ => Err(ask(role, candidates)),
    }
}

fn ask(role: Equipment, candidates: &[Found]) -> String {
    let is_shared = |name| candidates.iter().filter(|other| other.name == name).count() > 1;
    let names =
        candidates.iter().map(|it| if is_shared(it.name.as_str()) { it.id() } else { it.name.clone() });
    let names: Vec<_> = names.map(|name| format!("\"{}\"", plain(&name, 3 * LONGEST_NAME))).collect();
    format!("Say which {} is yours: {} or {NO_DEVICE}.", role.label(), names.join(", "))
}

/// An entry that gives no unique id goes by the number alone.
fn is_at(found: &Place, configured: &Place) -> bool {
    match (&found.handle, &configured.handle) {
        (Handle::Alpaca { number, .. }, Handle::Alpaca { number: wanted, unique_id: None }) => {
            found.address == configured.address && number == wanted
        }
        _ => found == configured,
    }
}

/// Whether it is the same piece of gear, though its server may have moved.
pub fn is_same(one: &Place, other: &Place) -> bool {
    match (&one.handle, &other.handle) {
        (Handle::Alpaca { unique_id: Some(id), .. }, Handle::Alpaca { unique_id: Some(other), .. }) => {
            id == other
        }
        _ => one == other,
    }
}

impl Found {
    fn id(&self) -> String {
        let server = format!("{}://{}", self.place.driver().name(), self.place.address);
        match &self.place.handle {
            Handle::Indi { name } => format!("{server}/{name}"),
            Handle::Alpaca { number, unique_id: None } => format!("{server}/{number}"),
            Handle::Alpaca { number, unique_id: Some(id) } => format!("{server}/{number}/{id}"),
            Handle::Phd2 => server,
        }
    }

    pub fn label(&self) -> String {
        let Place { address, handle } = &self.place;
        let name = plain(&self.name, LONGEST_NAME);
        let label = match handle {
            Handle::Phd2 => format!("{name} (at {address})"),
            _ => format!("{name} ({} at {address})", self.place.driver().title()),
        };
        let trouble = self.fault.as_ref().map(|fault| plain(&fault.to_string(), 3 * LONGEST_NAME));
        trouble.map_or(label.clone(), |cause| format!("{label}, which does not connect: {cause}"))
    }
}

/// A device's own words go to a terminal and the journal.
pub fn plain(text: &str, most_characters: usize) -> String {
    PlainText::capped(text, most_characters).as_deref().unwrap_or_default().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_station_that_cannot_judge_is_taken_only_beside_a_safety_monitor() {
        let place = Place {
            address: "127.0.0.1:11111".into(),
            handle: Handle::Alpaca { number: 0, unique_id: None },
        };
        let mut found = [Equipment::Weather, Equipment::SafetyMonitor].map(|role| Found::at(role, &place));
        found[0].hints.has_no_opinion = true;
        let is_taken = |found| Choice::new(Equipment::Weather, found, None, None).chosen.unwrap().is_some();
        assert_eq!((is_taken(&found[..1]), is_taken(&found)), (false, true));
    }

    // Tested here because it takes a second computer to be overheard.
    #[test]
    fn a_mount_that_may_be_a_neighbours_is_taken_only_by_name() {
        let place = |host| Place {
            address: format!("{host}:11111"),
            handle: Handle::Alpaca { number: 0, unique_id: None },
        };
        let ours = Found::at(Equipment::Mount, &place("127.0.0.1"));
        let theirs = Found { is_overheard: true, ..Found::at(Equipment::Mount, &place("192.168.1.9")) };
        let chosen = |found: &[Found], answer| {
            Choice::new(Equipment::Mount, found, None, answer).chosen.map(|device| device.unwrap().place)
        };
        let found = [theirs.clone(), ours.clone()];
        assert!(chosen(&found[..1], None).unwrap_err().starts_with("Say which mount is yours"));
        assert_eq!(chosen(&found, None), Ok(ours.place));
        assert_eq!(chosen(&found, Some("alpaca://192.168.1.9:11111/0")), Ok(theirs.place));
    }
}
