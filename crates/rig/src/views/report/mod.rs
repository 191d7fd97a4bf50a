//! The report of a night, over all its runs and restarts.

mod sums;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;
pub use sums::{AgentSum, Integration, Loss, Spread};
use trust::{Arguments, Refusal};
use utoipa::ToSchema;

use super::{hours_and_minutes, night_argument};
use crate::sequencer::plan::Tonight;
use crate::{FocusRecord, FrameRecord, IncidentRecord, NightRecord, Rig, StorageError, TimeUse};

const MOST_LISTED: usize = 60;
/// As many as a chart can show apart.
const MOST_PLOTTED: usize = 400;
const MOST_NAMED: usize = 4;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct NightReport {
    /// The date on which it began.
    pub night: Date,
    pub summary: String,
    /// The Sun has yet to rise on it.
    pub in_progress: bool,
    /// Null where it never gets dark.
    pub dusk_utc: Option<Timestamp>,
    pub dawn_utc: Option<Timestamp>,
    /// So far, if it is in progress.
    pub dark_seconds: f64,
    /// That saved a frame.
    pub runs: usize,
    /// Of every kind.
    pub frames_saved: usize,
    pub poor_frames: usize,
    /// Of lights that are not poor.
    pub integration_seconds: f64,
    /// By target and filter, in the order taken.
    pub integration: Vec<Integration>,
    /// The darkness that went to anything but good lights, the largest first. Null if it was not recorded.
    pub time_lost: Option<Vec<Loss>>,
    pub focus: FocusSum,
    pub guiding: GuidingSum,
    pub incident_count: usize,
    /// The first sixty.
    pub incidents: Vec<IncidentRecord>,
    pub agents: Vec<AgentSum>,
    /// Evenly thinned out, for charts.
    #[serde(skip)]
    pub lights: Vec<FrameRecord>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct FocusSum {
    /// Of the lights, in pixels.
    pub hfr: Option<Spread>,
    pub autofocus_count: usize,
    pub autofocus_failures: usize,
    /// The first sixty.
    pub autofocus: Vec<FocusRecord>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct GuidingSum {
    /// Of the lights.
    pub rms_arcseconds: Option<Spread>,
}

impl Rig {
    /// With no date, the latest night that had a run, or else tonight.
    pub async fn night_report(&self, night: Option<Date>) -> Result<NightReport, StorageError> {
        let _turn = self.planning.reporting.lock().await;
        let now = self.clock.now().utc;
        let (live, exposing) = self.chronicle.lock().up_to(&self.settings, now);
        let going = live.iter().rev().find(|log| log.had_lights).map(|log| log.night);
        let night = match night.or(going) {
            Some(night) => night,
            None => self.recorder.latest_night().await?.unwrap_or(sky::night_of(self.settings.site, now)),
        };
        let mut record = self.recorder.night(night).await?;
        record.logs.retain(|stored| live.iter().all(|log| log.id != stored.id));
        record.logs.extend(live.into_iter().filter(|log| log.night == night));
        let exposing = if night == sky::night_of(self.settings.site, now) { exposing } else { 0.0 };
        let tonight = Tonight::of(night, &self.settings);
        let summed = tokio::task::spawn_blocking(move || report(record, &tonight, now, exposing)).await;
        summed.map_err(|error| StorageError(error.to_string()))
    }

    pub(super) async fn report_for_agent(&self, arguments: &Arguments) -> Result<NightReport, Refusal> {
        let report = self.night_report(night_argument(arguments)?).await;
        report.map_err(|error| Refusal::Unavailable(format!("the night's records cannot be read ({error})")))
    }
}

/// `exposing` is the darkness that the light in progress has had.
fn report(record: NightRecord, tonight: &Tonight, now: Timestamp, exposing: f64) -> NightReport {
    let NightRecord { logs, frames, agent_entries } = record;
    let lights: Vec<_> = frames.iter().filter(|frame| frame.kind == plans::FrameKind::Light).collect();
    let mut runs: Vec<_> = frames.iter().map(|frame| &frame.run_id).collect();
    runs.dedup();
    let incidents = || logs.iter().flat_map(|log| &log.incidents);
    let autofocus = || logs.iter().flat_map(|log| &log.focus);
    let good = lights.iter().filter(|frame| frame.flaw.is_none());
    let ends = tonight.night.sunrise.or(tonight.dawn()).unwrap_or(tonight.night.midnight);
    let mut report = NightReport {
        night: tonight.night.date,
        summary: String::new(),
        in_progress: now < ends,
        dusk_utc: tonight.dark.map(|(dusk, _)| dusk),
        dawn_utc: tonight.dawn(),
        dark_seconds: tonight.dark_seconds(Timestamp::MIN, now).round(),
        runs: runs.len(),
        frames_saved: frames.len(),
        poor_frames: frames.iter().filter(|frame| frame.flaw.is_some()).count(),
        integration_seconds: super::rounded(good.fold(0.0, |sum, frame| sum + frame.seconds), 3),
        integration: sums::integration(&lights),
        time_lost: sums::time_lost(&logs, &lights, tonight, now, exposing),
        focus: FocusSum {
            hfr: Spread::of(lights.iter().filter_map(|frame| frame.hfr)),
            autofocus_count: autofocus().count(),
            autofocus_failures: autofocus().filter(|run| !run.succeeded).count(),
            autofocus: autofocus().take(MOST_LISTED).cloned().collect(),
        },
        guiding: GuidingSum {
            rms_arcseconds: Spread::of(lights.iter().filter_map(|frame| frame.guiding_rms_arcseconds)),
        },
        incident_count: incidents().count(),
        incidents: incidents().take(MOST_LISTED).cloned().collect(),
        agents: sums::agents(&agent_entries),
        lights: lights
            .iter()
            .step_by(lights.len().div_ceil(MOST_PLOTTED).max(1))
            .map(|&frame| frame.clone())
            .collect(),
    };
    report.summary = summary(&report);
    report
}

fn summary(report: &NightReport) -> String {
    let (date, so_far) =
        (report.night.strftime("%-d %B %Y"), if report.in_progress { " so far" } else { "" });
    let mut targets: Vec<&str> = Vec::new();
    for row in report.integration.iter().filter(|row| row.frames > 0) {
        targets.extend((!targets.contains(&&*row.target)).then_some(&*row.target));
    }
    let more = targets.len().checked_sub(MOST_NAMED).filter(|&more| more > 0);
    let more = more.map(|more| format!(" and {more} more")).unwrap_or_default();
    targets.truncate(MOST_NAMED);
    let mut sentences = vec![if targets.is_empty() {
        format!("The night of {date} has given no good lights{so_far}.")
    } else {
        let time = hours_and_minutes(report.integration_seconds);
        format!(
            "The night of {date} has given {time} of good lights{so_far}, on {}{more}.",
            targets.join(", ")
        )
    }];
    let count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let poor = if report.poor_frames > 0 { format!(" ({} poor)", report.poor_frames) } else { String::new() };
    sentences.push(format!("{} saved{poor}.", count(report.frames_saved, "frame")));
    let losses = report.time_lost.iter().flatten();
    if let Some(worst) = losses.into_iter().find(|loss| loss.cause != TimeUse::NoRun && loss.seconds >= 60.0)
    {
        sentences.push(format!(
            "The largest loss in a run was {}, to {}.",
            hours_and_minutes(worst.seconds),
            worst.label
        ));
    }
    sentences.extend(
        (report.incident_count > 0)
            .then(|| format!("Guardian saw {}.", count(report.incident_count, "incident"))),
    );
    sentences.join(" ")
}
