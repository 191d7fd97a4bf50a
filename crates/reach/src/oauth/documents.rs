//! Client id metadata documents. A stranger picks the URL, so the rig must not be led by it to
//! anything on its own computer or network.

use std::sync::Arc;
use std::time::Duration;

use reqwest::dns::Resolve;
use reqwest::{StatusCode, header};
use serde::Deserialize;
use tokio::sync::Semaphore;
use url::Url;

use super::client::{Client, Metadata};
use super::{Code, Error};
use crate::network::{self, Fenced, OutsideTheFence, SystemNames, is_on_the_internet};
use crate::origin::has_credentials;

const MOST_BYTES: usize = 16 << 10;
const PATIENCE: Duration = Duration::from_secs(5);
const MOST_AT_ONCE: usize = 4;
const NOT_PUBLIC: &str = "it is not at a public address";

pub struct Documents {
    names: Arc<dyn Resolve>,
    turns: Semaphore,
}

#[derive(Deserialize)]
struct Document {
    client_id: String,
    #[serde(flatten)]
    metadata: Metadata,
    token_endpoint_auth_method: Option<String>,
    #[serde(default)]
    token_endpoint_auth_methods_supported: Vec<String>,
}

impl Default for Documents {
    fn default() -> Self {
        Self::looked_up_by(Arc::new(SystemNames))
    }
}

impl Documents {
    pub fn looked_up_by(names: Arc<dyn Resolve>) -> Self {
        Self { names, turns: Semaphore::new(MOST_AT_ONCE) }
    }

    /// Nothing is cached, as a document is read only while the owner is asked for consent.
    pub(super) async fn client(&self, id: &str) -> Result<Client, Error> {
        let unusable = |cause: String| {
            Code::InvalidClient.because(format!("The client's metadata document cannot be used: {cause}."))
        };
        let url = address(id).map_err(|cause| unusable(cause.into()))?;
        let late = |_| Err(format!("it did not arrive within {} seconds", PATIENCE.as_secs()));
        let json = tokio::time::timeout(PATIENCE, self.fetch(url.clone())).await.unwrap_or_else(late);
        let metadata = json.and_then(|json| read(id, &json)).map_err(unusable)?;
        Client::new(metadata, url.host_str().map(str::to_owned))
    }

    async fn fetch(&self, url: Url) -> Result<Vec<u8>, String> {
        let _turn = self.turns.acquire().await;
        let failed = |error: reqwest::Error| match network::root_cause(&error) {
            cause if cause.is::<OutsideTheFence>() => NOT_PUBLIC.to_owned(),
            cause => format!("it could not be fetched ({cause})"),
        };
        let fence = Fenced { names: self.names.clone(), allows: is_on_the_internet };
        // Building a client reads the root certificates from the disk.
        let client = tokio::task::spawn_blocking(|| network::direct_client().dns_resolver(fence).build());
        let client = client.await.map_err(|error| error.to_string())?.map_err(failed)?;
        let response =
            client.get(url).header(header::ACCEPT, "application/json").send().await.map_err(failed)?;
        if response.status() != StatusCode::OK {
            return Err(format!("its server answered {}", response.status()));
        }
        let json = network::read_at_most(response, MOST_BYTES).await.map_err(failed)?;
        json.ok_or_else(|| format!("it is larger than {MOST_BYTES} bytes"))
    }
}

fn address(id: &str) -> Result<Url, &'static str> {
    let url = Url::parse(id).map_err(|_| "its URL cannot be read")?;
    if network::literal_address(&url).is_some_and(|address| !is_on_the_internet(address)) {
        return Err(NOT_PUBLIC);
    }
    // The parser resolves dots, and the id would then name one place and be fetched from another.
    let is_as_written = id.split('?').next().is_some_and(|front| front.ends_with(url.path()))
        && !id.split('/').any(|segment| matches!(segment, "." | ".."));
    if url.path() == "/" || !is_as_written || url.fragment().is_some() || has_credentials(&url) {
        return Err("its URL needs a path, with no dot segment, fragment or password");
    }
    Ok(url)
}

fn read(id: &str, json: &[u8]) -> Result<Metadata, String> {
    let document: Document = serde_json::from_slice(json)
        .map_err(|_| "it is not a JSON object with a client_id and a list of redirect_uris")?;
    if document.client_id != id {
        return Err("the client_id in it is not its own URL".into());
    }
    // ChatGPT's prefers a signature, and lists "none" as its other way.
    let preferred = document.token_endpoint_auth_method.unwrap_or_else(|| "none".into());
    if !document.token_endpoint_auth_methods_supported.iter().chain([&preferred]).any(|way| way == "none") {
        return Err("it insists on a secret or a signature, and this rig takes only PKCE".into());
    }
    Ok(document.metadata)
}
