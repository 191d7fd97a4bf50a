//! What would rescue the run now. Guardian acts on this in Night mode, and the operator otherwise.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use trust::{Playbook, Refusal};

use super::IncidentKind::{self, *};
use super::incidents::Incidents;
use super::readings::{DiskRoom, Readings};
use crate::sequencer::Pauser;

/// Counted since the last good frame.
const MOST_TRIES: u32 = 4;
/// Broken cloud can come and go many times in a night.
const MOST_RESUMES: u32 = 12;
const FIRST_RETRY: Duration = Duration::from_secs(30);
/// What looks like cloud may be a tree, and then other targets are waiting.
const LONGEST_WAIT_FOR_STARS: Duration = Duration::from_secs(3600);
const LATER_RETRY: Duration = Duration::from_secs(300);

/// These end by themselves, and have to have ended before the run goes on.
const HOLD_THE_RUN: [IncidentKind; 9] = [
    UnsafeWeather,
    Sunrise,
    Cloud,
    GuideStarLost,
    GuiderSilent,
    UnaskedMotion,
    MountSilent,
    PositionUnknown,
    PoorGuiding,
];
/// In Night mode, Guardian leaves none of these to the operator.
pub(crate) const RESCUED: [IncidentKind; 5] = [Cloud, GuideStarLost, GuiderSilent, TrailedFrames, OffTarget];

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Remedy {
    /// `because` is a clause.
    Playbook { playbook: Playbook, because: String },
    /// Take a frame, and try the guider, to see whether the sky is back.
    Look,
    /// The night ended during a pause, so only the after-commands are left.
    Conclude,
}

#[derive(Default)]
pub(crate) struct Tries {
    /// The run, and its good frames, that the counts belong to.
    since: Option<(Timestamp, u32)>,
    made: BTreeMap<Playbook, (u32, Duration)>,
}

impl Tries {
    pub fn follow(&mut self, seen: &Readings, open: &Incidents) {
        let since = seen.run.as_ref().map(|run| (run.started, run.good_frames));
        if self.since != since {
            // A frame that is off its target is still good, and must not bring a denied question back.
            let is_same_trouble = self.since.zip(since).is_some_and(|(then, now)| then.0 == now.0)
                && open.first_of(&RESCUED).is_some();
            self.made.retain(|&playbook, _| is_same_trouble && playbook != Playbook::PauseSubs);
            self.since = since;
        }
    }

    pub fn is_spent(&self, playbook: Playbook) -> bool {
        let most = match playbook {
            Playbook::PauseSubs => u32::MAX,
            Playbook::ResumeSubs => MOST_RESUMES,
            _ => MOST_TRIES,
        };
        self.made.get(&playbook).is_some_and(|&(tries, _)| tries >= most)
    }

    pub fn allow(&self, playbook: Playbook, now: Duration) -> bool {
        let has_waited = |&(tries, last): &(u32, Duration)| match (tries, playbook) {
            (1, _) | (_, Playbook::PauseSubs) => now >= last + FIRST_RETRY,
            _ => now >= last + LATER_RETRY,
        };
        !self.is_spent(playbook) && self.made.get(&playbook).is_none_or(has_waited)
    }

    pub fn count(&mut self, playbook: Playbook, now: Duration) {
        let (tries, last) = self.made.entry(playbook).or_default();
        (*tries, *last) = (tries.saturating_add(1), now);
    }

    /// The owner has said no.
    pub fn give_up(&mut self, playbook: Playbook) {
        self.made.insert(playbook, (u32::MAX, Duration::ZERO));
    }
}

/// `resumes` are those whose pauses the caller may end.
pub(crate) fn remedy(
    seen: &Readings,
    open: &Incidents,
    resumes: &[Pauser],
    can_restart_guider: bool,
) -> Option<Remedy> {
    let run = seen.run.as_ref()?;
    let playbook = |playbook, because: &str| Some(Remedy::Playbook { playbook, because: because.into() });
    let ongoing = |kinds| open.first_of(kinds).filter(|incident| !incident.clearing);
    let restart = ongoing(&[GuiderSilent]).filter(|_| can_restart_guider && !run.is_closing);
    let restart = restart.and_then(|incident| playbook(Playbook::RestartPhd2, &incident.message));
    if run.is_going {
        let lost_star = ongoing(&[GuideStarLost])
            .filter(|_| seen.guider.as_ref().is_ok_and(|guider| guider.star_lost_for.is_some()));
        let spoils_frames = ongoing(&[Cloud]).or(lost_star).or(ongoing(&[TrailedFrames]));
        let is_free = run.pause.is_none() && !run.is_closing;
        // A run that has only just been resumed is still on its way to the frames that will clear these.
        let pause = spoils_frames
            .filter(|incident| is_free && (incident.kind != TrailedFrames || !run.signs.is_stale));
        let drift = ongoing(&[OffTarget]).filter(|_| is_free && !run.signs.is_stale);
        return pause
            .and_then(|incident| playbook(Playbook::PauseSubs, &incident.message))
            .or(restart)
            .or_else(|| playbook(Playbook::ReacquireTarget, &drift?.message));
    }
    let pause = run.pause.as_ref().filter(|pause| pause.is_by_the_rig())?;
    if run.is_past_dawn || run.is_closing {
        return Some(Remedy::Conclude);
    }
    // Nothing is opened up by day.
    if !resumes.contains(&pause.by) || (seen.is_day && (run.has_lights || seen.is_put_away)) {
        return None;
    }
    // Wind is waited out only by whoever paused for it.
    let is_waited_for = |kind| match kind {
        PoorGuiding => pause.by == Pauser::Operator,
        Cloud | GuideStarLost => {
            run.paused_for < LONGEST_WAIT_FOR_STARS
                || open.first_of(&[kind]).is_some_and(|incident| incident.clearing)
        }
        _ => true,
    };
    let mut holds = HOLD_THE_RUN.into_iter().filter(|&kind| open.has(kind) && is_waited_for(kind));
    if let Some(kind) = holds.next() {
        return restart.or((matches!(kind, Cloud | GuideStarLost) && seen.sees_sky).then_some(Remedy::Look));
    }
    let is_silent = |refusal: Option<&Refusal>| matches!(refusal, Some(Refusal::NotAnswering { .. }));
    let silences = [seen.mount.as_ref().err(), seen.guider.as_ref().err(), seen.imaging_silence.as_ref()];
    let is_unready = silences.into_iter().any(is_silent)
        || seen.weather_cause.is_some()
        || seen.disk == DiskRoom::Full
        || seen.journal_failure.is_some();
    if is_unready || run.paused_for < FIRST_RETRY {
        return None;
    }
    let is_simple = pause.passes && seen.sees_sky && !open.has(TrailedFrames);
    let because = format!("the run was paused, as {}, and nothing now stands in its way", pause.because);
    playbook(if is_simple { Playbook::ResumeSubs } else { Playbook::ReacquireTarget }, &because)
}
