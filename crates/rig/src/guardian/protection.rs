//! Putting the telescope away, for unsafe weather and at sunrise. It asks nobody, and no agent can stop it.

use std::sync::Arc;
use std::time::Duration;

use devices::Shutter;
use plans::FrameKind;
use trust::{Code, Refusal};

use super::{Errand, IncidentKind, Policy, State};
use crate::checks::{self, Clearance, Conditions, Move};
use crate::journal::Actor;
use crate::operations::{Action, Setback};
use crate::sequencer::plan::RowId;
use crate::sequencer::{Pause, Pauser};
use crate::{Change, Kind, Rig};

/// Of each move that was sent and seen to fail.
const MOST_TRIES: u32 = 3;
const RETRY: Duration = Duration::from_secs(30);
/// For gear that something else is just letting go of.
const BUSY_PATIENCE: Duration = Duration::from_secs(90);
const BUSY_RETRY: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct Protection {
    /// The incident being protected against.
    cause: Option<IncidentKind>,
    has_begun: bool,
    /// It paused a run or moved the mount, as against finding the rig put away.
    took_the_rig: bool,
    errand: Option<Arc<Errand>>,
    failed_tries: u32,
    not_before: Duration,
    /// What the owner was last told could not be done.
    complaint: Option<String>,
    /// What Guardian shut, and so may open again.
    pub closed: Closed,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Closed {
    pub mount: bool,
    pub cover: bool,
    pub roof: bool,
}

impl Protection {
    pub fn holds_for(&self) -> Option<IncidentKind> {
        self.cause.filter(|_| self.took_the_rig || self.is_under_way())
    }

    pub fn is_under_way(&self) -> bool {
        self.errand.as_ref().is_some_and(|errand| !errand.is_over())
    }

    /// Whoever pressed Halt in the middle of a park may have seen it about to hit something.
    pub fn halt(&mut self, because: &str) {
        if let Some(errand) = self.errand.as_ref().filter(|errand| !errand.is_over()) {
            errand.leash.halt(because);
            self.failed_tries = MOST_TRIES;
        }
    }
}

impl State {
    pub(super) fn begin_protection(&mut self, cause: IncidentKind) {
        let Protection { errand, closed, took_the_rig, .. } = std::mem::take(&mut self.protection);
        self.protection =
            Protection { cause: Some(cause), errand, closed, took_the_rig, ..Protection::default() };
        self.tries = Default::default();
    }
}

impl Rig {
    pub(super) fn protect(self: &Arc<Self>, conditions: &Conditions, policy: &Policy) {
        let mut state = self.guardian.state.lock();
        if state.protection.cause.is_none() || state.protection.is_under_way() {
            return;
        }
        let open = state.incidents.first_of(&[IncidentKind::UnsafeWeather, IncidentKind::Sunrise]);
        let open = open.map(|incident| (incident.kind, incident.clearing));
        let Some((cause, is_clearing)) = open else {
            state.protection = Protection { closed: state.protection.closed, ..Protection::default() };
            return;
        };
        let protection = &mut state.protection;
        protection.cause = Some(cause);
        let is_first = policy.protection && !std::mem::replace(&mut protection.has_begun, true);
        let is_due = conditions.now.elapsed >= protection.not_before && protection.failed_tries < MOST_TRIES;
        // Once the weather is safe again the owner may open up, and is not fought over it.
        let is_owed = !is_clearing || protection.complaint.is_some();
        if is_first || (policy.protection && is_due && is_owed && self.can_do_more(conditions)) {
            let errand = protection.errand.insert(Errand::new(Actor::Guardian, None)).clone();
            errand.spawn(self, async move |rig, errand| rig.put_away(&errand, cause, is_first).await);
        } else if !policy.protection
            || protection.complaint.is_none()
            || protection.failed_tries >= MOST_TRIES
        {
            // Sunrise is acted on once, so that the owner can work on the rig by day.
            if state.incidents.has(IncidentKind::Sunrise) && state.sunrise_due.take().is_some() {
                self.recorder.record([Change::SunriseDue(None)]);
            }
        }
    }

    /// Whether something is still open, and the checks would now let it be closed.
    fn can_do_more(&self, conditions: &Conditions) -> bool {
        let is_open = |shutter: &Option<devices::Reading<Shutter>>| matches!(shutter, Some(Ok(stamped)) if stamped.value != Shutter::Closed);
        let can_park = checks::check(Move::Park, conditions, &self.settings)
            .is_ok_and(|clearance| clearance != Clearance::DoneAlready);
        can_park
            || is_open(&conditions.cover)
            || (is_open(&conditions.roof) && checks::check_roof(false, conditions, &self.settings).is_ok())
    }

    async fn put_away(self: &Arc<Self>, errand: &Errand, cause: IncidentKind, is_first: bool) {
        let conditions = self.keeper.conditions();
        let was_parked = conditions
            .mount(&self.settings)
            .map_or(conditions.mount.is_none(), |mount| mount.doubt_about_park().is_none());
        let paused_a_run = is_first && self.clear_the_way(cause);
        self.guardian.state.lock().protection.took_the_rig |= paused_a_run || !was_parked;
        if is_first && (paused_a_run || !was_parked || self.can_do_more(&conditions)) {
            let text = format!("Guardian is putting the telescope away, for {}.", cause.label());
            self.recorder.write(self.recorder.entry(Kind::Alert, text).by(&Actor::Guardian));
        }
        let (has_mount, has_cover, has_roof) =
            (conditions.mount.is_some(), self.cover.is_some(), self.roof.is_some());
        let is_shut = |shutter: &Option<devices::Reading<Shutter>>| matches!(shutter, Some(Ok(stamped)) if stamped.value == Shutter::Closed);
        let roof = async || self.shut(errand, has_roof, Action::Roof { open: false }).await;
        let park_then_roof = async {
            // A roof that cannot touch the telescope keeps the rain off sooner.
            let early = if self.settings.roof_clears_telescope { Some(roof().await) } else { None };
            let parked = self.shut(errand, has_mount, Action::Park).await;
            (parked, if let Some(closed) = early { closed } else { roof().await })
        };
        // The cover does not wait for the park, and closes even if that fails.
        let ((park, roof), cover) =
            tokio::join!(park_then_roof, self.shut(errand, has_cover, Action::Cover { open: false }));

        let mut state = self.guardian.state.lock();
        let protection = &mut state.protection;
        protection.closed.mount |= !was_parked;
        protection.closed.cover |= has_cover && !is_shut(&conditions.cover);
        protection.closed.roof |= has_roof && !is_shut(&conditions.roof);
        let setbacks: Vec<_> = [park, roof, cover].into_iter().filter_map(Result::err).collect();
        protection.failed_tries +=
            u32::from(setbacks.iter().any(|setback| !matches!(setback, Setback::Refused { .. })));
        protection.not_before =
            self.clock.now().elapsed + if setbacks.is_empty() { Duration::ZERO } else { RETRY };
        let mut causes: Vec<_> = setbacks.iter().map(Setback::to_string).collect();
        causes.dedup();
        let complaint = (!causes.is_empty()).then(|| causes.join("; "));
        if let Some(complaint) = complaint.as_ref().filter(|_| complaint != protection.complaint) {
            let text = format!("Guardian could not put the telescope away: {complaint}. Go to it now.");
            self.recorder.write(self.recorder.entry(Kind::Alert, text).by(&Actor::Guardian));
        }
        protection.complaint = complaint;
    }

    /// Ends whatever would stand in the way of the park. True if that paused a run.
    fn clear_the_way(&self, cause: IncidentKind) -> bool {
        let because = format!("Guardian is protecting the rig from {}", cause.label());
        let ledger = self.ledger.lock();
        self.call_off(&ledger, |_| true, &because);
        let is_exposed = self.sequencer.with_run(|run| {
            let needs_light = RowId::all(&run.sequence)
                .any(|(.., row)| matches!(row.kind, FrameKind::Light | FrameKind::Flat));
            // Flats by day are the owner's own plan, and a run that is closing is doing this very work.
            let is_left_alone = run.checkpoint.closing || (cause == IncidentKind::Sunrise && !run.has_lights);
            run.state == crate::RunState::Running && needs_light && !is_left_alone
        });
        let is_exposed = is_exposed == Some(true);
        if is_exposed {
            self.interrupt_run(
                &ledger,
                Pause { because: because.clone(), by: Pauser::Guardian, passes: false },
            );
        }
        let is_in_the_way = |action: &Action| {
            action.movement().is_some_and(|movement| movement != Move::Park) || *action == Action::Autofocus
        };
        for operation in ledger.running().filter(|operation| is_in_the_way(&operation.action)) {
            operation.halt(&because);
            self.keeper.halt_moves_of(&operation.actor, &because);
        }
        is_exposed
    }

    async fn shut(self: &Arc<Self>, errand: &Errand, is_fitted: bool, action: Action) -> Result<(), Setback> {
        let deadline = self.clock.now().elapsed + BUSY_PATIENCE;
        if !is_fitted {
            return Ok(());
        }
        loop {
            match self.step(&errand.leash, &Actor::Guardian, action.clone()).await {
                Err(Setback::Refused { refusal, .. })
                    if self.is_passing(&refusal, &action) && self.clock.now().elapsed < deadline =>
                {
                    errand.leash.until_halted(self.clock.sleep(BUSY_RETRY)).await.map_err(Setback::Halted)?;
                }
                Err(Setback::Refused { wish, refusal }) if action == Action::Park => {
                    self.keeper.halt_unless_still("it could not be parked");
                    return Err(Setback::Refused { wish, refusal });
                }
                ending => return ending,
            }
        }
    }

    /// A roof waits for a park of somebody else's, but not for one that has failed.
    fn is_passing(&self, refusal: &Refusal, action: &Action) -> bool {
        refusal.code() == Code::Busy
            || (matches!(action, Action::Roof { .. })
                && self.keeper.conditions().busy.is_some()
                && self.keeper.conditions().mount(&self.settings).is_ok())
    }
}
