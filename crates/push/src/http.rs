//! One try at one address. Addresses are secrets, so no failure repeats one.

use std::time::Duration;

use reach::network::{direct_client, root_cause};
use reqwest::{RequestBuilder, StatusCode};
use tokio::sync::OnceCell;
use url::Url;

use crate::PushError;

const LIMIT: Duration = Duration::from_secs(10);
const LONGEST_ADDRESS: usize = 2000;

#[derive(Clone, Debug)]
pub(crate) struct Failure {
    /// A clause.
    pub cause: String,
    pub status: Option<StatusCode>,
}

impl Failure {
    pub fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), status: None }
    }

    pub fn may_pass(&self) -> bool {
        self.status.is_none_or(|status| status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS)
    }
}

/// Made on first use, as reading the root certificates would slow the start.
#[derive(Default)]
pub(crate) struct Client(OnceCell<reqwest::Client>);

impl Client {
    pub async fn send(
        &self,
        request: impl FnOnce(&reqwest::Client) -> RequestBuilder,
    ) -> Result<(), Failure> {
        let made = async || tokio::task::spawn_blocking(make).await.ok().flatten().ok_or(());
        let client = self.0.get_or_try_init(made).await;
        let client = client.map_err(|()| Failure::new("this computer could not set up an HTTP client"))?;
        match request(client).timeout(LIMIT).send().await.map(|response| response.status()) {
            Ok(status) if status.is_success() => Ok(()),
            Ok(status) => {
                Err(Failure { cause: format!("the server answered {status}"), status: Some(status) })
            }
            Err(error) if error.is_timeout() => {
                Err(Failure::new(format!("the server did not answer within {} s", LIMIT.as_secs())))
            }
            Err(error) => {
                let error = error.without_url();
                Err(Failure::new(format!("the server cannot be reached ({})", root_cause(&error))))
            }
        }
    }
}

fn make() -> Option<reqwest::Client> {
    // A computer with no root certificates can still speak plain HTTP.
    direct_client().build().or_else(|_| direct_client().tls_certs_only([]).build()).ok()
}

pub(crate) fn address(field: &str, text: &str) -> Result<Url, PushError> {
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.filter(|url| url.as_str().len() <= LONGEST_ADDRESS).ok_or_else(|| {
        PushError::Invalid(format!("{field} must be an address that begins with https:// or http://, of at most {LONGEST_ADDRESS} characters."))
    })
}
