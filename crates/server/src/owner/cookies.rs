//! The app's cookies. Scripts cannot read them, and other sites cannot make a browser send them.

use axum::http::{HeaderMap, HeaderName, header};
use axum::response::AppendHeaders;
use cookie::{Cookie, SameSite};
use reach::Origin;
use store::TokenKind;

use super::account::{SignIn, life};

pub(super) const SESSION_COOKIE: &str = "nightwarden_session";
pub(crate) const DEVICE_COOKIE: &str = "nightwarden_device";

type SetCookies<const COUNT: usize> = AppendHeaders<[(HeaderName, String); COUNT]>;

pub(crate) fn cookie(headers: &HeaderMap, name: &str) -> Option<String> {
    let lines = headers.get_all(header::COOKIE).iter().filter_map(|line| line.to_str().ok());
    let found = lines.flat_map(Cookie::split_parse).flatten().find(|cookie| cookie.name() == name);
    found.map(|cookie| cookie.value().to_owned())
}

pub(crate) fn set_cookies(sign_in: &SignIn, origin: &Origin) -> SetCookies<2> {
    AppendHeaders([
        set(SESSION_COOKIE, &sign_in.session, life(TokenKind::Session).as_secs(), origin),
        set(DEVICE_COOKIE, &sign_in.device, life(TokenKind::Device).as_secs(), origin),
    ])
}

pub(crate) fn unset_session_cookie(origin: &Origin) -> SetCookies<1> {
    AppendHeaders([set(SESSION_COOKIE, "", 0, origin)])
}

fn set(name: &str, value: &str, seconds: i64, origin: &Origin) -> (HeaderName, String) {
    let cookie = Cookie::build((name, value))
        .path("/")
        .http_only(true)
        .same_site(SameSite::Strict)
        .secure(origin.is_https())
        .max_age(cookie::time::Duration::seconds(seconds));
    (header::SET_COOKIE, cookie.to_string())
}
