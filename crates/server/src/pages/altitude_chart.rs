//! A target's altitude tonight, as a piece for the editor to put in its page.

use axum::extract::State;
use axum::response::Html;
use jiff::Timestamp;
use maud::{Markup, html};
use rig::views::{Track, TrackPoint};

use super::chart::Plot;
use super::parts::clauses;
use crate::Shared;
use crate::api::{Coordinates, Query};
use crate::problem::Problem;

const HOURS_BETWEEN_LABELS: usize = 3;

pub(super) async fn show(
    State(app): State<Shared>,
    Query(coordinates): Query<Coordinates>,
) -> Result<Html<String>, Problem> {
    let position = coordinates.position()?;
    let piece =
        html! { p.hint { (clauses(&position.to_string())) } (chart(&app.rig.track_tonight(position))) };
    Ok(Html(piece.into_string()))
}

fn chart(track: &Track) -> Markup {
    let points = &track.points;
    let (Some(first), Some(last)) = (points.first(), points.last()) else { return html! {} };
    let x = |time: Timestamp| time.as_second() as f64;
    let place = |point: &TrackPoint| (x(point.time_utc), point.altitude_degrees);
    let plot = Plot::new(x(first.time_utc)..=x(last.time_utc), 90.0);
    let summary = summary(track);
    let marks = html! {
        @for hour in points.iter().filter(|point| point.clock.contains(":0")).step_by(HOURS_BETWEEN_LABELS) {
            (plot.label(x(hour.time_utc), hour.clock.split(' ').next().unwrap_or_default()))
        }
        @for (time, name) in [(track.dusk_utc, "Dusk"), (track.dawn_utc, "Dawn")] {
            @if let Some(time) = time { (plot.upright("twilight", x(time), name)) }
        }
        (plot.level("floor", track.floor_degrees))
        (plot.line("curve", points.iter().map(place)))
        @for stretch in points.split(|point| !point.allowed).filter(|stretch| !stretch.is_empty()) {
            (plot.line("allowed", stretch.iter().map(place)))
        }
    };
    html! {
        (plot.draw("Alt, °", &summary, marks))
        p.hint { (summary) " Blue is within the rig's limits, and amber is its floor of " (track.floor_degrees) "°." }
    }
}

fn summary(track: &Track) -> String {
    let Some((dusk, dawn)) = track.dusk_utc.zip(track.dawn_utc) else {
        return "There is no darkness tonight.".into();
    };
    let usable = track.points.iter().filter(|point| point.allowed && (dusk..=dawn).contains(&point.time_utc));
    match usable.max_by(|one, other| one.altitude_degrees.total_cmp(&other.altitude_degrees)) {
        Some(best) => {
            format!("Best tonight at {}, {:.0}° high.", best.clock, best.altitude_degrees)
        }
        None => "It is outside the limits for all of tonight's darkness.".into(),
    }
}
