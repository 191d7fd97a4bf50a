//! What a container's conditions and triggers do to the frames inside it.

use crate::error::Result;
use crate::frames::{Count, FrameKind};
use crate::import::skipped::Skipped;
use crate::limits::{MOST_FRAMES, MOST_ROWS};
use crate::sequence::{Order, Target};
use crate::time_of_night::TimeOfNight;

use super::graph::Node;
use super::{is_left_to_the_rig, values};

#[derive(Default)]
pub struct Rules {
    has_condition: bool,
    iterations: Option<u32>,
    end: Option<TimeOfNight>,
    min_altitude_degrees: Option<f64>,
    dither_every: Option<u32>,
}

impl Rules {
    pub fn add_condition(&mut self, condition: Node, skipped: &mut Skipped) -> Result<()> {
        self.has_condition = true;
        match condition.kind() {
            "LoopCondition" => {
                self.iterations = least(self.iterations, Some(condition.required_whole("Iterations")?))
            }
            "TimeCondition" => self.end = one_end(self.end, values::time(condition, skipped)?, skipped),
            "AltitudeCondition" => {
                let degrees = match condition.child("Data")? {
                    Some(data) => data.required_number("Offset")?,
                    None => condition.required_number("Altitude")?,
                };
                raise(&mut self.min_altitude_degrees, Some(degrees));
            }
            kind if is_left_to_the_rig(kind) => skipped.left_to_the_rig(kind),
            kind => skipped.add(format_args!("{kind}: not carried over, so it will not end its loop")),
        }
        Ok(())
    }

    pub fn add_trigger(&mut self, trigger: Node, skipped: &mut Skipped) -> Result<()> {
        match trigger.kind() {
            "DitherAfterExposures" => {
                let every = trigger.whole("AfterExposures")?.filter(|every| *every > 0);
                self.dither_every = least(self.dither_every, every);
            }
            kind if is_left_to_the_rig(kind) => skipped.left_to_the_rig(kind),
            kind => skipped.unsupported(kind),
        }
        Ok(())
    }

    /// A container with any condition loops until one fails, and with none runs once.
    pub fn passes(&self) -> Count {
        match self.iterations {
            Some(iterations) => Count::Exactly(iterations),
            None if self.has_condition => Count::UntilEnd,
            None => Count::Exactly(1),
        }
    }

    pub fn constrain(&self, target: &mut Target, skipped: &mut Skipped) {
        raise(&mut target.min_altitude_degrees, self.min_altitude_degrees);
        target.end = one_end(target.end, self.end, skipped);
        for row in target.frames.iter_mut().filter(|row| row.kind == FrameKind::Light) {
            row.dither_every = least(row.dither_every, self.dither_every);
        }
    }
}

/// A Dither instruction: the last row dithers once the lights since the previous one are all taken.
pub fn dither_after(targets: &mut [Target], skipped: &mut Skipped) {
    let rows = targets.iter_mut().flat_map(|target| &mut target.frames).rev();
    let mut undithered = rows.map_while(|row| match (row.kind, row.dither_every, row.count) {
        (FrameKind::Light, None, Count::Exactly(count @ 1..)) => Some((row, count)),
        _ => None,
    });
    match undithered.next() {
        Some((last, count)) => {
            last.dither_every =
                Some(undithered.map(|(_, count)| count).fold(count, u32::saturating_add).min(MOST_FRAMES));
        }
        None => skipped.unsupported("a Dither that follows no undithered lights in its container"),
    }
}

/// Joins neighbours that differ only in their frames, where that keeps the order of the frames.
pub fn join(targets: &mut Vec<Target>) {
    targets.dedup_by(|next, kept| {
        let joins = setting(next) == setting(kept)
            && next.start.is_none()
            && [next.order, kept.order] == [Order::ByFilter; 2]
            && !kept.is_open_ended()
            && kept.frames.len() + next.frames.len() <= MOST_ROWS;
        if joins {
            kept.frames.append(&mut next.frames);
        }
        joins
    });
}

fn setting(target: &Target) -> (&str, [Option<f64>; 4], Option<TimeOfNight>) {
    let angles =
        [target.ra_hours, target.dec_degrees, target.position_angle_degrees, target.min_altitude_degrees];
    (&target.name, angles, target.end)
}

fn least(a: Option<u32>, b: Option<u32>) -> Option<u32> {
    a.into_iter().chain(b).min()
}

fn raise(floor: &mut Option<f64>, to: Option<f64>) {
    *floor = floor.iter().copied().chain(to).reduce(f64::max);
}

fn one_end(
    inner: Option<TimeOfNight>,
    outer: Option<TimeOfNight>,
    skipped: &mut Skipped,
) -> Option<TimeOfNight> {
    let Some((inner, outer)) = inner.zip(outer) else { return inner.or(outer) };
    if inner == outer || inner.is_surely_before(outer) {
        return Some(inner);
    }
    if outer.is_surely_before(inner) {
        return Some(outer);
    }
    // A run ends at dawn in any case, so a clock time says more than the Sun does.
    let (kept, lost) = if matches!(inner, TimeOfNight::Clock(_)) { (inner, outer) } else { (outer, inner) };
    skipped.add(format_args!("a target has one end time: {kept} is kept, and {lost} is not"));
    Some(kept)
}
