//! Follows pauses, incidents and autofocus, and writes the morning's entry.

use std::sync::{Arc, Weak};
use std::time::Duration;

use devices::Clock;
use tokio::sync::watch;

use super::log::MOST_RECORDS;
use super::{FocusRecord, IncidentRecord, NightLog, TimeUse};
use crate::sequencer::plan::Tonight;
use crate::sequencer::{Pauser, Run};
use crate::views::{AutofocusState, rounded};
use crate::{Change, Entry, Incident, IncidentKind, Kind, Rig, RunState};

/// Whatever it follows is journaled, which wakes it. This is for the sunrise.
const LONGEST_NAP: Duration = Duration::from_secs(120);
/// After a crash, at most this much of a wait is put down to the restart.
const HEARTBEAT: Duration = Duration::from_secs(240);

pub(crate) async fn keep_chronicle(rig: Weak<Rig>, mut changes: watch::Receiver<()>, clock: Clock) {
    let (mut kept_at, mut next_sum_up) = (clock.now().elapsed, Duration::ZERO);
    loop {
        let Some(rig) = rig.upgrade().filter(|rig| !rig.keeper.is_closed()) else { return };
        let (has_news, now) = (rig.look_around(), clock.now().elapsed);
        if has_news || (now >= kept_at + HEARTBEAT && rig.chronicle.lock().log.doing.is_some()) {
            rig.recorder.record([rig.night_to_keep()]);
            kept_at = now;
        }
        if now >= next_sum_up && !rig.sum_up().await {
            next_sum_up = now + LONGEST_NAP;
        }
        drop(rig);
        clock.within(LONGEST_NAP, changes.changed()).await;
    }
}

/// None for a run that is going, since its leg says what it does.
fn use_of_time(run: Option<&Run>, incidents: &[Incident]) -> Option<Option<TimeUse>> {
    let Some(run) = run.filter(|run| !run.state.is_over()) else { return Some(None) };
    Some(Some(match (run.state, run.pause.as_ref().map(|pause| pause.by), incidents.first()) {
        (RunState::Running, ..) => return None,
        (RunState::Checkpoint, ..) => TimeUse::Restart,
        (_, Some(Pauser::Person) | None, _) => TimeUse::Paused,
        (.., Some(gravest)) => TimeUse::Incident(gravest.kind),
        (_, Some(Pauser::Run), None) => TimeUse::Fault,
        (_, Some(Pauser::Guardian | Pauser::Operator), None) => TimeUse::Recovery,
    }))
}

impl Rig {
    /// Whether the log has changed in more than its seconds.
    fn look_around(&self) -> bool {
        let incidents: Vec<_> = {
            let state = self.guardian.state.lock();
            state.incidents.all().filter(|incident| incident.kind != IncidentKind::Sunrise).cloned().collect()
        };
        let focus = self.new_focus_record();
        let run = self.sequencer.run.lock();
        let (chronicle, now) = (&mut *self.chronicle.lock(), self.clock.now().utc);
        let turn = use_of_time(run.as_ref(), &incidents).filter(|&doing| doing != chronicle.log.doing);
        match turn {
            Some(doing) => chronicle.turn_to(doing, &self.settings, now),
            None => chronicle.catch_up(&self.settings, now),
        }
        let log = &mut chronicle.log;
        log.had_lights |= run.as_ref().is_some_and(|run| run.has_lights && run.state == RunState::Running);
        let has_focused = focus.is_some();
        log.focus.extend(focus.filter(|_| log.focus.len() < MOST_RECORDS));
        follow(log, &incidents) || has_focused || turn.is_some()
    }

    /// The latest autofocus, the first time that it is seen to have ended.
    fn new_focus_record(&self) -> Option<FocusRecord> {
        let operation = self.imaging.autofocus.lock().as_ref().map(|run| run.operation.clone())?;
        let latest = Arc::downgrade(&operation);
        if operation.is_running()
            || std::mem::replace(&mut self.chronicle.lock().last_autofocus, latest.clone()).ptr_eq(&latest)
        {
            return None;
        }
        let (view, now) = (self.autofocus_status(), self.clock.now().utc);
        Some(FocusRecord {
            time_utc: now.round(jiff::Unit::Second).unwrap_or(now),
            succeeded: view.state == AutofocusState::Succeeded,
            filter: self.filter_in_place(),
            position: view.position,
            hfr_before: view.start.and_then(|start| start.hfr),
            hfr_after: view.hfr,
            temperature_c: self.focus_celsius().map(|celsius| rounded(celsius, 1)),
        })
    }

    /// Writes the entry for a night whose Sun has risen, even if the rig was off then. False if it could not.
    async fn sum_up(&self) -> bool {
        let due = {
            let (chronicle, now) = (self.chronicle.lock(), self.clock.now().utc);
            let Tonight { night, .. } = &chronicle.tonight;
            let is_over = night.sunrise.is_some_and(|sunrise| now >= sunrise);
            let tonight = Some(&chronicle.log).filter(|log| is_over && log.had_lights && !log.is_summed_up);
            chronicle.previous.as_ref().or(tonight).cloned()
        };
        let Some(due) = due else { return true };
        let mut changes = Vec::new();
        if due.had_lights && !due.is_summed_up {
            let Ok(report) = self.night_report(Some(due.night)).await else { return false };
            changes.push(Change::Entry(Entry {
                notice: true,
                ..self.recorder.entry(Kind::Report, report.summary)
            }));
        }
        let chronicle = &mut *self.chronicle.lock();
        let mut previous = chronicle.previous.take_if(|previous| previous.id == due.id);
        let log = previous.as_mut().or(Some(&mut chronicle.log).filter(|log| log.id == due.id));
        if let Some(log) = log.filter(|log| log.had_lights || !log.is_blank()) {
            log.is_summed_up = true;
            changes.push(Change::Night(Box::new(log.clone())));
            // The log that is written last is the one that a restart carries on from.
            changes.push(chronicle.caught_up(&self.settings, self.clock.now().utc));
            self.recorder.record(changes);
        }
        true
    }
}

/// Brings the log's incidents in line with those that are open. Whether that changed it.
fn follow(log: &mut NightLog, open: &[Incident]) -> bool {
    let is_of = |record: &IncidentRecord, incident: &Incident| {
        (record.kind, record.since_utc, record.until_utc) == (incident.kind, incident.since_utc, None)
    };
    let is_over = |record: &IncidentRecord| !open.iter().any(|incident| is_of(record, incident));
    let mut has_changed = log.incidents.iter().any(|record| record.until_utc.is_none() && is_over(record));
    log.close_incidents(is_over, log.until);
    for incident in open {
        let Incident { kind, since_utc, message, diagnosis, .. } = incident.clone();
        let fresh = IncidentRecord { kind, since_utc, until_utc: None, message, diagnosis };
        let has_room = log.incidents.len() < MOST_RECORDS;
        match log.incidents.iter_mut().find(|record| is_of(record, incident)) {
            Some(record) if *record != fresh => *record = fresh,
            None if has_room => log.incidents.push(fresh),
            _ => continue,
        }
        has_changed = true;
    }
    has_changed
}
