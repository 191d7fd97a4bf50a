//! Arithmetic that suits vector units, and rounds alike on all of them.

use wide::f32x8;

pub(super) const LANES: usize = 8;

/// Adds in a fixed order, which the library's own sum does not promise.
#[inline(always)]
pub(super) fn total(lanes: f32x8) -> f32 {
    lanes.to_array().iter().sum()
}

// `f32::min` and `max` handle NaN, which cannot occur here, at three times the cost.
#[inline(always)]
pub(super) fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(super) fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
