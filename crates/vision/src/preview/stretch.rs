//! The curve that makes a linear frame visible.

use crate::statistics::{median_and_sigma, scattered};

const SAMPLES: usize = 4096;
/// Black is this many standard deviations below the sky.
const SHADOWS: f32 = 2.8;
/// How bright the sky is shown, out of 1.
const SKY_SHADE: f32 = 0.18;

/// A shade for every 16-bit level. Each channel gets its own, which also takes the cast out of the sky.
pub(super) struct Stretch(Vec<u8>);

impl Stretch {
    pub fn of(channel: &[u16]) -> Self {
        let sample = scattered(channel.len(), SAMPLES).filter_map(|index| channel.get(index));
        let mut sample: Vec<f32> = sample.map(|&level| level.into()).collect();
        let (sky, sigma) = median_and_sigma(&mut sample).unwrap_or_default();
        let depth = SHADOWS * sigma.max(1.0);
        let black = sky - depth;
        // A hyperbola through black, the sky's shade and full scale; a straight line if that is steeper.
        let range = f32::from(u16::MAX) - black;
        let sky_share = (depth / range).min(SKY_SHADE);
        let knee = sky_share * (1.0 - SKY_SHADE) / (SKY_SHADE * (1.0 - sky_share));
        let shade = |level: u16| {
            let share = ((f32::from(level) - black) / range).max(0.0);
            (255.0 * share / (share + knee * (1.0 - share)) + 0.5) as u8
        };
        Self((0..=u16::MAX).map(shade).collect())
    }

    pub fn shade(&self, level: u16) -> u8 {
        self.0.get(usize::from(level)).copied().unwrap_or(u8::MAX)
    }
}
