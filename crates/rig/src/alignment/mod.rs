//! Polar alignment: three solved frames find the polar axis, and further ones follow it as the owner
//! turns the bolts.

mod geometry;
mod points;
mod view;

use std::sync::Arc;
use std::time::Duration;

use devices::{MountKind, PolarError};
use sky::{J2000, Moment, Sky};
use trust::{Arguments, Refusal, spoken};

use geometry::{Measurement, Sight};
pub(crate) use points::Points;
pub use view::AlignmentView;

use crate::checks::{self, Move};
use crate::journal::Actor;
use crate::keeper::{Interruption, Lease};
use crate::operations::{Action, Operation};
use crate::{Kind, Rig};

/// After this the mount's own tracking errors would show as polar error, and the owner has probably left.
const LONGEST_ADJUSTING: Duration = Duration::from_secs(20 * 60);
const LONGEST_UNSOLVED: Duration = Duration::from_secs(5 * 60);
/// A mount that tracks reports one position, to within its own rounding.
const MOST_WANDER_DEGREES: f64 = 1.0 / 60.0;

/// The latest alignment, running or over.
pub(crate) struct Alignment {
    operation: Arc<Operation>,
    frames_solved: u32,
    latest: Option<(PolarError, Moment)>,
    /// Why the last frame gave no figure.
    unsolved_because: Option<String>,
    /// The owner has said that it is good enough.
    is_finished: bool,
}

impl Rig {
    pub(crate) fn resolve_alignment(&self, arguments: &Arguments) -> Result<Action, Refusal> {
        if self.settings.mount_kind == MountKind::AltAz {
            return Err(Refusal::Unavailable("an alt-az mount has no polar axis".into()));
        }
        let side = arguments.parsed("side", "east or west", |side| match side.to_lowercase().as_str() {
            "east" => Some(-1.0),
            "west" => Some(1.0),
            _ => None,
        })?;
        let within = |text: &str| sky::parse_sexagesimal(text).filter(|dec| dec.abs() <= 80.0);
        let dec_degrees = arguments.parsed("dec_degrees", "from -80 to 80", within)?;
        let mount = self.keeper.conditions().mount(&self.settings)?;
        let nearer = mount.place.hour_angle_hours().signum();
        let sides = side.map_or(vec![nearer, -nearer], |side| vec![side]);
        let sky = Sky::at(self.settings.site, self.clock.now().utc);
        Points::choose(&sides, dec_degrees, &sky, &self.settings).map(Action::Align).ok_or_else(|| {
            Refusal::Unavailable("the limits leave no two hours of open sky on that side and declination that would show both bolts".into())
        })
    }

    pub(crate) fn open_alignment(&self, operation: Arc<Operation>) {
        *self.imaging.alignment.lock() = Some(Alignment {
            operation,
            frames_solved: 0,
            latest: None,
            unsolved_because: None,
            is_finished: false,
        });
    }

    /// Gives the operation that is ending, if one was running. A mount that is at rest goes on tracking.
    pub(crate) fn finish_alignment(&self) -> Option<Arc<Operation>> {
        let because = "the owner ended it";
        let ledger = self.ledger.lock();
        let operation = ledger.running().find(|operation| operation.action.is_alignment())?;
        let is_adjusting = self.with_alignment(|alignment| {
            alignment.is_finished =
                Arc::ptr_eq(&alignment.operation, operation) && alignment.latest.is_some();
            alignment.is_finished
        });
        operation.halt(because);
        if !is_adjusting {
            self.keeper.halt_moves_of(&Actor::Owner, because);
        }
        Some(operation.clone())
    }

    /// The mount has just arrived at the first point.
    pub(crate) async fn align(
        &self,
        operation: &Operation,
        lease: &Lease,
        points: &Points,
    ) -> Result<String, Interruption> {
        let site = self.settings.site;
        let [second, third] = points.rest(&Sky::at(site, self.clock.now().utc));
        let mut seconds = self.settings.centering.exposure_seconds;
        let at_first = self.sight_at(operation, points.first, &mut seconds).await?;
        lease.perform(Move::Slew(second)).await?;
        let at_second = self.sight_at(operation, second, &mut seconds).await?;
        lease.perform(Move::Slew(third)).await?;
        let at_third = self.sight_at(operation, third, &mut seconds).await?;
        let measurement =
            Measurement::of([at_first, at_second, at_third], site).map_err(Interruption::Failed)?;
        self.note_error(Ok(measurement.error));
        self.recorder.write(self.recorder.entry(Kind::Rig, view::sentence(measurement.error, site)));

        operation.report("Polar alignment is following the bolts. The mount only tracks.".into());
        let following = self.follow_bolts(operation, measurement, at_third.solved.center, seconds);
        match operation.unless_halted(following).await {
            Err(Interruption::Halted(_)) if self.with_alignment(|alignment| alignment.is_finished) => {
                self.bring_to_rest(&operation.action).await
            }
            ending => ending?,
        }
        let last = self
            .with_alignment(|alignment| alignment.latest.filter(|_| alignment.unsolved_because.is_none()));
        let outcome =
            last.map_or("Its last frame gave no figure.".into(), |(error, _)| view::sentence(error, site));
        Ok(format!("{} {outcome}", operation.action.finished()))
    }

    async fn sight_at(
        &self,
        operation: &Operation,
        near: J2000,
        seconds: &mut f64,
    ) -> Result<Sight, Interruption> {
        let number = self.with_alignment(|alignment| alignment.frames_solved) + 1;
        operation
            .report(format!("Polar alignment is measuring point {number} of 3. Keep clear of the mount."));
        let located = async {
            self.locate(operation, near, seconds)
                .await
                .map_err(|cause| format!("point {number} gave no position: {cause}"))
        };
        let solved = operation.unless_halted(located).await?;
        self.with_alignment(|alignment| alignment.frames_solved = number);
        Ok(Sight { solved, utc: self.clock.now().utc })
    }

    async fn follow_bolts(
        &self,
        operation: &Operation,
        measurement: Measurement,
        mut near: J2000,
        seconds: f64,
    ) -> Result<(), String> {
        let mount = || {
            checks::check_imaging(&self.keeper.conditions(), &self.settings)
                .map_err(|refusal| refusal.to_string())
        };
        let (began, aim) = (self.clock.now().elapsed, mount()?.state.position);
        let mut last_solved = began;
        while self.clock.now().elapsed - began < LONGEST_ADJUSTING {
            let solved = self.look(operation, near, seconds).await?;
            let (state, now) = (mount()?.state, self.clock.now());
            if !state.tracking || state.position.separation_degrees(aim) > MOST_WANDER_DEGREES {
                return Err("the mount stopped tracking or was moved, so the figures no longer hold".into());
            }
            let error = solved.and_then(|solved| {
                (near, last_solved) = (solved.center, now.elapsed);
                measurement
                    .error_at(Sight { solved, utc: now.utc })
                    .ok_or("no turn of the bolts explains it".into())
            });
            self.note_error(error);
            if now.elapsed - last_solved > LONGEST_UNSOLVED {
                return Err(format!("no frame has been solved for {}", spoken(LONGEST_UNSOLVED)));
            }
        }
        Ok(())
    }

    fn note_error(&self, error: Result<PolarError, String>) {
        let now = self.clock.now();
        self.with_alignment(|alignment| {
            alignment.latest = error.as_ref().ok().map(|&error| (error, now)).or(alignment.latest);
            alignment.unsolved_because = error.err();
        });
        self.recorder.signal_change();
    }

    fn with_alignment<T: Default>(&self, work: impl FnOnce(&mut Alignment) -> T) -> T {
        self.imaging.alignment.lock().as_mut().map(work).unwrap_or_default()
    }
}
