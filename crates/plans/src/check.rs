//! What makes a sequence valid on any rig. Whether it suits one rig or one night is not judged here.

use std::fmt::Debug;
use std::ops::RangeInclusive;

use sky::J2000;

use crate::error::{Result, require};
use crate::frames::{Count, FrameKind, Frames};
use crate::limits::{
    MOST_COMMANDS, MOST_FRAMES, MOST_NAME_CHARACTERS, MOST_ROWS, MOST_ROWS_IN_ALL, MOST_SECONDS, MOST_TARGETS,
};
use crate::sequence::{Before, Order, Sequence, Target};

impl Sequence {
    /// The first thing that is wrong, with its place. A draft passes.
    pub fn check(&self) -> Result<()> {
        check_name("name", &self.name)?;
        check_length("before", self.before.len(), MOST_COMMANDS)?;
        check_length("after", self.after.len(), MOST_COMMANDS)?;
        check_length("targets", self.targets.len(), MOST_TARGETS)?;
        check_rows_in_all(self.targets.iter().map(|target| target.frames.len()).sum())?;
        for (index, command) in self.before.iter().enumerate() {
            if let Before::CoolToCelsius(celsius) = command {
                check_range("cool_to_celsius", Some(*celsius), -100.0..=40.0)
                    .map_err(|error| error.at(format_args!("before[{index}]")))?;
            }
        }
        for (index, target) in self.targets.iter().enumerate() {
            let name: String = target.name.chars().take(40).collect();
            check_target(target).map_err(|error| error.at(format_args!("targets[{index}] {name:?}")))?;
        }
        Ok(())
    }
}

pub(crate) fn check_target(target: &Target) -> Result<()> {
    check_name("name", &target.name)?;
    require!(
        target.ra_hours.is_some() == target.dec_degrees.is_some(),
        "a position needs both ra_hours and dec_degrees"
    );
    if let Some((ra_hours, dec_degrees)) = target.ra_hours.zip(target.dec_degrees) {
        J2000::new(ra_hours, dec_degrees)?;
    }
    check_range("position_angle_degrees", target.position_angle_degrees, 0.0..=360.0)?;
    check_range("min_altitude_degrees", target.min_altitude_degrees, -90.0..=90.0)?;
    if let Some((start, end)) = target.start.zip(target.end) {
        require!(start != end && !end.is_surely_before(start), "end ({end}) must come after start ({start})");
    }
    check_length("frames", target.frames.len(), MOST_ROWS)?;
    for (index, row) in target.frames.iter().enumerate() {
        let is_last = index + 1 == target.frames.len();
        check_row(row, target.order, is_last).map_err(|error| error.at(format_args!("frames[{index}]")))?;
    }
    Ok(())
}

fn check_row(row: &Frames, order: Order, is_last: bool) -> Result<()> {
    if let Some(filter) = &row.filter {
        check_name("filter", filter)?;
    }
    require!(
        row.seconds > 0.0 || row.seconds.is_nan() || (row.kind == FrameKind::Bias && row.seconds == 0.0),
        "seconds is {:?}, but an exposure must be longer than 0",
        row.seconds
    );
    check_range("seconds", Some(row.seconds), 0.0..=MOST_SECONDS)?;
    if let Count::Exactly(count) = row.count {
        check_range("count", Some(count), 1..=MOST_FRAMES)?;
    }
    check_range("per_turn", row.per_turn, 1..=MOST_FRAMES)?;
    check_range("dither_every", row.dither_every, 0..=MOST_FRAMES)?;
    check_range("binning", row.binning, 1..=16)?;
    if order == Order::ByFilter {
        require!(row.per_turn.is_none(), "per_turn needs the target's order to be \"interleaved\"");
        require!(
            is_last || row.count != Count::UntilEnd,
            "the rows after an open-ended one would never be taken; put it last, or interleave them"
        );
    }
    require!(!row.auto_exposure || row.kind == FrameKind::Flat, "auto_exposure is only for flats");
    require!(row.dither_every.is_none() || row.kind == FrameKind::Light, "dither_every is only for lights");
    Ok(())
}

/// Names are kept as they are, slashes and all. Whoever makes a path of one must make that safe.
fn check_name(field: &str, name: &str) -> Result<()> {
    require!(!name.trim().is_empty(), "{field} is empty");
    require!(
        name.chars().nth(MOST_NAME_CHARACTERS).is_none(),
        "{field} is longer than {MOST_NAME_CHARACTERS} characters"
    );
    Ok(())
}

pub(crate) fn check_length(field: &str, length: usize, most: usize) -> Result<()> {
    require!(length <= most, "{field} has more than {most} entries");
    Ok(())
}

pub(crate) fn check_rows_in_all(rows: usize) -> Result<()> {
    require!(rows <= MOST_ROWS_IN_ALL, "the targets have more than {MOST_ROWS_IN_ALL} rows of frames in all");
    Ok(())
}

fn check_range<T: PartialOrd + Debug>(field: &str, value: Option<T>, range: RangeInclusive<T>) -> Result<()> {
    if let Some(value) = value {
        let (least, most) = (range.start(), range.end());
        require!(range.contains(&value), "{field} is {value:?}, but it must be from {least:?} to {most:?}");
    }
    Ok(())
}
