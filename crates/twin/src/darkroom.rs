//! Measurements that come from the simulator's own state.

use async_trait::async_trait;
use devices::Image;
use rig::{Darkroom, Developed, Negative, Solved};
use sim::Simulator;
use solver::Hints;

const STARS_TO_SOLVE: usize = 8;

pub struct Estimator(pub Simulator);

#[async_trait]
impl Darkroom for Estimator {
    async fn develop(&self, _: Image, hints: Option<Hints>) -> Result<Developed, String> {
        let frame = self.0.last_frame().ok_or("no frame was taken")?;
        let solve = |hints: Hints| {
            let search = hints.position.zip(hints.radius_degrees);
            let is_near = search.is_none_or(|(hint, radius)| hint.separation_degrees(frame.center) <= radius);
            let solved = Solved {
                center: frame.center,
                arcseconds_per_pixel: frame.arcseconds_per_pixel,
                rotation_degrees: frame.rotation_degrees,
            };
            match (frame.star_count >= STARS_TO_SOLVE, is_near) {
                (true, true) => Ok(solved),
                (true, false) => Err("its stars match nothing near the target".into()),
                (false, _) => Err("it shows too few stars to solve".into()),
            }
        };
        let has_stars = frame.star_count > 0;
        Ok(Developed {
            width: frame.width as usize,
            height: frame.height as usize,
            star_count: frame.star_count,
            hfr: has_stars.then_some(frame.hfr),
            eccentricity: has_stars.then_some(frame.eccentricity),
            background: frame.background,
            level: frame.background / f64::from(u16::MAX),
            solution: hints.map(solve),
            ..Developed::default()
        })
    }

    async fn develop_to_keep(
        &self,
        image: Image,
        hints: Option<Hints>,
    ) -> Result<(Developed, Negative), String> {
        Ok((self.develop(image, hints).await?, Box::new(|_, _| Ok(()))))
    }
}
