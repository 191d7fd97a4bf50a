//! HFR and guiding error over a run's frames.

use maud::{Markup, html};
use rig::FrameRecord;

use super::chart::Plot;
use super::parts::{counted, panel, time_of_day};

const MOST_FLAWS_LISTED: usize = 5;

/// `frames_done` numbers the frames, as only the latest are kept.
pub(super) fn quality(frames: &[FrameRecord], frames_done: u32) -> Markup {
    let first = (frames_done as usize).saturating_sub(frames.len()) + 1;
    let numbered: Vec<_> =
        frames.iter().enumerate().map(|(index, frame)| ((first + index) as f64, frame)).collect();
    let charts = [
        ("hfr-chart", chart("HFR, px", &numbered, |frame| frame.hfr, None)),
        ("rms-chart", chart("Guiding RMS, ″", &numbered, |frame| frame.guiding_rms_arcseconds, None)),
    ];
    let flaws = numbered
        .iter()
        .rev()
        .filter_map(|(number, frame)| Some((number, frame.began_utc, frame.flaw.as_ref()?)));
    let content = html! {
        @for (id, chart) in &charts { @if let Some(chart) = chart { div id=(id) { (chart) } } }
        @if charts.iter().all(|(_, chart)| chart.is_none()) { p.hint { "HFR and guiding error are plotted once a light is saved." } }
        @else { p.hint { "By frame number. An amber ring is a poor frame." } }
        @for (number, began, flaw) in flaws.take(MOST_FLAWS_LISTED) {
            p.warn { "Frame " (number) ", at " (time_of_day(began)) ": " (flaw) "." }
        }
    };
    panel("quality", "Quality", content)
}

/// Each frame comes with its place along the axis, which is its number unless `label` words it.
pub(super) fn chart(
    quantity: &str,
    frames: &[(f64, &FrameRecord)],
    read: fn(&FrameRecord) -> Option<f64>,
    label: Option<&dyn Fn(f64) -> String>,
) -> Option<Markup> {
    let measured = || frames.iter().filter_map(|&(number, frame)| Some((number, read(frame)?)));
    let (largest, (_, latest)) =
        (measured().map(|(_, value)| value).reduce(f64::max)?, measured().next_back()?);
    // Rounder for counts, so that the line at half height has a short label too.
    let top = if largest > 20.0 { (largest / 20.0).ceil() * 20.0 } else { largest.ceil() };
    let (first, last) = (frames.first()?.0, frames.last()?.0);
    let plot = Plot::new(first..=last, top);
    let labelled = if last > first { &[0.0, 0.5, 1.0][..] } else { &[0.0] };
    // Smaller as they crowd, so that the trend stays visible.
    let radius = format!("{:.1}", (120.0 / frames.len() as f64).clamp(1.2, 3.5));
    let marks = html! {
        @match label {
            Some(label) => @for at in labelled.iter().map(|share| first + share * (last - first)) { (plot.label(at, label(at))) },
            None => (plot.end_labels()),
        }
        (plot.line("curve", measured()))
        @for &(number, frame) in frames {
            @match (read(frame), &frame.flaw) {
                // A frame that is too poor to measure is marked at the top.
                (value, Some(flaw)) => circle.poor cx=(plot.x(number)) cy=(plot.y(value.unwrap_or(top))) r="4" { title { (flaw) } },
                (Some(value), None) => circle.sample cx=(plot.x(number)) cy=(plot.y(value)) r=(radius) {},
                (None, None) => {}
            }
        }
    };
    let summary = format!(
        "{quantity} over {}: latest {latest:.2}, largest {largest:.2}",
        counted(measured().count(), "frame")
    );
    Some(plot.draw(quantity, &summary, marks))
}
