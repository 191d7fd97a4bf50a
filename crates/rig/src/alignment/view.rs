//! Polar alignment as the owner sees it.

use devices::PolarError;
use serde::Serialize;
use sky::Site;
use utoipa::ToSchema;

use crate::Rig;
use crate::views::{Stage, rounded};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct AlignmentView {
    pub state: Stage,
    pub message: String,
    /// Of the three.
    pub points_measured: u32,
    /// Between the polar axis and the true pole. Null until the third point is solved.
    pub error_arcminutes: Option<f64>,
    /// How far to raise the axis. Negative is to lower it.
    pub raise_arcminutes: Option<f64>,
    /// How far to turn the mount so that its axis goes east. Negative is west.
    pub turn_east_arcminutes: Option<f64>,
    /// Of those three figures.
    pub age_seconds: Option<f64>,
    /// Set while the figures are those of an earlier frame than the last.
    pub unsolved_because: Option<String>,
}

impl Rig {
    /// The latest since the rig started.
    pub fn polar_alignment(&self) -> Option<AlignmentView> {
        let alignment = self.imaging.alignment.lock();
        let alignment = alignment.as_ref()?;
        let progress = alignment.operation.progress();
        let arcminutes = |degrees: &dyn Fn(PolarError) -> f64| {
            alignment.latest.map(|(error, _)| rounded(60.0 * degrees(error), 2))
        };
        let now = self.clock.now().elapsed;
        Some(AlignmentView {
            state: progress.state,
            message: progress.message,
            points_measured: alignment.frames_solved,
            error_arcminutes: arcminutes(&|error| error.total_degrees(self.settings.site)),
            raise_arcminutes: arcminutes(&|error| -error.high_degrees),
            turn_east_arcminutes: arcminutes(&|error| -error.east_degrees),
            age_seconds: alignment
                .latest
                .map(|(_, at)| rounded(now.saturating_sub(at.elapsed).as_secs_f64(), 1)),
            unsolved_because: alignment.unsolved_because.clone(),
        })
    }
}

pub(super) fn sentence(error: PolarError, site: Site) -> String {
    let PolarError { high_degrees, east_degrees } = error;
    format!(
        "The polar axis is {:.1}′ from the pole: {:.1}′ too {}, and turned {:.1}′ too far {}.",
        60.0 * error.total_degrees(site),
        60.0 * high_degrees.abs(),
        if high_degrees > 0.0 { "high" } else { "low" },
        60.0 * east_degrees.abs(),
        if east_degrees > 0.0 { "east" } else { "west" },
    )
}
