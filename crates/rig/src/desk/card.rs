//! The card that the owner answers. The rig writes every word of it but the agent's reason.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;
use sky::{Horizontal, Local, Moment, Sky};
use trust::{PlainText, Request, Tool, Verdict, capitalized, judge};
use utoipa::ToSchema;

use super::agent_file::Subject;
use super::{Agent, AgentId, Question, whole_seconds};
use crate::checks::{Clearance, Conditions, Move, Route};
use crate::journal::Actor;
use crate::operations::{Action, Centering, Destination, RunCommand};
use crate::{Rig, SavedSequence, Settings};

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Card {
    pub id: String,
    pub agent: String,
    /// Null for a confirmation, which Guardian or the built-in operator asks for.
    pub agent_id: Option<AgentId>,
    pub tool: &'static str,
    pub title: String,
    /// As things stood when the agent asked.
    pub facts: Vec<Fact>,
    /// The agent's own words.
    pub reason: Option<PlainText>,
    /// Why the owner is being asked.
    pub why: String,
    /// An approval may say `when`: `now`, `after_frame` or `after_run`.
    pub picks_when: bool,
    pub limits: &'static str,
    pub asked_utc: Timestamp,
    #[serde(skip)]
    pub(crate) asked: std::time::Duration,
    #[serde(skip)]
    movement: Option<Move>,
    pub expires_in_seconds: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Fact {
    pub label: &'static str,
    pub value: String,
}

impl Fact {
    /// The label of each line of a rehearsal.
    pub const REHEARSAL: &str = "Rehearsal";
}

impl Card {
    pub(super) fn of_request(agent: &Agent, request: &Request<Subject>, now: Moment) -> Self {
        let subject = &request.subject;
        Self {
            agent_id: Some(agent.id.clone()),
            reason: subject.reason.clone(),
            movement: subject.action.movement(),
            ..Self::of(
                &agent.name,
                request,
                (subject.tool.name(), &subject.action.wish()),
                (&subject.facts, &subject.why),
                now,
            )
        }
    }

    pub(super) fn of_confirmation(asker: &Actor, request: &Request<Question>, now: Moment) -> Self {
        let Question { name, wish, facts, why, when } = &request.subject;
        Self {
            picks_when: when.is_some(),
            ..Self::of(asker.subject(), request, (name, wish), (facts, why), now)
        }
    }

    fn of<Any>(
        asker: &str,
        request: &Request<Any>,
        (tool, wish): (&'static str, &str),
        (facts, why): (&[Fact], &str),
        now: Moment,
    ) -> Self {
        Self {
            id: request.id.clone(),
            agent: asker.into(),
            agent_id: None,
            tool,
            title: capitalized(wish),
            facts: facts.into(),
            reason: None,
            why: why.into(),
            picks_when: false,
            movement: None,
            limits: "All of the rig's limits still apply, and are checked again when you approve.",
            asked_utc: request.asked.utc,
            asked: request.asked.elapsed,
            expires_in_seconds: whole_seconds(request.time_left(now).unwrap_or_default()),
        }
    }
}

impl Rig {
    /// The way that the card's move would take if it were approved now.
    pub fn path_of(&self, card: &Card) -> Option<Vec<Horizontal>> {
        Some(Route::of(card.movement?, &self.keeper.conditions(), &self.settings)?.path())
    }

    /// `agent` is the one that asks, if one does.
    pub(crate) fn facts_about(
        &self,
        action: &Action,
        clearance: Clearance,
        agent: Option<&Agent>,
    ) -> Vec<Fact> {
        match action {
            Action::Run(command) if action.is_leg() => {
                run_facts(command, self.outline_of(command), self.what_would_wait(), agent)
            }
            _ => facts(action, clearance, self.is_guiding(), &self.keeper.conditions(), &self.settings),
        }
    }

    /// Holds the rehearsal's place, so that the card need not wait for it.
    pub(super) fn rehearsal_to_come(&self, action: &Action) -> Vec<Fact> {
        let is_coming = self.has_twin() && matches!(action, Action::Run(RunCommand::Start { .. }));
        Vec::from_iter(is_coming.then(|| Fact { label: Fact::REHEARSAL, value: "Being worked out…".into() }))
    }

    pub(super) async fn add_rehearsal_to_card(
        self: Arc<Self>,
        agent: AgentId,
        request_id: String,
        action: Action,
    ) {
        let (Action::Run(RunCommand::Start { id, sequence }), true) = (action, self.has_twin()) else {
            return;
        };
        let tally =
            self.sequencer.library.lock().get(&id).map(|saved| saved.tally.clone()).unwrap_or_default();
        let lines = match self.rehearse_for_card(SavedSequence { id, sequence, tally }).await {
            Ok(rehearsal) => rehearsal.lines(),
            Err(refusal) => vec![format!("There is none: {refusal}.")],
        };
        self.with_file(&agent, |file, _| {
            if let Some(request) = file.requests.waiting_mut().filter(|request| request.id == request_id) {
                request.subject.facts.retain(|fact| fact.label != Fact::REHEARSAL);
                request
                    .subject
                    .facts
                    .extend(lines.into_iter().map(|value| Fact { label: Fact::REHEARSAL, value }));
            }
        });
        self.recorder.signal_change();
    }
}

fn facts(
    action: &Action,
    clearance: Clearance,
    is_guiding: bool,
    conditions: &Conditions,
    settings: &Settings,
) -> Vec<Fact> {
    let mut facts = Vec::new();
    let mut add = |label, value: String| facts.push(Fact { label, value });
    match action {
        Action::Slew { to, .. } => {
            let sky = Sky::at(settings.site, conditions.now.utc);
            let place = sky.local(sky.of_date(to.position()));
            let horizontal = place.horizontal(settings.site);
            if let Destination::Named(target) = to {
                add("Target", format!("{}, {}", target.label(), target.kind));
            }
            add("Coordinates", format!("{} (J2000)", to.position()));
            add("Altitude", format!("{:.1}°", horizontal.altitude_degrees));
            add("Azimuth", format!("{:.0}°", horizontal.azimuth_degrees));
            add("Meridian", side_of_meridian(place));
        }
        Action::Home | Action::Park => {}
        Action::Unpark => {
            add("Effect", "The mount can then slew. Some mounts start tracking.".into());
            return facts;
        }
        // The title says it all.
        _ => return facts,
    }
    let route = action.movement().and_then(|movement| Route::of(movement, conditions, settings));
    add("Mount travel", route.map_or("Unknown".into(), |route| format!("{:.0}°", route.travel_degrees())));
    if let Some(route) = route.filter(|_| settings.flips()) {
        let change =
            route.pier_change().map(|(from, to)| format!("Flips from {} to {}", from.name(), to.name()));
        add("Pier side", change.unwrap_or("No flip".into()));
    }
    if let Action::Slew { centering, .. } = action {
        let plan = match centering {
            Centering::Wanted => {
                format!("Centered by plate solving, in up to {} small moves", settings.centering.tries)
            }
            Centering::Skipped => "Not centered, as asked".into(),
            Centering::NoCamera => "Not centered: the rig has no camera".into(),
        };
        add("Centering", plan);
    }
    if is_guiding && action.ends_guiding() {
        add("Guiding", "Stopped first, and not started again".into());
    }
    if clearance == Clearance::CoverFirst {
        add("Cover", "Closed first, as the way may pass the Sun".into());
    }
    facts
}

fn run_facts(command: &RunCommand, steps: Vec<String>, guardian: String, agent: Option<&Agent>) -> Vec<Fact> {
    let what = match command {
        RunCommand::Start { .. } => "The one saved in your Library, unchanged",
        _ => "The one that the run began with, from where it left off",
    };
    let labels = ["First"].into_iter().chain(std::iter::repeat("Then"));
    let can_too = agent.filter(|agent| judge(agent.grant, Tool::PauseSequence, false) == Verdict::Run);
    let agent_too = can_too.map(|agent| format!(", and so can {}", agent.name)).unwrap_or_default();
    let control = format!("You can pause or stop it at any time{agent_too}");
    let facts = [("Sequence", what.into())]
        .into_iter()
        .chain(labels.zip(steps))
        .chain([("Guardian", guardian), ("Control", control)]);
    facts.map(|(label, value)| Fact { label, value }).collect()
}

fn side_of_meridian(place: Local) -> String {
    let minutes = (place.hour_angle_hours().abs() * 60.0).round() as u32;
    let (side, when) = if place.hour_angle_hours() < 0.0 { ("East", "before") } else { ("West", "past") };
    format!("{side} side, {} h {:02} min {when} transit", minutes / 60, minutes % 60)
}
