//! A night's saved frames, and each of them close up.

use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query, State};
use jiff::civil::Date;
use maud::{Markup, html};
use rig::FrameRecord;
use rig::views::NightFrames;
use serde::Deserialize;

use super::imaging::SECTION;
use super::layout::{self, Page};
use super::parts::{counted, date_and_time, fact, known, time_of_day};
use crate::Shared;

pub(super) const PATH: &str = "/frames";
const PAGE_LENGTH: usize = 100;

#[derive(Default, Deserialize)]
pub(super) struct Place {
    night: Option<Date>,
    /// The highest number to show.
    from: Option<usize>,
}

pub(super) async fn list(State(app): State<Shared>, place: Result<Query<Place>, QueryRejection>) -> Page {
    let Query(place) = place.unwrap_or_default();
    let saved = app.rig.saved_frames(place.night).await;
    let content = html! {
        h1 { "Saved frames" }
        form.inline action=(PATH) {
            label { "Night that began on" input type="date" name="night" required value=[saved.as_ref().ok().and_then(|saved| saved.night)]; }
            button { "Show" }
        }
        @match &saved {
            Ok(NightFrames { night: Some(night), frames }) if !frames.is_empty() => (rows(*night, frames, place.from)),
            Ok(_) => p.hint { "No frame was saved then. Runs save their frames; single ones from the Imaging page are not kept." },
            Err(error) => p.warn { "The list cannot be read: " (error) "." },
        }
    };
    layout::page(&app, &SECTION, "Saved frames", content).await
}

fn rows(night: Date, frames: &[FrameRecord], from: Option<usize>) -> Markup {
    let newest = from.unwrap_or(usize::MAX).min(frames.len());
    html! {
        p.hint { (counted(frames.len(), "frame")) ", newest first." }
        .panel { ol.rows {
            @for (index, frame) in frames.iter().enumerate().take(newest).rev().take(PAGE_LENGTH) {
                li id={ "frame-" (index + 1) } {
                    a.row-link href={ (PATH) "/" (night) "/" (index + 1) } {
                        span.spread { strong { (title(frame)) } @if frame.flaw.is_some() { span.tag.warn { "Poor" } } }
                        span.hint {
                            (time_of_day(frame.began_utc)) " · " (counted(frame.star_count, "star"))
                            @if let Some(hfr) = frame.hfr { " · HFR " (format!("{hfr:.2}")) }
                        }
                    }
                }
            }
        } }
        @if newest > PAGE_LENGTH { a.button href={ (PATH) "?night=" (night) "&from=" (newest - PAGE_LENGTH) } { "Older" } }
    }
}

fn title(frame: &FrameRecord) -> Markup {
    html! { bdi { (frame.target) } ", " (frame.seconds) " s" @if let Some(filter) = &frame.filter { " in " bdi { (filter) } } }
}

pub(super) async fn show(
    State(app): State<Shared>,
    place: Result<Path<(Date, usize)>, PathRejection>,
) -> Page {
    let Path((night, number)) = place.unwrap_or(Path(Default::default()));
    let content = match app.rig.saved_frames(Some(night)).await {
        Ok(saved) => match saved.numbered(number) {
            Some(frame) => one(night, number, frame, saved.frames.len()),
            None => html! { h1 { "No such frame" } a.button href=(PATH) { "Saved frames" } },
        },
        Err(error) => html! { h1 { "Frame" } p.warn { "The list of frames cannot be read: " (error) "." } },
    };
    layout::page(&app, &SECTION, "Frame", content).await
}

fn one(night: Date, number: usize, frame: &FrameRecord, count: usize) -> Markup {
    let route = format!("/api/frames/{night}/{number}");
    let close_up = format!("{route}/picture?close_up=true");
    html! {
        h1 { (title(frame)) }
        @if let Some(flaw) = &frame.flaw { p.warn { "Marked as poor: " (flaw) "." } }
        (viewer(&format!("{route}/picture"), Some(&close_up), true))
        .buttons {
            @if number > 1 { a.button href={ (PATH) "/" (night) "/" (number - 1) } { "Earlier" } }
            a.button href={ (PATH) "?night=" (night) } { (number) " of " (count) }
            @if number < count { a.button href={ (PATH) "/" (night) "/" (number + 1) } { "Later" } }
        }
        dl.facts.panel {
            (fact("Began", date_and_time(frame.began_utc)))
            (fact("Stars", frame.star_count))
            (fact("HFR", known(frame.hfr.map(|hfr| format!("{hfr:.2} px")))))
            @if let Some(rms) = frame.guiding_rms_arcseconds { (fact("Guiding", format!("{rms:.2}″"))) }
            (fact("File", &frame.path))
        }
        .buttons {
            a.button href={ (route) "/file" } download { "Download FITS" }
            a.button href=(close_up) download={ (night) "-" (number) ".jpg" } { "Download JPEG" }
        }
    }
}

/// `close_up` takes the picture's place at the first zoom. A picture that `is_fixed` is left to the script.
pub(super) fn viewer(picture: &str, close_up: Option<&str>, is_fixed: bool) -> Markup {
    html! {
        #viewer.stack data-keep[is_fixed] {
            .porthole tabindex="0" role="group" aria-label="The frame, stretched" {
                img.frame src=(picture) data-close-up=[close_up] alt="The frame";
            }
            p.warn hidden { "The picture cannot be shown. Its file may have been moved or deleted." }
            .buttons.levels {
                @for (label, step) in [("Zoom out", "out"), ("Fit", "fit"), ("Zoom in", "in")] { button type="button" data-zoom=(step) { (label) } }
            }
        }
    }
}
