//! The port behind which all pixel work sits, so that none of it runs on the runtime's threads.

use std::sync::Arc;

use async_trait::async_trait;
use devices::{Clock, Image};
use sky::J2000;
use solver::{External, Fits, Hints, ShouldStop};
use vision::{Frame, Star};

/// All that is kept of a frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Developed {
    pub width: usize,
    pub height: usize,
    pub star_count: usize,
    pub hfr: Option<f64>,
    pub eccentricity: Option<f64>,
    pub background: f64,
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
}

#[derive(Clone, Debug, Default)]
pub struct PixelDarkroom {
    /// For frames that the bundled catalogue cannot solve.
    pub external: Option<External>,
}

#[async_trait]
impl Darkroom for PixelDarkroom {
    async fn develop(&self, image: Image, hints: Option<Hints>) -> Result<Developed, String> {
        // Dropped with this future, which tells a search that nobody wants it any more.
        let wanted = Arc::new(());
        let (still_wanted, darkroom) = (Arc::downgrade(&wanted), self.clone());
        let work = move || darkroom.develop_now(image, hints, &|| still_wanted.strong_count() == 0);
        tokio::task::spawn_blocking(work)
            .await
            .map_err(|error| format!("measuring the frame failed ({error})"))?
    }
}

impl PixelDarkroom {
    fn develop_now(
        &self,
        image: Image,
        hints: Option<Hints>,
        abandoned: ShouldStop,
    ) -> Result<Developed, String> {
        let frame = image.decode().map_err(|error| format!("the camera's frame cannot be read ({error})"))?;
        let (measurement, preview) = vision::measure_and_preview(&frame);
        let solution = hints.map(|hints| self.solve(&frame, &measurement.stars, hints, abandoned));
        Ok(Developed {
            width: frame.width(),
            height: frame.height(),
            star_count: measurement.stars.len(),
            hfr: measurement.hfr,
            eccentricity: measurement.eccentricity,
            background: measurement.background,
            jpeg: preview.ok().map(|preview| preview.jpeg.into()),
            solution,
        })
    }

    fn solve(
        &self,
        frame: &Frame,
        stars: &[Star],
        hints: Hints,
        abandoned: ShouldStop,
    ) -> Result<Solved, String> {
        let hints = Hints { scale: hints.scale.or(frame.header().scale_arcsec_per_px), ..hints };
        // In real time: a processor is no faster for the rig's clock being sped up.
        let (clock, limit) = (Clock::system(), solver::usual_time_limit(self.external.as_ref()));
        let should_stop = || abandoned() || clock.now().elapsed >= limit;
        let mut fits = Vec::new();
        if self.external.is_some() {
            frame.write_fits(&mut fits).map_err(|error| error.to_string())?;
        }
        let fallback = self.external.as_ref().map(|external| (external, Fits::Bytes(&fits)));
        let solution = solver::solve_frame(frame, stars, &hints, fallback, &should_stop)
            .map_err(|unsolved| unsolved.to_string())?;
        Ok(Solved {
            center: solution.center,
            arcseconds_per_pixel: solution.scale,
            rotation_degrees: solution.rotation_degrees,
        })
    }
}
