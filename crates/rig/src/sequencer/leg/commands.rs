//! The commands before and after the frames.

use plans::{After, Before, FrameKind};

use super::{Break, Flow, Leg};
use crate::operations::{Action, Adjustment, Setback};

impl Leg<'_> {
    /// A resumed run goes through these again, and finds done whatever still holds.
    pub(super) async fn prepare(&mut self) -> Flow {
        for command in &self.sequence.before {
            self.heed()?;
            let opens = matches!(command, Before::Unpark | Before::OpenRoof | Before::OpenCover);
            if let Some(sunset) = self.schedule().opening_waits_until().filter(|_| opens) {
                self.tell(format!(
                    "The run waits until {} to {command}, as the Sun is up.",
                    self.tonight.clock(sunset)
                ));
                self.wait_until(sunset).await?;
            }
            match *command {
                Before::Unpark => self.step(Action::Unpark).await?,
                Before::OpenRoof => self.step(Action::Roof { open: true }).await?,
                // Darks were under way, and may still be.
                Before::OpenCover if self.run(|run| run.checkpoint.closed_cover) => {}
                Before::OpenCover => self.step(Action::Cover { open: true }).await?,
                Before::CoolToCelsius(celsius) => self.cool(celsius).await?,
                Before::WaitUntil(time) => {
                    let now = self.rig.clock.now().utc;
                    if let Some(instant) = self.tonight.instant(time).filter(|&instant| instant > now) {
                        self.tell(format!("The run waits until {time} ({}).", self.tonight.clock(instant)));
                        self.wait_until(instant).await?;
                    }
                }
            }
        }
        Ok(())
    }

    /// One command's failure does not skip the rest. A roof has its own check that the park held.
    pub(super) async fn close(&mut self, failure: Option<String>) -> Flow {
        let failure = failure.or_else(|| self.run(|run| run.checkpoint.failure.clone()));
        self.keep(|run| {
            (run.checkpoint.closing, run.checkpoint.failure, run.row) = (true, failure.clone(), None)
        });
        self.rest().await?;
        let park = failure.as_ref().map(|_| After::Park);
        let mut failures: Vec<String> = failure.into_iter().collect();
        for command in park.iter().chain(self.sequence.after.iter().filter(|command| Some(**command) != park))
        {
            if failures.is_empty() {
                self.heed()?;
            }
            let done = match command {
                After::Park => self.step(Action::Park).await,
                After::CloseCover => self.step(Action::Cover { open: false }).await,
                After::CloseRoof => self.step(Action::Roof { open: false }).await,
                After::Warm => self.warm().await?,
            };
            match done {
                Ok(()) => {}
                Err(Setback::Halted(because)) => return Err(Break::Halted(because)),
                Err(setback) => failures.push(setback.to_string()),
            }
        }
        if failures.is_empty() { Ok(()) } else { Err(Break::Failed(failures.join("; "))) }
    }

    /// Darks close the cover. The run opens only a cover that it closed itself.
    pub(super) async fn cover_ready(&mut self, wants_light: bool) -> Flow<bool> {
        let wants_panel =
            self.run(|run| Some(run.row?.within(&run.sequence)?.1.kind)) == Some(FrameKind::Flat);
        if !wants_panel && self.rig.panel_state().is_ok_and(|panel| panel.on) {
            self.step(Action::Adjust(Adjustment::Panel(None))).await?;
            return Ok(false);
        }
        let closed_by_run = self.run(|run| run.checkpoint.closed_cover);
        let needs_closing = self.rig.cover.is_some() && !self.rig.keeper.conditions().is_covered();
        if wants_light && closed_by_run {
            self.step(Action::Cover { open: true }).await?;
            self.keep(|run| run.checkpoint.closed_cover = false);
        } else if !wants_light && needs_closing {
            self.keep(|run| run.checkpoint.closed_cover = true);
            self.step(Action::Cover { open: false }).await?;
        } else {
            return Ok(true);
        }
        Ok(false)
    }
}
