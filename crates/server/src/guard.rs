//! What every request must satisfy, whoever sends it: a known host, our own origin, and a network
//! on which a secret may travel unencrypted.

use std::net::{IpAddr, SocketAddr};

use axum::extract::{ConnectInfo, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, header};
use axum::middleware::Next;
use axum::response::Response;
use reach::network::is_private;
use reach::{Encrypted, Origin};

use crate::body::Allowance;
use crate::problem::Problem;
use crate::{App, Shared};

pub(crate) const HEALTH: &str = "/api/health";

const PAGE_POLICY: &str = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

/// Gives the request, as an extension, the `Origin` at which its sender sees the rig.
pub(crate) async fn check_request(
    State(app): State<Shared>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let headers = request.headers();
    let host = text(headers, header::HOST).unwrap_or_default();
    let is_encrypted = request.extensions().get::<Encrypted>().is_some();
    let ours = our_origin(&app, host, headers, is_encrypted)?;
    if let Some(origin) = headers.get(header::ORIGIN) {
        let authority = origin
            .to_str()
            .ok()
            .and_then(|origin| origin.strip_prefix("http://").or(origin.strip_prefix("https://")));
        if !authority.is_some_and(|authority| authority.eq_ignore_ascii_case(host))
            && *origin != ours.to_string()
        {
            return Err(Problem::forbidden("The request's Origin is another site, so it is refused."));
        }
    }
    if request.uri().path() != HEALTH && is_exposed(peer.ip(), headers, is_encrypted) {
        return Err(Problem::forbidden(
            "Passwords and keys are not accepted over plain HTTP from a public address. Use the home network, a VPN or HTTPS.",
        ));
    }
    let most_bytes = Allowance::of(request.method(), request.uri().path()).bytes;
    if text(headers, header::CONTENT_LENGTH)
        .and_then(|length| length.parse().ok())
        .is_some_and(|bytes: u64| bytes > most_bytes as u64)
    {
        return Err(Problem::too_large(most_bytes));
    }

    request.extensions_mut().insert(ours);
    let mut response = next.run(request).await;
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(PAGE_POLICY));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    Ok(response)
}

/// A page elsewhere can point a name of its own at the rig, but it cannot be served from the rig's address.
fn our_origin(app: &App, host: &str, headers: &HeaderMap, is_encrypted: bool) -> Result<Origin, Problem> {
    let (public, is_proxied) = (app.public_url.as_ref(), came_by_https(headers));
    let is_ours = |named: &Origin| {
        let mut names = app.host_names.iter().map(String::as_str).chain(public.map(Origin::host));
        named.address().is_some()
            || named.is_loopback()
            || names.any(|ours| ours.eq_ignore_ascii_case(named.host()))
    };
    let scheme = if is_encrypted || is_proxied { "https" } else { "http" };
    let named = host.parse::<Authority>().ok().filter(|_| !host.contains('@'));
    let named = named.and_then(|host| format!("{scheme}://{host}").parse().ok()).filter(is_ours);
    let named = named.ok_or_else(|| {
        Problem::forbidden(
            "The request's Host is not one of this rig's names. To use it, add it to host_names in the configuration.",
        )
    })?;
    // Some proxies drop the port, and some put the address that they forward to in the name's place.
    let is_meant = |public: &&Origin| {
        public.authority().eq_ignore_ascii_case(host)
            || (is_proxied && (public.host() == named.host() || named.is_loopback()))
    };
    Ok(public.filter(is_meant).cloned().unwrap_or(named))
}

/// Whether some leg of the way here was both public and unencrypted.
fn is_exposed(peer: IpAddr, headers: &HeaderMap, is_encrypted: bool) -> bool {
    (!is_encrypted && !is_private(peer))
        || (!came_by_https(headers) && !forwarded_clients(headers).all(is_private))
}

/// The addresses that proxies say they forwarded for, in any of the three customary headers.
/// The last is the one that the nearest proxy is surest to have written itself.
pub(crate) fn forwarded_clients(headers: &HeaderMap) -> impl Iterator<Item = IpAddr> {
    let others = items(headers, "x-real-ip").chain(forwarded(headers, "for"));
    others.chain(items(headers, "x-forwarded-for")).filter_map(|client| {
        let with_port = client.parse().map(|address: SocketAddr| address.ip());
        with_port.or_else(|_| client.trim_matches(['[', ']']).parse()).ok()
    })
}

/// By a proxy's word. It covers the leg before the proxy, and never excuses the one after it.
fn came_by_https(headers: &HeaderMap) -> bool {
    // Each proxy appends, so the first is the leg from the client.
    let scheme = items(headers, "x-forwarded-proto").chain(forwarded(headers, "proto")).next();
    scheme.is_some_and(|scheme| scheme.eq_ignore_ascii_case("https"))
}

fn forwarded<'a>(headers: &'a HeaderMap, parameter: &'static str) -> impl Iterator<Item = &'a str> {
    let pairs = items(headers, "forwarded").filter_map(|pair| pair.split_once('='));
    pairs
        .filter(move |(name, _)| name.eq_ignore_ascii_case(parameter))
        .map(|(_, value)| value.trim_matches('"'))
}

fn items<'a>(headers: &'a HeaderMap, name: &'static str) -> impl Iterator<Item = &'a str> {
    let lines = headers.get_all(name).into_iter().filter_map(|line| line.to_str().ok());
    lines.flat_map(|line| line.split([',', ';'])).map(str::trim)
}

pub(crate) fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, secret) = text(headers, header::AUTHORIZATION)?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| secret.trim())
}

pub(crate) fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}
