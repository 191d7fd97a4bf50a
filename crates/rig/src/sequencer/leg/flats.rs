//! Finding the exposure of flats.

use devices::Exposure;
use plans::Frames;

use super::{Flow, Leg};
use crate::sequencer::plan::RowId;
use crate::sequencer::shown;

/// Of full scale.
const WANTED_LEVEL: f64 = 0.5;
const LEVEL_TOLERANCE: f64 = 0.08;
const MOST_TRIES: u32 = 10;
const LONGEST_SECONDS: f64 = 60.0;
/// A saturated frame does not say how much too long it was.
const SATURATED_LEVEL: f64 = 0.95;
const MOST_CHANGE: f64 = 10.0;

impl Leg<'_> {
    pub(super) async fn flat_exposure_found(&mut self, id: RowId, row: &Frames) -> Flow<bool> {
        if !row.auto_exposure {
            return Ok(true);
        }
        if let Some(seconds) = self.flat_seconds.get(&id).copied() {
            // Twilight changes from one flat to the next, so each is measured before the next is timed.
            self.frame_saved().await?;
            self.heed()?;
            let last = self.rig.last_level().filter(|&(taken, _)| taken == seconds);
            if last.is_none_or(|(_, level)| is_right(level)) {
                return Ok(true);
            }
        }
        let first_try = self.flat_seconds.remove(&id).unwrap_or(row.seconds);
        let mut seconds = self.within_range(first_try);
        self.frame_saved().await?;
        let mut level = 0.0;
        for _ in 0..MOST_TRIES {
            self.heed()?;
            self.report(format!("The run is trying {seconds} s for its flats."));
            let trial = self.rig.take_exposure(
                self.operation,
                Exposure { seconds, ..self.exposure_for(id, row) },
                None,
            );
            level = match self.unless_halted(trial).await? {
                Ok(frame) => frame.level,
                Err(cause) => return self.camera_failed(&cause).await.map(|()| false),
            };
            if is_right(level) {
                self.flat_seconds.insert(id, seconds);
                return Ok(false);
            }
            let factor = if level >= SATURATED_LEVEL { 0.0 } else { WANTED_LEVEL / level };
            let next = self.within_range(seconds * factor.clamp(1.0 / MOST_CHANGE, MOST_CHANGE));
            if std::mem::replace(&mut seconds, next) == next {
                break;
            }
        }
        self.given_up.insert(id);
        self.alert(format!(
            "The run skips its remaining flats{}: {seconds} s gives {:.0}% of full scale, so the light is too {}.",
            row.filter.as_ref().map(|filter| format!(" in {}", shown(filter))).unwrap_or_default(),
            level * 100.0,
            if level < WANTED_LEVEL { "faint" } else { "bright" }
        ));
        Ok(false)
    }

    fn within_range(&self, seconds: f64) -> f64 {
        ((seconds * 1000.0).round() / 1000.0).min(LONGEST_SECONDS).max(self.shortest_seconds())
    }
}

fn is_right(level: f64) -> bool {
    (level - WANTED_LEVEL).abs() <= LEVEL_TOLERANCE
}
