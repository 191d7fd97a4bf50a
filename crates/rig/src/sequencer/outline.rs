//! What a run will do, in order and in words, from the same sequence and schedule that it will follow.

use plans::{Before, FrameKind, Frames, Order, Sequence, Target};
use trust::{PlainText, capitalized};

use super::plan::{Counts, RowId, Schedule, Tonight};
use super::shown;
use crate::Rig;
use crate::operations::RunCommand;

const MOST_TARGETS_LISTED: usize = 30;
const MOST_ROWS_LISTED: usize = 12;

impl Rig {
    /// For a start or a resume.
    pub(crate) fn outline_of(&self, command: &RunCommand) -> Vec<String> {
        let plan = match command {
            RunCommand::Start { id, sequence } => {
                self.sequencer.library.lock().get(id).map(|saved| (sequence.clone(), saved.carried(), false))
            }
            _ => self
                .sequencer
                .with_run(|run| (run.sequence.clone(), run.counts_taken(), run.checkpoint.closing)),
        };
        plan.map(|(sequence, counts, closing)| self.outline(&sequence, counts, closing)).unwrap_or_default()
    }

    pub(crate) fn outline(&self, sequence: &Sequence, counts: Counts, closing: bool) -> Vec<String> {
        let now = self.clock.now().utc;
        let tonight = Tonight::at(now, &self.settings);
        // Later passes take every light again.
        let counts = if sequence.repeat_targets { counts.without_lights(sequence) } else { counts };
        let schedule = Schedule::new(sequence, &self.settings, &tonight, now, counts);
        let mut steps = Vec::new();
        if !closing {
            steps.extend(sequence.before.iter().map(|command| match command {
                Before::WaitUntil(time) => match tonight.instant(*time) {
                    Some(instant) => format!("Wait until {time} ({})", tonight.clock(instant)),
                    None => format!("Go straight on, as there is no {time} tonight"),
                },
                Before::CoolToCelsius(_) => capitalized(&command.to_string()),
                _ if schedule.opening_waits_until().is_some() => format!("After sunset, {command}"),
                _ => capitalized(&command.to_string()),
            }));
            let listed = sequence.targets.iter().enumerate().take(MOST_TARGETS_LISTED);
            steps.extend(listed.map(|(index, target)| self.outline_target(&schedule, index, target)));
            let more = sequence.targets.len().saturating_sub(MOST_TARGETS_LISTED);
            steps.extend((more > 0).then(|| format!("Go on through {more} more targets")));
            steps.extend(
                sequence.repeat_targets.then(|| "Go through the targets again until their time is up".into()),
            );
            let dawn = tonight.dawn().filter(|_| sequence.has_lights());
            steps.extend(dawn.map(|dawn| {
                format!("Stop guiding and tracking when done; dawn is at {}", tonight.clock(dawn))
            }));
        }
        steps.extend(sequence.after.iter().map(|command| capitalized(&command.to_string())));
        steps
    }

    fn outline_target(&self, schedule: &Schedule, index: usize, target: &Target) -> String {
        let name = shown(&target.name);
        let left = |row: usize, frames: &Frames| schedule.counts.left(RowId { target: index, row }, frames);
        let rows: Vec<_> =
            target.frames.iter().enumerate().filter(|&(row, frames)| left(row, frames) != Some(0)).collect();
        let from = match schedule.prospect(index, schedule.sequence.has_lights()) {
            None if rows.is_empty() => return format!("Skip {name}, which has all its frames"),
            None => return format!("Skip {name}, which has no time within the limits tonight"),
            Some((_, at)) if at > schedule.now => format!(", not before {}", schedule.tonight.clock(at)),
            Some(_) => String::new(),
        };
        let has = |kind| rows.iter().any(|(_, frames)| frames.kind == kind);
        let mut doings = Vec::new();
        if let Some(position) = target.position().filter(|_| has(FrameKind::Light)) {
            doings.extend([format!("slew to {position}"), "center".into()]);
            doings.extend(self.imaging.focuser.as_ref().map(|_| "focus".into()));
            doings.extend(self.guider.as_ref().map(|_| "guide".into()));
            doings.extend(self.settings.flips().then(|| "flip at the meridian if need be".into()));
        }
        if has(FrameKind::Dark) || has(FrameKind::Bias) {
            doings.push(
                if self.cover.is_some() {
                    "close the cover for darks"
                } else {
                    "count on you to cap the telescope"
                }
                .into(),
            );
        }
        let as_left = |&(row, frames): &(usize, &Frames)| {
            let frames = Frames {
                count: left(row, frames).map_or(frames.count, plans::Count::Exactly),
                ..frames.clone()
            };
            PlainText::clean(&frames.to_string()).map(|text| text.to_string())
        };
        let mut listed: Vec<_> = rows.iter().take(MOST_ROWS_LISTED).filter_map(as_left).collect();
        listed.extend(
            (rows.len() > MOST_ROWS_LISTED).then(|| format!("{} more rows", rows.len() - MOST_ROWS_LISTED)),
        );
        let order = if target.order == Order::Interleaved { "Frames, in turns:" } else { "Frames:" };
        let doings =
            if doings.is_empty() { String::new() } else { format!(" {}.", capitalized(&doings.join(", "))) };
        format!("{name}{from}.{doings} {order} {}", listed.join("; "))
    }
}
