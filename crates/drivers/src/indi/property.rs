//! One cached property, and the write to it that the driver has yet to answer.

use std::ops::RangeInclusive;
use std::time::Duration;

use devices::Fault;
use sky::Moment;

use super::wire::{Member, State, Value, Vector, Write};

/// A driver ignores some writes. After this long it is asked where the property stands instead.
const ANSWER_TIME: Duration = Duration::from_secs(3);

pub struct Property {
    pub state: State,
    pub writable: bool,
    pub members: Vec<Member>,
    /// The last definition or update.
    pub heard_at: Moment,
    /// The last update. A definition may only repeat old values.
    pub updated_at: Option<Duration>,
    pub asked_at: Option<Duration>,
    pub writes_by_others: u64,
    unanswered: Option<Unanswered>,
}

struct Unanswered {
    at: Duration,
    wanted: Vec<Member>,
}

impl Property {
    pub fn new(vector: Vector, now: Moment) -> Self {
        Self {
            state: vector.state.unwrap_or(State::Idle),
            writable: vector.writable,
            members: vector.members,
            heard_at: now,
            updated_at: None,
            asked_at: None,
            writes_by_others: 0,
            unanswered: None,
        }
    }

    pub fn redefine(&mut self, vector: Vector, now: Moment) {
        let unanswered = if self.is_overdue(now.elapsed) { None } else { self.unanswered.take() };
        *self = Self {
            updated_at: self.updated_at,
            asked_at: self.asked_at,
            writes_by_others: self.writes_by_others,
            unanswered,
            ..Self::new(vector, now)
        };
    }

    /// True if this update answers a write.
    pub fn update(&mut self, vector: Vector, now: Moment) -> bool {
        self.state = vector.state.unwrap_or(self.state);
        self.heard_at = now;
        self.updated_at = Some(now.elapsed);
        for new in vector.members {
            if let Some(member) = self.members.iter_mut().find(|member| member.name == new.name) {
                member.value = new.value;
                member.min = new.min.or(member.min);
                member.max = new.max.or(member.max);
            }
        }
        // An older Ok may still be in flight, so one counts only if it shows what was asked for.
        let answered = self.unanswered.as_ref().is_some_and(|write| {
            matches!(self.state, State::Busy | State::Alert)
                || write.wanted.iter().all(|wanted| self.value(&wanted.name) == Some(&wanted.value))
        });
        if answered {
            self.unanswered = None;
        }
        answered
    }

    /// Notes a write by this client or another.
    pub fn await_answer(&mut self, mut wanted: Vec<Member>, now: Duration) {
        wanted.retain(|member| self.member(&member.name).is_some());
        wanted.truncate(self.members.len());
        self.unanswered = Some(Unanswered { at: now, wanted });
    }

    pub fn is_overdue(&self, now: Duration) -> bool {
        self.unanswered.as_ref().is_some_and(|write| now.saturating_sub(write.at) >= ANSWER_TIME)
    }

    pub fn is_unanswered(&self) -> bool {
        self.unanswered.is_some()
    }

    /// A property is busy from the moment it is written, before the driver says so.
    pub fn is_busy(&self) -> bool {
        self.state == State::Busy || self.is_unanswered()
    }

    pub fn member(&self, name: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.name == name)
    }

    fn value(&self, name: &str) -> Option<&Value> {
        self.member(name).map(|member| &member.value)
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.value(name) == Some(&Value::Switch(true))
    }

    /// The value once the write that is on its way, if any, has been taken.
    fn coming_value(&self, name: &str) -> Option<&Value> {
        let written =
            self.unanswered.as_ref().and_then(|write| write.wanted.iter().find(|it| it.name == name));
        written.map(|member| &member.value).or_else(|| self.value(name))
    }

    /// For one of several choices, which a write that turns another on turns off.
    pub fn will_be_on(&self, name: &str) -> bool {
        match &self.unanswered {
            Some(write) => write.wanted.iter().any(|it| it.name == name && it.value == Value::Switch(true)),
            None => self.is_on(name),
        }
    }

    /// Changes one member and repeats the rest, in order. Power boxes go by place and not by name, so a
    /// write of the third socket alone would switch the first.
    pub fn write_whole(&self, property: &str, changed: &str, value: Value) -> Result<Write, Fault> {
        let member = |member: &Member| {
            let value = if member.name == changed { Some(&value) } else { self.coming_value(&member.name) };
            Member { value: value.cloned().unwrap_or(Value::Unreadable), ..member.clone() }
        };
        Write::whole(property, self.members.iter().map(member).collect()).ok_or_else(|| {
            Fault::new(format!("the rest of {property} is unreadable, and would be overwritten"))
        })
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        match self.value(name)? {
            Value::Number(number) => Some(*number),
            _ => None,
        }
    }

    /// Equal bounds mean that there are none.
    pub fn range(&self, name: &str) -> Option<RangeInclusive<f64>> {
        let member = self.member(name)?;
        Some(member.min?..=member.max?).filter(|range| range.start() < range.end())
    }

    pub fn allows(&self, name: &str, number: f64) -> bool {
        self.range(name).is_none_or(|range| range.contains(&number))
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        match self.value(name)? {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }
}
