//! Laws for all routes. They are read from the router itself, so a new one is covered unasked.

use std::collections::BTreeSet;

use axum::Router;
use axum::routing::get;
use serde_json::json;

use crate::harness::{HOST, ORIGIN, Served};

const ASSETS: &str = "/assets/";
const OPEN: [&str; 7] =
    ["/api/claim", "/api/health", "/api/login", "/api/openapi.json", ASSETS, "/claim", "/sign-in"];
/// Outside the owner's door, since agents bring their tokens to them.
const OAUTH: [&str; 6] = [
    "/.well-known/oauth-authorization-server",
    "/.well-known/oauth-protected-resource",
    "/.well-known/oauth-protected-resource/mcp",
    "/.well-known/{*other}",
    "/oauth/register",
    "/oauth/token",
];
const AGENTS_DOOR: &str = "/mcp";
const METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

/// axum lists its routes nowhere but in its `Debug` form, where each is `RouteId(7): "/path"`.
fn routes(router: &Router) -> BTreeSet<String> {
    let listing = format!("{router:?}");
    let paths = listing.split("): \"").skip(1).map(|rest| rest.split('"').next().unwrap().to_owned());
    let found: BTreeSet<_> = paths.collect();
    assert!(found.contains(AGENTS_DOOR) && found.contains("/api/agents/{id}"), "unreadable: {listing}");
    found
}

fn filled(route: &str, value: &str) -> String {
    let segments = route.split('/').map(|segment| if segment.starts_with('{') { value } else { segment });
    segments.collect::<Vec<_>>().join("/")
}

fn with_each_method(
    routes: impl IntoIterator<Item = String>,
) -> impl Iterator<Item = (&'static str, String)> {
    routes.into_iter().flat_map(|route| METHODS.map(|method| (method, route.clone())))
}

/// Those that some method reaches with this credential, which is not the owner's.
async fn open_routes(served: &Served, header: &'static str, value: &str) -> BTreeSet<String> {
    let mut open = BTreeSet::new();
    for (method, route) in with_each_method(routes(&served.router).into_iter().chain(OPEN.map(String::from)))
    {
        let call = served.anyone(method, &filled(&route, "x")).header("origin", ORIGIN);
        let answer = call.header(header, value).open().await;
        let sent_to_sign_in = answer
            .headers()
            .get("location")
            .is_some_and(|to| to.to_str().unwrap().split('?').next() == Some("/sign-in"));
        if answer.status() != 401 && !sent_to_sign_in {
            open.insert(if route.starts_with(ASSETS) { ASSETS.into() } else { route });
        }
    }
    open
}

/// Each way in which a route fails to refuse an agent's key.
async fn keys_let_through(served: &Served) -> Vec<String> {
    let key = served.agent("Scout", "autopilot").await.key;
    let session = format!("nightwarden_session={}", served.token);
    let owners = routes(&served.router)
        .into_iter()
        .filter(|route| ![AGENTS_DOOR, "/api/health"].iter().chain(&OAUTH).any(|other| other == route));
    let mut let_through = Vec::new();
    for (method, route) in with_each_method(owners) {
        let path = filled(&route, "x");
        let anyone = || served.anyone(method, &path).header("origin", ORIGIN);
        let owner = |path: &str| served.owner(method, path);
        let mut calls = vec![
            ("alone", anyone().bearer(&key)),
            ("as the cookie", anyone().header("cookie", &format!("nightwarden_session={key}"))),
            ("beside the cookie", anyone().header("cookie", &session).bearer(&key)),
            ("in another cookie", anyone().header("cookie", &format!("{session}; other={key}"))),
            ("in a header", owner(&path).header("x-api-key", &key)),
            ("in the query", owner(&format!("{path}?key={key}"))),
            ("escaped in the query", owner(&format!("{path}?key={}", key.replace('_', "%5F")))),
            ("in the body", owner(&path).json(json!({"note": format!("use {key}")}))),
        ];
        if route.contains('{') {
            calls.push(("in the path", owner(&filled(&route, &key))));
        }
        for (place, call) in calls {
            if call.open().await.status() != 403 {
                let_through.push(format!("{method} {route}, {place}"));
            }
        }
    }
    let_through
}

#[tokio::test(start_paused = true)]
async fn only_the_listed_routes_are_open_without_sign_in() {
    let served = Served::claimed().await;
    let signed_in = served.login(crate::harness::PASSWORD).await;
    let device_token = signed_in.cookie("nightwarden_device").split_once('=').unwrap().1;
    for (header, value) in [
        ("accept", "*/*"),
        ("authorization", "Bearer "),
        ("authorization", "Bearer guess"),
        ("authorization", &format!("Bearer {device_token}")),
        ("cookie", "nightwarden_session=guess"),
    ] {
        assert_eq!(
            open_routes(&served, header, value).await,
            OPEN.into_iter().chain(OAUTH).map(String::from).collect(),
            "{value}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn no_owner_route_takes_a_request_that_carries_an_agents_key() {
    assert_eq!(keys_let_through(&Served::claimed().await).await, [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn a_route_added_outside_the_door_is_caught() {
    let mut served = Served::claimed().await;
    served.router = served.router.route("/forgotten/{id}", get(async || "secret"));
    assert!(open_routes(&served, "accept", "*/*").await.contains("/forgotten/{id}"));
    assert!(keys_let_through(&served).await.contains(&"GET /forgotten/{id}, in the path".into()));
}

#[tokio::test(start_paused = true)]
async fn every_route_checks_host_and_origin() {
    let served = Served::claimed().await;
    for (method, route) in with_each_method(routes(&served.router)) {
        for (header, value) in [("host", "elsewhere.example"), ("origin", "http://elsewhere.example")] {
            let answer = served.owner(method, &filled(&route, "x")).header(header, value).open().await;
            assert_eq!(answer.status(), 403, "{method} {route} with {header} other than {HOST}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn the_description_lists_exactly_the_api_routes_and_their_methods() {
    let served = Served::claimed().await;
    let mut routed = BTreeSet::new();
    for route in routes(&served.router).into_iter().filter(|route| route.starts_with("/api/")) {
        let answer = served.owner("TRACE", &filled(&route, "x")).await;
        answer.assert_problem(405, "method");
        let methods = answer.headers["allow"].to_str().unwrap().split(',').filter(|method| *method != "HEAD");
        routed.extend(methods.map(|method| format!("{} {route}", method.to_lowercase())));
    }
    let description = served.anyone("GET", "/api/openapi.json").await.ok();
    let mut described = BTreeSet::new();
    for (route, operations) in description["paths"].as_object().unwrap() {
        for (method, operation) in operations.as_object().unwrap() {
            assert_eq!(operation.get("security").is_some(), OPEN.contains(&route.as_str()), "{route}");
            described.insert(format!("{method} {route}"));
        }
    }
    assert_eq!(described, routed);
    for rest in description.to_string().split("\"$ref\":\"#").skip(1) {
        let target = rest.split('"').next().unwrap();
        assert!(description.pointer(target).is_some(), "{target} is referred to but not described");
    }
}
