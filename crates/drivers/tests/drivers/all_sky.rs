use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, SystemTime};

use axum::Router;
use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect};
use axum::routing::get;
use devices::{AllSky, Clock, Fault, SkyPicture};
use drivers::all_sky::{Source, open};
use futures_util::future::join_all;
use futures_util::stream;
use tokio::net::TcpListener;
use vision::{Frame, PREVIEW_MAX_BYTES};

use crate::assert_fault;

fn jpeg() -> Vec<u8> {
    let pixels: Vec<u16> =
        (0..200 * 100u32).map(|index| (index.wrapping_mul(2_654_435_761) >> 20) as u16).collect();
    vision::preview(&Frame::from_pixels(200, 100, pixels, None).unwrap()).unwrap().jpeg
}

fn camera(source: &str) -> Arc<dyn AllSky> {
    open(source.parse().unwrap(), Clock::system())
}

async fn from_file(path: &Path) -> Result<SkyPicture, Fault> {
    camera(path.to_str().unwrap()).picture().await
}

/// Gives the start of a URL with a password in it.
async fn serve(router: Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let base = format!("http://sky:hunter2@{}", listener.local_addr().unwrap());
    tokio::spawn(async { axum::serve(listener, router).await });
    base
}

/// Moves the clock on without leaving it paused, which would time real sockets out.
async fn pass(seconds: u64) {
    tokio::time::pause();
    tokio::time::advance(Duration::from_secs(seconds)).await;
    tokio::time::resume();
}

#[test]
fn a_source_is_a_web_address_or_a_path_and_never_shows_its_secret() {
    for good in ["https://me:hunter2@sky.example/a.jpg?token=hunter2", "/var/www/latest.jpg", "sky 1.png"] {
        assert!(!format!("{:?}", good.parse::<Source>().unwrap()).contains("hunter2"));
    }
    for (bad, cause) in [
        (" ", "empty"),
        ("a\0b", "control character"),
        ("rtsp://me:hunter2@sky.example/live", "another kind"),
        ("http://me:hunter2@sky.example:99999/", "invalid port"),
        ("https:", "empty host"),
    ] {
        let fault = bad.parse::<Source>().unwrap_err().to_string();
        assert!(fault.contains(cause) && !fault.contains("hunter2"), "{fault}");
    }
}

#[tokio::test]
async fn a_file_gives_its_picture_and_its_time() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("latest.jpg");
    std::fs::write(&path, jpeg()).unwrap();
    let written = SystemTime::UNIX_EPOCH + Duration::from_secs(1_800_000_000);
    std::fs::File::options().write(true).open(&path).unwrap().set_modified(written).unwrap();
    let source = "latest.jpg".parse::<Source>().unwrap().relative_to(folder.path());
    let picture = open(source, Clock::system()).picture().await.unwrap();
    assert_eq!(picture.taken.unwrap().as_second(), 1_800_000_000);
    assert!(picture.jpeg.starts_with(b"\xff\xd8") && picture.jpeg.len() < PREVIEW_MAX_BYTES);
}

#[tokio::test]
async fn a_file_that_is_missing_half_written_or_huge_is_a_clear_fault() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("latest.jpg");
    assert_fault(from_file(&path).await, "not found");
    assert_fault(from_file(folder.path()).await, "folder");
    std::fs::write(&path, &jpeg()[..jpeg().len() / 2]).unwrap();
    assert_fault(from_file(&path).await, "still being written");
    std::fs::File::create(&path).unwrap().set_len(10_000_000_000).unwrap();
    assert_fault(from_file(&path).await, "limit of 64 MB");
}

#[tokio::test]
async fn a_url_is_fetched_with_its_credentials_and_dated_by_its_server() {
    let guarded = async |headers: HeaderMap| match headers.get("authorization") {
        Some(given) if given == "Basic c2t5Omh1bnRlcjI=" => {
            ([("last-modified", "Mon, 01 Mar 2027 04:05:06 GMT")], jpeg()).into_response()
        }
        _ => StatusCode::UNAUTHORIZED.into_response(),
    };
    let base = serve(Router::new().route("/a", get(guarded)).route("/undated", get(async || jpeg()))).await;
    let picture = camera(&format!("{base}/a")).picture().await.unwrap();
    assert_eq!(picture.taken.unwrap().to_string(), "2027-03-01T04:05:06Z");
    assert_eq!(camera(&format!("{base}/undated")).picture().await.unwrap().taken, None);
    assert_fault(camera(&format!("{}/a", base.replace("hunter2", "x"))).picture().await, "password");
}

#[tokio::test]
async fn each_failure_of_a_server_is_named_without_its_address() {
    let endless = || stream::repeat(Ok::<_, String>(Bytes::from(vec![0; 1 << 20])));
    let router = Router::new()
        .route("/page", get(async || "<html>hunter2</html>"))
        .route("/loop", get(async || Redirect::to("/loop?token=hunter2")))
        .route("/endless", get(async move || Body::from_stream(endless())));
    let base = serve(router).await;
    let unused = tokio::net::TcpSocket::new_v4().unwrap();
    unused.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    for (url, cause) in [
        (format!("{base}/gone"), "404 Not Found"),
        (format!("{base}/page"), "not a JPEG or PNG"),
        (format!("{base}/loop"), "redirects"),
        (format!("{base}/endless"), "limit of 64 MB"),
        (base.replace("http:", "https:"), "TLS"),
        (format!("http://sky:hunter2@{}/", unused.local_addr().unwrap()), "refused the connection"),
    ] {
        let fault = camera(&format!("{url}?token=hunter2")).picture().await.unwrap_err().to_string();
        assert!(fault.contains(cause) && !fault.contains("hunter2") && !fault.contains("127."), "{fault}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_server_that_stalls_is_given_up_on() {
    let silent = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let camera = camera(&format!("http://{}/", silent.local_addr().unwrap()));
    assert_fault(camera.picture().await, "within 8 s");
}

#[tokio::test]
async fn polling_shares_one_fetch_whether_it_works_or_fails() {
    for (body, life) in [(jpeg(), 15), (Vec::new(), 5)] {
        let hits = Arc::new(AtomicUsize::new(0));
        let counted = hits.clone();
        let count = async move || (counted.fetch_add(1, Ordering::Relaxed), body).1;
        let camera = camera(&serve(Router::new().route("/", get(count))).await);
        // A caller who hangs up at once.
        tokio::time::timeout(Duration::ZERO, camera.picture()).await.ok();
        for (wait, fetches) in [(0, 1), (life - 3, 1), (3, 2)] {
            pass(wait).await;
            let results = join_all((0..50).map(|_| camera.picture())).await;
            assert!(results.iter().all(|result| result.is_ok() == (life == 15)));
            assert_eq!(hits.load(Ordering::Relaxed), fetches);
        }
    }
}
