//! The axes and scales that every chart shares.

use std::ops::RangeInclusive;

use maud::{Markup, Render, html};

/// The plot's edges within a picture of 360 by 220.
const LEFT: f64 = 34.0;
const RIGHT: f64 = 350.0;
const TOP: f64 = 22.0;
const BOTTOM: f64 = 196.0;

/// Values from zero up to `top`, against a range.
pub(super) struct Plot {
    across: RangeInclusive<f64>,
    top: f64,
}

impl Plot {
    pub fn new(across: RangeInclusive<f64>, top: f64) -> Self {
        Self { across, top: if top > 0.0 { top } else { 1.0 } }
    }

    pub fn x(&self, at: f64) -> String {
        let (low, high) = (self.across.start(), self.across.end());
        // A margin of a twentieth keeps the end points off the axes, and a lone point in the middle.
        let (middle, span) = ((low + high) / 2.0, (high - low).max(1.0) * 1.1);
        format!("{:.1}", LEFT + (0.5 + (at - middle) / span) * (RIGHT - LEFT))
    }

    pub fn y(&self, value: f64) -> String {
        format!("{:.1}", BOTTOM - value.max(0.0) / self.top * (BOTTOM - TOP))
    }

    pub fn line(&self, class: &str, points: impl Iterator<Item = (f64, f64)>) -> Markup {
        let points: Vec<_> = points.map(|(at, value)| format!("{},{}", self.x(at), self.y(value))).collect();
        html! { polyline class=(class) points=(points.join(" ")) {} }
    }

    pub fn upright(&self, class: &str, at: f64, label: impl Render) -> Markup {
        html! {
            line class=(class) x1=(self.x(at)) x2=(self.x(at)) y1=(TOP) y2=(BOTTOM) {}
            text x=(self.x(at)) y=(TOP - 6.0) text-anchor="middle" { (label) }
        }
    }

    pub fn level(&self, class: &str, value: f64) -> Markup {
        html! { line class=(class) x1=(LEFT) x2=(RIGHT) y1=(self.y(value)) y2=(self.y(value)) {} }
    }

    /// Under the axis.
    pub fn label(&self, at: f64, label: impl Render) -> Markup {
        html! { text x=(self.x(at)) y="214" text-anchor="middle" { (label) } }
    }

    pub fn end_labels(&self) -> Markup {
        let (&low, &high) = (self.across.start(), self.across.end());
        html! { (self.label(low, low)) @if high > low { (self.label(high, high)) } }
    }

    /// `summary` is for those who cannot see the marks.
    pub fn draw(&self, quantity: &str, summary: &str, marks: Markup) -> Markup {
        html! {
            svg.chart viewBox="0 0 360 220" role="img" aria-label=(summary) {
                text x="0" y="10" { (quantity) }
                @for value in [0.0, self.top / 2.0, self.top] {
                    (self.level("rule", value))
                    text x=(LEFT - 6.0) y=(self.y(value)) text-anchor="end" dominant-baseline="middle" { (value) }
                }
                (marks)
            }
        }
    }
}
