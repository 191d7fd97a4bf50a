//! The app's cookies. Scripts cannot read them, and other sites cannot make a browser send them.

use axum::http::{HeaderMap, HeaderName, header};
use axum::response::AppendHeaders;
use cookie::{Cookie, SameSite};
use store::TokenKind;

use super::account::{SignIn, life};
use crate::guard::came_by_https;

pub(super) const SESSION_COOKIE: &str = "nightwarden_session";
pub(crate) const DEVICE_COOKIE: &str = "nightwarden_device";

type SetCookies<const COUNT: usize> = AppendHeaders<[(HeaderName, String); COUNT]>;

pub(crate) fn cookie(headers: &HeaderMap, name: &str) -> Option<String> {
    let lines = headers.get_all(header::COOKIE).iter().filter_map(|line| line.to_str().ok());
    let found = lines.flat_map(Cookie::split_parse).flatten().find(|cookie| cookie.name() == name);
    found.map(|cookie| cookie.value().to_owned())
}

pub(crate) fn set_cookies(sign_in: &SignIn, request: &HeaderMap) -> SetCookies<2> {
    AppendHeaders([
        set(SESSION_COOKIE, &sign_in.session, life(TokenKind::Session).as_secs(), request),
        set(DEVICE_COOKIE, &sign_in.device, life(TokenKind::Device).as_secs(), request),
    ])
}

pub(crate) fn unset_session_cookie(request: &HeaderMap) -> SetCookies<1> {
    AppendHeaders([set(SESSION_COOKIE, "", 0, request)])
}

fn set(name: &str, value: &str, seconds: i64, request: &HeaderMap) -> (HeaderName, String) {
    let cookie = Cookie::build((name, value))
        .path("/")
        .http_only(true)
        .same_site(SameSite::Strict)
        .secure(came_by_https(request))
        .max_age(cookie::time::Duration::seconds(seconds));
    (header::SET_COOKIE, cookie.to_string())
}
