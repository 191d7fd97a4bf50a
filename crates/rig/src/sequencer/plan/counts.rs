//! How many frames each row has had, and whose turn it is.

use std::collections::BTreeMap;

use plans::{Count, Frames, Order, Sequence, Target};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct RowId {
    pub target: usize,
    pub row: usize,
}

impl RowId {
    pub fn all(sequence: &Sequence) -> impl Iterator<Item = (Self, &Target, &Frames)> {
        sequence.targets.iter().enumerate().flat_map(|(index, target)| {
            target
                .frames
                .iter()
                .enumerate()
                .map(move |(row, frames)| (Self { target: index, row }, target, frames))
        })
    }

    pub fn within(self, sequence: &Sequence) -> Option<(&Target, &Frames)> {
        let target = sequence.targets.get(self.target)?;
        Some((target, target.frames.get(self.row)?))
    }
}

/// By target, then row. Targets with no frames yet are left out, as a sequence may have thousands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Counts(BTreeMap<usize, BTreeMap<usize, u32>>);

impl Counts {
    pub fn of(&self, id: RowId) -> u32 {
        self.0.get(&id.target).and_then(|rows| rows.get(&id.row)).copied().unwrap_or(0)
    }

    pub fn add(&mut self, id: RowId, frames: u32) {
        *self.0.entry(id.target).or_default().entry(id.row).or_default() += frames;
    }

    /// None for a row that goes on until its time is up.
    pub fn left(&self, id: RowId, row: &Frames) -> Option<u32> {
        match row.count {
            Count::Exactly(count) => Some(count.saturating_sub(self.of(id))),
            Count::UntilEnd => None,
        }
    }

    /// None if only the clock will tell.
    pub fn left_in_all(&self, sequence: &Sequence) -> Option<u32> {
        let mut rows = RowId::all(sequence).map(|(id, _, row)| self.left(id, row));
        rows.try_fold(0u32, |sum, left| Some(sum.saturating_add(left?))).filter(|_| !sequence.repeat_targets)
    }

    /// The turn follows from the counts alone, so a resumed run carries on in step.
    pub fn next_row(
        &self,
        index: usize,
        target: &Target,
        is_wanted: impl Fn(RowId, &Frames) -> bool,
    ) -> Option<RowId> {
        let rows =
            target.frames.iter().enumerate().map(|(row, frames)| (RowId { target: index, row }, frames));
        let turns_had = |&(id, row): &(RowId, &Frames)| match target.order {
            Order::ByFilter => 0,
            Order::Interleaved => self.of(id) / row.per_turn.unwrap_or(1).max(1),
        };
        let open = rows.filter(|&(id, row)| self.left(id, row) != Some(0) && is_wanted(id, row));
        open.min_by_key(turns_had).map(|(id, _)| id)
    }

    /// For another pass through the targets. Calibration frames are not taken again.
    pub fn without_lights(&self, sequence: &Sequence) -> Self {
        let mut counts = Self::default();
        let kept = RowId::all(sequence).filter(|&(id, _, row)| !row.is_light() && self.of(id) > 0);
        kept.for_each(|(id, ..)| counts.add(id, self.of(id)));
        counts
    }
}
