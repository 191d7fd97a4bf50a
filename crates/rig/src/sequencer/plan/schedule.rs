//! Which frame comes next, and when.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use plans::{Frames, Sequence, Target};
use sky::{Local, Sky};

use super::{Counts, RowId, Tonight};
use crate::Settings;
use crate::checks::{LOOK_AHEAD, check_bounds};

/// A frame has to end this long before the keeper would stop tracking: its download, and a margin.
pub(super) const CLEARANCE: Duration = Duration::from_secs(LOOK_AHEAD.as_secs() + 60);
/// A slew, centering, focus and the start of guiding.
const SET_UP: Duration = Duration::from_secs(240);
const STRIDE: Duration = Duration::from_secs(30);
/// Nothing climbs faster than the sky turns.
const SECONDS_PER_DEGREE: f64 = 239.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Next {
    Take(RowId),
    Wait { until: Timestamp, target: usize },
    Finish,
}

#[derive(Clone)]
pub(crate) struct Schedule<'a> {
    pub sequence: &'a Sequence,
    pub settings: &'a Settings,
    pub tonight: &'a Tonight,
    pub now: Timestamp,
    pub counts: Counts,
    /// Targets that the run has already turned to.
    pub begun: BTreeSet<usize>,
    /// The target that the telescope is on, and where the mount says that it points.
    pub acquired: Option<(usize, Local)>,
    /// Targets set aside for a while.
    pub not_before: BTreeMap<usize, Timestamp>,
    pub given_up: BTreeSet<RowId>,
}

impl<'a> Schedule<'a> {
    pub fn new(
        sequence: &'a Sequence,
        settings: &'a Settings,
        tonight: &'a Tonight,
        now: Timestamp,
        counts: Counts,
    ) -> Self {
        let (begun, not_before, given_up) = Default::default();
        Self { sequence, settings, tonight, now, counts, begun, acquired: None, not_before, given_up }
    }

    /// Targets go in order. One that is yet to rise holds up the rest, but one that was begun and has
    /// gone behind a tree lets them pass.
    pub fn next(&self) -> Next {
        let has_lights = self.sequence.has_lights();
        let in_hand = self.acquired.and_then(|(index, _)| self.prospect(index, has_lights));
        if let Some((row, _)) = in_hand.filter(|&(_, at)| at <= self.now) {
            return Next::Take(row);
        }
        let mut soonest: Option<(Timestamp, usize)> = None;
        for index in 0..self.sequence.targets.len() {
            let Some((id, at)) = self.prospect(index, has_lights) else { continue };
            let is_light = id.within(self.sequence).is_some_and(|(_, row)| row.is_light());
            if soonest.is_some() && !is_light {
                break;
            }
            if at <= self.now {
                return Next::Take(id);
            }
            soonest = soonest.into_iter().chain([(at, index)]).min();
            if !self.begun.contains(&index) {
                break;
            }
        }
        soonest.map_or(Next::Finish, |(until, target)| Next::Wait { until, target })
    }

    /// Sunset, if that is still to come and nothing is to be taken before it. A telescope that is opened
    /// by day and left standing may have the Sun drift through its field.
    pub fn opening_waits_until(&self) -> Option<Timestamp> {
        let sunset =
            self.tonight.night.sunset.filter(|&sunset| sunset > self.now && self.sequence.has_lights())?;
        let is_calibration = |id: RowId| id.within(self.sequence).is_some_and(|(_, row)| !row.is_light());
        match self.next() {
            Next::Take(id) if is_calibration(id) => None,
            Next::Wait { until, .. } => Some(sunset.min(until)),
            _ => Some(sunset),
        }
    }

    /// When the last exposure should end, with nothing allowed for slews and focusing.
    pub fn likely_end(mut self) -> Timestamp {
        let has_lights = self.sequence.has_lights();
        if let Some(dawn) = self.tonight.dawn().filter(|_| self.sequence.repeat_targets && has_lights) {
            return dawn;
        }
        for (index, target) in self.sequence.targets.iter().enumerate() {
            let Some((_, opens)) = self.prospect(index, has_lights) else { continue };
            self.now = opens;
            for (row, frames) in target.frames.iter().enumerate() {
                let Some((_, end)) = self.tonight.window(target, frames, has_lights) else { continue };
                let left = self.counts.left(RowId { target: index, row }, frames);
                let done =
                    left.and_then(|left| self.now.checked_add(frames.duration().saturating_mul(left)).ok());
                self.now = done.unwrap_or(end).min(end).max(self.now);
            }
        }
        self.now
    }

    /// A target's next frame, and the first moment at which it fits. None if the target is done for tonight.
    pub fn prospect(&self, index: usize, run_has_lights: bool) -> Option<(RowId, Timestamp)> {
        let target = self.sequence.targets.get(index)?;
        [true, false].into_iter().find_map(|lights_too| {
            let is_wanted =
                |id, row: &Frames| (lights_too || !row.is_light()) && !self.given_up.contains(&id);
            let id = self.counts.next_row(index, target, is_wanted)?;
            Some((id, self.opening(index, target, target.frames.get(id.row)?, run_has_lights)?))
        })
    }

    /// What keeps a target with no [`prospect`](Self::prospect) from its next frame, as a noun.
    pub fn obstacle(&self, index: usize) -> Option<String> {
        let target = self.sequence.targets.get(index)?;
        let id = self.counts.next_row(index, target, |id, _| !self.given_up.contains(&id))?;
        let row = target.frames.get(id.row)?;
        let Some((start, end)) = self.tonight.window(target, row, self.sequence.has_lights()) else {
            return Some("a night with no darkness".into());
        };
        let from = start.max(self.now);
        let left = Duration::try_from(end.duration_since(from)).unwrap_or_default();
        let sky = Sky::at(self.settings.site, from);
        let place =
            target.position().filter(|_| row.is_light()).map(|position| sky.local(sky.of_date(position)));
        let looks = (left.min(row.duration() + SET_UP + CLEARANCE).as_secs() / STRIDE.as_secs()) as u32;
        let in_the_sky = (0..=looks).filter(|_| left >= row.duration()).find_map(|look| {
            let place = place?.after(STRIDE * look);
            shortfall_degrees(place, target, self.settings)?;
            Some(match check_bounds(place, self.settings) {
                Err((boundary, _)) => boundary.to_string(),
                Ok(()) => format!("its minimum altitude of {}°", target.min_altitude_degrees?),
            })
        });
        Some(in_the_sky.unwrap_or_else(|| match Some(end) {
            end if end == self.tonight.dawn() => "dawn".into(),
            end if end == self.tonight.night.sunrise => "sunrise".into(),
            _ => "its end time".into(),
        }))
    }

    fn opening(
        &self,
        index: usize,
        target: &Target,
        row: &Frames,
        run_has_lights: bool,
    ) -> Option<Timestamp> {
        let (start, end) = self.tonight.window(target, row, run_has_lights)?;
        let from = self.not_before.get(&index).copied().unwrap_or(start).max(start).max(self.now);
        let claimed = self.acquired.filter(|&(on, _)| on == index).map(|(_, place)| place);
        let set_up = if row.is_light() && claimed.is_none() { SET_UP } else { Duration::ZERO };
        let need = row.duration() + set_up;
        let slack = Duration::try_from(end.duration_since(from)).ok()?.checked_sub(need)?;
        if !row.is_light() {
            return Some(from);
        }
        let sky = Sky::at(self.settings.site, self.now);
        let lead = from.duration_since(self.now).unsigned_abs();
        // The keeper holds the limits for where the mount believes it points, too.
        let places = [Some(sky.local(sky.of_date(target.position()?))), claimed];
        let shortfall = |after: Duration| {
            places
                .iter()
                .flatten()
                .find_map(|place| shortfall_degrees(place.after(lead + after), target, self.settings))
        };
        let (mut opens, mut looked) = (Duration::ZERO, Duration::ZERO);
        while opens <= slack {
            match shortfall(looked) {
                Some(degrees) => {
                    looked += STRIDE.max(Duration::from_secs_f64(degrees * SECONDS_PER_DEGREE));
                    // Clear of the edge, so that a centering correction does not fall back over it.
                    opens = looked + CLEARANCE;
                }
                None if looked >= opens + need + CLEARANCE => {
                    return from.checked_add(SignedDuration::try_from(opens).ok()?).ok();
                }
                None => looked += STRIDE,
            }
        }
        None
    }
}

/// None where the target may be imaged. Elsewhere, the least that it has to climb.
pub(super) fn shortfall_degrees(place: Local, target: &Target, settings: &Settings) -> Option<f64> {
    let lowest = settings.limits.altitude_floor_degrees.max(target.min_altitude_degrees.unwrap_or(0.0));
    let under = lowest - place.horizontal(settings.site).altitude_degrees;
    (under > 0.0 || check_bounds(place, settings).is_err()).then_some(under.max(0.0))
}
