//! Turning other programs' loops, settings and commands into ours.

use crate::frames::{Count, FrameKind, Frames};
use crate::sequence::{Before, Order, Sequence, Target};

use super::skipped::Skipped;

impl Target {
    /// Goes through the frames that many times. Counts are multiplied, and nothing is unrolled.
    pub(super) fn repeat(&mut self, passes: Count) {
        // A pass that never ends is the only one.
        if passes == Count::Exactly(1) || self.is_open_ended() {
            return;
        }
        let begins_interleaving = self.order == Order::ByFilter && self.frames.len() > 1;
        for row in &mut self.frames {
            let Count::Exactly(count) = row.count else { continue };
            if begins_interleaving {
                row.per_turn = Some(count).filter(|count| *count > 1);
            }
            row.count = match passes {
                Count::Exactly(passes) => Count::Exactly(count.saturating_mul(passes)),
                Count::UntilEnd if count == 0 => row.count,
                Count::UntilEnd => Count::UntilEnd,
            };
        }
        if begins_interleaving {
            self.order = Order::Interleaved;
        }
    }

    pub(super) fn is_open_ended(&self) -> bool {
        self.frames.iter().any(|row| row.count == Count::UntilEnd)
    }

    /// Templates come with rows that nobody has filled in.
    pub(super) fn drop_unfilled_rows(&mut self, skipped: &mut Skipped) {
        self.frames.retain(|row| {
            let unfilled =
                row.count == Count::Exactly(0) || (row.seconds == 0.0 && row.kind != FrameKind::Bias);
            if unfilled {
                skipped.add(format_args!("{}: a row that exposes nothing is left out ({row})", self.name));
            }
            !unfilled
        });
    }
}

impl Sequence {
    /// A command that is already there is not added again, and the first temperature stands.
    pub(super) fn add_before(&mut self, command: Before, skipped: &mut Skipped) {
        let cools = |command: &Before| matches!(command, Before::CoolToCelsius(_));
        match self.before.iter().find(|earlier| **earlier == command || (cools(earlier) && cools(&command))) {
            None => self.before.push(command),
            Some(earlier) if *earlier == command => {}
            Some(earlier) => {
                skipped.add(format_args!("{command}: a sequence has one temperature, and will {earlier}"))
            }
        }
    }
}

impl Frames {
    pub(super) fn set_binning(&mut self, x: Option<u32>, y: Option<u32>, skipped: &mut Skipped) {
        self.binning = x;
        if let Some((x, y)) = x.zip(y).filter(|(x, y)| x != y) {
            skipped.add(format_args!("binning {x}x{y} becomes {x}x{x}"));
        }
    }

    /// The other program works the time out, so it may have stored none to start from.
    pub(super) fn expose_automatically(&mut self) {
        if self.kind == FrameKind::Flat {
            self.auto_exposure = true;
            if self.seconds == 0.0 {
                self.seconds = 1.0;
            }
        }
    }
}

/// `None`, and a line in `skipped`, for snapshots, videos and the like.
pub fn frame_kind(name: &str, skipped: &mut Skipped) -> Option<FrameKind> {
    match name.trim().to_ascii_lowercase().as_str() {
        "light" => Some(FrameKind::Light),
        "dark" | "darkflat" => Some(FrameKind::Dark),
        "flat" => Some(FrameKind::Flat),
        "bias" => Some(FrameKind::Bias),
        _ => {
            skipped.unsupported(format_args!("frames of type {name:?}"));
            None
        }
    }
}

/// Other programs count from -180 or beyond 360.
pub fn position_angle(degrees: f64) -> f64 {
    // Adding zero turns -0 into 0.
    degrees.rem_euclid(360.0) + 0.0
}
