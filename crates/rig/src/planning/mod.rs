//! Looking ahead at a night: what to image, and what a sequence would make of it. Nothing here moves anything.
//!
//! The work is done off the runtime's threads and under none of the rig's locks.

mod drafts;
mod rehearsal;
mod rehearsing;
mod script;
mod suggestions;
mod timeline;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

pub use drafts::{Draft, DraftError, DraftState, DraftSummary, DraftView, Placing};
use jiff::Timestamp;
use jiff::civil::Date;
use parking_lot::Mutex;
pub use rehearsal::{Ending, Rehearsal, RehearsedRow, RehearsedTarget};
pub use script::{Outfit, Script, Twin};
pub use suggestions::{Suggestion, Suggestions};
pub(crate) use timeline::Timeline;
pub use timeline::{Milestone, MilestoneKind};
use tokio::sync::Mutex as Turn;
use trust::{Refusal, RehearsalBudget};

use crate::Rig;
use crate::sequencer::plan::Tonight;

#[derive(Default)]
pub(crate) struct Planning {
    twin: OnceLock<Arc<dyn Twin>>,
    /// Kept only by a rig that is itself a twin.
    pub timeline: Mutex<Option<Timeline>>,
    /// By the agent's id.
    budgets: Mutex<BTreeMap<String, RehearsalBudget>>,
    /// The owner's latest, as their pages ask again every few seconds.
    recent: Mutex<Vec<rehearsing::Recent>>,
    /// One of each at a time, so that together they cannot take every core. Agents queue apart from the owner.
    agents_rehearsing: Arc<Turn<()>>,
    owner_rehearsing: Arc<Turn<()>>,
    ranking: Arc<Turn<()>>,
    pub reporting: Turn<()>,
    /// Held from reading an agent's drafts until the change to them is on disk.
    drafting: Turn<()>,
}

impl Rig {
    /// The night at hand unless another is named, and the moment from which to plan it.
    fn night_to_plan(&self, date: Option<Date>) -> Result<(Tonight, Timestamp), Refusal> {
        let now = self.clock.now().utc;
        let tonight = Tonight::at(now, &self.settings);
        match date.filter(|&date| date != tonight.night.date) {
            None => Ok((tonight, now)),
            Some(date) if date < tonight.night.date => Err(Refusal::BadArgument(format!(
                "the night of {date} is over, and the next one begins on {}",
                tonight.night.date
            ))),
            Some(date) => {
                let later = Tonight::of(date, &self.settings);
                let afternoon = later.night.midnight - jiff::SignedDuration::from_hours(11);
                Ok((later, afternoon))
            }
        }
    }
}
