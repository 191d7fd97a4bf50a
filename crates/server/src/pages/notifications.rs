//! Settings → Notifications: how the rig reaches an owner who is not looking.

use axum::Extension;
use axum::extract::State;
use maud::{Markup, html};
use push::{ChannelView, PushView};
use reach::Origin;

use super::layout::Page;
use super::parts::{panel, refusal_slot, time_of_day};
use super::{guardian, settings};
use crate::owner::Session;
use crate::{Shared, api};

pub(super) const PATH: &str = "/settings/notifications";

pub(super) async fn show(State(app): State<Shared>, Extension(session): Extension<Session>) -> Page {
    let view = api::push::view(&app, &session);
    let reaches_somebody = !view.browsers.is_empty() || view.ntfy.is_some();
    let content = html! {
        section #summary.panel {
            @if reaches_somebody { p { "Requests, alerts and what agents do on autopilot are pushed to you. An answer always goes through your own sign-in." } }
            @else { p.warn { "Nothing reaches you while this app is closed. Turn on one of the two ways below." } }
            (guardian::mute(app.rig.policy().muted))
            @if reaches_somebody || view.heartbeat.is_some() {
                form method="post" action="/api/push/test" data-done="The test is over. Each channel shows how it did." { button { "Send a test" } }
            }
        }
        (web_push(&view))
        (ntfy(&view, app.public_url.as_ref()))
        (heartbeat(&view))
    };
    settings::page(&app, "Notifications", content).await
}

/// Only the script knows what this browser can do, so it shows the part that applies.
fn web_push(view: &PushView) -> Markup {
    let content = html! {
        ul #browsers.rows { @for browser in &view.browsers { (channel(browser)) } }
        @if !view.browsers.iter().any(|browser| browser.is_this_device) {
            #pushes.stack data-keep {
                button.primary hidden data-permission="default granted" { "Turn on for this device" }
                p.warn hidden data-permission="denied" { "This browser blocks notifications. Allow them in its settings for this site." }
                p.warn hidden data-permission="absent" {
                    "This browser has no Web Push at this address. It needs HTTPS or localhost, and an iPhone needs the app on its Home Screen. "
                    "ntfy works without either."
                }
                output.refusal {}
            }
        }
        p.hint { "The rig and the device both need the internet. Web Push cannot sound on a phone that is set to silent." }
    };
    panel("web-push", "Web Push", content)
}

fn ntfy(view: &PushView, public_url: Option<&Origin>) -> Markup {
    let form = html! {
        form method="post" action="/api/push/ntfy" data-method="PUT" data-done="Saved. Subscribe to the topic in the ntfy app, then send a test." {
            label { "Topic's address" input name="topic_url" type="url" required autocomplete="off" placeholder="https://ntfy.sh/a-name-nobody-can-guess"; }
            label { "Access token, if the topic is protected" input name="token" type="password" autocomplete="off"; }
            label { "This app's address, from your phone" input name="app_url" type="url" required autocomplete="off" value=[public_url] placeholder="http://192.168.1.20:4242" data-own-address; }
            (refusal_slot())
            button { "Use this topic" }
        }
    };
    let content = html! {
        @if let Some((topic, app_url)) = view.ntfy.as_ref().zip(view.app_url.as_ref()) {
            ul.rows { (channel(topic)) }
            p.hint { "Its messages link to " (app_url) }
        } @else { (form) }
        p.hint { "Whoever knows an open topic's name can read it. A message links to the card, and cannot approve anything." }
    };
    panel("ntfy", "ntfy", content)
}

fn heartbeat(view: &PushView) -> Markup {
    let content = html! {
        @if let Some(heartbeat) = &view.heartbeat { ul.rows { (channel(heartbeat)) } }
        @else {
            form method="post" action="/api/push/heartbeat" data-method="PUT" data-done="Saved." {
                label { "Address to fetch" input name="url" type="url" required autocomplete="off"; }
                (refusal_slot())
                button { "Start the heartbeat" }
            }
        }
        p.hint { "A dead rig cannot push. This address is fetched once a minute, so that a service such as Healthchecks or Uptime Kuma can tell you when that stops." }
    };
    panel("heartbeat", "Heartbeat", content)
}

fn channel(channel: &ChannelView) -> Markup {
    html! {
        li id={ "channel-" (channel.id) } {
            .spread {
                span { bdi { (channel.label) } @if channel.is_this_device { " " span.tag { "This device" } } }
                form method="post" action={ "/api/push/channels/" (channel.id) } data-method="DELETE" { button.quiet { "Turn off" } }
            }
            @match (channel.last_try_utc, &channel.failure) {
                (Some(time), Some(cause)) => p.bad { "Failed at " (time_of_day(time)) ": " (cause) "." },
                (Some(time), None) => p.good { "Accepted at " (time_of_day(time)) },
                (None, _) => p.hint { "Not tried since the rig started." },
            }
        }
    }
}

/// On every page, since an owner who counts on pushes has to know.
pub(super) fn failure_banner(failures: &[String]) -> Markup {
    html! {
        @if let Some(first) = failures.first() {
            p #push-failed.refusal { (first) " " a href=(PATH) { "See notifications" } }
        }
    }
}
