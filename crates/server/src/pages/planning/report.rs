//! The report of a night.

use axum::extract::State;
use maud::{Markup, html};
use rig::views::{AgentSum, NightReport, Spread, night_argument};
use trust::capitalized;

use super::report_charts::chart;
use super::{Asked, REPORT, arguments, bar, heading, night_field, refusal, site_time, zone_hint};
use crate::pages::journal::SECTION;
use crate::pages::layout::{self, Page};
use crate::pages::parts::{counted, fact, hours_and_minutes, panel};
use crate::{App, Shared};

pub(super) async fn show(State(app): State<Shared>, asked: Asked) -> Page {
    let night = night_argument(&arguments(asked));
    let report = app.rig.night_report(night.clone().unwrap_or_default()).await;
    let content = html! {
        (heading(&SECTION, "Night report"))
        form #night.inline action=(REPORT) {
            (night_field(report.as_ref().ok().map(|report| report.night))) button { "Show" }
        }
        @if let Err(cause) = &night { (refusal(cause)) }
        @match &report {
            Ok(report) => (panels(&app, report)),
            Err(error) => p.warn { "The night's records cannot be read: " (error) "." },
        }
    };
    layout::page(&app, &SECTION, "Night report", content).await
}

fn panels(app: &App, report: &NightReport) -> Markup {
    let summary = html! {
        p { (report.summary) }
        p.hint { (zone_hint(app)) " " a href={ (SECTION.path) "?night=" (report.night) } { "This night's journal" } }
    };
    html! {
        #report.columns {
            div {
                (panel("in-short", "Summary", summary))
                (panel("integration", "Integration", integration(report)))
                (panel("lost", "Time lost", time_lost(report)))
                (panel("incidents", "Incidents", incidents(app, report)))
                (panel("agents", "Agents", html! {
                    @if report.agents.is_empty() { p.hint { "No agent asked for or changed anything." } }
                    ul.rows { @for each in &report.agents { (agent(app, each)) } }
                }))
            }
            div {
                (panel("focus", "Focus", focus(app, report)))
                (panel("guiding", "Guiding", html! {
                    (chart(app, "Guiding RMS, ″", &report.lights, |frame| frame.guiding_rms_arcseconds))
                    (spread(report.guiding.rms_arcseconds, "″", "No light was guided."))
                }))
                @if !report.lights.is_empty() {
                    (panel("stars", "Sky", chart(app, "Stars", &report.lights, |frame| Some(frame.star_count as f64))))
                }
            }
        }
    }
}

fn span(seconds: f64) -> String {
    if seconds < 60.0 { format!("{seconds:.0} s") } else { hours_and_minutes(seconds) }
}

fn integration(report: &NightReport) -> Markup {
    let longest = report.integration.iter().map(|row| row.seconds).fold(1.0, f64::max);
    html! {
        @if report.integration.is_empty() { p.hint { "No light was saved." } }
        @for row in &report.integration {
            @let label = html! {
                bdi { (row.target) } @if let Some(filter) = &row.filter { ", " bdi { (filter) } }
                span.hint { " · " (counted(row.frames as usize, "frame")) @if row.poor_frames > 0 { " and " (row.poor_frames) " poor" } }
            };
            (bar(label, &span(row.seconds), row.seconds / longest))
        }
    }
}

fn time_lost(report: &NightReport) -> Markup {
    html! {
        @match &report.time_lost {
            None => p.hint { "The rig has no record of where this night's time went." },
            Some(_) if report.dark_seconds == 0.0 => p.hint { "There has been no darkness to lose." },
            Some(losses) => {
                p.hint { "Of " (span(report.dark_seconds)) " of darkness" @if report.in_progress { " so far" } "." }
                @let largest = losses.first().map_or(1.0, |loss| loss.seconds);
                @for loss in losses { (bar(html! { (capitalized(loss.label)) }, &span(loss.seconds), loss.seconds / largest)) }
            }
        }
    }
}

fn spread(spread: Option<Spread>, unit: &str, otherwise: &str) -> Markup {
    html! {
        @if let Some(Spread { best, median, worst }) = spread {
            dl.facts { (fact("Median", format!("{median:.2}{unit}"))) (fact("Range", format!("{best:.2} to {worst:.2}{unit}"))) }
        } @else { p.hint { (otherwise) } }
    }
}

fn focus(app: &App, report: &NightReport) -> Markup {
    let focus = &report.focus;
    html! {
        (chart(app, "HFR, px", &report.lights, |frame| frame.hfr))
        (spread(focus.hfr, " px", "No light had stars to measure."))
        @if focus.autofocus_count > 0 {
            details #autofocus {
                summary { (counted(focus.autofocus_count, "autofocus run")) @if focus.autofocus_failures > 0 { ", " (focus.autofocus_failures) " failed" } }
                ol.timeline {
                    @for run in &focus.autofocus {
                        li {
                            span.hint { (site_time(app, run.time_utc)) }
                            span {
                                @if let Some(filter) = &run.filter { bdi { (filter) } ": " }
                                @match (run.hfr_after.filter(|_| run.succeeded), run.position) {
                                    (Some(hfr), Some(position)) => (format!("{hfr:.2} px at step {position}")),
                                    (Some(hfr), None) => (format!("{hfr:.2} px")),
                                    (None, _) => span.warn { "failed" },
                                }
                                @if let Some(celsius) = run.temperature_c { ", " (celsius) " °C" }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn incidents(app: &App, report: &NightReport) -> Markup {
    html! {
        @if report.incident_count == 0 { p.hint { @if report.time_lost.is_some() { "None." } @else { "None is on record here. The journal has any that there were." } } }
        ul.rows {
            @for incident in &report.incidents {
                li {
                    p.spread {
                        strong { (capitalized(incident.kind.label())) }
                        span.hint.amount {
                            (site_time(app, incident.since_utc)) " to "
                            (incident.until_utc.map_or("now".into(), |until| site_time(app, until)))
                        }
                    }
                    p { (capitalized(&incident.message)) "." }
                    @if let Some(diagnosis) = &incident.diagnosis { p.hint { (diagnosis) } }
                }
            }
        }
        @if report.incident_count > report.incidents.len() { p.hint { "The journal has " (report.incident_count - report.incidents.len()) " more." } }
    }
}

fn agent(app: &App, sum: &AgentSum) -> Markup {
    let counts = [
        (sum.actions, "begun"),
        (sum.requests, "asked"),
        (sum.approved, "approved"),
        (sum.denied, "denied"),
        (sum.expired, "expired"),
        (sum.refused, "refused"),
    ];
    let counts: Vec<_> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{count} {what}"))
        .collect();
    html! {
        li {
            p { strong { bdi { (sum.agent) } } span.hint { " · " (counts.join(", ")) } }
            .timeline { @for deed in &sum.latest { p { span.hint { (site_time(app, deed.time_utc)) } span { (deed.text) } } } }
        }
    }
}
