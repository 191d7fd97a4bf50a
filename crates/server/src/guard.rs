//! What every request must satisfy, whoever sends it: a known host, our own origin, and a network
//! on which a secret may travel unencrypted.

use std::net::{IpAddr, SocketAddr};

use axum::extract::{ConnectInfo, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, header};
use axum::middleware::Next;
use axum::response::Response;

use crate::Shared;
use crate::body::Allowance;
use crate::problem::Problem;

pub(crate) const HEALTH: &str = "/api/health";

const PAGE_POLICY: &str = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

pub(crate) async fn check_request(
    State(app): State<Shared>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let headers = request.headers();
    let host = text(headers, header::HOST).unwrap_or_default();
    check_host(host, &app.host_names)?;
    if let Some(origin) = headers.get(header::ORIGIN) {
        let authority = origin
            .to_str()
            .ok()
            .and_then(|origin| origin.strip_prefix("http://").or(origin.strip_prefix("https://")));
        if !authority.is_some_and(|authority| authority.eq_ignore_ascii_case(host)) {
            return Err(Problem::forbidden("The request's Origin is another site, so it is refused."));
        }
    }
    if request.uri().path() != HEALTH && is_exposed(peer.ip(), headers) {
        return Err(Problem::forbidden(
            "Passwords and keys are not accepted over plain HTTP from a public address. Use the home network, a VPN or an HTTPS proxy.",
        ));
    }
    let most_bytes = Allowance::of(request.method(), request.uri().path()).bytes;
    if text(headers, header::CONTENT_LENGTH)
        .and_then(|length| length.parse().ok())
        .is_some_and(|bytes: u64| bytes > most_bytes as u64)
    {
        return Err(Problem::too_large(most_bytes));
    }

    let mut response = next.run(request).await;
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(PAGE_POLICY));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    Ok(response)
}

/// A page elsewhere can point a name of its own at the rig, but it cannot be served from the rig's address.
fn check_host(host: &str, names: &[String]) -> Result<(), Problem> {
    let authority = host.parse::<Authority>().ok().filter(|_| !host.contains('@'));
    let is_ours = |name: &str| {
        name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
            || ["localhost"]
                .into_iter()
                .chain(names.iter().map(String::as_str))
                .any(|ours| ours.eq_ignore_ascii_case(name))
    };
    if authority.is_some_and(|authority| is_ours(authority.host())) {
        return Ok(());
    }
    Err(Problem::forbidden(
        "The request's Host is not one of this rig's names. To use it, add it to host_names in the configuration.",
    ))
}

/// Whether some leg of the way here was both public and unencrypted.
fn is_exposed(peer: IpAddr, headers: &HeaderMap) -> bool {
    is_public(peer) || (!came_by_https(headers) && forwarded_clients(headers).any(is_public))
}

/// The addresses that proxies say they forwarded for, in any of the three customary headers.
fn forwarded_clients(headers: &HeaderMap) -> impl Iterator<Item = IpAddr> {
    let plain = items(headers, "x-forwarded-for").chain(items(headers, "x-real-ip"));
    plain.chain(forwarded(headers, "for")).filter_map(|client| {
        let with_port = client.parse().map(|address: SocketAddr| address.ip());
        with_port.or_else(|_| client.trim_matches(['[', ']']).parse()).ok()
    })
}

/// Only a proxy on the private network can say so, as public peers are refused first.
pub(crate) fn came_by_https(headers: &HeaderMap) -> bool {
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

fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(v4) => {
            // 100.64.0.0/10 is where VPNs such as Tailscale put their devices.
            let shared = matches!(v4.octets(), [100, 64..=127, ..]);
            !(v4.is_loopback() || v4.is_private() || v4.is_link_local() || shared)
        }
        IpAddr::V6(v6) => !(v6.is_loopback() || v6.is_unique_local() || v6.is_unicast_link_local()),
    }
}

pub(crate) fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, secret) = text(headers, header::AUTHORIZATION)?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| secret.trim())
}

pub(crate) fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}
