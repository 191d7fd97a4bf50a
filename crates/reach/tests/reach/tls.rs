use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use axum::routing::get;
use axum::{Extension, Router};
use reach::{Certificate, Encrypted};
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::{assert_says, listener};

struct Pair {
    certificate: String,
    key: String,
}

impl Pair {
    fn new() -> Self {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        Self { certificate: made.cert.pem(), key: made.signing_key.serialize_pem() }
    }

    /// Whether a client that trusts only this certificate is served.
    async fn is_served_at(&self, port: u16) -> bool {
        let trusted = reqwest::Certificate::from_pem(self.certificate.as_bytes()).unwrap();
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([trusted]).build().unwrap();
        let answer = client.get(format!("https://127.0.0.1:{port}/")).send().await;
        answer.is_ok_and(|answer| answer.status() == 200)
    }
}

fn files(folder: &TempDir, certificate: &str, key: &str) -> (PathBuf, PathBuf) {
    let paths = (folder.path().join("chain.pem"), folder.path().join("key.pem"));
    fs::write(&paths.0, certificate).unwrap();
    fs::write(&paths.1, key).unwrap();
    paths
}

async fn served(pair: &Pair) -> (TempDir, u16) {
    #[expect(deprecated, reason = "it is the one provider built in")]
    rustls::crypto::ring::default_provider().install_default().ok();
    let (folder, (listener, port)) = (TempDir::new().unwrap(), listener().await);
    let (chain, key) = files(&folder, &pair.certificate, &pair.key);
    let router = Router::new().route("/", get(async |_: Extension<Encrypted>| "hello"));
    tokio::spawn(reach::serve(listener, Some(Certificate::load(&chain, &key).unwrap()), router));
    (folder, port)
}

async fn pass(seconds: u64) {
    tokio::time::pause();
    tokio::time::sleep(Duration::from_secs(seconds)).await;
    tokio::time::resume();
}

#[tokio::test]
async fn a_renewal_is_taken_up_once_both_files_fit() {
    let (old, new) = (Pair::new(), Pair::new());
    let (folder, port) = served(&old).await;
    files(&folder, &new.certificate, &old.key);
    pass(5).await;
    assert!(old.is_served_at(port).await && !new.is_served_at(port).await);
    files(&folder, &new.certificate, &new.key);
    pass(5).await;
    assert!(new.is_served_at(port).await && !old.is_served_at(port).await);
}

#[tokio::test]
async fn stalled_handshakes_hold_up_nobody_and_are_cut_off() {
    let pair = Pair::new();
    let (_folder, port) = served(&pair).await;
    let mut stalled = Vec::new();
    for opening in [&[][..], &[0x16, 3, 1]].repeat(20) {
        let mut stream = TcpStream::connect(("127.0.0.1", port)).await.unwrap();
        stream.write_all(opening).await.unwrap();
        stalled.push(stream);
    }
    assert!(pair.is_served_at(port).await);
    assert!(stalled.iter().all(|stream| stream.try_read(&mut [0]).is_err()), "served only after the wait");
    pass(11).await;
    for mut stream in stalled {
        assert_eq!(stream.read(&mut [0]).await.unwrap(), 0);
    }
}

#[tokio::test]
async fn plain_http_is_told_to_use_https() {
    let (_folder, port) = served(&Pair::new()).await;
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    let answer = client.get(format!("http://127.0.0.1:{port}/")).send().await.unwrap();
    assert_eq!(answer.status(), 400);
    assert_says(answer.text().await.unwrap(), "https://");
}

#[test]
fn files_that_cannot_be_used_are_named_with_the_cause() {
    let (folder, pair, other) = (TempDir::new().unwrap(), Pair::new(), Pair::new());
    for (certificate, key, cause) in [
        (&*pair.key, &*pair.key, "chain.pem: it holds no whole certificate"),
        (&pair.certificate, &pair.key[..80], "key.pem: it holds no private key"),
        (&pair.certificate, &other.key, "key.pem: it is not the key of that certificate"),
    ] {
        let (chain, key) = files(&folder, certificate, key);
        assert_says(Certificate::load(&chain, &key).err().unwrap(), cause);
    }
    let missing = folder.path().join("missing.pem");
    assert_says(Certificate::load(&missing, &missing).err().unwrap(), "missing.pem: No such file");
}
