//! Something that Guardian or the operator is seeing to, step by step, asking where it has to.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use trust::{Deed, Doer, Outcome, Permit, Playbook, Refusal, Weighing, permit};

use crate::desk::{Fact, Ledger, Question, When};
use crate::journal::Actor;
use crate::operations::{Action, Leash, Setback};
use crate::{Entry, IncidentKind, Kind, Rig};

pub(crate) struct Errand {
    pub actor: Actor,
    /// The playbook that the run's state calls for. The errand is dropped if it no longer does.
    pub remedy: Option<Playbook>,
    pub leash: Leash,
    /// It has been cleared to move something.
    acting: AtomicBool,
    asking: AtomicBool,
    has_acted: AtomicBool,
    /// The incident that the operator took up with it, and the playbook if that is no routine.
    pub occasion: OnceLock<(IncidentKind, Option<Playbook>)>,
    owner_stepped_in: AtomicBool,
    over: AtomicBool,
}

/// Why an errand went no further.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Stop {
    Setback(Setback),
    /// With the rule.
    Forbidden(String),
    Unapproved(Outcome),
    /// The operator's dial is at Watch only.
    Off,
}

/// A step, as it is put to the rules and, if need be, to the owner.
pub(crate) struct Proposal {
    pub name: &'static str,
    pub wish: String,
    pub deeds: Vec<Deed>,
    /// What the rules and the rig's state add is filled in.
    pub weighing: Weighing,
    pub facts: Vec<Fact>,
    /// A clause.
    pub because: String,
}

impl From<Setback> for Stop {
    fn from(setback: Setback) -> Self {
        Self::Setback(setback)
    }
}

impl Errand {
    pub fn new(actor: Actor, remedy: Option<Playbook>) -> Arc<Self> {
        let (has_acted, occasion, acting, asking, owner_stepped_in, over, leash) = Default::default();
        Arc::new(Self { actor, remedy, leash, has_acted, occasion, acting, asking, owner_stepped_in, over })
    }

    pub fn spawn<Work>(self: Arc<Self>, rig: &Arc<Rig>, work: impl FnOnce(Arc<Rig>, Arc<Self>) -> Work)
    where
        Work: Future<Output = ()> + Send + 'static,
    {
        let (work, rig) = (work(rig.clone(), self.clone()), rig.clone());
        tokio::spawn(async move {
            // In a task of its own, so that even a panic does not leave Guardian waiting on it for ever.
            let _ = tokio::spawn(work).await;
            self.over.store(true, Ordering::Relaxed);
            rig.recorder.signal_change();
        });
    }

    pub fn is_over(&self) -> bool {
        self.over.load(Ordering::Relaxed)
    }

    pub fn is_acting(&self) -> bool {
        self.acting.load(Ordering::Relaxed) && !self.is_over()
    }

    pub fn is_asking(&self) -> bool {
        self.asking.load(Ordering::Relaxed)
    }

    pub fn has_acted(&self) -> bool {
        self.has_acted.load(Ordering::Relaxed)
    }

    pub fn owner_stepped_in(&self) -> bool {
        self.owner_stepped_in.load(Ordering::Relaxed)
    }
}

impl Rig {
    /// None if the actor has one in hand already.
    pub(crate) fn errand_for(&self, actor: Actor) -> Option<Arc<Errand>> {
        let errands = &mut self.guardian.state.lock().errands;
        let is_free = errands.iter().all(|errand| errand.actor != actor || errand.is_over());
        let errand = is_free.then(|| Errand::new(actor, None))?;
        errands.push(errand.clone());
        Some(errand)
    }

    /// Ends errands, with their steps. A park is left to finish, as that is the safer place.
    pub(crate) fn call_off(&self, ledger: &Ledger, which: impl Fn(&Errand) -> bool, because: &str) {
        let state = self.guardian.state.lock();
        for errand in state.errands.iter().filter(|errand| !errand.is_over() && which(errand)) {
            errand.leash.halt(because);
            let is_its_step = |action: &Action| {
                errand.actor.takes_steps() && !matches!(action, Action::Park | Action::Run(_))
            };
            for step in
                ledger.running().filter(|step| step.actor == errand.actor && is_its_step(&step.action))
            {
                step.halt(because);
                if step.action.movement().is_some() {
                    self.keeper.halt_moves_of(&errand.actor, because);
                }
            }
        }
    }

    pub(crate) fn call_off_for_owner(&self, ledger: &Ledger) {
        let note = |errand: &Errand| {
            errand.owner_stepped_in.store(true, Ordering::Relaxed);
            errand.actor != Actor::Owner
        };
        self.call_off(ledger, note, "the owner took over");
    }

    /// Returns once the step may go ahead, and its receipt is on disk. `doer` is asked again after a wait.
    pub(crate) async fn clear_step(
        &self,
        errand: &Errand,
        doer: impl Fn() -> Doer,
        proposal: impl Fn() -> Proposal,
    ) -> Result<(), Stop> {
        let asked = proposal();
        let notify = match self.weigh(doer(), &asked)? {
            Permit::Ask(why) => {
                let facts = [Fact { label: "Because", value: trust::capitalized(&asked.because) }]
                    .into_iter()
                    .chain(asked.facts.clone());
                let question = Question {
                    name: asked.name,
                    wish: asked.wish.clone(),
                    facts: facts.collect(),
                    why: format!("You are asked because {why}."),
                    when: (asked.weighing.restarts && self.sequencer.state() == crate::RunState::Running)
                        .then_some(When::Now),
                };
                errand.asking.store(true, Ordering::Relaxed);
                let answer = self.confirm(&errand.actor, &errand.leash, question).await;
                self.wait_for(errand, answer.map_err(Stop::Unapproved)?).await?;
                errand.asking.store(false, Ordering::Relaxed);
                // The rules, like the rig's checks, are applied again as things now stand.
                self.weigh(doer(), &proposal())?;
                false
            }
            permit => permit == Permit::Run { notify: true },
        };
        errand.leash.halted_because().map_or(Ok(()), |because| Err(Setback::Halted(because)))?;
        errand.has_acted.store(true, Ordering::Relaxed);
        errand.acting.store(asked.weighing.moves, Ordering::Relaxed);
        let text = format!("{} is going to {}: {}.", errand.actor.subject(), asked.wish, asked.because);
        let entry = Entry { notice: notify, ..self.recorder.entry(Kind::Guardian, text).by(&errand.actor) };
        let failure = errand
            .leash
            .until_halted(self.recorder.write(entry).on_disk())
            .await
            .map_err(Setback::Halted)?
            .err();
        let is_safer = matches!(asked.weighing.playbook, Some((Playbook::PauseSubs | Playbook::SafePark, _)));
        match failure.filter(|_| !is_safer) {
            Some(error) => Err(Setback::Refused {
                wish: asked.wish,
                refusal: Refusal::JournalUnwritable(error.to_string()),
            }
            .into()),
            None => Ok(()),
        }
    }

    pub(crate) fn weigh(&self, doer: Doer, proposal: &Proposal) -> Result<Permit, Stop> {
        let (policy, deeds) = (self.guardian.policy(), &proposal.deeds);
        let forbidding = policy.rules.forbidding(deeds);
        let weighing = Weighing {
            is_on_shared_gear: deeds
                .iter()
                .flat_map(|deed| &deed.devices)
                .any(|device| self.settings.shared.contains(device)),
            is_never_allowed: forbidding.is_some(),
            is_always_asked: policy.rules.asking(deeds).is_some(),
            halted: self.ledger.lock().halted,
            ..proposal.weighing
        };
        match permit(doer, weighing) {
            Permit::Forbidden => {
                Err(Stop::Forbidden(forbidding.map(|rule| rule.text().into()).unwrap_or_default()))
            }
            Permit::Off => Err(Stop::Off),
            permit => Ok(permit),
        }
    }
}
