//! Settings → Sign-ins: every device that is signed in, and signing one out.

use axum::Extension;
use axum::extract::State;
use maud::{Markup, html};

use crate::Shared;
use crate::owner::{Session, SignInView};
use crate::pages::layout::Page;
use crate::pages::parts::{date_and_time, known};
use crate::pages::settings;

pub(in crate::pages) const PATH: &str = "/settings/sign-ins";

pub(super) async fn show(State(app): State<Shared>, Extension(Session(token)): Extension<Session>) -> Page {
    let sign_ins = app.account.sign_ins(&token);
    let content = html! {
        #sign-ins.panel { ul.rows { @for sign_in in &sign_ins { (row(sign_in)) } } }
        @if sign_ins.len() > 1 {
            form #sign-out-others method="post" action="/api/sign-ins" data-method="DELETE" data-done="The others are signed out." {
                button { "Sign out all others" }
            }
        }
        p.hint { "A sign-in lasts 90 days. Whoever knows the password can sign in again." }
    };
    settings::page(&app, "Sign-ins", content).await
}

fn row(sign_in: &SignInView) -> Markup {
    let browser = sign_in.browser.as_deref().unwrap_or("Unknown browser");
    html! {
        li id={ "sign-in-" (sign_in.id) } {
            .spread {
                div {
                    p { strong { bdi { (browser) } } " " @if sign_in.current { span.tag.good { "This device" } } }
                    p.hint { "Signed in " (date_and_time(sign_in.began_utc)) }
                    p.hint { "Last used " (known(sign_in.last_used_utc.map(date_and_time))) }
                }
                @if sign_in.current {
                    form method="post" action="/api/logout" data-then="/sign-in" { button { "Sign out" } }
                } @else {
                    form method="post" action={ "/api/sign-ins/" (sign_in.id) } data-method="DELETE" data-done="It is signed out." {
                        button aria-label={ "Sign out " (browser) } { "Sign out" }
                    }
                }
            }
        }
    }
}
