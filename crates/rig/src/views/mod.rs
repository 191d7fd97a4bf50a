//! What the rig says about itself. A reading that it lacks is null, and each one carries its age.

mod all_sky;
mod approval;
mod equipment;
mod explanation;
mod frames;
mod guardian;
mod guiding;
mod imaging;
mod journal;
mod library;
mod mount;
mod report;
mod run;
mod status;
mod visibility;
mod weather;

use std::sync::Arc;

use jiff::civil::Date;
use trust::{Arguments, Refusal, Tool};

pub use crate::alignment::AlignmentView;
pub use crate::operations::{Progress, Stage};
pub use equipment::{CoolerView, DeviceView, Equipment, OutletView};
pub use frames::NightFrames;
pub use guardian::{GuardianView, RoutineView};
pub use guiding::GuidingView;
pub use imaging::{AutofocusState, AutofocusView, FrameView};
pub use journal::JournalPage;
pub use library::{LibraryPage, SequenceSummary, SequenceView, TargetSummary, Track, TrackPoint};
pub use mount::MountView;
pub use report::{AgentSum, Integration, Loss, NightReport, Spread};
pub use run::{RowProgress, RunView};
pub use status::{Attention, RigStatus, Setting, SkyView, Trouble};
pub use visibility::VisibilityView;
pub use weather::WeatherView;

use crate::{AgentId, Answer, Rig};

impl Rig {
    pub(crate) async fn observe(
        self: &Arc<Self>,
        agent: &AgentId,
        tool: Tool,
        arguments: &Arguments,
    ) -> Result<Answer, Refusal> {
        arguments.check_names(tool)?;
        Ok(match tool {
            Tool::ExplainRig => Answer::of(self.explanation(agent)?),
            Tool::GetRigStatus => Answer::of(self.status()),
            Tool::GetEquipment => Answer::of(self.equipment()),
            Tool::GetMountState => Answer::of(MountView::of(&self.keeper.conditions(), &self.settings)),
            Tool::GetWeatherAllsky => self.weather_and_picture().await,
            Tool::GetGuidingStats => Answer::of(self.guiding()),
            Tool::GetSequenceProgress => Answer::of(self.run_progress()),
            Tool::ListSavedSequences => Answer::of(self.library_for_agent(agent, arguments)?),
            Tool::GetAutofocusStatus => Answer::of(self.autofocus_status()),
            Tool::GetLastImage => self.last_image(),
            Tool::ReadSessionJournal => Answer::of(self.journal_page_for_agent(arguments).await?),
            Tool::CheckTargetVisibility => Answer::of(self.visibility(arguments)?),
            Tool::SuggestTargets => Answer::of(self.suggestions(arguments).await?),
            Tool::RehearseSequence => Answer::of(self.rehearse_named(agent, arguments).await?),
            Tool::GetNightReport => Answer::of(self.report_for_agent(arguments).await?),
            Tool::GetApprovalStatus => Answer::of(self.approval_status(agent, arguments).await?),
            Tool::RunAutofocus
            | Tool::SetFilter
            | Tool::SlewToTarget
            | Tool::Home
            | Tool::Park
            | Tool::PauseSequence
            | Tool::StopSequence
            | Tool::ProposeSequence
            | Tool::StartSequence
            | Tool::ResumeSequence
            | Tool::Unpark => {
                return Err(Refusal::BadArgument(format!("{} is an action, not a reading", tool.name())));
            }
        })
    }
}

/// Digits past what the gear can measure only cost an agent tokens.
pub(crate) fn rounded(value: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    (value * scale).round() / scale
}

fn age_seconds<T>(stamped: &devices::Stamped<T>, now: sky::Moment) -> f64 {
    rounded(stamped.age(now).as_secs_f64(), 1)
}

/// For spans as long as a night, which are hard to picture in minutes.
pub fn hours_and_minutes(seconds: f64) -> String {
    let minutes = (seconds / 60.0).round().max(1.0) as u64;
    match (minutes / 60, minutes % 60) {
        (0, minutes) => format!("{minutes} min"),
        (hours, 0) => format!("{hours} h"),
        (hours, minutes) => format!("{hours} h {minutes} min"),
    }
}

/// The series for the Sun and Moon hold for these years.
pub fn night_argument(arguments: &Arguments) -> Result<Option<Date>, Refusal> {
    arguments.parsed("night", "a date such as 2027-01-31, from 1900 to 2100", |text| {
        text.parse().ok().filter(|date: &Date| (1900..=2100).contains(&date.year()))
    })
}
