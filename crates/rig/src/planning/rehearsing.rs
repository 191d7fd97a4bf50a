//! Who may have a rehearsal, and when.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use jiff::civil::Date;
use tokio::sync::{Mutex as Turn, watch};
use trust::{Arguments, Refusal};

use super::{Rehearsal, Twin};
use crate::views::night_argument;
use crate::{AgentId, Rig, SavedSequence};

/// In real time, with the wait for a turn. Clients give up on a call not long after this.
const PATIENCE: Duration = Duration::from_secs(20);
const RECENT_LIFE: Duration = Duration::from_secs(120);
const MOST_RECENT: usize = 8;

type Rehearsed = Result<Rehearsal, Refusal>;

pub(super) struct Recent {
    of: (SavedSequence, Option<Date>),
    asked: Duration,
    /// None until it is done.
    result: watch::Receiver<Option<Rehearsed>>,
}

/// Calls a twin off once nobody waits for it.
#[derive(Default)]
struct Interest(Arc<AtomicBool>);

impl Drop for Interest {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Rig {
    /// Until this is called, nothing can be rehearsed.
    pub fn fit_twin(&self, twin: Arc<dyn Twin>) {
        self.planning.twin.get_or_init(|| twin);
    }

    pub(crate) fn has_twin(&self) -> bool {
        self.planning.twin.get().is_some()
    }

    /// The owner's rehearsal of a saved sequence, which may be up to two minutes old. None if there is no
    /// such sequence. It carries on if the caller hangs up, so that asking again finds it done.
    pub async fn rehearsal(self: &Arc<Self>, id: &str, night: Option<Date>) -> Option<Rehearsed> {
        let saved = self.sequencer.library.lock().get(id)?.clone();
        self.rehearse_for_owner(saved, night).await
    }

    /// The same for any agent's draft.
    pub async fn draft_rehearsal(self: &Arc<Self>, id: &str, night: Option<Date>) -> Option<Rehearsed> {
        self.rehearse_for_owner(self.find_draft(id)?.to_rehearse(), night).await
    }

    async fn rehearse_for_owner(
        self: &Arc<Self>,
        saved: SavedSequence,
        night: Option<Date>,
    ) -> Option<Rehearsed> {
        let (of, now) = ((saved, night), self.clock.now().elapsed);
        let mut result = {
            let mut recent = self.planning.recent.lock();
            recent.retain(|each| match &*each.result.borrow() {
                Some(rehearsed) => rehearsed.is_ok() && now < each.asked + RECENT_LIFE,
                None => true,
            });
            recent.iter().find(|each| each.of == of).map(|each| each.result.clone()).unwrap_or_else(|| {
                let ((sender, result), rig, saved) = (watch::channel(None), self.clone(), of.0.clone());
                tokio::spawn(async move {
                    let rehearsed = rig.rehearse(saved, night, false, &rig.planning.owner_rehearsing).await;
                    sender.send_replace(Some(rehearsed));
                });
                recent.insert(0, Recent { of: of.clone(), asked: now, result: result.clone() });
                recent.truncate(MOST_RECENT);
                result
            })
        };
        let rehearsed = result.wait_for(Option::is_some).await.ok()?.clone()?;
        Some(
            rehearsed.map(|old| Rehearsal { start_refused_now: self.start_refused_now(&of.0, false), ..old }),
        )
    }

    pub(crate) async fn rehearse_for_card(
        self: &Arc<Self>,
        saved: SavedSequence,
    ) -> Result<Rehearsal, Refusal> {
        self.rehearse(saved, None, true, &self.planning.owner_rehearsing).await
    }

    /// `arguments` are those of `rehearse_sequence`.
    pub(crate) async fn rehearse_named(
        self: &Arc<Self>,
        agent: &AgentId,
        arguments: &Arguments,
    ) -> Result<Rehearsal, Refusal> {
        let wanted =
            arguments.required("sequence", "a name or an id from the Library, or a draft's id", |text| {
                Some(text.to_owned())
            })?;
        let saved = match self.find_draft(&wanted).filter(|draft| draft.agent == *agent) {
            Some(draft) => draft.to_rehearse(),
            None => self.sequencer.library.lock().find(&wanted)?.clone(),
        };
        self.rehearse_for_agent(agent, saved, night_argument(arguments)?).await
    }

    /// `saved` need not be in the Library.
    pub(crate) async fn rehearse_for_agent(
        self: &Arc<Self>,
        agent: &AgentId,
        saved: SavedSequence,
        night: Option<Date>,
    ) -> Result<Rehearsal, Refusal> {
        let _under_way = {
            let (mut budgets, now) = (self.planning.budgets.lock(), self.clock.now());
            budgets.retain(|_, budget| !budget.is_untouched(now));
            budgets.entry(agent.0.clone()).or_default().begin(now)?
        };
        self.rehearse(saved, night, true, &self.planning.agents_rehearsing).await
    }

    async fn rehearse(
        self: &Arc<Self>,
        saved: SavedSequence,
        night: Option<Date>,
        bound_by_rules: bool,
        queue: &Arc<Turn<()>>,
    ) -> Result<Rehearsal, Refusal> {
        let twin = self.planning.twin.get().cloned().ok_or(Refusal::NotFitted("simulated twin"))?;
        let (rig, interest) = (self.clone(), Interest::default());
        let (called_off, failed) =
            (interest.0.clone(), |cause| Refusal::Unavailable(format!("the rehearsal failed ({cause})")));
        let rehearsed = async {
            let turn = queue.clone().lock_owned().await;
            let work = move || {
                let (_turn, script) = (turn, rig.script(saved, night, bound_by_rules)?);
                twin.rehearse(script, &called_off).map_err(failed)
            };
            tokio::task::spawn_blocking(work).await.map_err(|error| failed(error.to_string()))?
        };
        let late = || Refusal::Busy(format!("the rehearsal was not done within {} s", PATIENCE.as_secs()));
        tokio::time::timeout(PATIENCE, rehearsed).await.map_err(|_| late())?
    }
}
