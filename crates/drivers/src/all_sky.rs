//! An all-sky picture from a URL or a file.
//!
//! A URL can hold a password or a token, so no fault here quotes it or a library's words about it.

use std::error::Error;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, fs, io};

use async_trait::async_trait;
use devices::{AllSky, Clock, Fault, SkyPicture};
use jiff::Timestamp;
use reqwest::header::LAST_MODIFIED;
use reqwest::{Client, StatusCode, Url};
use tokio::sync::{Mutex, Semaphore};

const MOST_BYTES: usize = 64_000_000;
/// For fetching and decoding together. In real time.
const PATIENCE: Duration = Duration::from_secs(8);
const PICTURE_LIFE: Duration = Duration::from_secs(15);
/// Shorter, since a file that was being written is soon whole.
const FAULT_LIFE: Duration = Duration::from_secs(5);

/// Where the latest picture is. Its `Debug` form leaves a URL out.
#[derive(Clone, PartialEq, Eq)]
pub struct Source(Place);

#[derive(Clone, PartialEq, Eq)]
enum Place {
    Web(Url),
    File(PathBuf),
}

impl Source {
    /// Takes a relative path as starting from `folder`.
    pub fn relative_to(self, folder: &Path) -> Self {
        match self.0 {
            Place::File(path) => Self(Place::File(folder.join(path))),
            Place::Web(_) => self,
        }
    }
}

impl FromStr for Source {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Self, Fault> {
        let refused = |cause: &str| {
            Fault::new(format!(
                "the all-sky picture must be an http or https URL or a file's path, but {cause}"
            ))
        };
        let text = text.trim();
        if text.is_empty() || text.contains(char::is_control) {
            return Err(refused("this is empty or holds a control character"));
        }
        let scheme = text.split_once(':').map(|(scheme, _)| scheme.to_ascii_lowercase());
        if !text.contains("://") && !matches!(scheme.as_deref(), Some("http" | "https")) {
            return Ok(Self(Place::File(text.into())));
        }
        let url = Url::parse(text).map_err(|error| refused(&format!("this URL cannot be read: {error}")))?;
        match url.scheme() {
            "http" | "https" => Ok(Self(Place::Web(url))),
            _ => Err(refused("this URL is of another kind")),
        }
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Place::Web(_) => formatter.write_str("Source(a URL)"),
            Place::File(path) => write!(formatter, "Source({path:?})"),
        }
    }
}

/// Nothing is fetched until a picture is asked for.
pub fn open(source: Source, clock: Clock) -> Arc<dyn AllSky> {
    let fetcher = match source.0 {
        Place::Web(url) => Fetcher::Web(client(), url),
        Place::File(path) => Fetcher::File(path),
    };
    let camera = Camera { fetcher, worker: Arc::new(Semaphore::new(1)) };
    Arc::new(Cached { camera: Arc::new(camera), clock, latest: Arc::default() })
}

struct Cached {
    camera: Arc<Camera>,
    clock: Clock,
    /// Locked throughout a fetch, so that callers who come meanwhile share it.
    latest: Arc<Mutex<Option<Kept>>>,
}

struct Kept {
    result: Result<SkyPicture, Fault>,
    until: Duration,
}

#[async_trait]
impl AllSky for Cached {
    async fn picture(&self) -> Result<SkyPicture, Fault> {
        let mut latest = self.latest.clone().lock_owned().await;
        if let Some(kept) = latest.as_ref().filter(|kept| self.clock.now().elapsed < kept.until) {
            return kept.result.clone();
        }
        let (camera, clock) = (self.camera.clone(), self.clock.clone());
        // In a task of its own, or a caller who hangs up each time would start a fetch each time.
        let fetch = tokio::spawn(async move {
            let late = |_| Err(Fault::new(format!("it did not arrive within {} s", PATIENCE.as_secs())));
            let result = tokio::time::timeout(PATIENCE, camera.picture()).await.unwrap_or_else(late);
            let life = if result.is_ok() { PICTURE_LIFE } else { FAULT_LIFE };
            *latest = Some(Kept { result: result.clone(), until: clock.now().elapsed + life });
            result
        });
        fetch.await.unwrap_or_else(|_| Err(unreadable()))
    }
}

struct Camera {
    fetcher: Fetcher,
    /// A read that hangs on a dead network share keeps this, and so costs one thread and no more.
    worker: Arc<Semaphore>,
}

enum Fetcher {
    Web(Result<Client, Fault>, Url),
    File(PathBuf),
}

impl Camera {
    async fn picture(&self) -> Result<SkyPicture, Fault> {
        let (bytes, taken) = match &self.fetcher {
            Fetcher::Web(client, url) => download(client.as_ref().map_err(Fault::clone)?, url).await?,
            Fetcher::File(path) => {
                let path = path.clone();
                self.off_the_runtime(move || read(&path)).await??
            }
        };
        let preview = self.off_the_runtime(move || vision::preview_of_photo(&bytes)).await?;
        let preview = preview.map_err(|error| Fault::new(error.to_string()))?;
        Ok(SkyPicture { jpeg: preview.jpeg.into(), taken })
    }

    async fn off_the_runtime<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Fault> {
        let turn = self.worker.clone().acquire_owned().await.map_err(|_| unreadable())?;
        let done = tokio::task::spawn_blocking(move || (work(), turn).0);
        done.await.map_err(|_| unreadable())
    }
}

fn client() -> Result<Client, Fault> {
    // It fails only if a provider is installed already.
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but is the one provider built in")]
    rustls::crypto::ring::default_provider().install_default().ok();
    let builder = || Client::builder().no_proxy().referer(false).user_agent("nightwarden");
    // A computer with no root certificates can still speak plain HTTP.
    let client = builder().build().or_else(|_| builder().tls_certs_only([]).build());
    client.map_err(|_| Fault::new("this computer could not set up an HTTP client"))
}

async fn download(client: &Client, url: &Url) -> Result<(Vec<u8>, Option<Timestamp>), Fault> {
    let mut response = client.get(url.clone()).send().await.map_err(|error| unreachable(&error))?;
    match response.status() {
        StatusCode::OK => {}
        status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => {
            return Err(Fault::new(format!("its server answered {status}; check the name and password")));
        }
        status => return Err(Fault::new(format!("its server answered {status}"))),
    }
    check_size(response.content_length().unwrap_or_default())?;
    let modified = response.headers().get(LAST_MODIFIED);
    let parser = jiff::fmt::rfc2822::DateTimeParser::new().relaxed_weekday(true);
    let taken = modified.and_then(|date| parser.parse_timestamp(date.as_bytes()).ok());
    let mut bytes = Vec::new();
    let broke_off = |_| Fault::new("its server broke off part of the way through");
    while let Some(chunk) = response.chunk().await.map_err(broke_off)? {
        check_size((bytes.len() + chunk.len()) as u64)?;
        bytes.extend_from_slice(&chunk);
    }
    Ok((bytes, taken))
}

fn unreachable(error: &reqwest::Error) -> Fault {
    let mut causes =
        std::iter::successors(error.source(), |&cause| match cause.downcast_ref::<io::Error>() {
            Some(wrapper) => wrapper.get_ref().map(|inner| inner as &(dyn Error + 'static)),
            None => cause.source(),
        });
    let is_refused = |cause: &(dyn Error + 'static)| {
        cause.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::ConnectionRefused)
    };
    Fault::new(match () {
        () if error.is_redirect() => "its server redirects without end",
        () if causes.clone().any(is_refused) => "its server refused the connection",
        () if causes.any(|cause| cause.is::<rustls::Error>()) => {
            "its server does not speak TLS with a certificate that this computer trusts"
        }
        () if error.is_connect() => "its server cannot be found or reached",
        () => "its server gave no HTTP answer",
    })
}

fn read(path: &Path) -> Result<(Vec<u8>, Option<Timestamp>), Fault> {
    let failed = |error: io::Error| Fault::new(format!("its file cannot be read: {}", error.kind()));
    // Opening a pipe would wait for a writer.
    if !fs::metadata(path).map_err(failed)?.is_file() {
        return Err(Fault::new("its path names a folder or a device, not a file"));
    }
    let file = fs::File::open(path).map_err(failed)?;
    let metadata = file.metadata().map_err(failed)?;
    check_size(metadata.len())?;
    let mut bytes = Vec::new();
    file.take(MOST_BYTES as u64).read_to_end(&mut bytes).map_err(failed)?;
    Ok((bytes, metadata.modified().ok().and_then(|time| Timestamp::try_from(time).ok())))
}

fn check_size(bytes: u64) -> Result<(), Fault> {
    if bytes > MOST_BYTES as u64 {
        return Err(Fault::new(format!("it is over the limit of {} MB", MOST_BYTES / 1_000_000)));
    }
    Ok(())
}

fn unreadable() -> Fault {
    Fault::new("it could not be decoded")
}
