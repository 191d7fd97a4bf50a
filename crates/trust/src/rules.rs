//! The owner's never-allowed and always-ask lists.
//!
//! A rule is an action or `any`, then conditions that must all hold: `slew_to_target azimuth 90..180`.

use std::str::FromStr;

use jiff::civil::Time;
use serde::{Deserialize, Serialize};
use sky::{Horizontal, J2000};
use strum::{EnumString, IntoStaticStr, VariantArray};
use utoipa::ToSchema;

use crate::{PlainText, Playbook, Tool};

pub const MOST_RULES: usize = 200;
const LONGEST_RULE: usize = 200;
/// What routines and runs can do, beside the tools and the playbooks.
const OTHER_ACTIONS: [&str; 6] =
    ["open_cover", "close_cover", "open_roof", "close_roof", "take_frame", "restart"];
const CONDITIONS: &str = "device, filter, altitude, azimuth, ra, dec or time";

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    ToSchema,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Equipment {
    Mount,
    Camera,
    Focuser,
    FilterWheel,
    Guider,
    Cover,
    FlatPanel,
    Roof,
    Weather,
    SafetyMonitor,
    Switch,
}

impl Equipment {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn label(self) -> String {
        if self == Self::Weather { "weather station".into() } else { self.name().replace('_', " ") }
    }

    pub fn names() -> String {
        Self::VARIANTS.iter().map(|each| each.name()).collect::<Vec<_>>().join(", ")
    }
}

/// An action with all its values resolved, as a rule sees it.
#[derive(Clone, Debug, Default)]
pub struct Deed {
    pub action: &'static str,
    pub devices: Vec<Equipment>,
    pub filter: Option<String>,
    pub position: Option<J2000>,
    /// None for a deed that lies ahead, as its time is not known either.
    pub place: Option<Horizontal>,
    pub clock: DeedTime,
}

#[derive(Clone, Copy, Debug, Default)]
pub enum DeedTime {
    /// It is judged again when it comes.
    #[default]
    Later,
    /// On the site's clock. None if that is not known, and then any rule about time applies.
    Now(Option<Time>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Rule {
    text: String,
    action: Option<String>,
    conditions: Vec<Condition>,
}

#[derive(Clone, Debug, PartialEq)]
enum Condition {
    Device(Equipment),
    Filter(String),
    Altitude(f64, f64),
    Azimuth(f64, f64),
    Ra(f64, f64),
    Dec(f64, f64),
    Time(Time, Time),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    #[schema(value_type = Vec<String>)]
    pub never_allowed: Vec<Rule>,
    #[schema(value_type = Vec<String>)]
    pub always_ask: Vec<Rule>,
}

impl Rules {
    pub fn forbidding(&self, deeds: &[Deed]) -> Option<&Rule> {
        first_match(&self.never_allowed, deeds, false)
    }

    /// Nobody is asked in the middle of a run, so a rule that may come to apply does so at the start.
    pub fn asking(&self, deeds: &[Deed]) -> Option<&Rule> {
        first_match(&self.always_ask, deeds, true)
    }

    pub fn all(&self) -> impl Iterator<Item = &Rule> {
        self.never_allowed.iter().chain(&self.always_ask)
    }
}

fn first_match<'a>(rules: &'a [Rule], deeds: &[Deed], if_later: bool) -> Option<&'a Rule> {
    rules.iter().find(|rule| deeds.iter().any(|deed| rule.matches(deed, if_later)))
}

impl Rule {
    pub fn actions() -> impl Iterator<Item = &'static str> {
        let tools = Tool::ALL.iter().filter(|tool| tool.is_action()).map(|tool| tool.name());
        tools.chain(Playbook::VARIANTS.iter().map(|playbook| playbook.name())).chain(OTHER_ACTIONS)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Why it would not do on this rig what it seems to, completing "the rule …". It is asked only of a
    /// new rule, so that one which is stored can always be read again.
    pub fn flaw(&self, filters: Option<&[String]>, knows_time_zone: bool) -> Option<String> {
        use Condition::{Altitude, Azimuth, Dec, Device, Filter, Ra, Time};
        let implied = self.conditions.iter().filter_map(|condition| match condition {
            Altitude(..) | Azimuth(..) | Ra(..) | Dec(..) => Some(Tool::SlewToTarget.name()),
            Filter(_) => Some(Tool::SetFilter.name()),
            Device(_) | Time(..) => None,
        });
        let mut actions: Vec<&str> = self.action.as_deref().into_iter().chain(implied).collect();
        actions.dedup();
        if actions.len() > 1 {
            return Some(
                "could never apply, as only slew_to_target has a position and only set_filter a filter"
                    .into(),
            );
        }
        self.conditions.iter().find_map(|condition| match condition {
            Time(..) if !knows_time_zone => Some("needs time_zone to be set in the configuration".into()),
            Device(device) => {
                let action = actions.first().filter(|action| !may_use(action, *device))?;
                Some(format!("could never apply, as {action} does not use the {}", device.label()))
            }
            Filter(name) => {
                let filters =
                    filters.filter(|filters| !filters.iter().any(|filter| filter.to_lowercase() == *name))?;
                Some(format!("could never apply, as the wheel has only {}", filters.join(", ")))
            }
            _ => None,
        })
    }

    fn matches(&self, deed: &Deed, if_later: bool) -> bool {
        let if_unplaced = if_later && deed.position.is_some();
        let holds = |condition: &Condition| match *condition {
            Condition::Device(device) => deed.devices.contains(&device),
            Condition::Filter(ref name) => {
                deed.filter.as_ref().is_some_and(|filter| filter.to_lowercase() == *name)
            }
            Condition::Altitude(from, to) => {
                deed.place.map_or(if_unplaced, |place| spans(from, to, place.altitude_degrees))
            }
            Condition::Azimuth(from, to) => {
                deed.place.map_or(if_unplaced, |place| spans(from, to, place.azimuth_degrees))
            }
            Condition::Ra(from, to) => {
                deed.position.is_some_and(|position| spans(from, to, position.ra_hours()))
            }
            Condition::Dec(from, to) => {
                deed.position.is_some_and(|position| spans(from, to, position.dec_degrees()))
            }
            Condition::Time(from, to) => match deed.clock {
                DeedTime::Now(time) => time.is_none_or(|time| spans(from, to, time)),
                DeedTime::Later => if_later,
            },
        };
        self.action.as_ref().is_none_or(|action| action == deed.action) && self.conditions.iter().all(holds)
    }
}

fn may_use(action: &str, device: Equipment) -> bool {
    use Equipment::{Camera, Cover, FilterWheel, Focuser, Guider, Mount, Roof};
    let devices: &[Equipment] = match action {
        "slew_to_target" => &[Mount, Camera],
        "home" | "park" | "unpark" | "safe_park" => &[Mount],
        "set_filter" => &[FilterWheel],
        "run_autofocus" | "rerun_autofocus" => &[Focuser, Camera],
        "start_sequence" | "resume_sequence" => &[Mount, Camera, Guider],
        "resume_subs" | "reacquire_target" => &[Mount, Camera, Guider, Cover, Roof],
        "open_cover" | "close_cover" => &[Cover],
        "open_roof" | "close_roof" => &[Roof],
        "take_frame" => &[Camera],
        "restart_phd2" => &[Guider],
        "restart" => Equipment::VARIANTS,
        _ => &[],
    };
    devices.contains(&device)
}

/// A range that ends before it begins runs through north, 0 h or midnight.
fn spans<T: PartialOrd>(from: T, to: T, value: T) -> bool {
    if from <= to { from <= value && value <= to } else { from <= value || value <= to }
}

impl TryFrom<String> for Rule {
    type Error = String;

    fn try_from(given: String) -> Result<Self, String> {
        let text = PlainText::capped(&given, LONGEST_RULE + 1).ok_or("a rule is empty")?.to_string();
        let parsed = if text.chars().count() > LONGEST_RULE {
            Err(format!("it is over {LONGEST_RULE} characters long"))
        } else {
            parse(&text)
        };
        match parsed {
            Ok((action, conditions)) => Ok(Self { text, action: action.map(String::from), conditions }),
            Err(cause) => Err(format!("the rule \"{text}\" cannot be read: {cause}")),
        }
    }
}

impl From<Rule> for String {
    fn from(rule: Rule) -> Self {
        rule.text
    }
}

fn parse(text: &str) -> Result<(Option<&'static str>, Vec<Condition>), String> {
    let text = text.to_lowercase().replace(" ..", "..").replace(".. ", "..");
    let mut words = text.split(' ');
    let first = words.next().unwrap_or_default();
    let action = Rule::actions().find(|action| *action == first);
    if action.is_none() && first != "any" {
        return Err(format!(
            "it must begin with any, or one of {}",
            Rule::actions().collect::<Vec<_>>().join(", ")
        ));
    }
    let mut conditions = Vec::new();
    while let Some(word) = words.next() {
        let value = words.next().unwrap_or_default();
        let numbers = |least: f64, most: f64, wraps: bool| {
            let within = |text: &str| text.parse().ok().filter(|number| (least..=most).contains(number));
            let span = range(value, within).filter(|(from, to)| wraps || from <= to);
            span.ok_or_else(|| format!("{word} needs a range within {least}..{most}, not \"{value}\""))
        };
        let condition = match word {
            "device" => Equipment::from_str(value)
                .map(Condition::Device)
                .map_err(|_| format!("a device is one of {}", Equipment::names()))?,
            "filter" if value.is_empty() => return Err("filter needs a name".into()),
            // A name may have spaces in it, so it takes the rest of the line.
            "filter" => {
                Condition::Filter([value].into_iter().chain(words.by_ref()).collect::<Vec<_>>().join(" "))
            }
            "altitude" => numbers(-90.0, 90.0, false).map(|(from, to)| Condition::Altitude(from, to))?,
            "azimuth" => numbers(0.0, 360.0, true).map(|(from, to)| Condition::Azimuth(from, to))?,
            "ra" => numbers(0.0, 24.0, true).map(|(from, to)| Condition::Ra(from, to))?,
            "dec" => numbers(-90.0, 90.0, false).map(|(from, to)| Condition::Dec(from, to))?,
            "time" => range(value, |text| Time::strptime("%H:%M", text).ok())
                .map(|(from, to)| Condition::Time(from, to))
                .ok_or_else(|| format!("time needs a range such as 22:00..06:00, not \"{value}\""))?,
            _ => return Err(format!("\"{word}\" is not a condition; there are {CONDITIONS}")),
        };
        if matches!(&condition, Condition::Filter(name) if name.contains("..") || name.contains(" device ")) {
            return Err("filter must be the last condition".into());
        }
        conditions.push(condition);
    }
    Ok((action, conditions))
}

fn range<T>(text: &str, read: impl Fn(&str) -> Option<T>) -> Option<(T, T)> {
    let (from, to) = text.split_once("..")?;
    read(from).zip(read(to))
}
