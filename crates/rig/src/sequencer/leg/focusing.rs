//! Keeping focus between frames.

use std::time::Duration;

use plans::{Frames, Target};

use super::{Flow, Leg, trouble};
use crate::MilestoneKind;
use crate::checks::check_bounds;
use crate::operations::{Action, Setback};
use crate::sequencer::plan::{Crossing, FocusStep};

const AUTOFOCUS_TIME: Duration = Duration::from_secs(240);

impl Leg<'_> {
    pub(super) async fn in_focus(&mut self, index: usize, target: &Target, row: &Frames) -> Flow<bool> {
        if self.rig.imaging.focuser.is_none() {
            return Ok(true);
        }
        let focuser = self.rig.focuser_state().map_err(trouble)?;
        let (filter, celsius) = (self.filter_in_place(row), self.rig.focus_celsius());
        let now = self.rig.clock.now().elapsed;
        match self.run(|run| run.focus.due(index, &filter, celsius, now, &self.rig.settings.run)) {
            Some(FocusStep::Shift(steps)) => {
                let position = focuser
                    .position
                    .saturating_add(steps)
                    .clamp(*focuser.travel.start(), *focuser.travel.end());
                if position != focuser.position {
                    self.step(Action::MoveFocuser { position }).await?;
                }
                self.run(|run| run.focus.note_shift(filter));
            }
            Some(FocusStep::Autofocus { because, afresh }) if self.has_time_to_focus(target) => {
                // A frame from before the sweep must not be judged as one from after it.
                self.frame_saved().await?;
                self.heed()?;
                self.tell(format!("The run is focusing, as {because}."));
                self.rig.mark(MilestoneKind::Focus, Some(index), || format!("Focus, as {because}."));
                match self.step(Action::Autofocus).await {
                    Ok(()) => {
                        let position = self.rig.focuser_state().map_err(trouble)?.position;
                        let view = self.rig.last_view();
                        self.run(|run| {
                            run.clear_view = view;
                            run.focus.note_success(index, filter, position, celsius, afresh);
                            run.baselines
                                .values_mut()
                                .filter(|_| afresh)
                                .for_each(|baseline| baseline.forget_focus());
                        });
                    }
                    // The focuser is back where it was, and soft frames are worth more than none.
                    Err(Setback::Failed(_)) => {
                        self.run(|run| run.focus.note_failure(filter, self.rig.clock.now().elapsed))
                    }
                    Err(setback) => return Err(setback.into()),
                }
            }
            _ => return Ok(true),
        }
        Ok(false)
    }

    fn has_time_to_focus(&self, target: &Target) -> bool {
        target.position().is_some_and(|position| {
            let later = self.place(position).after(AUTOFOCUS_TIME + crate::checks::LOOK_AHEAD);
            self.crossing(position, AUTOFOCUS_TIME) == Crossing::Clear
                && check_bounds(later, &self.rig.settings).is_ok()
        })
    }

    /// With no wheel, the row's name for the filter is the owner's label.
    pub(super) fn filter_in_place(&self, row: &Frames) -> Option<String> {
        match self.rig.wheel {
            Some(_) => self.rig.filter_in_place(),
            None => row.filter.clone(),
        }
    }
}
