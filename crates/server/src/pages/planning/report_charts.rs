//! A night's lights, against the time of night.

use maud::{Markup, html};
use rig::FrameRecord;

use super::site_time;
use crate::App;
use crate::pages::run_charts;

/// Nothing if no light has the quantity.
pub(super) fn chart(
    app: &App,
    quantity: &str,
    lights: &[FrameRecord],
    read: fn(&FrameRecord) -> Option<f64>,
) -> Markup {
    let timed: Vec<_> = lights.iter().map(|frame| (frame.began_utc.as_second() as f64, frame)).collect();
    let label = |second: f64| {
        jiff::Timestamp::from_second(second as i64).map(|time| site_time(app, time)).unwrap_or_default()
    };
    html! { @if let Some(chart) = run_charts::chart(quantity, &timed, read, Some(&label)) { (chart) } }
}
