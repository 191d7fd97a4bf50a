//! How much motion, and how many rehearsals, an agent may still ask for.

use std::sync::{Arc, Weak};
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sky::Moment;

use crate::{Refusal, spoken};

pub const MOTIONS_PER_HOUR: usize = 10;
pub const DENIAL_PAUSE: Duration = Duration::from_secs(5 * 60);
const MOST_REHEARSALS: usize = 30;
const REHEARSAL_PERIOD: Duration = Duration::from_secs(600);
const HOUR: Duration = Duration::from_secs(3600);

/// Kept on monotonic time, so a step of the wall clock neither frees nor traps an agent.
#[derive(Clone, Debug, Default)]
pub struct Budget {
    /// When each recent motion stops counting, soonest first.
    counted_until: Vec<Duration>,
    paused_until: Duration,
}

/// The same deadlines in UTC, as monotonic time does not outlive the process.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SavedBudget {
    counted_until: Vec<Timestamp>,
    paused_until: Option<Timestamp>,
}

impl Budget {
    pub fn motions_left(&self, now: Moment) -> usize {
        MOTIONS_PER_HOUR.saturating_sub(self.counted(now).count())
    }

    /// What is left of the pause that follows a denial.
    pub fn pause_left(&self, now: Moment) -> Option<Duration> {
        left(self.paused_until, now)
    }

    pub fn check_pause(&self, now: Moment) -> Result<(), Refusal> {
        self.pause_left(now).map_or(Ok(()), |wait| Err(Refusal::RecentlyDenied { wait }))
    }

    pub fn check_hour(&self, now: Moment) -> Result<(), Refusal> {
        match self.counted(now).next() {
            Some(wait) if self.motions_left(now) == 0 => Err(Refusal::HourlyLimit { wait }),
            _ => Ok(()),
        }
    }

    pub fn spend(&mut self, now: Moment) {
        self.forget_lapsed(now);
        self.counted_until.push(now.elapsed + HOUR);
    }

    /// Whether there was anything to forget.
    pub fn forget_lapsed(&mut self, now: Moment) -> bool {
        let before = (self.counted_until.len(), self.paused_until);
        self.counted_until.retain(|&until| until > now.elapsed);
        if self.pause_left(now).is_none() {
            self.paused_until = Duration::ZERO;
        }
        before != (self.counted_until.len(), self.paused_until)
    }

    /// Gives back the last motion, which turned out to be refused.
    pub fn refund(&mut self) {
        self.counted_until.pop();
    }

    pub fn note_denial(&mut self, now: Moment) {
        self.paused_until = now.elapsed + DENIAL_PAUSE;
    }

    pub fn save(&self, now: Moment) -> SavedBudget {
        let in_utc = |wait: Duration| now.utc.checked_add(wait).unwrap_or(Timestamp::MAX);
        SavedBudget {
            counted_until: self.counted(now).map(in_utc).collect(),
            paused_until: self.pause_left(now).map(in_utc),
        }
    }

    /// A computer that boots with its clock behind waits no longer than the full period.
    pub fn restore(saved: &SavedBudget, now: Moment) -> Self {
        let deadline = |until: Timestamp, period: Duration| {
            now.elapsed + Duration::try_from(until.duration_since(now.utc)).unwrap_or_default().min(period)
        };
        Self {
            counted_until: saved.counted_until.iter().map(|&until| deadline(until, HOUR)).collect(),
            paused_until: saved.paused_until.map(|until| deadline(until, DENIAL_PAUSE)).unwrap_or_default(),
        }
    }

    fn counted(&self, now: Moment) -> impl Iterator<Item = Duration> {
        self.counted_until.iter().filter_map(move |&until| left(until, now))
    }
}

/// One rehearsal at a time, and thirty in ten minutes.
#[derive(Debug, Default)]
pub struct RehearsalBudget {
    /// Soonest first.
    counted_until: Vec<Duration>,
    under_way: Weak<()>,
}

impl RehearsalBudget {
    /// The rehearsal is under way until what this gives is dropped.
    pub fn begin(&mut self, now: Moment) -> Result<Arc<()>, Refusal> {
        self.counted_until.retain(|&until| until > now.elapsed);
        if self.under_way.strong_count() > 0 {
            return Err(Refusal::Busy("its last rehearsal is still under way".into()));
        }
        if let Some(&soonest) =
            self.counted_until.first().filter(|_| self.counted_until.len() >= MOST_REHEARSALS)
        {
            return Err(Refusal::Busy(format!(
                "it has had {MOST_REHEARSALS} rehearsals in {}, and can have another in {}",
                spoken(REHEARSAL_PERIOD),
                spoken(soonest - now.elapsed)
            )));
        }
        self.counted_until.push(now.elapsed + REHEARSAL_PERIOD);
        let token = Arc::new(());
        self.under_way = Arc::downgrade(&token);
        Ok(token)
    }

    pub fn is_untouched(&self, now: Moment) -> bool {
        self.under_way.strong_count() == 0 && self.counted_until.iter().all(|&until| until <= now.elapsed)
    }
}

pub(crate) fn left(deadline: Duration, now: Moment) -> Option<Duration> {
    deadline.checked_sub(now.elapsed).filter(|wait| !wait.is_zero())
}
