//! HFR against focuser position.

use maud::{Markup, html};
use rig::views::AutofocusView;

use super::chart::Plot;

pub(super) fn chart(run: &AutofocusView) -> Markup {
    let positions = || run.samples.iter().map(|sample| sample.position);
    let largest = run.samples.iter().chain(&run.check).filter_map(|sample| sample.hfr).reduce(f64::max);
    let (Some(low), Some(high), Some(largest)) = (positions().min(), positions().max(), largest) else {
        return html! {};
    };
    let top_hfr = largest.ceil();
    let plot = Plot::new(f64::from(low)..=f64::from(high), top_hfr);
    let (x, y) = (|position: i32| plot.x(position.into()), |hfr| plot.y(hfr));
    let on_the_chart = run.curve.iter().filter(|&&(_, hfr)| hfr <= top_hfr);
    let summary = format!("Focus curve of {} points, from position {low} to {high}", run.samples.len());
    let marks = html! {
        (plot.end_labels())
        (plot.line("curve", on_the_chart.map(|&(position, hfr)| (position.into(), hfr))))
        @if let Some(best) = run.best_position { (plot.upright("best", best.into(), best)) }
        @for sample in &run.samples {
            @if let Some(hfr) = sample.hfr { circle.sample cx=(x(sample.position)) cy=(y(hfr)) r="3.5" {} }
            @else { text x=(x(sample.position)) y=(y(top_hfr)) text-anchor="middle" dominant-baseline="middle" { title { "No stars" } "×" } }
        }
        @if let Some((position, Some(hfr))) = run.check.map(|check| (check.position, check.hfr)) {
            circle.check cx=(x(position)) cy=(y(hfr)) r="5" { title { "The check frame" } }
        }
    };
    html! { #focus-chart { (plot.draw("HFR, px", &summary, marks)) } }
}
