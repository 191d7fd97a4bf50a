//! HFR against focuser position.

use maud::{Markup, html};
use rig::views::AutofocusView;

/// The plot's edges within a picture of 360 by 220.
const LEFT: f64 = 34.0;
const RIGHT: f64 = 350.0;
const TOP: f64 = 22.0;
const BOTTOM: f64 = 196.0;

pub(super) fn chart(run: &AutofocusView) -> Markup {
    let positions = || run.samples.iter().map(|sample| sample.position);
    let largest = run.samples.iter().chain(&run.check).filter_map(|sample| sample.hfr).reduce(f64::max);
    let (Some(low), Some(high), Some(largest)) = (positions().min(), positions().max(), largest) else {
        return html! {};
    };
    let top_hfr = largest.ceil();
    // A margin of a twentieth keeps the end points off the axes, and a lone point in the middle.
    let (middle, span) =
        ((f64::from(low) + f64::from(high)) / 2.0, (f64::from(high) - f64::from(low)).max(1.0) * 1.1);
    let x = |position: i32| {
        format!("{:.1}", LEFT + (0.5 + (f64::from(position) - middle) / span) * (RIGHT - LEFT))
    };
    let y = |hfr: f64| format!("{:.1}", BOTTOM - hfr / top_hfr * (BOTTOM - TOP));
    let on_the_chart = run.curve.iter().filter(|&&(_, hfr)| hfr <= top_hfr);
    let curve: Vec<_> = on_the_chart.map(|&(position, hfr)| format!("{},{}", x(position), y(hfr))).collect();
    let summary = format!("Focus curve of {} points, from position {low} to {high}", run.samples.len());
    html! {
        svg #focus-chart.chart viewBox="0 0 360 220" role="img" aria-label=(summary) {
            text x="0" y="10" { "HFR, px" }
            @for hfr in [0.0, top_hfr / 2.0, top_hfr] {
                line.rule x1=(LEFT) x2=(RIGHT) y1=(y(hfr)) y2=(y(hfr)) {}
                text x=(LEFT - 6.0) y=(y(hfr)) text-anchor="end" dominant-baseline="middle" { (hfr) }
            }
            text x=(x(low)) y="214" text-anchor="middle" { (low) }
            @if high != low { text x=(RIGHT) y="214" text-anchor="end" { (high) } }
            polyline.curve points=(curve.join(" ")) {}
            @if let Some(best) = run.best_position {
                line.best x1=(x(best)) x2=(x(best)) y1=(TOP) y2=(BOTTOM) {}
                text x=(x(best)) y=(TOP - 6.0) text-anchor="middle" { (best) }
            }
            @for sample in &run.samples {
                @if let Some(hfr) = sample.hfr { circle.sample cx=(x(sample.position)) cy=(y(hfr)) r="3.5" {} }
                @else { text x=(x(sample.position)) y=(y(top_hfr)) text-anchor="middle" dominant-baseline="middle" { title { "No stars" } "×" } }
            }
            @if let Some((position, Some(hfr))) = run.check.map(|check| (check.position, check.hfr)) {
                circle.check cx=(x(position)) cy=(y(hfr)) r="5" { title { "The check frame" } }
            }
        }
    }
}
