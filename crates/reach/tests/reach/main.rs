//! Every socket here is on loopback, and belongs to the test that uses it.
#![cfg(test)]

mod addresses;
mod bridge;
mod clients;
mod skill;
mod tls;

use tokio::net::TcpListener;

async fn listener() -> (TcpListener, u16) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    (listener, port)
}

#[track_caller]
fn assert_says(text: impl ToString, cause: &str) {
    assert!(text.to_string().contains(cause), "{:?} does not say {cause:?}", text.to_string());
}
