//! The port behind which all pixel work sits, so that none of it runs on the runtime's threads.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use devices::{Clock, Image};
use sky::J2000;
use solver::{External, Fits, Hints, ShouldStop, Solution};
use vision::{Frame, Star, Wcs};

use super::Negative;

/// A position in its header is worth having, and not worth keeping a frame from the disk for.
const KEPT_FRAME_SOLVING_LIMIT: Duration = Duration::from_millis(500);

/// All that is kept of a frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Developed {
    pub width: usize,
    pub height: usize,
    pub star_count: usize,
    pub hfr: Option<f64>,
    pub eccentricity: Option<f64>,
    pub background: f64,
    /// The background as a share of full scale.
    pub level: f64,
    pub wcs: Option<Wcs>,
    pub jpeg: Option<Arc<[u8]>>,
    /// None unless a solution was asked for. The error is a clause.
    pub solution: Option<Result<Solved, String>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Solved {
    pub center: J2000,
    pub arcseconds_per_pixel: f64,
    pub rotation_degrees: f64,
}

#[async_trait]
pub trait Darkroom: Send + Sync {
    /// Measures a frame, and solves it if given hints. The error is a clause.
    async fn develop(&self, image: Image, hints: Option<Hints>) -> Result<Developed, String>;

    /// The same, for a frame that is to be saved.
    async fn develop_to_keep(
        &self,
        image: Image,
        hints: Option<Hints>,
    ) -> Result<(Developed, Negative), String>;
}

#[derive(Clone, Debug, Default)]
pub struct PixelDarkroom {
    /// For frames that the bundled catalogue cannot solve.
    pub external: Option<External>,
}

#[async_trait]
impl Darkroom for PixelDarkroom {
    async fn develop(&self, image: Image, hints: Option<Hints>) -> Result<Developed, String> {
        let limit = solver::usual_time_limit(self.external.as_ref());
        self.clone().off_the_runtime(image, hints, limit, drop).await.map(|(developed, ())| developed)
    }

    async fn develop_to_keep(
        &self,
        image: Image,
        hints: Option<Hints>,
    ) -> Result<(Developed, Negative), String> {
        let keep =
            |frame: Frame| -> Negative { Box::new(move |caption, out| frame.write_captioned(caption, out)) };
        Self::default().off_the_runtime(image, hints, KEPT_FRAME_SOLVING_LIMIT, keep).await
    }
}

impl PixelDarkroom {
    /// `keep` gets the pixels, so that even freeing them is done off the runtime.
    async fn off_the_runtime<Kept: Send + 'static>(
        self,
        image: Image,
        hints: Option<Hints>,
        solving_limit: Duration,
        keep: fn(Frame) -> Kept,
    ) -> Result<(Developed, Kept), String> {
        // Dropped with this future, which tells a search that nobody wants it any more.
        let wanted = Arc::new(());
        let still_wanted = Arc::downgrade(&wanted);
        let work = move || {
            let frame =
                image.decode().map_err(|error| format!("the camera's frame cannot be read ({error})"))?;
            let (measurement, preview) = vision::measure_and_preview(&frame);
            // In real time: a processor is no faster for the rig's clock being sped up.
            let clock = Clock::system();
            let should_stop = || still_wanted.strong_count() == 0 || clock.now().elapsed >= solving_limit;
            let solution = hints.map(|hints| self.solve(&frame, &measurement.stars, hints, &should_stop));
            let developed = Developed {
                width: frame.width(),
                height: frame.height(),
                star_count: measurement.stars.len(),
                hfr: measurement.hfr,
                eccentricity: measurement.eccentricity,
                background: measurement.background,
                level: frame.exposure_level(),
                jpeg: preview.ok().map(|preview| preview.jpeg.into()),
                wcs: solution.as_ref().and_then(|solution| solution.as_ref().ok()?.wcs()),
                solution: solution.map(|solution| solution.map(Solved::from)),
            };
            Ok((developed, keep(frame)))
        };
        tokio::task::spawn_blocking(work)
            .await
            .map_err(|error| format!("measuring the frame failed ({error})"))?
    }

    fn solve(
        &self,
        frame: &Frame,
        stars: &[Star],
        hints: Hints,
        should_stop: ShouldStop,
    ) -> Result<Solution, String> {
        let hints = Hints { scale: hints.scale.or(frame.header().scale_arcsec_per_px), ..hints };
        let mut fits = Vec::new();
        if self.external.is_some() {
            frame.write_fits(&mut fits).map_err(|error| error.to_string())?;
        }
        let fallback = self.external.as_ref().map(|external| (external, Fits::Bytes(&fits)));
        solver::solve_frame(frame, stars, &hints, fallback, should_stop)
            .map_err(|unsolved| unsolved.to_string())
    }
}

impl From<Solution> for Solved {
    fn from(solution: Solution) -> Self {
        Self {
            center: solution.center,
            arcseconds_per_pixel: solution.scale,
            rotation_degrees: solution.rotation_degrees,
        }
    }
}
