//! The port behind which all pixel work sits, so that none of it runs on the runtime's threads.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use devices::{Clock, Image};
use sky::J2000;
use solver::Hints;

/// In real time: a processor is no faster for the rig's clock being sped up.
const SOLVE_LIMIT: Duration = Duration::from_secs(10);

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
pub struct PixelDarkroom {}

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
        abandoned: solver::ShouldStop,
    ) -> Result<Developed, String> {
        let frame = image.decode().map_err(|error| format!("the camera's frame cannot be read ({error})"))?;
        let (measurement, preview) = vision::measure_and_preview(&frame);
        let solution = hints.map(|hints| {
            let hints = Hints { scale: hints.scale.or(frame.header().scale_arcsec_per_px), ..hints };
            let clock = Clock::system();
            let should_stop = || abandoned() || clock.now().elapsed >= SOLVE_LIMIT;
            let stars: Vec<_> = measurement
                .stars
                .iter()
                .map(|star| solver::Star { x: star.x, y: star.y, flux: star.flux })
                .collect();
            let solution = solver::solve(&stars, frame.width(), frame.height(), &hints, &should_stop);
            solution.map_err(|unsolved| unsolved.to_string()).map(|solution| Solved {
                center: solution.center,
                arcseconds_per_pixel: solution.scale,
                rotation_degrees: solution.rotation_degrees,
            })
        });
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
}
