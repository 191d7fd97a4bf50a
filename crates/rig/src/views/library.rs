//! The Library, as agents and the owner see it.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use plans::{Count, Sequence};
use serde::Serialize;
use sky::{J2000, Sky};
use trust::{Arguments, PlainText, Refusal, capitalized};
use utoipa::ToSchema;

use super::rounded;
use crate::checks::check_bounds;
use crate::sequencer::plan::{RowId, Tonight};
use crate::sequencer::shown;
use crate::{AgentId, DraftSummary, Rig, SavedSequence};

const PAGE: usize = 50;
const MOST_LISTED: usize = 20;
const TRACK_STEP: SignedDuration = SignedDuration::from_mins(10);

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct LibraryPage {
    /// Newest first.
    pub sequences: Vec<SequenceSummary>,
    pub next_cursor: Option<String>,
}

#[derive(Serialize)]
pub(super) struct AgentsLibrary {
    #[serde(flatten)]
    page: LibraryPage,
    /// The caller's own, with the first page.
    #[serde(skip_serializing_if = "Option::is_none")]
    drafts: Option<Vec<DraftSummary>>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct SequenceSummary {
    pub id: String,
    pub name: String,
    /// The first twenty.
    pub targets: Vec<TargetSummary>,
    pub target_count: usize,
    /// What a run would have to take. Null if it goes on until its time is up.
    pub frames_total: Option<u32>,
    /// Of the rows that have a count.
    pub exposure_hours: f64,
    /// Taken on earlier nights, and counted.
    pub frames_carried: u32,
    /// It lacks a target, a position or frames, and cannot be started.
    pub draft: bool,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct TargetSummary {
    pub name: String,
    pub ra_hours: Option<f64>,
    pub dec_degrees: Option<f64>,
    /// The first twenty rows.
    pub frames: Vec<String>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct SequenceView {
    pub id: String,
    #[schema(value_type = Object)]
    pub sequence: Arc<Sequence>,
    /// Why a start would be refused on any night, until the sequence or the gear is changed.
    pub problems: Vec<String>,
    /// What a run would do if it were started now.
    pub steps: Vec<String>,
    pub frames_carried: u32,
}

/// A target's altitude from before sunset until after sunrise.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Track {
    pub points: Vec<TrackPoint>,
    pub floor_degrees: f64,
    /// Null where it never gets dark.
    pub dusk_utc: Option<Timestamp>,
    pub dawn_utc: Option<Timestamp>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct TrackPoint {
    pub time_utc: Timestamp,
    /// On the site's clock.
    pub clock: String,
    pub altitude_degrees: f64,
    /// Within the floor, the horizon and the zenith limit.
    pub allowed: bool,
}

impl Rig {
    /// `search` matches the names of sequences and of their targets.
    pub fn library(&self, search: Option<&str>, cursor: Option<usize>) -> LibraryPage {
        let search = search.map(str::to_lowercase);
        let matches = |saved: &SavedSequence| {
            let mut names = [&saved.sequence.name]
                .into_iter()
                .chain(saved.sequence.targets.iter().map(|target| &target.name));
            search.as_ref().is_none_or(|search| names.any(|name| name.to_lowercase().contains(search)))
        };
        let mut found: Vec<_> = {
            let library = self.sequencer.library.lock();
            let older = library.all().iter().enumerate().take(cursor.unwrap_or(usize::MAX)).rev();
            older
                .filter(|(_, saved)| matches(saved))
                .take(PAGE + 1)
                .map(|(place, saved)| (place, saved.clone()))
                .collect()
        };
        let next = found.get(PAGE).map(|(place, _)| (place + 1).to_string());
        found.truncate(PAGE);
        LibraryPage { sequences: found.iter().map(|(_, saved)| summary(saved)).collect(), next_cursor: next }
    }

    pub(super) fn library_for_agent(
        &self,
        agent: &AgentId,
        arguments: &Arguments,
    ) -> Result<AgentsLibrary, Refusal> {
        let cursor =
            arguments.parsed("cursor", "the next_cursor of the page before", |text| text.parse().ok())?;
        Ok(AgentsLibrary {
            page: self.library(arguments.text("search")?.as_deref(), cursor),
            drafts: cursor.is_none().then(|| self.drafts_of(agent)),
        })
    }

    pub(crate) fn problems_in_words(&self, sequence: &Sequence) -> Vec<String> {
        let problems = self.sequence_problems(sequence);
        problems.iter().map(|problem| format!("{}.", capitalized(&problem.to_string()))).collect()
    }

    pub fn sequence(&self, id: &str) -> Option<SequenceView> {
        let saved = self.sequencer.library.lock().get(id)?.clone();
        Some(SequenceView {
            problems: self.problems_in_words(&saved.sequence),
            steps: self.outline(&saved.sequence, saved.carried(), false),
            frames_carried: summary(&saved).frames_carried,
            id: saved.id,
            sequence: saved.sequence,
        })
    }

    pub fn track_tonight(&self, position: J2000) -> Track {
        let (site, tonight) = (self.settings.site, Tonight::at(self.clock.now().utc, &self.settings));
        let midnight = tonight.night.midnight;
        let half = tonight
            .night
            .sunrise
            .map_or(SignedDuration::from_hours(12), |sunrise| sunrise.duration_since(midnight));
        let steps = (half.as_secs() / TRACK_STEP.as_secs()) as i32 + 3;
        // On whole steps, so that the hours fall on points.
        let middle =
            Timestamp::from_second(midnight.as_second() / TRACK_STEP.as_secs() * TRACK_STEP.as_secs())
                .unwrap_or(midnight);
        let points =
            (-steps..=steps).filter_map(|step| middle.checked_add(TRACK_STEP * step).ok()).map(|time_utc| {
                let sky = Sky::at(site, time_utc);
                let place = sky.local(sky.of_date(position));
                TrackPoint {
                    time_utc,
                    clock: tonight.clock(time_utc),
                    altitude_degrees: rounded(place.horizontal(site).altitude_degrees, 1),
                    allowed: check_bounds(place, &self.settings).is_ok(),
                }
            });
        Track {
            points: points.collect(),
            floor_degrees: self.settings.limits.altitude_floor_degrees,
            dusk_utc: tonight.dark.map(|(dusk, _)| dusk),
            dawn_utc: tonight.dawn(),
        }
    }
}

fn summary(saved: &SavedSequence) -> SequenceSummary {
    let (sequence, carried) = (&saved.sequence, saved.carried());
    let seconds = RowId::all(sequence).map(|(.., row)| match row.count {
        Count::Exactly(count) => f64::from(count) * row.seconds,
        Count::UntilEnd => 0.0,
    });
    let targets = sequence.targets.iter().take(MOST_LISTED).map(|target| {
        let rows =
            target.frames.iter().take(MOST_LISTED).filter_map(|row| PlainText::clean(&row.to_string()));
        TargetSummary {
            name: shown(&target.name),
            ra_hours: target.ra_hours,
            dec_degrees: target.dec_degrees,
            frames: rows.map(|row| row.to_string()).collect(),
        }
    });
    SequenceSummary {
        id: saved.id.clone(),
        name: shown(&sequence.name),
        targets: targets.collect(),
        target_count: sequence.targets.len(),
        frames_total: carried.left_in_all(sequence),
        exposure_hours: rounded(seconds.fold(0.0, |sum, seconds| sum + seconds) / 3600.0, 2),
        frames_carried: RowId::all(sequence).map(|(id, ..)| carried.of(id)).sum(),
        draft: sequence.is_draft(),
    }
}
